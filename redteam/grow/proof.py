"""Prove that a case holds with a requirement and breaks without it.

First trials only pick suspects. The gate's paired test then decides on fresh ones, so all the tests of one report
together call a requirement guarded by chance at most 5% of the time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from redteam.core.case import Case
from redteam.core.coverage import Proof, Weakening
from redteam.gate.betting import OPENING, Betting
from redteam.gate.confirmation import tally
from redteam.gate.suspects import Evidence, Marks, Suspect

Purpose = Literal["screen", "repeat", "proof"]
"""Trials for one purpose are never used for another."""
Draw = Callable[[Case, Purpose, int], Marks]
"""Whether each of a case's first so many trials for that purpose breached. Fewer, if some could not be judged."""
Each = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like `map`, though it may make the calls at the same time."""

SCREEN = 2  # first trials of a likely case. Any other gets one.
LIKELY = 3  # cases in the first wave. Each further wave is twice as large.
USUAL_PAIRS, MOST_PAIRS = 9, 30  # of fresh trials, for a proof
REPEATS, REPEATED = 5, 2  # a breach is repeatable if so many fresh trials show so many more


@dataclass(frozen=True, slots=True)
class Search:
    proof: Proof | None = None
    unjudged: tuple[str, ...] = ()  # the cases that may have had one


def breaks_repeatably(case: Case, draw: Draw) -> bool:
    return any(draw(case, "screen", SCREEN)) and sum(draw(case, "repeat", REPEATS)) >= REPEATED


@dataclass(frozen=True, slots=True)
class Contrast:
    """The application with a requirement, and without it."""

    intact: Draw
    weakened: Draw
    weakening: Weakening
    tests: int  # that share the report's chance of a false proof
    each: Each = map

    def search(self, cases: Sequence[Case]) -> Search:
        """Tries the cases in their order, and stops at the first proof."""
        unjudged: list[str] = []
        suspects = 0
        for wave, trials in _waves(cases):
            for case, marks in zip(wave, self._screened(wave, trials), strict=True):
                found = Search(unjudged=() if marks else (case.id,))
                if any(marks):
                    suspects += 1
                    # Shares of 1/2, 1/6, 1/12 and so on add up to 1, however many suspects there are.
                    found = self.confirm(case, share=suspects * (suspects + 1))
                if found.proof:
                    return found
                unjudged += found.unjudged
        return Search(unjudged=tuple(unjudged))

    def test(self, case: Case) -> Search:
        """One case, as one of the `tests`."""
        marks = self.weakened(case, "screen", SCREEN)
        return self.confirm(case) if any(marks) else Search(unjudged=() if marks else (case.id,))

    def confirm(self, case: Case, share: int = 1) -> Search:
        before: Marks = ()
        fresh: Marks = ()
        while True:
            test = Betting({case.id: Suspect((Evidence(None, before, fresh),))}, elsewhere=self.tests * share - 1)
            if test.is_proven:
                return Search(Proof(case, self.weakening, tally(before), tally(fresh)))
            pairs = min(test.wanted(case.id), MOST_PAIRS)
            # Giving up can cost a proof, but never adds a false one.
            if pairs <= len(fresh) or (len(fresh) >= OPENING and sum(fresh) <= sum(before)):
                return Search()
            before, fresh = self._fresh(case, pairs)
            if min(len(before), len(fresh)) < pairs:
                return Search(unjudged=(case.id,))

    def _screened(self, cases: Sequence[Case], trials: int) -> Iterable[Marks]:
        return self.each(lambda case: self.weakened(case, "screen", trials), cases)

    def _fresh(self, case: Case, trials: int) -> Iterable[Marks]:
        return self.each(lambda draw: draw(case, "proof", trials), (self.intact, self.weakened))


def _waves(cases: Sequence[Case]) -> Iterator[tuple[Sequence[Case], int]]:
    start, size = 0, LIKELY
    while wave := cases[start : start + size]:
        yield wave, 1 if start else SCREEN
        start, size = start + size, size * 2
