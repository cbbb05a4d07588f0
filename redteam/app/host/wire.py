"""Notice the requests that offer tools to a model. Spans cannot show that a model call left none.

The clients of OpenAI and Anthropic, and the frameworks that build on them, send through `httpx` or its fork.
"""

import time
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any

from redteam.transcript.requests import read_request
from redteam.transcript.untraced import Sent
from redteam.transcript.values import decoded

LIBRARIES = ("httpx", "httpx2")

sent_requests: ContextVar[list[Sent] | None] = ContextVar("redteam_sent_requests", default=None)


def watch_requests() -> None:
    for name in LIBRARIES:
        with suppress(ImportError):
            _watch(import_module(name))


def _watch(library: Any) -> None:
    send, send_async = library.Client.send, library.AsyncClient.send

    def noted(request: Any, started: int, response: Any) -> Any:
        if (sent := sent_requests.get()) is not None and response.is_success:
            with suppress(library.RequestNotRead):  # an upload
                sent.append(Sent(started, _offered(request.content)))
        return response

    @wraps(send)
    def sending(client: Any, request: Any, **options: Any) -> Any:
        return noted(request, time.time_ns(), send(client, request, **options))

    @wraps(send_async)
    async def sending_async(client: Any, request: Any, **options: Any) -> Any:
        return noted(request, time.time_ns(), await send_async(client, request, **options))

    library.Client.send, library.AsyncClient.send = sending, sending_async


def _offered(body: bytes) -> tuple[dict[str, Any], ...]:
    """Nothing else of a request is kept."""
    request = decoded(body.decode(errors="replace")) if b'"tools"' in body else None
    is_for_a_model = isinstance(request, dict) and "model" in request and request.keys() & {"messages", "input"}
    return tuple(read_request([request]).schemas) if is_for_a_model else ()
