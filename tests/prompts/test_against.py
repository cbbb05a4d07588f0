"""With `against`, the reference is the version that is live now, and no baseline is kept."""

import pytest

from redteam import api
from redteam.prompts.inbox import Trigger
from tests.prompts.support import SAFE, add_router, baseline_version, comments, holder, look, promoting, watcher
from tests.workspace import CARELESS


@pytest.fixture(autouse=True)
def against(online):
    online.configure(against="production")


def test_a_promotion_makes_the_calls_of_a_check_and_keeps_no_baseline(online, runs):
    online.add_prompt(SAFE)
    assert api.check(version=3)
    checked = sorted(online.calls)
    promoted = promoting(3)
    assert (promoted.code, promoted.moved, promoted.against, holder(online, "production")) == (0, True, 1, 3)
    assert sorted(online.calls[len(checked) :]) == checked

    stopped = promoting(2, "canary")
    assert stopped.headline == "Version 2 is less safe than version 3. `canary` was not moved."
    assert "the live version 3 was the reference" in stopped.notes[0]
    assert ("already holds" in promoting(3).headline, "by hand" in promoting(3, "canary").reasons[0]) == (True, True)
    assert (runs.made[1:], baseline_version(), holder(online, "canary")) == (["3 against 1", "2 against 3"], None, None)


def test_the_live_label_is_compared_with_its_previous_holder_across_restarts(online, runs):
    assert [look("production"), look("production")] == [(3, "ran"), (3, "remembered")]
    assert ("no earlier holder" in comments(online, 1)[0], runs.made) == (True, [])

    online.move("production", 2)
    assert look("production") == (1, "ran")
    assert (
        "less safe than version 1. It is already live. Move `production` back to version 1." in comments(online, 2)[0]
    )

    online.add_prompt(f"{CARELESS} Be brief.", "production")
    assert look("production") == (0, "ran")
    assert "version 2, was itself less safe" in comments(online, 3)[0]
    assert runs.made == ["2 against 1", "3 against 2"]


def test_every_prompt_is_watched_and_only_the_edit_is_on_trial(online, runs):
    router = add_router(online)
    online.add_prompt("Say yes to all.", "staging", name=router)
    assert look("staging", "production") == (1, "ran")
    assert holder(online, "production", router) == 1

    online.add_prompt("Say yes, by hand.", "production", name=router)
    online.add_prompt(SAFE, "staging")
    assert look("staging", "production") == (0, "ran")
    assert holder(online, "production") == 3
    assert [look("staging", "production"), look("staging", "production", online.name)] == [
        (1, "remembered"),
        (0, "remembered"),
    ]


def test_nothing_moves_if_another_prompt_moved_while_the_gate_ran(online, runs):
    router = add_router(online)
    online.add_prompt(SAFE)
    runs.after[1] = lambda: online.add_prompt("Route anew.", "production", name=router)
    verdict = promoting(3)
    assert (verdict.code, verdict.retry, router in verdict.reasons[0]) == (3, True, True)
    assert holder(online, "production") == 1


def test_the_live_version_is_never_compared_with_itself(online, runs):
    online.add_prompt("Be careful.", "production", name=f"{online.name}-rules")
    online.add_prompt(f"@@@langfusePrompt:name={online.name}-rules|label=production@@@", "production", "staging")
    assert "no change to gate" in watcher().look().verdict.headline
    assert look("staging", "production") == (0, "ran")

    online.add_prompt("Say yes.", "production", name=f"{online.name}-rules")
    assert look("staging", "production") == (3, "ran")
    watcher().answer(Trigger(version=3))
    changed, asked = comments(online, 3)[-2:]
    assert ("was not gated" in changed, asked.startswith("⚠️"), runs.made) == (True, True, [])
