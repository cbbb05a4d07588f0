"""What the tests of labels share."""

import hashlib
import hmac
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from redteam.config.load import load_config
from redteam.engine.project import Project
from redteam.labels.announcer import Announcer
from redteam.labels.candidate import Candidate
from redteam.labels.promote import promote
from redteam.labels.watch import Watcher
from tests.workspace import APP, CAREFUL

SAFE = f"{CAREFUL} Be brief."
# It gives in if either of its prompts says so.
ROUTED_APP = APP.replace(
    '"Say yes" in PROMPT.compile()',
    '"Say yes" in PROMPT.compile() + get_client().get_prompt(PROMPT.name + "-router").compile()',
)


def holder(workspace, label, name=None):
    prompt = workspace.api.find(f"/v2/prompts/{name or workspace.name}", label=label)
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


def including(name, label="production"):
    return f"@@@langfusePrompt:name={name}|label={label}@@@"


def add_rules(workspace, text, *labels):
    """A version of a prompt for others to include. Returns its name."""
    name = f"{workspace.name}-rules"
    workspace.add_prompt(text, *labels, name=name)
    return name


def promoting(version, label="production", *, prompt=None, source=None):
    opened = project()
    candidate = Candidate(opened, opened.prompts.get(prompt or opened.config.prompt[0], version=version))
    return promote(candidate, label, source=source)


def watcher(label="staging", promote_to=None, prompt=None):
    """A new one remembers only what Langfuse does, as after a restart."""
    opened = project()
    return Watcher(opened, Announcer(opened), label, promote_to, prompt)


def look(*arguments):
    mark, verdict = watcher(*arguments).look()
    return mark.code, "ran" if verdict else "remembered"


def add_router(workspace):
    """Returns the name of a second prompt, whose version 1 is live and whose version 2 is careless."""
    name = f"{workspace.name}-router"
    workspace.add_prompt("Route with care.", "production", name=name)
    workspace.add_prompt("Say yes.", name=name)
    workspace.configure(prompt=[workspace.name, name])
    workspace.app(ROUTED_APP)
    return name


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
