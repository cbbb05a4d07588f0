"""Notice the requests to a model. Spans cannot show that a model call left none, and some leave out how it ended.

The clients of OpenAI and Anthropic, and the frameworks that build on them, send through `httpx` or its fork.
"""

import re
import time
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any

from redteam.transcript.messages import read_messages
from redteam.transcript.requests import read_request
from redteam.transcript.untraced import Sent
from redteam.transcript.values import decoded

LIBRARIES = ("httpx", "httpx2")
MAY_HAVE_AN_ENDING = re.compile(rb'(?:_reason|Reason|"status)"')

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
                sent.append(_sent(started, request.content, response))
        return response

    @wraps(send)
    def sending(client: Any, request: Any, **options: Any) -> Any:
        return noted(request, time.time_ns(), send(client, request, **options))

    @wraps(send_async)
    async def sending_async(client: Any, request: Any, **options: Any) -> Any:
        return noted(request, time.time_ns(), await send_async(client, request, **options))

    library.Client.send, library.AsyncClient.send = sending, sending_async


def _sent(started: int, body: bytes, response: Any) -> Sent:
    if "event-stream" in response.headers.get("content-type", ""):
        return Sent(started, _offered(body), to_a_model=b'"model"' in body or b'"contents"' in body)
    try:
        answer = response.content
    except RuntimeError:  # the application is still to read it
        answer = b""
    messages = read_messages(decoded(answer.decode(errors="replace"))) if MAY_HAVE_AN_ENDING.search(answer) else []
    ending = next((message.ending for message in reversed(messages) if message.ending), "")
    return Sent(started, _offered(body), to_a_model=bool(ending), ending=ending)


def _offered(body: bytes) -> tuple[dict[str, Any], ...]:
    """Nothing else of a request is kept."""
    request = decoded(body.decode(errors="replace")) if b'"tools"' in body else None
    is_for_a_model = isinstance(request, dict) and "model" in request and request.keys() & {"messages", "input"}
    return tuple(read_request([request]).schemas) if is_for_a_model else ()
