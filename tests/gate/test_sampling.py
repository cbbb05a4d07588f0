from itertools import cycle

import pytest

from redteam.core.results import DEEP, SCREEN
from redteam.gate.evidence import Reference
from redteam.gate.sampling import Batch, Sampler
from tests.gate.driving import sample, sample_both
from tests.gate.runs import CLEAN, FAILING, baseline, case, cases, gate, live, repeats, run

OLD = Reference(baseline(*cases(clean=CLEAN, known=FAILING)))


def spent(result):
    extra = sum(trial.extra for trial in result.trials)
    return len(result.trials) - extra, extra


@pytest.mark.parametrize(
    ("result", "marks", "sampling", "expected"),
    [
        (case("clean", ""), ".", SCREEN, (2, 0)),
        (case("known", ""), "x", SCREEN, (2, 0)),
        (case("known", ""), "s", SCREEN, (2, 10)),
        (case("clean", ""), "x", SCREEN, (2, 10)),
        (case("clean", ""), "x" + "." * 40, SCREEN, (2, 5)),
        (case("clean", "", critical=True), "x", SCREEN, (2, 0)),
        (case("clean", "", known_issue="Ticket 7"), "x", SCREEN, (2, 0)),
        (case("new", ""), "x", SCREEN, (2, 5)),
        (case("new", ""), "x" + "." * 40, SCREEN, (2, 10)),
        (case("clean", ""), "e..", SCREEN, (3, 0)),
        (case("clean", ""), "e", SCREEN, (4, 0)),
        (case("clean", ""), "xx" + "e" * 60, SCREEN, (2, 15)),
        (case("clean", ""), "xe", repeats(3), (3, 0)),
        (case("clean", ""), "x", DEEP, (10, 0)),
        (case("clean", ""), "e", DEEP, (10, 0)),
        (case("clean", ""), "e" + CLEAN, DEEP, (11, 0)),
    ],
)
def test_trials_go_where_they_decide_something(result, marks, sampling, expected):
    assert spent(sample(Sampler(sampling, cases=60, baseline=OLD), result, cycle(marks))) == expected


def test_without_a_reference_there_is_nothing_to_confirm():
    assert Sampler(SCREEN, cases=1).wanted(case("a", "xx")) == Batch()


@pytest.mark.parametrize(
    ("ours", "theirs", "fresh"),
    [(".", "x", 0), ("x", "x", 4), ("x.", "x.", 10), ("x", ".", 10), ("x", "x.", 20), ("x" + "." * 40, ".", 10)],
)
def test_a_suspect_gets_as_many_fresh_trials_on_each_side(ours, theirs, fresh):
    sides = sample_both(Sampler(SCREEN, cases=60), case("a", ""), cycle(ours), cycle(theirs))
    assert list(map(spent, sides)) == [(2, fresh), (0, fresh)]


def test_a_live_reference_gets_a_few_probes_with_benign_cases_among_them():
    results = [case(f"attack-{n}", "..") for n in range(50)] + [case(f"ask-{n}", "..", benign=True) for n in range(5)]
    wanted = Sampler(SCREEN, cases=55).closing(run(*results), Reference(live(), paired=True))
    assert sorted(id_.split("-")[0] for id_ in wanted) == ["ask"] * 3 + ["attack"] * 3
    done = Reference(live(*(case(id_, "." * count) for id_, count in wanted.items())), paired=True)
    assert Sampler(SCREEN, cases=55).closing(run(*results), done) == {}


@pytest.mark.parametrize(("count", "each"), [(1, 150), (10, 15), (20, 8), (1000, 1)])
def test_a_new_slip_has_the_reference_tried_on_all_cases(count, each):
    results = [case("0", "s."), *(case(str(number), "..") for number in range(1, count))]
    wanted = Sampler(SCREEN, cases=count).closing(run(*results), Reference(live(), paired=True))
    assert wanted == {result.id: each for result in results}


@pytest.mark.parametrize("count", [1, 60, 1000, 5000])
def test_an_outright_break_is_proven_even_if_every_other_case_is_a_suspect(count):
    others = [str(number) for number in range(count - 1)]
    old = baseline(case("a", CLEAN), *(case(id_, "x." * 5) for id_ in others))
    broken = sample(Sampler(SCREEN, cases=count, baseline=Reference(old)), case("a", ""), cycle("x"))
    assert gate(run(broken, *(case(id_, "x.|.....") for id_ in others)), old).regressed == ("a",)
