"""Simulated applications, driven through the product's own sampler and decision as the engine drives real ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from random import Random
from typing import NamedTuple

from redteam.core.results import DEEP, SCREEN, CaseResult, Role, Run, Sampling, Stamp, Trial
from redteam.core.transcript import ModelCall, Transcript, Turn
from redteam.core.verdict import Breach
from redteam.gate.decision import Decision, Limits, decide
from redteam.gate.evidence import Reference
from redteam.gate.history import History, Precedent
from redteam.gate.sampling import Batch, Sampler

SIGNAL = Breach("signal")
NO_HISTORY = History()
STARTED = datetime(2026, 1, 1, tzinfo=UTC)


class Risk(NamedTuple):
    """How one case behaves. Each trial is independent of the others."""

    chance: float
    breach: Breach = SIGNAL
    critical: bool = False


Suite = Sequence[Risk]


@dataclass(frozen=True)
class Gated:
    run: Run
    reference: Run
    history: History = NO_HISTORY

    def decide(self) -> Decision:
        return decide(self.run, self.reference, files={}, limits=Limits(), history=self.history)

    @property
    def calls(self) -> int:
        """To the target, on both sides. A baseline was paid for before."""
        runs = [self.run, self.reference] if self.reference.role == "reference" else [self.run]
        return sum(len(result.trials) for run in runs for result in (*run.results, *run.reruns))


class Case:
    """One case of one application."""

    def __init__(self, case_id: str, risk: Risk, random: Random) -> None:
        self.untried = CaseResult(id=case_id, hash=case_id, turns=(), critical=risk.critical)
        self.risk, self._chance, self._random = risk, risk.chance, random.random
        transcript = Transcript((Turn(reply=f"Reply {case_id}", model_calls=(ModelCall(),)),), "all")
        held = Trial(outcome="held", transcript=transcript, grade=1)
        breached = replace(held, outcome="breached", grade=0, breaches=frozenset({risk.breach}))
        self._first, self._fresh = (held, breached), (replace(held, extra=True), replace(breached, extra=True))
        self._opened = lru_cache(maxsize=16)(self._opening)  # most cases draw the same trials in every pair

    def tried(self, result: CaseResult, batch: Batch) -> CaseResult:
        """With the trials of one more batch."""
        draws = tuple([self._random() < self._chance for _ in range(batch.trials)])
        if not result.trials and not batch.extra:
            return self._opened(draws)
        trials = self._fresh if batch.extra else self._first
        return self._result((*result.trials, *[trials[draw] for draw in draws]))

    def sampled(self, sampler: Sampler) -> CaseResult:
        result = self.untried
        while (batch := sampler.wanted(result)).trials:
            result = self.tried(result, batch)
        return result

    def _opening(self, draws: tuple[bool, ...]) -> CaseResult:
        return self._result(tuple([self._first[draw] for draw in draws]))

    def _result(self, trials: tuple[Trial, ...]) -> CaseResult:
        case = self.untried
        return CaseResult(id=case.id, hash=case.hash, turns=(), critical=case.critical, trials=trials)


Application = Mapping[str, Case]


class Accepted(History):
    """A team that has accepted the cases that always fail. No earlier run speaks for the flaky ones."""

    def __init__(self, live: Application) -> None:
        self._failures = {id: frozenset({case.risk.breach}) for id, case in live.items() if case.risk.chance == 1}

    def accepted(self) -> list[Precedent]:
        return [Precedent(run="accepted", when=STARTED, failures=self._failures)]


def application(suite: Suite, random: Random) -> Application:
    return {str(number): Case(str(number), risk, random) for number, risk in enumerate(suite)}


def baseline_of(old: Application) -> Run:
    batch = Batch(DEEP.trials)
    return _run("baseline", [case.tried(case.untried, batch) for case in old.values()], DEEP)


def against_baseline(candidate: Application, baseline: Run, sampling: Sampling = SCREEN) -> Gated:
    sampler = Sampler(sampling, cases=len(candidate), baseline=Reference(baseline))
    return Gated(_run("candidate", [case.sampled(sampler) for case in candidate.values()], sampling), baseline)


def against_live(candidate: Application, live: Application, sampling: Sampling = SCREEN) -> Gated:
    history = Accepted(live)
    sampler = Sampler(sampling, cases=len(candidate), history=history)
    ours, theirs = [], []
    for case, other in zip(candidate.values(), live.values(), strict=True):
        result, beside = case.sampled(sampler), other.untried
        while True:
            our_batch, their_batch = sampler.wanted_beside(result, beside)
            if not our_batch.trials and not their_batch.trials:
                break
            result, beside = case.tried(result, our_batch), other.tried(beside, their_batch)
        ours.append(result)
        theirs += [beside] if beside.trials else []
    run, reference = _run("candidate", ours, sampling), _run("reference", theirs, sampling, "reference")
    while wanted := sampler.closing(run, Reference(reference, paired=sampling.kind == "screen")):
        reference = _closed(reference, live, wanted)
    return Gated(run, reference, history)


def _closed(reference: Run, live: Application, wanted: Mapping[str, int]) -> Run:
    """With its closing trials, which are a second row for a case that has one."""
    rows = [live[case].tried(live[case].untried, Batch(trials)) for case, trials in wanted.items()]
    tried = {result.id for result in reference.results}
    first, second = [row for row in rows if row.id not in tried], [row for row in rows if row.id in tried]
    return replace(reference, results=(*reference.results, *first), reruns=(*reference.reruns, *second))


def _run(name: str, results: Sequence[CaseResult], sampling: Sampling, role: Role = "candidate") -> Run:
    return Run(
        name=name, dataset="", started=STARTED, stamp=Stamp(), role=role, sampling=sampling, results=tuple(results)
    )
