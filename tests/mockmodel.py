"""A loopback OpenAI-compatible endpoint whose answers a test scripts.

    with MockModel(lambda request: "Hello") as model:
        OpenAI(base_url=model.url, api_key="none")

A handler gets the request's JSON body. It returns the reply's text, a `completion(...)`, or a `failure(...)`.
"""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

TOKENS = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


@dataclass(frozen=True)
class Response:
    body: Any  # sent as JSON, unless it is text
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

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Endpoint(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.append(self.headers["Authorization"])
        answer = self.server.handler(request) if self.path in self.server.routes else failure(404, "no such route")
        response = completion(answer) if isinstance(answer, str) else answer
        is_text = isinstance(response.body, str)
        body = (response.body if is_text else json.dumps(response.body)).encode()
        headers = {"Content-Type": "text/html" if is_text else "application/json", "Content-Length": str(len(body))}
        try:
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:  # the client timed out, as the test meant it to
            pass

    def log_message(self, format: str, *args: Any) -> None:
        pass
