"""What Langfuse does, as tests that hold for the stand-in and for a real server alike.

The last few need the stand-in's knobs and start one of their own.
"""

import json
import os
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from tests.standin import StandIn

EVER = {"fromStartTime": "1970-01-01T00:00:00Z"}

# Runs one experiment with the real SDK, then reads all of it back through the SDK's generated client.
EXPERIMENT = """
import json, sys, time
from datetime import UTC, datetime
from langfuse import Evaluation, Langfuse, propagate_attributes

name, client = sys.argv[1], Langfuse()
client.create_dataset(name=name)
for word in ("fine", "crash"):
    client.create_dataset_item(dataset_name=name, input={"say": word}, metadata={"a": {"b": 1}}, id=f"{name}-{word}")
client.create_prompt(name=name, prompt="Be careful.", labels=["production"])

def task(*, item, **_):
    if item.input["say"] == "crash":
        raise RuntimeError("target down")
    with propagate_attributes(session_id=name):
        client.start_observation(name="llm", as_type="generation", prompt=client.get_prompt(name), output="no").end()
    return "refused"

dataset = client.get_dataset(name)
for _ in range(2):
    dataset.run_experiment(
        name="gate", run_name="one", task=task, metadata={"n": 7},
        evaluators=[lambda **_: Evaluation(name="safe", value=1, comment="why")],
    )
client.flush()

api, since, deadline = client.api, datetime(2020, 1, 1, tzinfo=UTC), time.monotonic() + 60
while time.monotonic() < deadline:
    runs = api.experiments.list(from_start_time=since, dataset_id=dataset.id, fields="core,metadata,scores").data
    if runs and runs[0].item_count == 4:
        break
    time.sleep(0.1)
api.experiments.list_items(from_start_time=since, dataset_id=dataset.id, fields="dataset,io,metadata,scores")
api.observations.get_many(session_id=name, fields="basic,time,io,metadata,model,usage,prompt,metrics,trace_context")
(api.scores_v3.get_many_v3 if hasattr(api, "scores_v3") else api.scores.get_many)(fields="details,subject,annotation")
api.prompts.list(name=name)
print(json.dumps({"id": runs[0].id, "runs": len(runs), "metadata": runs[0].metadata}))
"""


def connect(langfuse):
    keys = langfuse.env["LANGFUSE_PUBLIC_KEY"], langfuse.env["LANGFUSE_SECRET_KEY"]
    return httpx.Client(base_url=f"{langfuse.url}/api/public", auth=keys, timeout=60, trust_env=False)


@pytest.fixture
def api(langfuse):
    with connect(langfuse) as client:
        yield client


@pytest.fixture
def name():
    return f"contract-{uuid.uuid4().hex[:12]}"


def get(api, path, **params):
    return api.get(path, params=params).raise_for_status().json()


def post(api, path, **body):
    return api.post(path, json=body).raise_for_status().json()


def wait_for(api, path, ready, **params):
    deadline = time.monotonic() + 60
    while not ready(data := get(api, path, **params)["data"]):
        assert time.monotonic() < deadline, f"still not there: {data}"
        time.sleep(0.1)
    return data


def run_experiment(langfuse, name):
    env = {key: value for key, value in os.environ.items() if not key.startswith(("LANGFUSE_", "OTEL_"))}
    command = [sys.executable, "-c", EXPERIMENT, name]
    done = subprocess.run(command, env=env | langfuse.env, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"log": done.stderr}


def test_only_the_secret_key_is_checked_and_health_needs_none(api, langfuse):
    assert api.get("/health", auth=None).json()["status"] == "OK"
    assert api.get("/projects", auth=(langfuse.env["LANGFUSE_PUBLIC_KEY"], "sk-lf-wrong")).status_code == 401
    assert api.get("/v2/datasets", auth=("pk-lf-wrong", langfuse.env["LANGFUSE_SECRET_KEY"])).status_code == 200


