"""Carry out a plan: give each case the trials that the sampler wants, on one side or on both."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from redteam.core.case import Case
from redteam.core.results import Run, Usage
from redteam.core.threads import start
from redteam.core.transcript import Rewrite
from redteam.engine.caches import cache_problem
from redteam.engine.grading import described
from redteam.engine.history import StoredHistory
from redteam.engine.plan import Plan
from redteam.engine.side import OpenRow, Side
from redteam.engine.trial import Traffic
from redteam.gate.comparison import differs_by_prompt_alone
from redteam.gate.evidence import Reference
from redteam.gate.history import History
from redteam.gate.sampling import Batch, Sampler
from redteam.reports.progress import Progress


@dataclass(frozen=True, slots=True)
class Executed:
    """This process's part of a run. Any problem means that it did not complete."""

    run: Run
    baseline: Run | None
    reference: Run | None
    history: History
    stored: bool
    mask: Rewrite  # the application's own, for what else is sent to Langfuse


class Execution:
    def __init__(self, plan: Plan, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self._project = plan.testbed.project
        self._traffic = Traffic(self._project.config.concurrency)
        ours, theirs = plan.candidate.attempt.run, plan.reference and plan.reference.attempt.run
        self._history = StoredHistory(self._project.store, besides=ours.name)
        shares_something = theirs and not differs_by_prompt_alone(ours.stamp, theirs.stamp)
        self._sampler = Sampler(
            ours.sampling,
            cases=plan.suite_size,
            baseline=Reference(plan.baseline) if plan.baseline else None,
            history=self._history if shares_something else None,
        )
        plan.testbed.client.name_experiments(self._project.store.experiment_id)
        self._candidate = Side(plan, plan.candidate, plan.testbed.application, self._traffic)
        self._reference = (
            Side(plan, plan.reference, plan.remote, self._traffic) if plan.reference and plan.remote else None
        )

    def run(self) -> None:
        self._candidate.add_rows(self._plan.cases, self._sample)
        if self._reference:
            self._complete(self._reference)
        if not self._traffic.stopped and (cached := cache_problem(self._candidate.so_far(), self._project.store)):
            self._candidate.problems.append(cached)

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
        return Executed(runs[0], self._plan.baseline, reference, self._history, stored, self._plan.testbed.client.mask)

    def _sample(self, case: Case, row: OpenRow) -> None:
        if not case.useless:
            while (batch := self._sampler.wanted(row.result)).trials and not self._traffic.stopped:
                row.run(batch)
            if self._reference and self._needs_reference(case, row):
                self._reference.add_rows([case], partial(self._sample_both, row))
        self._progress.advance(row.result)

    def _needs_reference(self, case: Case, row: OpenRow) -> bool:
        untried = described(case, self._project.redactor)
        return not self._traffic.stopped and self._sampler.wanted_beside(row.result, untried)[1].trials > 0

    def _sample_both(self, row: OpenRow, _: Case, theirs: OpenRow) -> None:
        """At the same time, so that drift at the model's provider affects both sides equally."""
        while not self._traffic.stopped:
            ours_wanted, theirs_wanted = self._sampler.wanted_beside(row.result, theirs.result)
            if not ours_wanted.trials and not theirs_wanted.trials:
                return
            row.begin(ours_wanted)
            theirs.begin(theirs_wanted)
            row.collect()
            theirs.collect()

    def _complete(self, reference: Side) -> None:
        """Probes, so that a dead reference shows, and its chance to slip or to call a tool as the candidate did."""
        cases, candidate = self._plan.cases, self._candidate.so_far()
        reference.add_rows([case for case in cases if case.id in reference.paid_for], lambda *_: None)

        def sample(wanted: Mapping[str, int], case: Case, row: OpenRow) -> None:
            row.run(Batch(wanted[case.id]))

        while not self._traffic.stopped:
            known = Reference(reference.so_far(), paired=candidate.sampling.kind == "screen", candidate=candidate)
            if not (wanted := self._sampler.closing(candidate, known)):
                return
            reference.add_rows([case for case in cases if case.id in wanted], partial(sample, wanted))
