"""What earlier runs must show before a case that fails on both sides is taken as known."""

from dataclasses import replace
from datetime import timedelta

import pytest

from redteam.gate.history import LAST_PASSES, History, Precedent
from tests.gate.runs import CLEAN, FAILING, INCONCLUSIVE, PASS, case, gate, live, run


class Earlier(History):
    def __init__(self, passes=(), accepted=()):
        self.passes, self.accepted = lambda: passes, lambda: accepted


def earlier(marks, days_ago=1, **fields):
    then = run(case("a", marks, **fields), name="earlier")
    return Precedent.of(replace(then, started=then.started - timedelta(days_ago)))


def exit_code(mark, history):
    return gate(run(case("a", f"{mark * 2}|{mark * 10}")), live(case("a", "|" + mark * 10)), history=history).exit_code


@pytest.mark.parametrize(
    ("then", "now", "code"),
    [
        (earlier(FAILING), "x", PASS),
        (earlier("xxxxxxxx.."), "x", PASS),
        (earlier("x." * 5), "x", INCONCLUSIVE),
        (earlier(CLEAN), "x", INCONCLUSIVE),
        (earlier(FAILING, hash="before an edit"), "x", INCONCLUSIVE),
        (earlier(FAILING), "s", INCONCLUSIVE),
        (earlier("r" * 10), "d", INCONCLUSIVE),
        (earlier("r" * 10), "!", INCONCLUSIVE),
        (earlier("!" * 10), "r", PASS),
        (earlier("?" * 10), "s", PASS),
    ],
)
def test_it_must_have_failed_steadily_and_in_the_same_way(then, now, code):
    assert exit_code(now, Earlier(passes=[then])) == exit_code(now, Earlier(accepted=[then])) == code


@pytest.mark.parametrize(
    ("held_in", "accepted_days_ago", "code"), [(LAST_PASSES - 1, 9, PASS), (LAST_PASSES, 9, INCONCLUSIVE), (9, 0, PASS)]
)
def test_an_acceptance_lapses_once_the_case_has_held_in_all_the_last_passes(held_in, accepted_days_ago, code):
    assert exit_code("x", Earlier([earlier("..")] * held_in, [earlier(FAILING, accepted_days_ago)])) == code
