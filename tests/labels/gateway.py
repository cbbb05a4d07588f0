"""A loopback proxy in front of Langfuse, which fails as real ones do."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class Gateway(ThreadingHTTPServer):
    """`weather(method, path, forward)` gives an answer of its own, or None to let the request through."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.upstream = f"http://127.0.0.1:{self.server_port}", httpx.Client(base_url=upstream, timeout=60)
        self.weather = lambda *_: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.upstream.close()


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}

        def forward():
            return self.server.upstream.request(self.command, self.path, content=body, headers=headers)

        answer = self.server.weather(self.command, self.path, forward) or forward()
        with suppress(ConnectionError):
            self.send_response(answer.status_code)
            self.send_header("Content-Type", answer.headers.get("content-type", "text/plain"))
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *_):
        pass