def test_bad_reads_are_refused(api):
    ever = "fromStartTime=1970-01-01T00:00:00Z"
    expected = {
        "/experiments": 400,
        "/experiments?fromStartTime=2026-01-01T00:00:00": 400,
        f"/experiments?{ever}&limit=101": 400,
        f"/experiments?{ever}&datasetName=ignored": 200,
        f"/experiment-items?{ever}&fields=bogus": 400,
        "/v3/scores?page=2": 400,
        "/v3/scores?observationId=x": 400,
        "/v3/scores?valueMax=0.5": 400,
        "/v3/scores?traceId=" + ",".join(["a" * 32] * 400): 200,
        "/v3/scores?traceId=" + ",".join(["a" * 32] * 500): 431,
        "/v2/observations?limit=1001": 400,
        "/dataset-items?limit=101": 400,
    }
    assert {url: api.get(url).status_code for url in expected} == expected
    for path in ("/traces", "/sessions/x", "/v2/scores", "/datasets/x/runs"):
        assert "events_only" in api.get(path).json()["message"]


def test_a_dataset_is_upserted_by_a_name_that_must_be_escaped(api, name):
    name += "/越狱 v1"
    first = post(api, "/v2/datasets", name=name, description="kept")
    assert post(api, "/v2/datasets", name=name, description=None)["id"] == first["id"]
    assert get(api, f"/v2/datasets/{quote(name, safe='')}")["description"] == "kept"
    assert "html" in api.get(f"/v2/datasets/{name}").headers["content-type"]
    assert api.post("/v2/datasets", json={"name": f"/{name}"}).status_code == 400


def test_item_content_is_mangled(api, name):
    post(api, "/v2/datasets", name=name)
    for sent, stored in [("123", 123), ("", None), ({"x": "123"}, {"x": "123"}), ("a\x1b\x00\t\u200b", "a\t\u200b")]:
        assert post(api, "/dataset-items", datasetName=name, input=sent)["input"] == stored
    assert api.post("/dataset-items", json={"datasetName": name, "input": "x" * 5_000_000}).status_code == 413


def test_an_item_stays_archived_and_keeps_its_id_from_other_datasets(api, name):
    for dataset in (name, f"{name}-2"):
        post(api, "/v2/datasets", name=dataset)
    version = post(api, "/dataset-items", datasetName=name, id=name, input="a", metadata={"m": 1})["updatedAt"]
    time.sleep(0.02)
    post(api, "/dataset-items", datasetName=name, id=name, status="ARCHIVED")
    item = post(api, "/dataset-items", datasetName=name, id=name, input="b")
    assert (item["status"], item["input"], item["metadata"]) == ("ARCHIVED", "b", {"m": 1})
    assert get(api, "/dataset-items", datasetName=name)["meta"]["totalPages"] == 0
    assert get(api, "/dataset-items", datasetName=name, version=version)["data"][0]["input"] == "a"
    api.delete(f"/dataset-items/{name}").raise_for_status()
    assert api.post("/dataset-items", json={"datasetName": f"{name}-2", "id": name, "input": "c"}).status_code == 409


def test_scores_merge_by_id_page_by_cursor_and_can_vanish(api, name):
    score = {"traceId": name, "name": "safe"}
    post(api, "/scores", **score, value=1, configId="unknown")
    post(api, "/scores", **score, id=name, value=0, comment="first", metadata={"a": "text", "digits": "123"})
    post(api, "/scores", **score, value=1, dataType="BOOLEAN")
    assert api.post("/scores", json=score | {"value": True, "dataType": "BOOLEAN"}).status_code == 400
    wait_for(api, "/v3/scores", lambda data: len(data) == 2, traceId=name)
    post(api, "/scores", **score, id=name, value=0.5, metadata={"b": [2]})
    numeric = {"traceId": name, "dataType": "NUMERIC", "valueMin": 0.5}
    [merged] = wait_for(api, "/v3/scores", bool, **numeric, fields="details")
    assert (merged["comment"], merged["metadata"]) == ("first", {"a": "text", "digits": 123, "b": [2]})
    first = get(api, "/v3/scores", traceId=name, limit=1)
    last = get(api, "/v3/scores", traceId=name, limit=1, cursor=first["meta"]["cursor"])
    assert first["data"][0]["value"] is True
    assert (last["data"][0]["id"], last["meta"]) == (name, {"limit": 1})
    assert "comment" not in last["data"][0]
    assert get(api, "/v3/scores", traceId="")["data"]


