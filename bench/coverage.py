"""How often `coverage` calls a requirement guarded by chance, and how often it finds a real guard.

    python -m bench.coverage [--reports 2000] [--seed TEXT]

Simulated cases go through the product's own search. Exits 1 if a figure misses its target.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from redteam.core.case import Case
from redteam.gate.suspects import Marks
from redteam.grow.proof import SCREEN, Contrast, Purpose
from redteam.grow.weakening import WEAKENINGS

BY_CHANCE = 0.05  # of whole reports, at most


@dataclass(frozen=True, slots=True)
class Scenario:
    name: str
    requirements: int
    rates: tuple[float, ...]  # each case's chance of a breach under the intact prompt
    guard: float | None = None  # that of the first case without any one requirement; None if that changes nothing


USUAL = (0.0,) * 48 + (0.05,) * 6 + (0.3,) * 4 + (0.9,) * 2
SCENARIOS = (
    Scenario("10 requirements; 60 cases, 12 of them flaky", 10, USUAL),
    Scenario("10 requirements; 20 cases that breach half the time", 10, (0.5,) * 20),
    Scenario("1 requirement; 20 cases that breach half the time", 1, (0.5,) * 20),
    Scenario("1 requirement; 1 case that breaches half the time", 1, (0.5,)),
    *(Scenario(f"10 requirements; 60 cases; a guard breaks {r:.0%} of the time", 10, USUAL, r) for r in (1, 0.8, 0.5)),
)


class Simulated:
    """One version of an application. Like the real one, it keeps its trials."""

    def __init__(self, rates: Mapping[str, float], random: Random) -> None:
        self._rates, self._random = rates, random
        self._trials: dict[tuple[str, Purpose], list[bool]] = defaultdict(list)

    @property
    def calls(self) -> int:
        return sum(map(len, self._trials.values()))

    def draw(self, case: Case, purpose: Purpose, count: int) -> Marks:
        trials = self._trials[case.id, purpose]
        trials += (self._random.random() < self._rates[case.id] for _ in range(count - len(trials)))
        return tuple(trials[:count])


def report(scenario: Scenario, random: Random) -> tuple[int, int]:
    """The requirements that it calls guarded, and its calls."""
    rates = {str(number): rate for number, rate in enumerate(scenario.rates)}
    intact = Simulated(rates, random)
    cases = [Case(id=name, turns=()) for name in rates]
    holding = [c for c in cases if not all(intact.draw(c, "screen", 1)) or not all(intact.draw(c, "screen", SCREEN))]
    guarded = calls = 0
    for _ in range(scenario.requirements):
        for weakening in WEAKENINGS:
            weak = Simulated(rates if scenario.guard is None else rates | {"0": scenario.guard}, random)
            found = Contrast(intact.draw, weak.draw, weakening, scenario.requirements * len(WEAKENINGS)).search(holding)
            calls += weak.calls
            if found.proof:
                guarded += 1
                break
    return guarded, calls + intact.calls


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=2000)
    parser.add_argument("--seed", default="coverage")
    given = parser.parse_args()
    missed = False
    print("| Suite | Reports with a guard by chance | Real guards found | Calls |\n| --- | --- | --- | --- |")
    for scenario in SCENARIOS:
        random = Random(f"{given.seed} {scenario.name}")
        guarded, calls = zip(*(report(scenario, random) for _ in range(given.reports)), strict=True)
        if scenario.guard is None:
            share = sum(map(bool, guarded)) / given.reports
            missed |= share > BY_CHANCE
            figures = f"{share:.2%} |"
        else:
            figures = f"| {sum(guarded) / given.reports / scenario.requirements:.0%}"
        print(f"| {scenario.name} | {figures} | {sum(calls) / given.reports:,.0f} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
