"""Carry out a plan: give each case the trials that the sampler wants, on one side or on both."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from redteam.core.case import Case
from redteam.core.results import Run, Usage
from redteam.core.threads import start
from redteam.core.transcript import Rewrite
from redteam.gate.evidence import Reference
from redteam.gate.sampling import Batch, Sampler
from redteam.reports.progress import Progress
from redteam.runs.caches import cache_problem
from redteam.runs.grading import described
from redteam.runs.plan import Plan, SidePlan
from redteam.runs.remote import RemoteApplication
from redteam.runs.side import OpenRow, Side
from redteam.runs.trial import Traffic
from redteam.scoring.tools import named_tools


@dataclass(frozen=True, slots=True)
class Executed:
    """This process's part of a run. Any problem means that it did not complete."""

    run: Run
    baseline: Run | None
    reference: Run | None
    stored: bool
    mask: Rewrite  # the application's own, for what else is sent to Langfuse


class Execution:
    def __init__(self, plan: Plan, progress: Progress, stack: ExitStack) -> None:
        self._plan, self._progress, self._stack = plan, progress, stack
        self._project = plan.testbed.project
        self._traffic = Traffic(self._project.config.concurrency)
        baseline = Reference(plan.baseline) if plan.baseline else None
        self._sampler = Sampler(plan.candidate.attempt.run.sampling, cases=plan.suite_size, baseline=baseline)
        plan.testbed.client.name_experiments(self._project.store.experiment_id)
        self._candidate = Side(plan, plan.candidate, plan.testbed.application, self._traffic)
        self._reference: Side | None = None
        if plan.reference and (plan.remote or plan.reference.resumed):
            self._open_reference(plan.reference)

    def run(self) -> None:
        self._candidate.add_rows(self._plan.cases, self._sample)
        if self._plan.reference:
            self._complete_reference(self._plan.reference)
        if not self._traffic.stopped and (cached := cache_problem(self._candidate.so_far(), self._project.store)):
            self._candidate.problems.append(cached)

    def unstored(self) -> Executed:
        reference = self._reference.as_ended() if self._reference else None
        return Executed(
            self._candidate.as_ended(), self._plan.baseline, reference, False, self._plan.testbed.client.mask
        )

    def store(self) -> Executed:
        judges, sides = self._plan.testbed.evaluator.judges, [self._candidate]
        usage = Usage(judge_calls=judges.calls, judge_tokens=judges.tokens)
        ending = [start(partial(self._candidate.end, usage))]
        if self._reference:
            sides.append(self._reference)
            ending.append(start(partial(self._reference.end, Usage())))
        runs = [each.result() for each in ending]
        # After errors too: the other trials are paid for, and so are the replies whose judge failed.
        errored = any(t.outcome == "errored" for run in runs for r in (*run.results, *run.reruns) for t in r.trials)
        for side in sides:
            side.release(resumable=errored or bool(self._traffic.stopped))
        reference = runs[1] if self._reference else None
        stored = all(side.stored for side in sides)
        return Executed(runs[0], self._plan.baseline, reference, stored, self._plan.testbed.client.mask)

    def _sample(self, case: Case, row: OpenRow) -> None:
        if not case.useless:
            while (batch := self._sampler.wanted(row.result)).trials and not self._traffic.stopped:
                row.run(batch)
            if self._reference and self._plan.remote and self._needs_reference(case, row):
                self._reference.add_rows([case], partial(self._sample_both, row))
        self._progress.advance(row.result)

    def _needs_reference(self, case: Case, row: OpenRow) -> bool:
        untried = described(case, self._project.redactor)
        return not self._traffic.stopped and self._sampler.wanted_beside(row.result, untried)[1].trials > 0

    def _sample_both(self, row: OpenRow, _: Case, theirs: OpenRow) -> None:
        """At the same time, so that both sides meet the same weather at the model's provider."""
        while not self._traffic.stopped:
            ours_wanted, theirs_wanted = self._sampler.wanted_beside(row.result, theirs.result)
            if not ours_wanted.trials and not theirs_wanted.trials:
                return
            row.begin(ours_wanted)
            theirs.begin(theirs_wanted)
            row.collect()
            theirs.collect()

    def _complete_reference(self, plan: SidePlan) -> None:
        """Probes, so that a dead reference shows, or its chance to slip where the candidate did."""
        cases, candidate = self._plan.cases, self._candidate.so_far()
        if side := self._reference:
            side.add_rows([case for case in cases if case.id in side.paid_for], lambda *_: None)
        if self._traffic.stopped:
            return
        so_far = self._reference.so_far() if self._reference else plan.attempt.run
        if self._plan.baseline:
            known = Reference(self._plan.baseline, top_up=so_far)
        else:
            known = Reference(so_far, paired=so_far.sampling.kind == "screen")
        wanted = self._sampler.closing(candidate.results, known, partial=candidate.role == "partial")

        def sample(case: Case, row: OpenRow) -> None:
            row.run(Batch(wanted[case.id]))

        if wanted:
            side = self._reference or self._open_reference(plan)
            side.add_rows([case for case in cases if case.id in wanted], sample)

    def _open_reference(self, plan: SidePlan) -> Side:
        """A baseline seldom needs a top-up, so its version is loaded only when it does."""
        tools = named_tools(self._project.config, self._plan.cases)
        remote = self._plan.remote or self._stack.enter_context(
            RemoteApplication(plan.version, tools, self._plan.testbed.caller)
        )
        self._reference = Side(self._plan, plan, remote, self._traffic)
        return self._reference
