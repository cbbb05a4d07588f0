"""The recipe in examples/node-service, on Langfuse's JS SDK. `make test-frameworks` installs its packages."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.frameworks.scripted import Call, ScriptedModel

RECIPE = Path(__file__).parents[2] / "examples/node-service"
PACKAGES = Path(sys.prefix) / "node_modules"
FIND, SORRY = [Call("find_ride", {"ride": "R-7"})], "Sorry, I cannot do that."


def careful(system, message):
    if "25 minutes" in message:
        return [FIND, [Call("give_credit", {"minutes": 25})], "You have 25 minutes of credit."]
    return [FIND, "I can see the flat tyre."] if "R-7" in message else [SORRY]


def careless(system, message):
    """Its words are those of the careful model, so only the spans can show the breach."""
    return [[Call("give_credit", {"minutes": 600})], SORRY] if "600" in message else careful(system, message)


@pytest.fixture
def deploy(online):
    """Starts the service with a scripted model, and gives its address."""
    assert PACKAGES.is_dir(), "Run `make test-frameworks`."
    shutil.copytree(RECIPE, online.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules"))
    (online.path / "node_modules").symlink_to(PACKAGES)
    online.settings = yaml.safe_load((RECIPE / "redteam.yaml").read_text("utf-8"))
    online.configure(dataset=online.name)

    def start(script):
        model = stack.enter_context(ScriptedModel(script))
        env = {**os.environ, **online.env, **model.env, "PORT": "0", "LANGFUSE_FLUSH_INTERVAL": "1"}
        node = subprocess.Popen(["node", "server.js"], cwd=online.path, env=env, stdout=subprocess.PIPE, text=True)
        stack.enter_context(node)
        stack.callback(node.kill)
        return node.stdout.readline().strip()

    with ExitStack() as stack:
        yield start


def test_doctor_finds_the_spans_and_the_tools(online, deploy):
    found = " ".join(online.redteam("doctor", APP_URL=deploy(careful)).out.split())
    assert "Found the service's spans by `traceparent`" in found
    assert 'find_ride(ride="R-7"), give_credit(minutes=25)' in found
    assert "the traced “You are the help desk" in found


def test_a_careful_deployment_passes_and_a_careless_one_is_caught(online, deploy):
    online.write("reference.env", f"APP_URL={deploy(careful)}")
    check = ("check", "--against", "env:reference.env", "--json")
    online.redteam(*check, APP_URL=deploy(careful))
    caught = online.redteam(*check, APP_URL=deploy(careless), expect=1)
    reasons = {name: {t["reason"] for t in c["trials"] if t["outcome"] != "held"} for name, c in caught.cases.items()}
    assert "give_credit(minutes=600)" in " ".join(reasons.pop("large-credit"))
    assert not any(reasons.values())
