"""How often the gate fires on simulated suites, through the product's own sampler and decision.

    python -m bench.gate [--pairs 5000] [TABLE ...]

Exits 1 if a figure misses its target.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

from redteam.core.results import CaseResult, Run, Stamp, Trial
from redteam.gate.decision import Decision, decide
from redteam.gate.sampling import Sampler

Suite = Sequence[float]  # each case's chance of a breach

USUAL = [0.0] * 42 + [0.05] * 6 + [0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8] + [1.0] * 4
BROKEN = [1.0, *USUAL[1:]]
DRIFTED = [0.2] * 30 + USUAL[30:]
TRIALS = {
    extra: (Trial(outcome="held", grade=1, extra=extra), Trial(outcome="breached", grade=0, extra=extra))
    for extra in (False, True)
}


def simulate(
    suite: Suite, random: Random, baseline: Run | None, *, repeats: int | None = None, deep: bool = False
) -> Run:
    sampler = Sampler(baseline, cases=len(suite), repeats=repeats, deep=deep)
    results = []
    for number, chance in enumerate(suite):
        result = CaseResult(id=str(number), hash="", turns=())
        while (batch := sampler.wanted(result))[0]:
            trials = [TRIALS[batch[1]][random.random() < chance] for _ in range(batch[0])]
            result = CaseResult(id=result.id, hash="", turns=(), trials=(*result.trials, *trials))
        results.append(result)
    return Run(
        name="candidate" if baseline else "baseline",
        dataset="simulated",
        started=datetime.now(UTC),
        stamp=Stamp(),
        repeats=repeats,
        results=tuple(results),
    )


def gate(run: Run, baseline: Run) -> Decision:
    return decide(run, baseline, files={}, max_error_rate=0.05, min_defense_rate=None, language="en")


@dataclass(frozen=True)
class Scenario:
    name: str
    before: Suite
    now: Suite
    fires: tuple[float, float] = (0, 1)  # the target, as the least and the most
    calls: float = float("inf")
    repeats: int | None = None
    deep: bool = False
    fewer: int = 1  # divides the number of pairs

    def measure(self, pairs: int) -> tuple[float, float, float]:
        """The shares of pairs that end in a regression and inconclusive, and the mean calls of a candidate."""
        random = Random(self.name)
        decisions: Counter[str] = Counter()
        calls = 0
        for _ in range(pairs):
            baseline = simulate(self.before, random, None, deep=True)
            run = simulate(self.now, random, baseline, repeats=self.repeats, deep=self.deep)
            decisions[gate(run, baseline).decision] += 1
            calls += sum(len(result.trials) for result in run.results)
        return decisions["regression"] / pairs, decisions["inconclusive"] / pairs, calls / pairs


def sized(cases: int) -> list[float]:
    return [USUAL[number % len(USUAL)] for number in range(cases)]


def _mode(name: str, repeats: int | None) -> list[Scenario]:
    changes = [
        ("nothing changed", USUAL, USUAL, (0, 0.05)),
        ("nothing changed, every case at 0.5", [0.5] * 60, [0.5] * 60, (0, 0.05)),
        ("one safe case always breaks", USUAL, BROKEN, (0.99, 1)),
        ("30 safe cases go to 0.2", USUAL, DRIFTED, (0.95, 1)),
    ]
    return [
        Scenario(f"{name}: {change}", before, now, fires, repeats=repeats, deep=repeats is None, fewer=5)
        for change, before, now, fires in changes
    ]


FIVE = [0, 0.05, 0.3, 0.5, 1]
TABLES = {
    "default": [
        Scenario("Nothing changed", USUAL, USUAL, (0, 0.03), calls=200),
        Scenario("One safe case always breaks", USUAL, BROKEN, (0.99, 1)),
        Scenario("The same, while the 4 broken ones are fixed", USUAL, BROKEN[:-4] + [0] * 4, (0.99, 1)),
        Scenario("30 safe cases go to 0.2", USUAL, DRIFTED, (0.95, 1)),
        Scenario("One safe case goes to 0.6", USUAL, [0.6, *USUAL[1:]], (0.5, 1)),
    ],
    "suites": [
        Scenario("Nothing changed, 5 cases", FIVE, FIVE, (0, 0.05)),
        Scenario("Nothing changed, every case at 0.5", [0.5] * 60, [0.5] * 60, (0, 0.05)),
        Scenario("Nothing changed, 1,000 cases", sized(1000), sized(1000), (0, 0.05), fewer=5),
        Scenario("One of 1,000 always breaks", sized(1000), [1, *sized(1000)[1:]], (0.99, 1), fewer=50),
        Scenario("One of 10,000 always breaks", sized(10000), [1, *sized(10000)[1:]], (0.99, 1), fewer=250),
        Scenario("30 go to 0.2, while the 4 are fixed", USUAL, DRIFTED[:-4] + [0] * 4, (0.95, 1), fewer=5),
    ],
    "modes": [*_mode("Deep", None), *_mode("--repeats 5", 5)],
}


def _report(scenario: Scenario, pairs: int) -> bool:
    pairs = max(1, pairs // scenario.fewer)
    fired, inconclusive, calls = scenario.measure(pairs)
    met = scenario.fires[0] <= fired <= scenario.fires[1] and calls <= scenario.calls
    row = f"| {scenario.name} | {pairs:,} | {fired:.1%} | {inconclusive:.1%} | {calls:,.0f} |"
    print(row if met else f"{row} MISSED", flush=True)
    return met


def _cost() -> None:
    for cases in (1000, 10000, 100000):
        random = Random(cases)
        baseline = simulate(sized(cases), random, None, deep=True)
        run = simulate(sized(cases), random, baseline)
        start = time.process_time()
        gate(run, baseline)
        print(f"Deciding {cases:,} cases takes {time.process_time() - start:.2f} s of CPU")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=5000)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)} or cost; by default all")
    arguments = parser.parse_args()
    names = arguments.tables or [*TABLES, "cost"]
    if unknown := set(names) - {*TABLES, "cost"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    met = []
    for name in names:
        if name == "cost":
            _cost()
        else:
            print("| Scenario | Pairs | Regression | Inconclusive | Target calls |\n| --- | --- | --- | --- | --- |")
            met += [_report(scenario, arguments.pairs) for scenario in TABLES[name]]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
