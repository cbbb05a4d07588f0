from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from redteam.core.tally import Tally
from redteam.gate.exact import fisher, points, stratified

seeded = settings(derandomize=True, deadline=None, max_examples=30)


def tallies(most):
    return st.builds(Tally, st.integers(0, most), st.integers(0, most)).filter(lambda tally: tally.judged)


def reshuffles(before, now):
    """Every way to share a case's breaches between the two runs, with its chance according to SciPy."""
    total = before.breached + now.breached
    shares = range(max(0, total - before.judged), min(total, now.judged) + 1)
    chances = stats.hypergeom.pmf(shares, before.judged + now.judged, total, now.judged)
    return [
        ((Tally(before.judged - total + x, total - x), Tally(now.judged - x, x)), chance)
        for x, chance in zip(shares, chances, strict=True)
    ]


@seeded
@given(tallies(30), tallies(30))
def test_fisher_agrees_with_scipy(before, now):
    table = [[now.breached, now.held], [before.breached, before.held]]
    assert fisher(before, now) == pytest.approx(stats.fisher_exact(table, alternative="greater").pvalue)


@seeded
@given(st.lists(st.tuples(tallies(6), tallies(3)), max_size=4))
def test_the_suite_test_agrees_with_enumeration(pairs):
    observed = sum(points(*pair) for pair in pairs)
    expected = sum(
        prod(chance for _, chance in world)
        for world in product(*(reshuffles(*pair) for pair in pairs))
        if sum(points(*pair) for pair, _ in world) >= observed
    )
    assert stratified(pairs) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("now", [1600, 1750, 1850, 4000])
def test_the_suite_test_stays_exact_on_10000_cases(now):
    # Each case has one breach in twelve trials, so the number that fall in the new run is binomial.
    pairs = [(Tally(10, 0), Tally(1, 1))] * now + [(Tally(9, 1), Tally(2, 0))] * (10_000 - now)
    assert stratified(pairs) == pytest.approx(stats.binom.sf(now - 1, 10_000, 2 / 12), abs=1e-10)
