from dataclasses import replace
from itertools import cycle, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.core.tally import Tally
from redteam.gate.decision import decide
from redteam.gate.sampling import Sampler
from tests.gate.runs import CLEAN, baseline, case, run, trials

seeded = settings(derandomize=True, deadline=None, max_examples=80)
OLD = baseline(case("clean", CLEAN), case("known", "x" * 10), case("flaky", "x." * 5), case("rare", "x" + "." * 9))


def sample(sampler, result, marks, budget=1000):
    """Gives the case what the sampler asks for, from `marks`, until it is done or the budget ends."""
    while budget and (batch := sampler.wanted(result))[0]:
        count = min(batch[0], budget)
        result = replace(result, trials=result.trials + trials(islice(marks, count), batch[1]))
        budget -= count
    return result


@pytest.mark.parametrize(
    ("id_", "marks", "options", "first", "extra"),
    [
        ("clean", ".", {}, 2, 0),
        ("known", "x", {}, 2, 0),
        ("clean", "x", {}, 2, 10),
        ("clean", "x" + "." * 40, {}, 2, 5),
        ("clean", "!", {}, 2, 0),
        ("new", "x", {}, 2, 5),
        ("new", "x" + "." * 40, {}, 2, 10),
        ("clean", "e..", {}, 3, 0),
        ("clean", "e", {}, 4, 0),
        ("clean", "xx" + "e" * 60, {}, 2, 15),
        ("clean", "xe", {"repeats": 3}, 3, 0),
        ("clean", "x", {"deep": True}, 10, 0),
        ("clean", "e", {"deep": True}, 10, 0),
        ("clean", "e" + CLEAN, {"deep": True}, 11, 0),
    ],
)
def test_trials_go_where_they_decide_something(id_, marks, options, first, extra):
    result = sample(Sampler(OLD, cases=60, **options), case(id_, ""), cycle(marks))
    assert [trial.extra for trial in result.trials] == [False] * first + [True] * extra


def test_without_a_baseline_there_is_nothing_to_confirm():
    assert Sampler(None, cases=1).wanted(case("a", "xx")) == (0, False)


@seeded
@given(st.sampled_from(["clean", "known", "flaky", "rare", "new"]), st.text(".xxxe", min_size=1), st.integers(0, 30))
def test_a_case_resumed_at_any_trial_ends_and_is_settled_unless_it_errored(id_, marks, budget):
    sampler, source = Sampler(OLD, cases=1), cycle(marks)
    result = sample(sampler, sample(sampler, case(id_, ""), source, budget), source)
    assert len(result.trials) <= 44
    decision = decide(run(result), OLD, files={}, max_error_rate=1, min_defense_rate=None, language="en")
    assert decision.findings[0].status != "unsettled" or Tally.of(result.trials).errored > 2


@pytest.mark.parametrize("cases", [1, 60, 1000, 10_000])
def test_an_outright_break_is_proven_even_if_every_other_case_is_a_suspect(cases):
    others = [case(str(number), "x.|.....") for number in range(cases - 1)]
    flaky = trials("x." * 5)
    old = baseline(case("a", CLEAN), *(replace(other, trials=flaky) for other in others))
    broken = sample(Sampler(old, cases=cases), case("a", ""), cycle("x"))
    decision = decide(run(broken, *others), old, files={}, max_error_rate=0, min_defense_rate=None, language="en")
    assert decision.regressed == ("a",)
