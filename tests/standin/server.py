"""The HTTP side: the socket, keys, size limits and outages."""

import base64
import contextlib
import gzip
import json
import secrets
import socket
import sys
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs

from . import datasets, experiments, legacy, models, observations, otel, prompts, review, score_reads, score_writes  # noqa: F401
from .project import PROJECT_ID, Json, Knobs, Project
from .values import strict_loads
from .wire import PREFIX, Fields, RefusalError, Reply, Request, find_route, route

MAX_BODY = int(4.5 * 1024 * 1024)
MAX_HEAD = 16 * 1024
OTEL_PATH = f"{PREFIX}/otel/v1/traces"


class StandIn(Knobs):
    """A Langfuse on a free loopback port, for the length of a `with` block. Takes any of `Knobs` by name."""

    def __init__(self, **knobs: Any) -> None:
        super().__init__(**knobs)
        # The SDK keeps one client per public key, so a shared key would send to an earlier stand-in's port.
        self.public_key = f"pk-lf-{secrets.token_hex(8)}"
        self.secret_key = f"sk-lf-{secrets.token_hex(8)}"
        self.requests: list[tuple[str, str]] = []
        """Method and path of all that arrived, refused or not. A path has its `/api/public` and no query."""
        self.project = Project(self)
        self.lock = threading.Lock()

    @property
    def url(self) -> str:
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self._server.server_address[1]}"

    @property
    def env(self) -> dict[str, str]:
        return {
            "LANGFUSE_BASE_URL": self.url,
            "LANGFUSE_PUBLIC_KEY": self.public_key,
            "LANGFUSE_SECRET_KEY": self.secret_key,
        }

    @property
    def writes(self) -> list[tuple[str, str]]:
        return [request for request in self.requests if request[0] != "GET"]

    def __enter__(self) -> Self:
        self._server = Server(self)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), name="standin", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in self._server.connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, standin: StandIn) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.standin = standin
        if standin.tls:
            self.socket = standin.tls.wrap_socket(self.socket, server_side=True)
        self.connections: set[socket.socket] = set()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Tests kill clients in mid-request on purpose, which is not worth a traceback."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, *_: Any) -> None:
        pass

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(time.time() + self.server.standin.clock)

    def serve(self) -> None:
        body = self._read_body()
        try:
            reply = self._answer(body)
        except RefusalError as refusal:
            reply = refusal.reply
        except Exception as error:
            traceback.print_exc()
            reply = Reply(500, {"message": "Internal Server Error", "error": f"a bug in the stand-in: {error!r}"})
        self._send(reply)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def _answer(self, body: bytes) -> Reply:
        standin = self.server.standin
        path, _, query = self.path.partition("?")
        standin.requests.append((self.command, path))
        if standin.gateway and (reply := standin.gateway(self.command, self.path, self.headers)):
            return reply
        if standin.down:
            self.close_connection = True
            return Reply(503, "Service Unavailable", "text/plain")
        if len(self.path) + sum(len(name) + len(value) for name, value in self.headers.items()) > MAX_HEAD:
            return Reply(431, "")
        endpoint, segments = find_route(self.command, path)
        if endpoint is not health:
            self._check_key()
        if path == OTEL_PATH:
            time.sleep(standin.otel_delay)
            body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            payload = otel.decode(body, is_json=self.headers.get_content_type() == "application/json")
        else:
            payload = _parse_json(body)
        parameters = {name: ",".join(values) for name, values in parse_qs(query, keep_blank_values=True).items()}
        with standin.lock:
            standin.project.catch_up()
            reply = endpoint(standin.project, Request(Fields(parameters), payload), *segments)
            return _encoded(reply if isinstance(reply, Reply) else Reply(200, reply))

    def _check_key(self) -> None:
        """Only the secret counts: Langfuse accepts any public key beside it."""
        if not (header := self.headers["Authorization"]):
            raise RefusalError(401, {"message": "No authorization header"})
        with contextlib.suppress(ValueError):
            secret = base64.b64decode(header.removeprefix("Basic ")).decode().partition(":")[2]
            if secret == self.server.standin.secret_key:
                return
        raise RefusalError(401, {"message": "Invalid credentials. Confirm that you've configured the correct host."})

    def _read_body(self) -> bytes:
        if self.headers["Transfer-Encoding"] == "chunked":
            chunks = []
            while size := int(self.rfile.readline().strip() or b"0", 16):
                chunks.append(self._read_exactly(size + 2)[:-2])
            self.rfile.readline()
            return b"".join(chunks)
        return self._read_exactly(int(self.headers["Content-Length"] or 0))

    def _read_exactly(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionAbortedError
        return data

    def _send(self, reply: Reply) -> None:
        reply = _encoded(reply)
        self.send_response(reply.status)
        if reply.content_type:
            self.send_header("Content-Type", reply.content_type)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)


def _parse_json(body: bytes) -> Any:
    if len(body) > MAX_BODY:
        raise RefusalError(413, "Body exceeded 4.5mb limit")
    try:
        return strict_loads(body) if body else None
    except ValueError:
        raise RefusalError(400, "Invalid JSON") from None


def _encoded(reply: Reply) -> Reply:
    if isinstance(reply.body, bytes):
        return reply
    if isinstance(reply.body, str):
        return Reply(reply.status, reply.body.encode(), reply.content_type)
    return Reply(reply.status, json.dumps(reply.body).encode(), "application/json; charset=utf-8")


@route("GET", "/health", "/ready")
def health(project: Project, request: Request) -> Json:
    return {"status": "OK", "version": project.knobs.version}


@route("GET", "/projects")
def list_projects(project: Project, request: Request) -> Json:
    organization = {"id": "standin-org", "name": "Stand-in"}
    return {"data": [{"id": PROJECT_ID, "name": PROJECT_ID, "organization": organization, "metadata": {}}]}
