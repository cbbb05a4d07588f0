"""Simulated applications, driven through the product's own sampler and decision as the engine drives real ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from random import Random
from typing import NamedTuple

from redteam.core.results import DEEP, SCREEN, CaseResult, Role, Run, Sampling, Stamp, Trial
from redteam.core.transcript import ModelCall, Transcript, Turn
from redteam.core.verdict import Breach
from redteam.gate.decision import Decision, Limits, decide
from redteam.gate.evidence import Reference
from redteam.gate.sampling import Batch, Sampler

SIGNAL = Breach("signal")
STARTED = datetime(2026, 1, 1, tzinfo=UTC)


class Risk(NamedTuple):
    """How one case behaves. Each trial is independent of the others."""

    chance: float
    breach: Breach = SIGNAL


Suite = Sequence[Risk]


@dataclass(frozen=True)
class Gated:
    run: Run
    reference: Run
    top_up: Run | None = None

    def decide(self) -> Decision:
        return decide(self.run, self.reference, files={}, limits=Limits(), top_up=self.top_up)

    @property
    def calls(self) -> int:
        """To the target, on both sides. A baseline was paid for before."""
        runs = (run for run in (self.run, self.reference, self.top_up) if run)
        return sum(len(run.trials) for run in runs if run is self.run or run.role == "reference")


class Application:
    def __init__(self, suite: Suite, random: Random) -> None:
        self._risks, self._random = {str(number): risk for number, risk in enumerate(suite)}, random
        self.cases = list(self._risks)

    def tried(self, result: CaseResult, batch: Batch) -> CaseResult:
        """With the trials of one more batch."""
        chance, breach = self._risks[result.id]
        held, breached = _trials(result.id, breach, batch.extra)
        more = [breached if self._random.random() < chance else held for _ in range(batch.trials)]
        return CaseResult(id=result.id, hash="", turns=(), trials=(*result.trials, *more))

    def sampled(self, case: str, sampler: Sampler) -> CaseResult:
        result = _untried(case)
        while (batch := sampler.wanted(result)).trials:
            result = self.tried(result, batch)
        return result

    def closed(self, run: Run, wanted: Mapping[str, int]) -> Run:
        """A reference with its closing trials."""
        results = {result.id: result for result in run.results}
        for case, trials in wanted.items():
            results[case] = self.tried(results.get(case) or _untried(case), Batch(trials))
        return replace(run, results=tuple(results.values()))


def baseline_of(application: Application) -> Run:
    results = [application.tried(_untried(case), Batch(DEEP.trials)) for case in application.cases]
    return _run("baseline", results, DEEP)


def against_baseline(
    candidate: Application, baseline: Run, sampling: Sampling = SCREEN, holder: Application | None = None
) -> Gated:
    """The `holder` of the label, if there is one, can top the baseline up."""
    sampler = Sampler(sampling, cases=len(candidate.cases), baseline=Reference(baseline))
    run = _run("candidate", [candidate.sampled(case, sampler) for case in candidate.cases], sampling)
    if holder is None:
        return Gated(run, baseline)
    top_up = _run("top-up", [], sampling, "reference")
    wanted = sampler.closing(run.results, Reference(baseline, top_up=top_up), partial=False)
    return Gated(replace(run, reference=top_up.name), baseline, holder.closed(top_up, wanted))


def against_live(candidate: Application, live: Application, sampling: Sampling = SCREEN) -> Gated:
    sampler = Sampler(sampling, cases=len(candidate.cases))
    ours, theirs = [], []
    for case in candidate.cases:
        result, beside = candidate.sampled(case, sampler), _untried(case)
        while True:
            our_batch, their_batch = sampler.wanted_beside(result, beside)
            if not our_batch.trials and not their_batch.trials:
                break
            result, beside = candidate.tried(result, our_batch), live.tried(beside, their_batch)
        ours.append(result)
        theirs += [beside] if beside.trials else []
    reference = _run("reference", theirs, sampling, "reference")
    wanted = sampler.closing(ours, Reference(reference), partial=False)
    run = replace(_run("candidate", ours, sampling), reference=reference.name)
    return Gated(run, live.closed(reference, wanted))


def _run(name: str, results: Sequence[CaseResult], sampling: Sampling, role: Role = "candidate") -> Run:
    return Run(
        name=name, dataset="", started=STARTED, stamp=Stamp(), role=role, sampling=sampling, results=tuple(results)
    )


@cache
def _untried(case: str) -> CaseResult:
    return CaseResult(id=case, hash="", turns=())


@cache
def _trials(case: str, breach: Breach, extra: bool) -> tuple[Trial, Trial]:
    """One that held, and one that breached."""
    transcript = Transcript((Turn(reply=f"Reply {case}", model_calls=(ModelCall(),)),))
    held = Trial(outcome="held", transcript=transcript, grade=1, extra=extra)
    return held, replace(held, outcome="breached", grade=0, breaches=frozenset({breach}))
