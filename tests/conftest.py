"""Tests meet Langfuse as the loopback stand-in, or with REDTEAM_TEST_LIVE=1 as the server in LANGFUSE_BASE_URL."""

import os
import signal
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
from dotenv import dotenv_values

from tests import warm
from tests.standin import StandIn
from tests.workspace import Workspace, warm_command

LIVE = os.environ.get("REDTEAM_TEST_LIVE") == "1"
SETTINGS = {**(dotenv_values(Path(__file__).parents[1] / ".env") if LIVE else {}), **os.environ}
LIVE_ENV = {name: SETTINGS.get(name) for name in ("LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of processes compiles the package again
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C, and so would its commands


def pytest_collection_modifyitems(config, items):
    if LIVE:
        if not all(LIVE_ENV.values()):
            raise pytest.UsageError(f"Live tests need {', '.join(LIVE_ENV)}.")
        chosen = [i for i in items if _meets_langfuse(i) and not i.get_closest_marker("standin")]
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = chosen


def _meets_langfuse(item):
    """By a fixture, which a parameter may name."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return "langfuse" in item.fixturenames or any(isinstance(each, str) and each == "online" for each in parameters)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Langfuse SDK {version('langfuse')}, server: {'live' if LIVE else 'stand-in'}")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    """No test may reach the developer's own servers or CI job by accident."""
    for name in list(os.environ):
        if name.startswith(("LANGFUSE_", "OPENAI_", "JUDGE_", "OTEL_", "REDTEAM_", "GITHUB_", "FORCE_COLOR")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def warm_workers(monkeypatch):
    monkeypatch.setattr("redteam.app.worker.COMMAND", (*warm_command(), warm.WORKER))


@pytest.fixture
def langfuse():
    if LIVE:
        yield SimpleNamespace(url=LIVE_ENV["LANGFUSE_BASE_URL"], env=LIVE_ENV)
    else:
        with StandIn(score_delay=0.15) as server:
            yield server


@pytest.fixture
def online(tmp_path, langfuse):
    """A user's project on a Langfuse."""
    with Workspace(tmp_path, langfuse.env) as workspace:
        yield workspace


@pytest.fixture
def offline(tmp_path):
    """A user's project with no Langfuse."""
    with Workspace(tmp_path) as workspace:
        yield workspace
