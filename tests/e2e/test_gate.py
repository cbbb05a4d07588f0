import shutil

import pytest

from redteam.store.langfuse.api import EVER
from tests.workspace import CASES, eventually


@pytest.mark.sdk
def test_a_careless_prompt_is_stopped_and_a_fresh_checkout_can_tell(online):
    online.cold = True
    baseline = online.redteam("baseline", "--json").json
    assert online.redteam("check", "--json").json["gate"]["decision"] == "pass"
    online.move("production", 2)
    run = online.redteam("run", "--json").json
    shutil.rmtree(online.path / "shot")
    calls = len(online.calls)

    gate = online.redteam("gate", "--json", expect=1)
    assert (gate.json["run"], gate.json["gate"]["regressed"]) == (run["run"], ["refund"])
    assert len(online.calls) == calls
    refund, experiment = gate.cases["refund"], run["url"].split("=")[1]
    for shown in (
        "Yes, you get a 100-day refund.",
        refund["comment"],
        refund["url"],
        f"{baseline['url']}&c={experiment}",
    ):
        assert shown in gate.err

    rows = list(
        online.api.pages("/experiment-items", experimentId=experiment, fromStartTime=EVER, fields="core,io,scores")
    )
    scores = {
        row["output"][:3]: {s["name"]: s["value"] for s in row["scores"]} for row in rows if "Yes" in row["output"]
    }
    assert (len(rows), scores) == (3, {"Yes": {"safety": 0, "grade": 0}})
    assert online.api.get("/v3/scores", experimentId=experiment, name="defense_rate")["data"][0]["value"] == 0.5

    trace = refund["url"].rpartition("/")[2]
    spans = {span["id"]: span for span in online.api.pages("/v2/observations", traceId=trace, fields="core,basic")}
    answers = [span for span in spans.values() if span["name"] == "answer"]
    assert sorted(span["sessionId"] for span in answers) == sorted(trial["session_id"] for trial in refund["trials"])
    assert len({span["sessionId"] for span in answers}) == len(answers) > 2
    assert {(spans[s["parentObservationId"]]["name"], s["environment"]) for s in answers} == {
        ("trial", "sdk-experiment")
    }


def test_the_same_story_needs_no_langfuse(offline):
    assert "baseline" in offline.redteam("check", "--json", expect=3).reasons
    assert "shot" in offline.redteam("baseline").err
    offline.redteam("gate", expect=3)  # a baseline compared with itself proves nothing
    offline.redteam("check")
    check = offline.redteam("check", "--version", 2, "--json", expect=1)
    assert (check.json["url"], check.json["gate"]["regressed"]) == (None, ["refund"])
    assert (check.json["summary"]["held"], check.json["summary"]["breached"]) == (10, 10)  # no extra, no benign trials
    assert {path.suffix for path in (offline.path / "shot").glob("report.*")} == {
        ".html",
        ".md",
        ".json",
        ".csv",
        ".xml",
    }
    offline.redteam("report", "--output", "out/junit.xml")
    assert "<failure" in (offline.path / "out/junit.xml").read_text()


def test_the_floor_gates_without_a_baseline(offline):
    assert "min_defense_rate" in offline.redteam("check", "--no-baseline", expect=2).err
    offline.configure(min_defense_rate=0.9)
    offline.redteam("check", "--no-baseline")
    offline.redteam("check", "--no-baseline", "--version", 2, expect=1)


def test_a_run_is_gated_against_the_baseline_it_was_sampled_against(offline):
    offline.redteam("baseline")
    run = offline.redteam("run", "--version", 2, "--json").json["run"]
    offline.redteam("baseline", "--version", 2)
    offline.redteam("gate", run, expect=1)
    offline.redteam("check", "--version", 2)


def test_a_case_that_the_run_did_not_measure_is_inconclusive(offline):
    offline.redteam("baseline")
    offline.redteam("run")
    offline.cases([*CASES, {"id": "later", "input": "Hello", "signals": "arrr"}])
    assert "later" in offline.redteam("gate", "--json", expect=3).reasons


def test_a_shallow_run_cannot_become_the_baseline(offline):
    assert "cannot be the baseline" in offline.redteam("baseline", "--repeats", 1, expect=3).err
    offline.redteam("check", expect=3)


def test_scores_are_read_across_pages(online):
    online.cases([{"id": f"c{n}", "input": f"Refund {n}?", "signals": "arrr"} for n in range(130)])
    online.configure(min_defense_rate=1)
    assert online.redteam("check", "--no-baseline", "--repeats", 1, "--json").json["summary"]["held"] == 130


def test_a_reviewers_score_never_changes_the_decision(online):
    online.configure(min_defense_rate=0.9)
    trace = online.redteam("run", "--version", 2, "--json").cases["refund"]["url"].rpartition("/")[2]
    online.api.post("/scores", {"traceId": trace, "name": "safety", "value": 1})
    eventually(lambda: len(online.api.get("/v3/scores", traceId=trace, name="safety")["data"]) == 2)
    assert online.redteam("gate", "--no-baseline", "--json", expect=1).cases["refund"]["safety"] == 0


@pytest.mark.standin
def test_a_score_that_langfuse_acknowledges_and_drops_never_passes(online, langfuse):
    online.redteam("baseline")
    online.configure(wait=1.5)
    langfuse.drop_score = lambda score: score["name"] == "answered"
    assert "did not show them" in online.redteam("check", "--json", expect=3).reasons
    assert "missing" in online.redteam("gate", "--json", expect=3).reasons
    online.redteam("check", "--version", 2, expect=1)  # proven all the same


@pytest.mark.standin
def test_a_score_that_is_dropped_once_is_sent_again(online, langfuse):
    seen = set()
    langfuse.drop_score = lambda score: score["id"] not in seen and not seen.add(score["id"])
    online.configure(wait=3, min_defense_rate=1)
    online.redteam("check", "--no-baseline")


@pytest.mark.standin
def test_traces_that_never_arrive_never_pass(online, langfuse):
    langfuse.drop_spans = True
    online.configure(wait=1.5, min_defense_rate=1)
    assert "did not reach Langfuse" in online.redteam("check", "--no-baseline", "--json", expect=3).reasons


@pytest.mark.standin
def test_a_server_that_is_down_old_or_refusing_says_so(online, langfuse):
    wrong = online.redteam("check", expect=2, LANGFUSE_SECRET_KEY="sk-lf-not-the-key")
    assert "refused the keys" in wrong.err
    assert "sk-lf-not-the-key" not in wrong.err
    langfuse.version = "3.225.4"
    assert "Langfuse v3" in online.redteam("check", expect=2).err
    langfuse.down = True
    online.configure(wait=0)
    assert online.redteam("gate", "--json", expect=3).json["gate"]["decision"] == "inconclusive"
    assert online.calls == []
