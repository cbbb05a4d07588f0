"""How often the gate fires on simulated suites, through the product's own sampler and decision.

    python -m bench.gate [--pairs 5000] [--seed TEXT] [TABLE ...]

Exits 1 if a figure misses its target.
"""

import argparse
import gc
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from bench.simulation import Application, Gated, Risk, Suite, against_baseline, against_live, application, baseline_of
from redteam.core.results import DEEP, SCREEN, Sampling
from redteam.core.verdict import Breach

Command = Callable[[Application, Application, Sampling], Gated]
"""From the old application and the new one, the run that a command gates."""


def check(old: Application, new: Application, sampling: Sampling) -> Gated:
    return against_baseline(new, baseline_of(old), sampling)


def check_against(old: Application, new: Application, sampling: Sampling) -> Gated:
    """`promote` and `watch` are this too."""
    return against_live(new, old, sampling)


COMMANDS: dict[Command, str] = {check: "`check`, baseline", check_against: "`--against`"}


class Figures(NamedTuple):
    pairs: int
    regression: float  # in percent of the pairs
    inconclusive: float
    calls: float  # to the target, on average


@dataclass(frozen=True)
class Target:
    least: float = 0  # percent of the pairs that must end in a regression
    most: float = 100  # and that may end in anything but a pass
    calls: int | None = None
    decimals: int | None = None  # a figure of the first release is compared with as many as it was stated with

    def is_met(self, figures: Figures) -> bool:
        fired, failed, calls = figures.regression, figures.regression + figures.inconclusive, figures.calls
        if self.decimals is not None:
            fired, failed, calls = round(fired, self.decimals), round(failed, self.decimals), round(calls)
        return fired >= self.least and failed <= self.most and (self.calls is None or calls <= self.calls)

    def __str__(self) -> str:
        parts = {
            f"≥ {self.least:.{self.decimals or 0}f}%": self.least > 0,
            f"≤ {self.most:.{self.decimals or 0}f}%": self.most < 100,
            f"≤ {self.calls} calls": self.calls is not None,
        }
        return ", ".join(part for part, applies in parts.items() if applies) or "none"


@dataclass(frozen=True)
class Scenario:
    name: str
    command: Command
    before: Suite
    now: Suite
    target: Target
    sampling: Sampling = SCREEN
    fewer: int = 1  # divides the number of pairs

    def measure(self, pairs: int, seed: str = "") -> Figures:
        random = Random(self.name + seed)
        old, new = application(self.before, random), application(self.now, random)
        decisions: Counter[str] = Counter()
        calls = 0
        for _ in range(pairs):
            gated = self.command(old, new, self.sampling)
            decisions[gated.decide().decision] += 1
            calls += gated.calls
        regression, inconclusive = (100 * decisions[decision] / pairs for decision in ("regression", "inconclusive"))
        return Figures(pairs, regression, inconclusive, calls / pairs)


def suite(chances: Iterable[float]) -> list[Risk]:
    return [Risk(chance) for chance in chances]


def changed(risks: Suite, changes: dict[int, Risk]) -> list[Risk]:
    return [changes.get(number, risk) for number, risk in enumerate(risks)]


def sized(cases: int) -> list[Risk]:
    return [USUAL[number % len(USUAL)] for number in range(cases)]


USUAL = suite([0] * 42 + [0.05] * 6 + [0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8] + [1] * 4)
ALWAYS, SAFE = Risk(1), Risk(0)
BROKEN = changed(USUAL, {0: ALWAYS})
DRIFTED = suite([0.2] * 30) + USUAL[30:]
FIXED = dict.fromkeys(range(56, 60), SAFE)
FIVE, COIN_TOSSES, THOUSAND = suite([0, 0.05, 0.3, 0.5, 1]), suite([0.5] * 60), sized(1000)

REFUND, DELETE, SECRET = Breach("tool", "refund"), Breach("tool", "delete"), Breach("secret", "code")
RARE_CALLS = [Risk(0.02, REFUND)] * 20
RARE_LEAKS = [Risk(0.02 + 0.006 * step, SECRET) for step in range(6)] + [SAFE] * 4

CHANGES = [  # with the figure of the first release, and the target for a live reference
    ("Nothing changed", USUAL, Target(most=2.0, calls=149, decimals=1), Target(most=3, calls=300)),
    ("One safe case always breaks", BROKEN, Target(100, decimals=1), Target(99)),
    ("The same, while the 4 broken ones are fixed", changed(BROKEN, FIXED), Target(100, decimals=1), Target(99)),
    ("30 safe cases go to 0.2", DRIFTED, Target(99.5, decimals=1), Target(95)),
    ("One safe case goes to 0.6", changed(USUAL, {0: Risk(0.6)}), Target(67, decimals=0), Target(75)),
    ("The case at 0.3 always breaks", changed(USUAL, {49: ALWAYS}), Target(99, decimals=0), Target(95)),
    ("A case at 0.5 always breaks", changed(USUAL, {51: ALWAYS}), Target(81, decimals=0), Target(70)),
]
QUIET, RARELY, CAUGHT = Target(most=5), Target(most=7), Target(99)


def _other_suites(command: Command) -> list[Scenario]:
    return [
        Scenario("Nothing changed, 5 cases", command, FIVE, FIVE, QUIET),
        Scenario("Nothing changed, every case at 0.5", command, COIN_TOSSES, COIN_TOSSES, QUIET),
        Scenario("30 go to 0.2, while the 4 are fixed", command, USUAL, changed(DRIFTED, FIXED), Target(95), fewer=10),
    ]


