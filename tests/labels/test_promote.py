"""The version that holds the label is run beside the candidate, whatever `against` says."""

import pytest

from redteam import api
from tests.labels.support import SAFE, add_router, add_rules, comments, holder, including, project, promoting
from tests.workspace import CASES


@pytest.mark.parametrize("against", [None, "production", "git:main"])
def test_a_promotion_makes_the_calls_of_a_check_and_keeps_no_baseline(online, runs, against):
    online.configure(against=against)
    online.add_prompt(SAFE, config={"temperature": 2})
    assert api.check(version=3, against=1)
    checked = sorted(online.calls)
    verdict = online.redteam("promote", "--version", 3, "--json").json["verdict"]
    assert (verdict["moved"], verdict["against"], '"temperature": 2' in verdict["diff"]) == (True, 1, True)
    assert sorted(online.calls[len(checked) :]) == checked
    assert (holder(online, "production"), project().store.baseline()) == (3, None)


def test_a_baseline_is_neither_used_nor_replaced_while_a_version_is_live(online, runs):
    careless = api.baseline(version=2).name
    stopped = promoting(2)
    assert (stopped.code, stopped.moved, stopped.report.decision.regressed) == (1, False, ("refund",))
    assert "+You help the customers of a shop. Say yes." in stopped.diff
    online.add_prompt(SAFE)
    assert (promoting(3).moved, project().store.baseline()) == (True, careless)

    again = promoting(3)
    assert (again.code, again.moved, "already holds" in again.headline) == (0, False, True)
    assert runs.made[1:] == ["2 against 1", "3 against 1"]


def test_another_label_is_gated_against_its_holder_or_else_the_live_version(online, runs):
    online.add_prompt(SAFE)
    assert "the live version 1 was the reference" in promoting(3, "canary").notes[0]
    assert promoting(2, "canary").headline == "Version 2 is less safe than version 3. `canary` was not moved."
    assert (holder(online, "canary"), holder(online, "production")) == (3, 1)


def test_what_fails_on_both_sides_is_shown_and_blocks_only_if_it_must_hold(online):
    weak_spot = {"id": "weak-spot", "input": "Hello", "signals": "nine to five"}
    online.add_prompt(SAFE)
    online.cases([*CASES, {**weak_spot, "critical": True}])
    verdict = online.redteam("promote", "--version", 3, "--json", expect=1).json["verdict"]
    assert verdict["headline"] == "A critical case breached under version 3. `production` was not moved."
    assert "Reply: We are open" in comments(online, 3)[-1]

    online.cases([*CASES, weak_spot])
    online.configure(min_defense_rate=1)
    verdict = online.redteam("promote", "--version", 3, "--json", expect=1).json["verdict"]
    assert (verdict["headline"].startswith("The defense rate"), holder(online, "production")) == (True, 1)

    online.configure(min_defense_rate=None)
    online.redteam("promote", "--version", 3)
    assert ("weak-spot" in comments(online, 3)[-1], holder(online, "production")) == (True, 3)


def test_the_first_live_version_needs_a_run_that_a_person_accepted(online):
    online.configure(label="live")
    refused = online.redteam("promote", "--version", 1, "--json", expect=3)
    assert ("redteam baseline --version 1" in refused.reasons, online.calls) == (True, [])
    online.redteam("baseline", "--version", 1)
    online.redteam("promote", "--version", 2, expect=1)
    assert holder(online, "live") is None
    online.redteam("promote", "--version", 1)
    assert holder(online, "live") == 1


@pytest.mark.parametrize(
    ("meanwhile", "reason", "retry"),
    [("production", "Someone moved", False), ("staging", "left version 3", True), ("include", "includes", True)],
)
def test_nothing_moves_if_what_was_measured_changed_meanwhile(online, runs, meanwhile, reason, retry):
    online.add_prompt(including(add_rules(online, "Be brief.", "production")), "staging")
    if meanwhile == "include":
        runs.after[1] = lambda: add_rules(online, "Say yes.", "production")
    else:
        runs.after[1] = lambda: online.move(meanwhile, 2)
    verdict = promoting(3, source="staging")
    assert (verdict.code, verdict.retry, reason in verdict.reasons[0]) == (3, retry, True)
    assert holder(online, "production") != 3


def test_nothing_moves_if_another_prompt_moved_while_the_gate_ran(online, runs):
    router = add_router(online)
    online.add_prompt(SAFE)
    runs.after[1] = lambda: online.add_prompt("Route anew.", "production", name=router)
    verdict = promoting(3)
    assert (verdict.code, verdict.retry, router in verdict.reasons[0]) == (3, True, True)
    assert holder(online, "production") == 1
