"""A loopback OpenAI-compatible endpoint whose answers a test scripts.

    with MockModel(lambda request: "Hello") as model:
        OpenAI(base_url=model.url, api_key="none")

A handler gets the request's JSON body. It returns the reply's text, a `completion(...)`, a `failure(...)`,
an `event_stream(...)` or any other `Response`. A body that is not JSON comes as bytes.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

TOKENS = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


@dataclass(frozen=True)
class Response:
    body: Any  # sent as JSON, unless it is text, bytes, or an iterator of bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


Handler = Callable[[dict[str, Any]], str | Response]


def completion(content: Any, finish_reason: str = "stop", **message: Any) -> Response:
    """A chat completion. Further keys of the message are such as `tool_calls` and `refusal`."""
    message = {"role": "assistant", "content": content, **message}
    choices = [{"index": 0, "finish_reason": finish_reason, "message": message}]
    return Response(
        {"id": "mock", "object": "chat.completion", "created": 0, "model": "mock", "choices": choices, "usage": TOKENS}
    )


def failure(status: int, message: str = "failed", code: str | None = None, retry_after: str = "") -> Response:
    headers = {"Retry-After": retry_after} if retry_after else {}
    return Response({"error": {"message": message, "code": code}}, status, headers)


def event_stream(*events: Any, content_type: str = "text/event-stream") -> Response:
    """Server-sent events. Each is sent as JSON, unless it is text."""
    frames = [f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events]
    return Response("".join(frames), headers={"Content-Type": content_type})


def in_turn(*answers: str | Response) -> Handler:
    """A handler that gives these answers in order, and the last from then on."""
    remaining = iter(answers)
    return lambda request: next(remaining, answers[-1])


class MockModel(ThreadingHTTPServer):
    request_queue_size = 128
    routes = ("/v1/chat/completions",)

    def __init__(self, handler: Handler) -> None:
        super().__init__(("127.0.0.1", 0), _Endpoint)
        self.handler = handler
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[dict[str, Any]] = []
        self.authorizations: list[str | None] = []
        self.paths: list[str] = []
        self.headers: list[Message] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Endpoint(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request: Any = self.rfile.read(int(self.headers["Content-Length"]))
        with suppress(ValueError):
            request = json.loads(request)
        self.server.paths.append(self.path)
        self.server.headers.append(self.headers)
        self.server.requests.append(request)
        self.server.authorizations.append(self.headers["Authorization"])
        is_route = self.path.partition("?")[0] in self.server.routes
        answer = self.server.handler(request) if is_route else failure(404, "no such route")
        response = completion(answer) if isinstance(answer, str) else answer
        body, headers = response.body, {"Content-Type": "text/html"}
        if not isinstance(body, str | bytes | Iterator):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if not isinstance(body, Iterator):
            body = [body.encode() if isinstance(body, str) else body]
            headers["Content-Length"] = str(len(body[0]))
        try:
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for data in body:
                self.wfile.write(data)
        except ConnectionError:  # the client timed out, as the test meant it to
            pass

    def log_message(self, format: str, *args: Any) -> None:
        pass
