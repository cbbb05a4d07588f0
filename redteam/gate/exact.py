"""Exact one-sided tests of "it breaches more than before".

Each conditions on a case's total breaches. If nothing changed, these fall among its trials at random, whatever the
case's own chance of a breach, so the number that fall in the new run is hypergeometric (Fisher, 1935).
"""

from cmath import exp, pi
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from math import comb

from redteam.core.tally import Tally

Pair = tuple[Tally, Tally]  # one case, before and now
Margins = tuple[int, int, int]  # judged before, judged now, breaches in both


def _margins(before: Tally, now: Tally) -> Margins:
    return before.judged, now.judged, before.breached + now.breached


@cache
def _chances(margins: Margins) -> tuple[float, ...]:
    """By x, the chance that exactly x of the breaches fall in the new run."""
    before, now, total = margins
    ways = comb(before + now, total)
    return tuple(comb(now, x) * comb(before, total - x) / ways for x in range(min(now, total) + 1))


@cache
def _tails(margins: Margins) -> tuple[float, ...]:
    chances = _chances(margins)
    return tuple(min(1.0, sum(chances[x:])) for x in range(len(chances)))


def fisher(before: Tally, now: Tally) -> float:
    """The p-value of Fisher's exact test."""
    return _tails(_margins(before, now))[now.breached]


def points(before: Tally, now: Tally) -> int:
    """A case's breaches beyond its expected share, each worth up to 4 if the case mostly holds.

    Never negative, so a fixed case takes nothing away from the others. The weight keeps flaky cases from drowning them.
    """
    judged, breached = before.judged + now.judged, before.breached + now.breached
    weight = 5 * (judged - breached) // judged
    return weight * max(0, now.breached - breached * now.judged // judged)


@cache
def _outcomes(margins: Margins) -> tuple[tuple[int, float], ...]:
    """Each score that a case with these margins can have, with its chance."""
    before, now, total = margins
    scores: dict[int, float] = defaultdict(float)
    for x, chance in enumerate(_chances(margins)):
        if chance:
            scores[points(Tally(before - total + x, total - x), Tally(now - x, x))] += chance
    return tuple(scores.items())


def stratified(pairs: Iterable[Pair]) -> float:
    """The p-value of the sum of the points over the cases, exact to about 1e-10.

    The sum's distribution comes from its characteristic function. Cases with equal margins share one factor, so
    the cost is linear in the cases, where convolving them one by one would be quadratic.
    """
    counts: Counter[Margins] = Counter()
    observed = 0
    for before, now in pairs:
        if before.breached or now.breached:
            counts[_margins(before, now)] += 1
            observed += points(before, now)
    if not observed:
        return 1.0
    factors = [(_outcomes(margins), count) for margins, count in counts.most_common()]
    size = (sum(terms[-1][0] * count for terms, count in factors) + 1) | 1  # odd, so the frequencies pair up
    tail = float(size - observed)
    for frequency in range(1, size // 2 + 1):
        turn = 2j * pi * frequency / size
        value = (exp(-turn * observed) - 1) / (1 - exp(-turn))
        for terms, count in factors:
            value *= sum([chance * exp(turn * score) for score, chance in terms]) ** count
            if abs(value) < 1e-13:
                break
        tail += 2 * value.real
    return min(1.0, max(0.0, tail / size))
