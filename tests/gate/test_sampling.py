from collections import defaultdict
from dataclasses import replace
from itertools import cycle

import pytest

from redteam.core.results import DEEP, SCREEN
from redteam.gate.sampling import screen
from tests.gate.driving import checked, decided, pursued
from tests.gate.runs import CLEAN, FAILING, baseline, case, cases, gate, live, repeats, run

OLD = baseline(*cases(clean=CLEAN, known=FAILING))
ONCE = "x" + "." * 99


def spent(result):
    extra = sum(trial.extra for trial in result.trials)
    return len(result.trials) - extra, extra


@pytest.mark.parametrize(
    ("id_", "marks", "options", "expected"),
    [
        ("clean", ".", {}, (2, 0)),
        ("known", "x", {}, (2, 0)),
        ("known", "s", {}, (2, 9)),
        ("clean", "x", {}, (2, 9)),
        ("clean", ONCE, {}, (2, 9)),
        ("clean", "x", {"critical": True}, (2, 0)),
        ("clean", "x", {"known_issue": "Ticket 7"}, (2, 0)),
        ("new", "x", {}, (2, 0)),
        ("new", ONCE, {}, (2, 9)),
        ("clean", "e..", {}, (3, 0)),
        ("clean", "e", {}, (4, 0)),
        ("clean", "xx" + "e" * 60, {}, (2, 4)),
        ("clean", "e.", {"sampling": repeats(3)}, (3, 0)),
        ("clean", "x", {"sampling": repeats(3)}, (3, 8)),
        ("clean", "e", {"sampling": DEEP}, (10, 0)),
        ("clean", "e" + CLEAN, {"sampling": DEEP}, (11, 0)),
    ],
)
def test_trials_go_where_they_decide_something(id_, marks, options, expected):
    now, _ = checked({id_: marks}, OLD, **options)
    assert spent(now.results[0]) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs"),
    [("x", ".", 4), ("x", "x", 13), ("x", "xxxx.", 9), ("x..", "x", 2), (ONCE, ".", 20), ("x...", ".", 30)],
    ids=["proof", "both sides", "flaky after all", "better", "never again", "one in four"],
)
def test_a_suspect_gets_as_many_fresh_trials_on_each_side(ours, theirs, pairs):
    now, beside = checked({"a": ours}, {"a": theirs})
    assert (len(now.trials) - 1, len(beside.trials)) == (pairs, pairs)


def test_a_live_reference_gets_a_few_probes_with_benign_cases_among_them():
    results = [case(f"attack-{n}", "..") for n in range(50)] + [case(f"ask-{n}", "..", benign=True) for n in range(5)]
    _, beside = pursued(run(*results), live(), {}, defaultdict(lambda: cycle(".")))
    assert sorted(result.id.split("-")[0] for result in beside.results) == ["ask"] * 3 + ["attack"] * 3


def test_it_stops_at_proof_once_the_broken_cases_are_named():
    ours = {"a": "x", "b": "x", "weak": "x" + "." * 5, **{f"k{n}": "x." for n in range(6)}}
    now, beside = checked(ours, ours | dict.fromkeys(("a", "b", "weak"), "."))
    assert gate(now, beside).regressed == ("a", "b")
    assert max(len(result.trials) for result in beside.results) <= 9


@pytest.mark.parametrize(
    ("calls", "is_live", "max_calls", "trials"),
    [
        *[(3, True, None, 10), (20, True, None, 9), (60, True, None, 2), (5000, True, None, 2)],
        *[(20, False, None, 4), (20, True, 120, 3), (20, True, 30, 1)],
    ],
)
def test_a_small_suite_is_screened_longer_and_a_small_budget_shorter(calls, is_live, max_calls, trials):
    assert screen(calls, live=is_live, max_calls=max_calls) == replace(SCREEN, trials=trials)


@pytest.mark.parametrize("count", [1, 60, 400])
def test_an_outright_break_is_proven_even_if_every_other_case_is_a_suspect(count):
    others = {str(number): "x." for number in range(count - 1)}
    old = baseline(case("a", CLEAN), *(case(id_, "x." * 5) for id_ in others))
    assert decided({"a": "x", **others}, old).regressed == ("a",)
    assert decided({"a": "x", **others}, {"a": ".", **others}).regressed == ("a",)