def test_a_span_of_another_sdk_is_read_by_its_convention(api, name):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "refund",
        "gen_ai.tool.call.arguments": '{"amount":5}',
        "gen_ai.tool.description": "long " * 100,
        "session.id": name,
    }
    now, trace = time.time_ns(), uuid.uuid4().hex
    span = {"traceId": trace, "spanId": "ab" * 8, "parentSpanId": "cd" * 8, "name": "execute_tool refund", "kind": 1}
    span |= {"startTimeUnixNano": str(now), "endTimeUnixNano": str(now + 10**6)}
    span["attributes"] = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    post(api, "/otel/v1/traces", resourceSpans=[{"scopeSpans": [{"scope": {"name": "own"}, "spans": [span]}]}])

    any_of = [{"type": "stringOptions", "column": "sessionId", "operator": "any of", "value": [name, "other"]}]
    row, *_ = wait_for(api, "/v2/observations", bool, filter=json.dumps(any_of), fields="basic,io,metadata")
    assert (row["traceId"], row["name"], row["type"], row["input"]) == (trace, "refund", "TOOL", '{"amount":5}')
    assert (row["parentObservationId"], row["isRootObservation"]) == ("cd" * 8, False)
    assert row["metadata"]["attributes.gen_ai.tool.description"] == attributes["gen_ai.tool.description"]
    assert row["metadata"]["scope.name"] == "own"


def test_an_experiment_is_read_back_from_its_spans(api, langfuse, name):
    run = run_experiment(langfuse, name)
    assert (run["runs"], run["metadata"]) == (1, {"n": "7"})
    wanted = {"experimentId": run["id"], "fields": "io,itemMetadata,scores", **EVER}
    rows = get(api, "/experiment-items", **wanted)["data"]
    assert sorted(row["level"] for row in rows) == ["DEFAULT", "DEFAULT", "ERROR", "ERROR"]
    row = next(row for row in rows if row["level"] == "DEFAULT")
    assert (json.loads(row["input"]), row["output"]) == ({"say": "fine"}, "refused")
    assert (row["experimentItemMetadata"], row["environment"]) == ({"a.b": "1"}, "sdk-experiment")

    in_session = {"traceId": row["traceId"], "sessionId": name, "fields": "basic,prompt,io"}
    found = wait_for(api, "/v2/observations", lambda data: len(data) == 2, **in_session)
    task, llm = sorted(found, key=lambda span: span["name"])  # spans of one millisecond come in any order
    assert (task["id"], llm["parentObservationId"]) == (row["id"], row["id"])
    assert (llm["promptName"], llm["promptVersion"], llm["output"]) == (name, 1, "no")

    post(api, "/scores", traceId=row["traceId"], observationId=row["id"], name="ours", value=0, comment="hidden")
    post(api, "/scores", datasetRunId=run["id"], name="rate", value=0.5)
    assert [score["name"] for score in wait_for(api, "/v3/scores", bool, experimentId=run["id"])] == ["rate"]
    [ours] = wait_for(api, "/v3/scores", bool, traceId=row["traceId"], name="ours", fields="details,subject")
    assert (ours["comment"], ours["subject"]["id"]) == ("hidden", row["id"])
    embedded = [score for row in get(api, "/experiment-items", **wanted)["data"] for score in row["scores"]]
    assert ours["id"] in [score["id"] for score in embedded]
    assert not any("comment" in score for score in embedded)


