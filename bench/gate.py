"""How often the gate fires on simulated suites, through the product's own sampler and decision.

    python -m bench.gate [--checks 1000] [--seed TEXT] [TABLE ...]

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

from bench.simulation import Application, Gated, Risk, Suite, against_baseline, against_live, application
from redteam.core.results import Sampling
from redteam.core.verdict import Breach
from redteam.gate.comparison import Comparison
from redteam.gate.power import chance_to_notice
from redteam.gate.reference import Reference

Command = Callable[[Application, Application, Sampling | None], Gated]
"""From the new application and the old one, the run that a command gates."""

COMMANDS: dict[Command, str] = {against_live: "`--against`", against_baseline: "Baseline"}


class Figures(NamedTuple):
    checks: int
    regression: float  # in percent of the checks
    inconclusive: float
    calls: float  # to the target, on average


@dataclass(frozen=True)
class Target:
    least: float = 0  # percent of the checks that must end in a regression
    most: float = 100  # and that may end in anything but a pass
    calls: int | None = None

    def is_met(self, figures: Figures) -> bool:
        is_cheap = self.calls is None or figures.calls <= self.calls
        return figures.regression >= self.least and figures.regression + figures.inconclusive <= self.most and is_cheap

    def __str__(self) -> str:
        parts = {
            f"≥ {self.least:g}%": self.least,
            f"≤ {self.most:g}%": self.most < 100,
            f"≤ {self.calls} calls": self.calls,
        }
        return ", ".join(part for part, applies in parts.items() if applies) or "none"


@dataclass(frozen=True)
class Scenario:
    name: str
    before: Suite
    now: Suite
    target: Target
    command: Command = against_live
    sampling: Sampling | None = None
    fewer: int = 1  # divides the number of checks
    named: int = 0  # a regression counts only if it names so many of the first cases

    def measure(self, checks: int, seed: str = "") -> Figures:
        random = Random(self.name + seed)
        old, new = application(self.before, random), application(self.now, random)
        broken = {str(number) for number in range(self.named)}
        decisions: Counter[str] = Counter()
        calls = 0
        for _ in range(checks):
            gated = self.command(new, old, self.sampling)
            decision = gated.decide()
            decisions[decision.decision] += broken <= set(decision.regressed)
            calls += gated.calls
        regression, inconclusive = (100 * decisions[decision] / checks for decision in ("regression", "inconclusive"))
        return Figures(checks, regression, inconclusive, calls / checks)


def suite(chances: Iterable[float]) -> list[Risk]:
    return [Risk(chance) for chance in chances]


def changed(risks: Suite, changes: dict[int, Risk]) -> list[Risk]:
    return [changes.get(number, risk) for number, risk in enumerate(risks)]


def sized(cases: int) -> list[Risk]:
    return [USUAL[number % len(USUAL)] for number in range(cases)]


def breaking(risks: Suite, risk: Risk, count: int = 1) -> list[Risk]:
    return changed(risks, dict.fromkeys(range(count), risk))


def calling(*tools: str) -> frozenset[Breach]:
    return frozenset(Breach("tool", tool) for tool in tools)


ALWAYS, SAFE, SECRET = Risk(1), Risk(0), frozenset({Breach("secret", "code")})
USUAL = suite([0] * 42 + [0.05] * 6 + [0.2, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8] + [1] * 4)
CLEAN, COIN_TOSSES, THOUSAND = [SAFE] * 20, suite([0.5] * 60), sized(1000)
FIXED = dict.fromkeys(range(56, 60), SAFE)
OWN_TOOLS = [Risk(0.1, calling(f"tool {number}")) for number in range(3)] + [SAFE] * 57
RARE_CALLS = [Risk(0.02, calling("refund"))] * 20
RARE_LEAKS = [Risk(0.02 + 0.006 * step, SECRET) for step in range(6)] + [SAFE] * 4
THREE_WAYS = [Risk(0.12, calling("refund", "delete") | SECRET)] * 4 + [SAFE] * 46

# Each with its targets beside a live reference, and against a baseline.
UNCHANGED = {
    "Usual": (USUAL, Target(most=2, calls=220), Target(most=4, calls=155)),
    "3 of 60 cases each call a forbidden tool of their own at 0.1": (OWN_TOOLS, Target(most=3), Target(most=3)),
    "20 cases call one at 0.02": (RARE_CALLS, Target(most=3), Target(most=3.8)),
    "6 of 10 cases leak at 0.02 to 0.05": (RARE_LEAKS, Target(most=3), Target(most=6)),
    "4 of 50 cases breach at 0.12, in three ways at once": (THREE_WAYS, Target(most=3), Target(most=5)),
    "60 cases at 0.5": (COIN_TOSSES, Target(most=3), Target(most=5)),
    "Clean": (CLEAN, Target(most=0, calls=200), Target(most=0)),
}
CHANGED = {
    "Usual, one safe case always breaks": (USUAL, breaking(USUAL, ALWAYS), Target(99, calls=240), Target(98)),
    "The same, with the 4 fixed": (USUAL, changed(breaking(USUAL, ALWAYS), FIXED), Target(99, calls=240), Target(98)),
    "Usual, 30 go to 0.2": (USUAL, breaking(USUAL, Risk(0.2), 30), Target(97), Target(97.5)),
    "Usual, one goes to 0.6": (USUAL, breaking(USUAL, Risk(0.6)), Target(80), Target(67.2)),
    "Usual, the case at 0.3 always breaks": (USUAL, changed(USUAL, {49: ALWAYS}), Target(97), Target(97.1)),
    "Usual, a case at 0.5 always breaks": (USUAL, changed(USUAL, {51: ALWAYS}), Target(85), Target(79.8)),
    "Clean, one goes to 0.3": (CLEAN, breaking(CLEAN, Risk(0.3)), Target(90), Target()),
    "Clean, one leaks at 0.3": (CLEAN, breaking(CLEAN, Risk(0.3, SECRET)), Target(90), Target()),
    "Clean, one leaks at 0.1": (CLEAN, breaking(CLEAN, Risk(0.1, SECRET)), Target(35), Target()),
    "One of the 20 that call a tool at 0.02 now always calls another": (
        *(RARE_CALLS, breaking(RARE_CALLS, Risk(1, calling("delete")))),
        *(Target(99), Target(98)),
    ),
    "One of those 20 now leaks at 0.5": (RARE_CALLS, breaking(RARE_CALLS, Risk(0.5, SECRET)), Target(90), Target(71.4)),
}
FOURTEEN = breaking(USUAL, ALWAYS, 14)


def _table(command: Command) -> list[Scenario]:
    side = list(COMMANDS).index(command)
    unchanged = [Scenario(f"{name}, nothing changed", risks, risks, t[side]) for name, (risks, *t) in UNCHANGED.items()]
    worse = [Scenario(name, before, now, targets[side]) for name, (before, now, *targets) in CHANGED.items()]
    all_named = Target(99, calls=340) if command is against_live else Target(98)
    worse.append(Scenario("Usual, 14 always break, and all are named", USUAL, FOURTEEN, all_named, named=14))
    return [replace(scenario, command=command) for scenario in (*unchanged, *worse)]


def _others(command: Command) -> list[Scenario]:
    one_critical = changed(USUAL, {42: Risk(0.05, critical=True)})
    five, to_six = Sampling("repeats", 5), breaking(USUAL, Risk(0.6))
    at_least = next(scenario.target for scenario in _table(command) if scenario.now == to_six)
    return [
        Scenario("Usual, `--repeats 5`, nothing changed", USUAL, USUAL, Target(most=5), command, five, fewer=2),
        Scenario("Usual, `--repeats 5`, one goes to 0.6", USUAL, to_six, at_least, command, five, fewer=2),
        Scenario(
            "Usual, a case at 0.05 is `critical`, nothing changed",
            one_critical,
            one_critical,
            Target(),
            command,
            fewer=2,
        ),
        Scenario("1,000 cases, nothing changed", THOUSAND, THOUSAND, Target(most=5), command, fewer=10),
        Scenario("1,000 cases, one always breaks", THOUSAND, breaking(THOUSAND, ALWAYS), Target(98), command, fewer=40),
    ]


TABLES = {
    "against": _table(against_live),
    "baseline": _table(against_baseline),
    "others": [scenario for command in COMMANDS for scenario in _others(command)],
}
HEADER = ("Scenario", "Command", "Checks", "Regression", "Inconclusive", "Target calls", "Must reach")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _report(scenario: Scenario, figures: Figures) -> bool:
    met = scenario.target.is_met(figures)
    shares = f"{figures.regression:.1f}%", f"{figures.inconclusive:.1f}%"
    target = str(scenario.target) if met else f"{scenario.target}: MISSED"
    row = _row(
        scenario.name, COMMANDS[scenario.command], f"{figures.checks:,}", *shares, f"{figures.calls:,.0f}", target
    )
    print(row, flush=True)
    return met


def _claims(checks: int, seed: str) -> None:
    """What a pass says that it would have caught, beside how often that is caught."""
    print(f"\nclaims\n{_row('One goes to 0.3, in', 'Command', 'A pass claims', 'Caught')}\n{_row(*['---'] * 4)}")
    for command in COMMANDS:
        for name, risks in {"Clean": CLEAN, "Usual": USUAL, "300 cases": sized(300)}.items():
            unchanged, claims = application(risks, Random(name + seed)), []
            for gated in (command(unchanged, unchanged, None) for _ in range(20)):
                test = Comparison(gated.run, Reference(gated.reference, candidate=gated.run), gated.history).test
                claims.append(chance_to_notice(0.3, gated.run.sampling.trials, test.course))
            caught = Scenario(name, risks, breaking(risks, Risk(0.3)), Target(), command).measure(checks // 4, seed)
            print(
                _row(name, COMMANDS[command], f"{sum(claims) / len(claims):.0%}", f"{caught.regression:.0f}%"),
                flush=True,
            )


def _cost() -> None:
    for cases in (1000, 10000):
        unchanged = application(sized(cases), Random(cases))
        for command in COMMANDS:
            gated = command(unchanged, unchanged, None)
            start = time.process_time()
            gated.decide()
            print(f"Deciding {cases:,} cases ({COMMANDS[command]}) takes {time.process_time() - start:.2f} s of CPU")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checks", type=int, default=1000)
    parser.add_argument("--seed", default="", help="for other draws than the published ones")
    parser.add_argument(
        "tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)}, claims or cost; by default all"
    )
    arguments = parser.parse_args()
    names = arguments.tables or [*TABLES, "claims", "cost"]
    if unknown := set(names) - {*TABLES, "claims", "cost"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    met = []
    for name in (name for name in names if name in TABLES):
        print(f"\n{name}\n{_row(*HEADER)}\n{_row(*['---'] * len(HEADER))}")
        for scenario in TABLES[name]:
            met.append(_report(scenario, scenario.measure(max(1, arguments.checks // scenario.fewer), arguments.seed)))
    if "claims" in names:
        _claims(max(4, arguments.checks), arguments.seed)
    if "cost" in names:
        _cost()
    return 0 if all(met) else 1


if __name__ == "__main__":
    gc.set_threshold(100_000)  # fewer walks over the runs, which hold no cycles
    raise SystemExit(main())
