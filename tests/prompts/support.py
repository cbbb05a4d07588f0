"""What the tests of labels share."""

import hashlib
import hmac
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from redteam.config.load import load_config
from redteam.runs.project import Project


def holder(workspace, label):
    prompt = workspace.api.find(f"/v2/prompts/{workspace.name}", label=label)
    return prompt and prompt["version"]


def comments(workspace, version):
    prompt = workspace.api.get(f"/v2/prompts/{workspace.name}", version=version)
    found = workspace.api.pages("/comments", objectType="PROMPT", objectId=prompt["id"])
    return [comment["content"] for comment in sorted(found, key=lambda comment: comment["createdAt"])]


def enter(workspace, monkeypatch):
    """Make the workspace this process's project."""
    for name, value in workspace.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(workspace.path)


def project():
    return Project(load_config())


def baseline_version():
    baseline = project().baseline()
    return baseline and baseline.stamp.prompt_version


def signed(secret, body, age=0):
    stamp = int(time.time() - age)
    digest = hmac.new(secret.encode(), f"{stamp}.".encode() + body, hashlib.sha256).hexdigest()
    return {"content": body, "headers": {"x-langfuse-signature": f"t={stamp},v1={digest}"}}


@contextmanager
def chat_channel(status=200):
    """Yields a Slack-like address, and the list of the texts posted to it."""
    texts = []

    class Channel(BaseHTTPRequestHandler):
        def do_POST(self):
            texts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Channel) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/services/T0/B0/the-hook-token", texts
        server.shutdown()
