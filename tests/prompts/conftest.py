import pytest

from tests.prompts.gateway import Gateway
from tests.prompts.runs import Runs
from tests.prompts.support import enter


@pytest.fixture
def runs(online, monkeypatch):
    """The runs that this process starts in the `online` workspace."""
    enter(online, monkeypatch)
    runs = Runs()
    monkeypatch.setattr("redteam.prompts.candidate.in_worker", runs)
    monkeypatch.setattr("redteam.api.in_worker", runs)
    return runs


@pytest.fixture
def gateway(online, runs, monkeypatch):
    """From now on the workspace's commands reach Langfuse through this."""
    with Gateway(online.env["LANGFUSE_BASE_URL"]) as gateway:
        online.env["LANGFUSE_BASE_URL"] = gateway.url
        enter(online, monkeypatch)
        yield gateway
