"""The bound on false alarms, and what a pass says that it would have caught."""

from itertools import product
from random import Random

import pytest

from bench import gate as bench
from bench.simulation import against_baseline, against_live, application
from redteam.gate.betting import ALPHA, Betting
from redteam.gate.comparison import Comparison
from redteam.gate.power import chance_to_notice
from redteam.gate.reference import Reference
from redteam.gate.suspects import suspect_of
from tests.gate.driving import decided
from tests.gate.runs import case, said


@pytest.mark.parametrize("breach", ["x", "!"], ids=["one way", "three ways at once"])
@pytest.mark.parametrize("chance", [0.12, 0.5])
def test_over_all_courses_of_five_pairs_an_unchanged_case_is_seldom_proven_worse(breach, chance):
    """Exactly, by weighing every course with its probability."""
    proven = 0.0
    for marks in product((breach, "."), repeat=10):
        suspect = suspect_of(case("a", breach + "".join(marks[:5])), case("a", "".join(marks[5:])))
        count = marks.count(breach)
        proven += Betting({"a": suspect}).is_proven * chance**count * (1 - chance) ** (10 - count)
    assert 0 < proven <= ALPHA


def test_the_trial_that_found_a_suspect_or_a_kind_is_no_evidence_of_it():
    overall, leak = suspect_of(case("a", ".x.s.s"), case("a", "....")).evidence
    assert overall.fresh == (False, True, False, True)
    assert leak.fresh[leak.found :] == (False, True)
    assert overall.share + leak.share <= 1


@pytest.mark.parametrize("command", [against_live, against_baseline])
def test_a_pass_claims_no_more_than_is_caught(command):
    unchanged = application(bench.CLEAN[:10], Random(0))
    gated = command(unchanged, unchanged)
    test = Comparison(gated.run, Reference(gated.reference, candidate=gated.run), gated.history).test
    claimed = 100 * chance_to_notice(0.3, gated.run.sampling.trials, test.course)
    worse = bench.Scenario(
        "", bench.CLEAN[:10], bench.breaking(bench.CLEAN[:10], bench.Risk(0.3)), bench.Target(), command
    )
    assert worse.measure(100, "tests").regression == pytest.approx(claimed, abs=12)


def test_a_large_flaky_suite_claims_less():
    small = decided({"a": "."}, {"a": "."}, sampling=bench.Sampling("screen", 10))
    flaky = {str(number): "x." for number in range(200)}
    large = decided(flaky, flaky)
    assert said([small.power]) == "A safe case that now breaks 3 times in 10 would have been noticed 9 times in 10."
    assert "breaks 3 times in 10 would have been noticed 4 times in 10. One that breaks 7" in said([large.power])
