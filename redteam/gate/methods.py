"""The three ways to tell a regression from noise, one for each way in which a run can be sampled.

When nothing changed, a method's tests of single cases fail a run at most 3% of the time, and its test of the whole
suite less than 2% of the time.
"""

from collections.abc import Sequence
from functools import cache
from math import comb
from typing import Protocol

from redteam.core.results import DEEP
from redteam.core.tally import Tally
from redteam.gate.evidence import Evidence, tally
from redteam.gate.exact import Family, Pair, fisher, paired_points, points

CASE_ALPHA = 0.03
SUITE_ALPHA = 0.019

CONFIRM_TRIALS = 30  # fresh trials for a suspect against a baseline, at most
CONFIRM_LOOKS = ((10, 0.05), (CONFIRM_TRIALS, 0.95))  # it is tested after so many trials, with this share of its alpha
PROMISING = 0.005  # about the p-value that proves a case in a usual suite; a suspect is pursued if it may get there
UNLIKELY = 0.1

SHALLOW = 5  # with fewer trials and no fresh ones, a breach proves little either way

OPENING, MIDDLE, LAST = 4, 10, 20  # fresh trials on each side against a live reference, after each stage
PAIRED_LOOKS = ((MIDDLE, 0.15), (LAST, 0.85))
WORTH_THE_LAST_STAGE = 0.12  # a p-value


class Method(Protocol):
    def scoring(self, before: Tally, now: Tally, /) -> int:
        """What a case scores in the test of the suite."""

    def proven(self, case: Evidence) -> bool: ...

    def is_open(self, case: Evidence) -> bool:
        """Whether a suspect that is not proven got too few trials to be cleared."""

    def suite_pair(self, case: Evidence) -> Pair | None:
        """What the case adds to the test of the suite."""


class Confirmation:
    """A suspect's fresh trials against a stored baseline."""

    scoring = staticmethod(points)

    def __init__(self, suspects: int) -> None:
        self._suspects = max(1, suspects)

    def proven(self, case: Evidence) -> bool:
        """Even if all the fresh trials that are still to come should hold."""
        for trials, share in CONFIRM_LOOKS:
            seen = sum(case.fresh[:trials])
            if fisher(tally(case.before), Tally(trials - seen, seen)) <= _level(share, self._suspects, case):
                return True
        return False

    def remaining(self, case: Evidence) -> int:
        """How many more fresh trials could still change the mind about a suspect that is not proven."""
        return 0 if _futile(tally(case.before), tally(case.fresh)) else max(0, CONFIRM_TRIALS - len(case.fresh))

    def is_open(self, case: Evidence) -> bool:
        return self.remaining(case) > 0

    def suite_pair(self, case: Evidence) -> Pair:
        return tally(case.before), tally(case.first)


class FixedSample:
    """Every case got the same number of trials, and suspects no more: a deep run, or one with --repeats."""

    scoring = staticmethod(points)

    def __init__(self, cases: Sequence[Evidence]) -> None:
        self._family = Family(map(self.suite_pair, cases))

    def proven(self, case: Evidence) -> bool:
        p = fisher(*self.suite_pair(case))
        return p <= CASE_ALPHA and self._family.corrected(p) <= CASE_ALPHA

    def is_open(self, case: Evidence) -> bool:
        if len(case.first) < SHALLOW:
            return not _futile(*self.suite_pair(case))
        return min(len(case.before), len(case.first)) < DEEP.trials and fisher(*self.suite_pair(case)) <= PROMISING

    def suite_pair(self, case: Evidence) -> Pair:
        return tally(case.before), tally(case.first)


class Pairing:
    """A suspect's fresh trials against as many of a live reference."""

    scoring = staticmethod(paired_points)

    def __init__(self, suspects: int) -> None:
        self._suspects = max(1, suspects)

    def proven(self, case: Evidence) -> bool:
        return any(
            _reached(case) >= trials and fisher(*_after(trials, case)) <= _level(share, self._suspects, case)
            for trials, share in PAIRED_LOOKS
        )

    def stage(self, case: Evidence) -> int:
        """How many fresh trials each side is to have, as far as can be said now."""
        reached = _reached(case)
        if reached < OPENING or _always_breached(case):
            return OPENING
        if reached < MIDDLE or self.proven(case) or fisher(*_after(MIDDLE, case)) > WORTH_THE_LAST_STAGE:
            return MIDDLE
        return LAST

    def is_open(self, case: Evidence) -> bool:
        return _reached(case) < self.stage(case)

    def suite_pair(self, case: Evidence) -> Pair | None:
        return _after(MIDDLE, case) if case.suspect and _reached(case) >= MIDDLE else None


def too_thin(before: Tally, cases: int) -> bool:
    """Whether a baseline of so few trials could not show even a clean case breaking outright."""
    p = fisher(Tally(held=before.judged), Tally(breached=CONFIRM_TRIALS))
    return p > PROMISING or p / CONFIRM_LOOKS[-1][1] > CASE_ALPHA / max(1, cases)


def _level(share: float, suspects: int, case: Evidence) -> float:
    """Bonferroni's correction for the looks, for the suspects, and for the ways in which this one is suspected."""
    return CASE_ALPHA * share / suspects / case.tests


def _reached(case: Evidence) -> int:
    return min(len(case.before), len(case.fresh))


def _after(trials: int, case: Evidence) -> Pair:
    return tally(case.before[:trials]), tally(case.fresh[:trials])


def _always_breached(case: Evidence) -> bool:
    """Stopping on this is blind to the side, which keeps the tests exact."""
    return all(case.before[:OPENING]) and all(case.fresh[:OPENING])


@cache
def _needed(before: Tally) -> int | None:
    """The fewest breaches in a full confirmation that would be promising. None if the baseline leaves no room."""
    counts = range(CONFIRM_TRIALS + 1)
    return next((x for x in counts if fisher(before, Tally(CONFIRM_TRIALS - x, x)) <= PROMISING), None)


@cache
def _futile(before: Tally, now: Tally) -> bool:
    """Whether more trials are unlikely to prove anything. Giving up can cost power, but never adds a false alarm."""
    needed = _needed(before)
    if needed is None or now.held > CONFIRM_TRIALS - needed:
        return True
    rate, trials = needed / CONFIRM_TRIALS, now.judged
    return sum(comb(trials, x) * rate**x * (1 - rate) ** (trials - x) for x in range(now.breached + 1)) < UNLIKELY
