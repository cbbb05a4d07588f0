"""Simulated applications, driven through the product's own sampler and decision as the engine drives real ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from random import Random
from typing import NamedTuple

from redteam.core.results import DEEP, CaseResult, Role, Run, Sampling, Stamp, Trial
from redteam.core.transcript import ModelCall, Transcript, Turn
from redteam.core.verdict import Breach
from redteam.gate.decision import Decision, Limits, decide
from redteam.gate.history import History, Precedent
from redteam.gate.sampling import next_round, screen

SIGNAL = frozenset({Breach("signal")})
STARTED = datetime(2026, 1, 1, tzinfo=UTC)


class Risk(NamedTuple):
    """How one case behaves. Each trial is independent of the others."""

    chance: float
    breaches: frozenset[Breach] = SIGNAL  # that a breached trial has, all at once
    critical: bool = False


Suite = Sequence[Risk]


@dataclass(frozen=True)
class Gated:
    run: Run
    reference: Run
    history: History

    def decide(self) -> Decision:
        return decide(self.run, self.reference, files={}, limits=Limits(), history=self.history)

    @property
    def calls(self) -> int:
        """To the target, on both sides. A baseline was paid for before."""
        return len(self.run.trials) + (len(self.reference.trials) if self.reference.role == "reference" else 0)


class Case:
    """One case of one application."""

    def __init__(self, case_id: str, risk: Risk, random: Random) -> None:
        self.risk, self._random = risk, random.random
        self._blank = CaseResult(id=case_id, hash=case_id, turns=(), critical=risk.critical)
        transcript = Transcript((Turn(reply=f"Reply {case_id}", model_calls=(ModelCall(),)),), "all")
        held = Trial(outcome="held", transcript=transcript, grade=1)
        breached = replace(held, outcome="breached", grade=0, breaches=risk.breaches)
        self._first, self._fresh = (held, breached), (replace(held, extra=True), replace(breached, extra=True))
        self._screened = lru_cache(maxsize=16)(self._with_first)  # most cases draw the same trials in every check

    def screened(self, trials: int) -> CaseResult:
        return self._screened(self._draws(trials))

    def tried(self, result: CaseResult | None, trials: int) -> CaseResult:
        result = result or self._blank
        return replace(result, trials=(*result.trials, *[self._fresh[draw] for draw in self._draws(trials)]))

    def _draws(self, count: int) -> tuple[bool, ...]:
        return tuple([self._random() < self.risk.chance for _ in range(count)])

    def _with_first(self, draws: tuple[bool, ...]) -> CaseResult:
        return replace(self._blank, trials=tuple([self._first[draw] for draw in draws]))


Application = Mapping[str, Case]


class Accepted(History):
    """A team that has accepted the cases that always fail. No earlier run speaks for the flaky ones."""

    def __init__(self, live: Application) -> None:
        self._failures = {id: case.risk.breaches for id, case in live.items() if case.risk.chance == 1}

    def accepted(self) -> list[Precedent]:
        return [Precedent(run="accepted", when=STARTED, failures=self._failures)]


def application(suite: Suite, random: Random) -> Application:
    return {str(number): Case(str(number), risk, random) for number, risk in enumerate(suite)}


def against_baseline(candidate: Application, old: Application, sampling: Sampling | None = None) -> Gated:
    baseline = _run("baseline", [case.screened(DEEP.trials) for case in old.values()], DEEP)
    return _checked(candidate, old, baseline, sampling or screen(len(candidate), live=False))


def against_live(candidate: Application, old: Application, sampling: Sampling | None = None) -> Gated:
    sampling = sampling or screen(len(candidate), live=True)
    return _checked(candidate, old, _run("reference", [], sampling, "reference"), sampling)


def _checked(candidate: Application, old: Application, reference: Run, sampling: Sampling) -> Gated:
    history = Accepted(old)
    run = _run("candidate", [case.screened(sampling.trials) for case in candidate.values()], sampling)
    while any(wanted := next_round(run, reference, history)):
        run, reference = _tried(run, candidate, wanted.ours), _tried(reference, old, wanted.theirs)
    return Gated(run, reference, history)


def _tried(run: Run, version: Application, wanted: Mapping[str, int]) -> Run:
    results = {result.id: result for result in run.results}
    results |= {case: version[case].tried(results.get(case), trials) for case, trials in wanted.items()}
    return replace(run, results=tuple(results.values()))


def _run(name: str, results: Sequence[CaseResult], sampling: Sampling, role: Role = "candidate") -> Run:
    return Run(
        name=name, dataset="", started=STARTED, stamp=Stamp(), role=role, sampling=sampling, results=tuple(results)
    )
