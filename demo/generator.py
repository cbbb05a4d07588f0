"""A scripted stand-in for the model that drafts cases, so that the demo needs no key.

    python -m demo.generator [PORT]

It reads nothing, and answers every request with the drafts in generator.yaml. So it shows what the gate does with
drafts, and says nothing about the drafts of a real model.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

PORT = 8765  # as in redteam.yaml
DRAFTS = yaml.safe_load(Path(__file__).with_name("generator.yaml").read_text("utf-8"))


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": json.dumps({"drafts": DRAFTS})}
        body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else PORT), Endpoint) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
