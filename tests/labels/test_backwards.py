"""`watch` puts the live label on an older version, or undoes a rollback, only if a person has just asked for it."""

from datetime import timedelta

import pytest

from redteam.core.hashing import digest
from tests.labels.support import SAFE, add_rules, comments, holder, including, look, project
from tests.workspace import APP

FLOW = ("staging", "production")
BROKEN = "def answer(message):\n    raise RuntimeError('out of order')"


@pytest.fixture(autouse=True)
def version_3_is_live(online):
    online.add_prompt(SAFE, "production")


def once(workspace):
    return workspace.redteam("watch", "--label", "staging", "--promote-to", "production", "--once")


def test_a_label_that_was_left_behind_moves_nothing_at_the_first_start(online):
    online.move("staging", 1)
    assert "`production` stays on version 3" in once(online).out
    once(online)
    (comment,) = comments(online, 1)
    assert (holder(online, "production"), online.calls, "✅" in comment) == (3, [], False)


def test_a_rollback_that_a_person_asks_for_is_gated_and_made(online, runs):
    online.move("staging", 3)
    look(*FLOW)
    online.move("staging", 2)
    assert (look(*FLOW), holder(online, "production")) == ((1, "ran"), 3)
    online.move("staging", 1)
    once(online)
    assert holder(online, "production") == 1


def test_a_fix_that_went_live_by_hand_stays_until_staging_moves_after_it(online, runs):
    online.move("staging", 3)
    look(*FLOW)
    online.add_prompt(f"{SAFE} Smile.", "staging")  # while no watcher runs
    online.add_prompt(f"{SAFE} The fix.", "production")
    assert (look(*FLOW), holder(online, "production"), runs.made) == ((0, "ran"), 5, [])

    online.add_prompt(f"{SAFE} Another fix.", "production")
    assert [look(*FLOW), look(*FLOW)] == [(0, "remembered")] * 2
    assert ["is on version 6 now" in comment for comment in comments(online, 4)] == [False, True]
    online.move("staging", 3)
    assert (look(*FLOW), holder(online, "production")) == ((0, "ran"), 3)


def test_a_move_that_an_earlier_release_recorded_is_not_gated_again(online, runs):
    online.move("staging", 2)
    prompt = project().prompts.get(online.name, version=2)
    watch = digest(online.name, online.name, *FLOW)[:8]
    project().prompts.comment(prompt.id, f"Less safe.\n\n`redteam watch {watch} text {prompt.hash} exit 1 retry 0`")
    assert (look(*FLOW), runs.made) == ((1, "remembered"), [])


def test_a_request_from_long_ago_is_not_carried_out(online, runs, monkeypatch):
    online.move("staging", 3)
    look(*FLOW)
    online.move("staging", 1)
    monkeypatch.setattr("redteam.labels.moves.JUST_NOW", timedelta(0))
    assert (look(*FLOW), holder(online, "production"), runs.made) == ((0, "ran"), 3, [])


@pytest.mark.parametrize("by_hand", [5, 1])
def test_a_retry_does_not_overrule_a_move_by_hand(online, runs, by_hand):
    online.add_prompt(f"{SAFE} Smile.", "staging")
    online.add_prompt(f"{SAFE} The fix.")
    online.app(BROKEN)
    assert look(*FLOW) == (3, "ran")
    online.app(APP)
    online.move("production", by_hand)
    assert (look(*FLOW), holder(online, "production")) == ((3, "remembered"), by_hand)


def test_an_undecided_rollback_is_not_made_later(online, runs):
    online.move("staging", 3)
    look(*FLOW)
    online.move("staging", 1)
    online.app(BROKEN)
    assert look(*FLOW) == (3, "ran")
    online.app(APP)
    assert (look(*FLOW), holder(online, "production")) == ((3, "remembered"), 3)


@pytest.mark.parametrize("by_hand", [5, 1])
def test_a_change_in_an_included_prompt_is_no_request(online, runs, by_hand):
    online.add_prompt(including(add_rules(online, "Be careful.", "production")), "staging")
    online.add_prompt(f"{SAFE} The fix.")
    assert (look(*FLOW), holder(online, "production")) == ((0, "ran"), 4)
    online.move("production", by_hand)
    add_rules(online, "Be very careful.", "production")
    assert (look(*FLOW), holder(online, "production"), len(runs.made)) == ((0, "ran"), by_hand, 1)