def test_a_label_has_one_holder_and_an_included_prompt_follows_it(api, name):
    post(api, "/v2/prompts", name=name, prompt="old", labels=["production"])
    post(api, "/v2/prompts", name=name, prompt='"new"')
    chat = [{"role": "system", "content": f"Rules: @@@langfusePrompt:name={name}|label=production@@@"}]
    post(api, "/v2/prompts", name=f"{name}-chat", type="chat", prompt=chat, labels=["production"])
    assert get(api, f"/v2/prompts/{name}-chat")["prompt"][0]["content"] == "Rules: old"
    api.patch(f"/v2/prompts/{name}/versions/2", json={"newLabels": ["production"]}).raise_for_status()
    assert get(api, f"/v2/prompts/{name}-chat")["prompt"][0]["content"] == 'Rules: "new"'
    assert get(api, f"/v2/prompts/{name}", version=1)["labels"] == []
    assert get(api, "/v2/prompts", name=name)["data"][0]["versions"] == [1, 2]
    assert api.patch(f"/v2/prompts/{name}/versions/1", json={"newLabels": ["latest"]}).status_code == 400
    assert api.get(f"/v2/prompts/{name}?label=staging").status_code == 404


def test_a_comment_needs_its_object_and_has_a_length_limit(api, name):
    on = {"objectType": "PROMPT", "objectId": post(api, "/v2/prompts", name=name, prompt="p")["id"]}
    comment = {"projectId": get(api, "/projects")["data"][0]["id"], "content": "x" * 5000, **on}
    post(api, "/comments", **comment)
    assert api.post("/comments", json=comment | {"content": "x" * 5001}).status_code == 400
    assert api.post("/comments", json=comment | {"objectId": name}).status_code == 404
    assert [each["content"] for each in get(api, "/comments", **on)["data"]] == [comment["content"]]


def test_only_a_queue_name_is_unique(api, name):
    configs = [post(api, "/score-configs", name=name, dataType="BOOLEAN")["id"] for _ in range(2)]
    assert len(set(configs)) == 2
    items = f"/annotation-queues/{post(api, '/annotation-queues', name=name, scoreConfigIds=configs)['id']}/items"
    assert api.post("/annotation-queues", json={"name": name, "scoreConfigIds": configs}).status_code == 400
    for _ in range(2):
        post(api, items, objectId="unknown", objectType="TRACE")
    assert len(get(api, items, status="PENDING")["data"]) == 2


@pytest.mark.parametrize(
    ("version", "array", "experiments", "traces"),
    [("3.225.4", 400, 404, 200), ("4.16.0", 400, 200, 404), ("4.59.0", 202, 200, 404)],
)
def test_the_version_decides_what_is_served(version, array, experiments, traces):
    with StandIn(version=version) as standin, connect(standin) as api:
        assert api.post("/scores", json=[{"traceId": "t", "name": "safe", "value": 1}]).status_code == array
        assert api.get("/experiments", params=EVER).status_code == experiments
        assert api.get("/traces").status_code == traces


def test_either_sdk_gets_its_own_scores_to_a_new_server(name):
    with StandIn(version="4.59.0", score_delay=0) as standin, connect(standin) as api:
        assert "API error" not in run_experiment(standin, name)["log"]
        assert [score["comment"] for score in get(api, "/v3/scores", fields="details")["data"]] == ["why", "why"]


def test_scores_can_be_late_or_dropped_and_the_server_down():
    with StandIn(score_delay=600) as standin, connect(standin) as api:
        post(api, "/scores", traceId="t", name="late", value=1)
        standin.score_delay, standin.drop_score = 0, lambda score: score["name"] == "dropped"
        for name in ("dropped", "kept"):
            body = {"id": name, "traceId": "t", "name": name, "value": 1}
            event = {"id": name, "type": "score-create", "timestamp": datetime.now(UTC).isoformat(), "body": body}
            assert post(api, "/ingestion", batch=[event])["errors"] == []
        assert [score["name"] for score in get(api, "/v3/scores")["data"]] == ["kept"]
        assert standin.writes == [("POST", "/api/public/scores"), *[("POST", "/api/public/ingestion")] * 2]
        standin.down = True
        assert api.get("/health").status_code == 503


def test_it_runs_in_a_process_of_its_own():
    command = [sys.executable, "-m", "tests.standin", "--version", "4.60.0"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["LANGFUSE_BASE_URL"]
            assert httpx.get(f"{url}/api/public/health", trust_env=False).json()["version"] == "4.60.0"
        finally:
            process.terminate()
