"""Take Langfuse's signed deliveries: the prompt automation and the dataset page's remote-experiment trigger."""

import hashlib
import hmac
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from redteam.errors import UsageError
from redteam.labels.inbox import Inbox, Trigger

PROMPT_SECRET, TRIGGER_SECRET = "REDTEAM_WEBHOOK_SECRET", "REDTEAM_TRIGGER_SECRET"
MAX_BODY = 1_000_000
MAX_AGE = 300  # seconds, either way
_SIGNATURE = re.compile(r"t=([0-9]{1,12}),v1=([0-9a-f]{64})")


class _Delivery(BaseModel):
    dataset: str = Field(alias="datasetName")
    payload: str | None = None  # JSON in a string, as typed on the dataset page


class _Payload(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    version: int | None = Field(None, ge=1, lt=2**31)
    label: str | None = Field(None, min_length=1, max_length=200)
    prompt: str | None = Field(None, min_length=1, max_length=200)


def verify(secret: str, header: str, body: bytes, now: float) -> bool:
    found = _SIGNATURE.fullmatch(header)
    if not found or abs(now - int(found[1])) > MAX_AGE:
        return False
    expected = hmac.new(secret.encode(), f"{found[1]}.".encode() + body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected, found[2])


def application(inbox: Inbox, dataset: str) -> Starlette:
    secrets = {name: os.environ.get(name, "").strip() for name in (PROMPT_SECRET, TRIGGER_SECRET)}
    if not any(secrets.values()):
        raise UsageError(
            f"--listen takes signed deliveries only. Set {PROMPT_SECRET} to the automation's secret, "
            f"{TRIGGER_SECRET} to the dataset trigger's, or both."
        )
    seen: dict[str, float] = {}  # a retry or a replay repeats the signature, and a trigger has no other id

    def signed(path: str, variable: str, accept: Callable[[bytes], None]) -> Route:
        async def receive(request: Request) -> Response:
            if not secrets[variable]:
                raise HTTPException(401, f"{variable} is not set, so this route takes nothing.")
            body, now = await _body(request), time.time()
            signature = request.headers.get("x-langfuse-signature", "")
            if not verify(secrets[variable], signature, body, now):
                raise HTTPException(401, "The signature is missing, wrong or stale.")
            for old in [old for old, at in seen.items() if now - at > 2 * MAX_AGE]:
                del seen[old]
            if signature in seen:
                return JSONResponse({"status": "duplicate"})
            accept(body)
            seen[signature] = now
            return JSONResponse({"status": "accepted"}, 202)

        return Route(path, receive, methods=["POST"])

    def trigger(body: bytes) -> None:
        if not inbox.add(_trigger(body, dataset)):
            raise HTTPException(429, "Too many runs are waiting.")

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    return Starlette(
        routes=[
            Route("/health", health),
            # The body is not read: an event on any prompt may change ours, which can include it.
            signed("/prompt", PROMPT_SECRET, lambda _: inbox.hint()),
            signed("/experiment", TRIGGER_SECRET, trigger),
        ]
    )


@contextmanager
def listening(address: str, app: Starlette) -> Iterator[int]:
    """Serves from a thread, so that a delivery is answered at once while a run goes on. Yields the port."""
    host, _, port = address.rpartition(":")
    host = host.strip("[]") or "127.0.0.1"
    try:
        bound = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, OverflowError) as error:
        raise UsageError(f"--listen {address}: {error}. Give a free HOST:PORT, such as 0.0.0.0:80.") from None
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([bound],), name="webhook", daemon=True)
    with bound:
        thread.start()
        try:
            yield bound.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise HTTPException(413, "The body is over 1 MB.")
    except ClientDisconnect:
        raise HTTPException(400) from None
    return bytes(body)


def _trigger(body: bytes, dataset: str) -> Trigger:
    advice = 'Send {}, {"label": "staging"} or {"version": 3} as the payload.'
    try:
        delivery = _Delivery.model_validate_json(body)
        payload = _Payload.model_validate_json((delivery.payload or "").strip() or "{}")
    except ValidationError:
        raise HTTPException(400, advice) from None
    if payload.version and payload.label:
        raise HTTPException(400, advice)
    if delivery.dataset != dataset:
        raise HTTPException(400, "This watcher runs another dataset.")
    return Trigger(payload.version, payload.label, payload.prompt)