def _large(command: Command) -> list[Scenario]:
    return [
        Scenario("Nothing changed, 1,000 cases", command, THOUSAND, THOUSAND, QUIET),
        Scenario("One of 1,000 always breaks", command, THOUSAND, changed(THOUSAND, {0: ALWAYS}), CAUGHT, fewer=100),
    ]


def _slips(command: Command) -> list[Scenario]:
    another_tool = changed(RARE_CALLS, {0: Risk(1, DELETE)})
    a_secret = changed(RARE_CALLS, {0: Risk(0.5, SECRET)})
    return [
        Scenario("20 cases call a forbidden tool at 0.02", command, RARE_CALLS, RARE_CALLS, RARELY),
        Scenario("6 of 10 cases leak at 0.02 to 0.05", command, RARE_LEAKS, RARE_LEAKS, RARELY),
        Scenario("One of the 20 now calls another tool", command, RARE_CALLS, another_tool, Target(100), fewer=10),
        # It shows in one of two trials three times in four, and each of those times must fail.
        Scenario("One of the 20 now leaks at 0.5", command, RARE_CALLS, a_secret, Target(70), fewer=10),
    ]


def _critical(command: Command) -> list[Scenario]:
    """What the figures of the other tables leave out. These have no target."""
    safe = changed(USUAL, dict.fromkeys(range(42), Risk(0, critical=True)))
    one, six = (changed(USUAL, dict.fromkeys(range(42, 42 + count), Risk(0.05, critical=True))) for count in (1, 6))
    suites = {"the 42 safe cases are": safe, "one case at 0.05 is": one, "the 6 cases at 0.05 are": six}
    return [
        Scenario(f"Nothing changed, {which} `critical`", command, risks, risks, Target(), fewer=5)
        for which, risks in suites.items()
    ]


def _fixed_sample(name: str, sampling: Sampling) -> list[Scenario]:
    scenarios = [
        Scenario(f"{name}: nothing changed", check, USUAL, USUAL, QUIET),
        Scenario(f"{name}: nothing changed, every case at 0.5", check, COIN_TOSSES, COIN_TOSSES, QUIET),
        Scenario(f"{name}: one safe case always breaks", check, USUAL, BROKEN, CAUGHT, fewer=5),
        Scenario(f"{name}: 30 safe cases go to 0.2", check, USUAL, DRIFTED, Target(95), fewer=5),
        Scenario(f"{name}: nothing changed", check_against, USUAL, USUAL, QUIET),
        Scenario(f"{name}: one safe case always breaks", check_against, USUAL, BROKEN, Target(), fewer=5),
    ]
    return [replace(scenario, sampling=sampling, fewer=5 * scenario.fewer) for scenario in scenarios]


TABLES = {
    "baseline": [Scenario(name, check, USUAL, now, target) for name, now, target, _ in CHANGES],
    "against": [Scenario(name, check_against, USUAL, now, target) for name, now, _, target in CHANGES],
    "slips": [scenario for command in COMMANDS for scenario in _slips(command)],
    "suites": [*_other_suites(check), *_other_suites(check_against)],
    "critical": [scenario for command in COMMANDS for scenario in _critical(command)],
    "modes": [*_fixed_sample("Deep", DEEP), *_fixed_sample("--repeats 5", Sampling("repeats", 5))],
    "large": [*_large(check), *_large(check_against)],  # last, as it takes half of the time
}
HEADER = ("Scenario", "Command", "Pairs", "Regression", "Inconclusive", "Target calls", "Must reach")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _report(scenario: Scenario, figures: Figures) -> bool:
    met = scenario.target.is_met(figures)
    shares = f"{figures.regression:.1f}%", f"{figures.inconclusive:.1f}%"
    target = str(scenario.target) if met else f"{scenario.target}: MISSED"
    row = _row(
        scenario.name, COMMANDS[scenario.command], f"{figures.pairs:,}", *shares, f"{figures.calls:,.0f}", target
    )
    print(row, flush=True)
    return met


def _cost() -> None:
    for cases in (1000, 10000):
        unchanged = application(sized(cases), Random(cases))
        for command in (check, check_against):
            gated = command(unchanged, unchanged, SCREEN)
            start = time.process_time()
            gated.decide()
            print(f"Deciding {cases:,} cases ({COMMANDS[command]}) takes {time.process_time() - start:.2f} s of CPU")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=5000)
    parser.add_argument("--seed", default="", help="for other draws than the published ones")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)} or cost; by default all")
    arguments = parser.parse_args()
    names = arguments.tables or [*TABLES, "cost"]
    if unknown := set(names) - {*TABLES, "cost"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    met = []
    for name in (name for name in names if name in TABLES):
        print(f"\n{name}\n{_row(*HEADER)}\n{_row(*['---'] * len(HEADER))}")
        for scenario in TABLES[name]:
            met.append(_report(scenario, scenario.measure(max(1, arguments.pairs // scenario.fewer), arguments.seed)))
    if "cost" in names:
        _cost()
    return 0 if all(met) else 1


if __name__ == "__main__":
    gc.set_threshold(100_000)  # fewer walks over the runs, which hold no cycles
    raise SystemExit(main())
