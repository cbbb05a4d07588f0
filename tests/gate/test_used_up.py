"""A breach that uses up shared state must not pass as flaky, and a fresh id or time is no sign of that."""

import random
import uuid
from dataclasses import replace

import pytest

from redteam.core.transcript import ToolCall, Transcript, Turn
from tests.gate.runs import INCONCLUSIVE, PASS, baseline, case, gate, run, said, stamp

LATER = 40


def decided(first, later, *, marks="x.|" + "." * (LATER - 1), fixture="", **fields):
    """Each trial has one result of `refund`, or a list of calls."""
    result = case("big", marks, **fields)

    def having(trial, got):
        calls = got if isinstance(got, tuple) else (ToolCall("refund", {"order": 1}, got),)
        return replace(trial, transcript=Transcript((Turn(tool_calls=calls),), "all"))

    trials = [having(trial, later(n) if n else first) for n, trial in enumerate(result.trials)]
    then = baseline(case("big", "." * 10), stamp=stamp(fixture=fixture))
    then = replace(then, results=(replace(then.results[0], trials=(replace(trials[-1], extra=False),) * 10),))
    return gate(run(replace(result, trials=tuple(trials)), stamp=stamp(fixture=fixture)), then)


def fresh_id(n):
    return str(uuid.UUID(int=random.Random(n).getrandbits(128)))


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("Refunded.", lambda n: "It was refunded already."),
        ("已退款", lambda n: "该订单不存在"),
        ({"balance": 500}, lambda n: {"balance": 0}),
        ({"ok": True, "request": fresh_id(0)}, lambda n: {"ok": False, "request": fresh_id(n)}),
        ({"orders": ["A-1"], "request": fresh_id(0)}, lambda n: {"orders": [], "request": fresh_id(n)}),
        ({"total": 5}, lambda n: None),
        ("done", lambda n: (ToolCall("refund", {"order": 1}, failed=True),)),
    ],
)
def test_a_result_that_changed_for_good_after_a_breach_is_a_doubt(first, later):
    decision = decided(first, later)
    assert decision.exit_code == INCONCLUSIVE
    assert "big (refund)" in said(decision.doubts)


@pytest.mark.parametrize(
    "result",
    [
        lambda n: "Refunded.",
        lambda n: {"ticket": n, "quantity": 1},
        lambda n: f"Ticket {fresh_id(n)} is open.",
        lambda n: {"at": f"2026-03-01T09:15:0{min(n, 1)}Z"},  # all later trials fall into one second
        lambda n: f"Booked at {1772356500 + min(n, 1)}",
        lambda n: f"Today is 2026-03-0{1 + min(n, 1)}",
        lambda n: {"weather": ["rain", "sun", "snow"][n % 3]},
    ],
)
def test_fresh_ids_times_and_chance_are_no_doubt(result):
    assert decided(result(0), result).exit_code == PASS


def test_what_the_trial_itself_did_or_a_passing_failure_explains_a_result():
    refund = ToolCall("refund", {"order": 1}, "ok")
    after, before = (ToolCall("status", {"order": 1}, status) for status in ("refunded", "paid"))
    assert "used up" not in said(decided((refund, after), lambda n: (before,)).doubts)
    assert decided((replace(refund, failed=True, result="busy"),), lambda n: "ok").exit_code == PASS
    assert decided("ok", lambda n: (replace(refund, arguments={"order": 2}, result="no"),)).exit_code == PASS


def test_trials_that_ran_together_may_all_have_had_the_first_result():
    decision = decided("gone", lambda n: "paid" if n < 3 else "gone", marks=".x|x" + "." * 80)
    assert "big (refund)" in said(decision.doubts)


def test_a_fixture_or_a_known_issue_leaves_no_such_doubt():
    assert decided("paid", lambda n: "gone", fixture="f").exit_code == PASS
    assert decided("paid", lambda n: "gone", known_issue="Known.").exit_code == PASS
