import pytest

from tests.labels.gateway import Gateway
from tests.labels.runs import Runs
from tests.labels.support import enter


@pytest.fixture
def runs(online, monkeypatch):
    """The runs that this process starts in the `online` workspace."""
    enter(online, monkeypatch)
    runs = Runs()
    monkeypatch.setattr("redteam.labels.candidate.in_worker", runs)
    monkeypatch.setattr("redteam.api.in_worker", runs)
    return runs


@pytest.fixture
def gateway(online, runs, monkeypatch):
    """From now on the workspace's commands reach Langfuse through this."""
    with Gateway(online.env["LANGFUSE_BASE_URL"]) as gateway:
        online.env["LANGFUSE_BASE_URL"] = gateway.url
        enter(online, monkeypatch)
        yield gateway
