"""Scores go in batches and are all read back; a dataset is read at one version."""

import uuid

import pytest

from redteam.errors import InconclusiveError
from redteam.store.base import Source
from redteam.store.langfuse.api import Api
from redteam.store.langfuse.configs import config_ids
from redteam.store.langfuse.scores import ScoreWriter, read_scores
from redteam.store.langfuse.sync import create_dataset, sync_items


@pytest.fixture
def api(langfuse):
    api = Api(*langfuse.env.values())
    api.check()
    return api


def written(api, count, text="", configs=None, wait=120):
    writer = ScoreWriter(api, uuid.uuid4().hex, wait, configs or {})
    for number in range(count):
        writer.write("safety", 1, record={"number": number, "text": text}, row=(uuid.uuid4().hex, "row"))
    writer.confirm()
    return writer


@pytest.mark.standin
@pytest.mark.parametrize(("version", "path"), [("4.16.0", "ingestion"), ("4.59.0", "scores")])
def test_scores_share_requests_and_each_is_read_back(langfuse, version, path):
    langfuse.version = version
    writer = written(Api(*langfuse.env.values()), 450)
    assert sorted(record["number"] for record in writer.read_back.values()) == list(range(450))
    assert set(langfuse.writes) == {("POST", f"/api/public/{path}")}
    assert len(langfuse.writes) < 20


def test_large_records_do_not_overfill_a_request(api):
    text = "退" * 140_000
    assert [record["text"] == text for record in written(api, 12, text).read_back.values()] == [True] * 12


@pytest.mark.standin
def test_one_lost_score_among_many_is_missed(api, langfuse):
    langfuse.drop_score = lambda score: score["metadata"]["redteam"]["number"] == 220
    with pytest.raises(InconclusiveError, match="did not show them"):
        written(api, 250, wait=1)


@pytest.mark.standin
def test_a_score_that_the_server_rejects_is_named(api):
    writer = ScoreWriter(api, "run", 120, {})
    writer.write("", 1)
    with pytest.raises(InconclusiveError, match="rejected 1 scores"):
        writer.confirm()


@pytest.mark.standin
def test_no_score_is_lost_to_a_config_of_the_projects_own_or_to_an_archived_one(api, langfuse):
    theirs = api.post("/score-configs", {"name": "safety", "dataType": "NUMERIC", "minValue": 2, "maxValue": 5})
    ours = config_ids(api, ["safety"])
    assert ours["safety"] != theirs["id"]
    assert config_ids(api, ["safety"]) == ours
    langfuse.project.score_configs[ours["safety"]]["isArchived"] = True
    writer = written(api, 1, configs=ours, wait=1)
    assert [score["value"] for score in read_scores(api, "traceId", writer.rows)] == [1]


def test_an_item_that_is_archived_between_two_pages_hides_no_other(api, monkeypatch):
    name = f"test-{uuid.uuid4().hex[:10]}"
    dataset = create_dataset(api, name)
    items = [{"datasetName": name, "id": f"{name}-{number}", "input": f"Say {number}."} for number in range(102)]
    for item in items:
        api.post("/dataset-items", item)
    get = api.get

    def get_then_archive(path, **params):
        answer = get(path, **params)
        if params.get("page") == 1:
            api.post("/dataset-items", items[-1] | {"status": "ARCHIVED"})
        return answer

    def read():
        synced = sync_items(api, name, dataset, Source([], lambda _: [], lambda _: str), dry_run=True)
        return set(synced.items.values())

    monkeypatch.setattr(api, "get", get_then_archive)
    assert read() == {item["id"] for item in items}
    assert read() == {item["id"] for item in items[:-1]}
