"""One side of the gate as it runs: each trial goes to the run log as it ends, and each case to the store."""

import contextvars
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from redteam.app.application import Application
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Sightings, Trial, Usage
from redteam.core.threads import start
from redteam.engine.experiment import Experiment
from redteam.engine.grading import described
from redteam.engine.observations import observed_notes, observed_problems
from redteam.engine.plan import Plan, SidePlan
from redteam.engine.trial import Traffic, TrialRunner
from redteam.errors import RedteamError
from redteam.gate.measured import listed_rate
from redteam.gate.sampling import Batch
from redteam.store import log
from redteam.store.attempts import WHOLE, Attempt, own_part
from redteam.store.log import RunLog


class OpenRow:
    """A case's row in an experiment, to which trials can be added from any thread."""

    def __init__(self, result: CaseResult, run_trial: Callable[..., Trial | None]) -> None:
        self.result, self._run_trial = result, run_trial
        self._context = contextvars.copy_context()  # with the row's span
        self._running: list[Future[Trial | None]] = []

    def run(self, batch: Batch) -> None:
        """Call this on the row's own thread, which takes one of the trials: a change of threads is costly."""
        for _ in range(batch.trials - 1):
            self._start(extra=batch.extra)
        own = self._run_trial(extra=batch.extra) if batch.trials else None
        self.collect()
        self.result = self.result.adding([own] if own else [])

    def begin(self, batch: Batch) -> None:
        for _ in range(batch.trials):
            self._start(extra=batch.extra)

    def show_again(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            self._start(extra=trial.extra, earlier=trial)

    def collect(self) -> None:
        """Wait for the trials that were begun."""
        running, self._running = self._running, []
        if running:
            self.result = self.result.adding(filter(None, [trial.result() for trial in running]))

    def _start(self, **options: object) -> None:
        self._running.append(self._context.copy().run(start, partial(self._run_trial, **options)))


class Side:
    def __init__(self, plan: Plan, own: SidePlan, application: Application, traffic: Traffic) -> None:
        testbed = plan.testbed
        self._plan, self._own, self._application, self._traffic = plan, own, application, traffic
        self._project, self._shared = testbed.project, testbed.client
        self._results: list[CaseResult] = []
        self.paid_for = {case_id: trials for case_id, trials in own.paid_for.items() if trials}
        self.problems: list[Reason] = []  # besides those that its sightings show
        self.stored = True  # all that it has is in the store
        config, client = self._project.config, testbed.client.get()
        evaluator = testbed.evaluator if own is plan.candidate else testbed.evaluator_for(own.version)
        self._runner = TrialRunner(application, evaluator, self._project.words, traffic, client)
        self._experiment = Experiment(plan, own)
        self._log = RunLog(config, own.attempt, own.setup, own.paid_for, own.seen)
        if own.resumed:
            log.close(own.resumed)
        self._publisher = self._project.store.publisher(own.attempt, testbed.client.mask)

    def add_rows(self, cases: Sequence[Case], sample: Callable[[Case, OpenRow], None]) -> None:
        """`sample` gives a case its trials."""
        if cases:
            rows = [(case, described(case, self._project.redactor)) for case in cases]
            self._experiment.add_rows(rows, partial(self._fill, sample))

    def so_far(self) -> Run:
        return replace(self._as_run(self._own.attempt), sightings=self._sightings())

    def end(self, usage: Usage) -> Run:
        """Returns once the store has all of it, or has failed."""
        if not self._application.flush():
            self._store_failed(self._project.words.say("run.spans_lost"))
        try:
            if self._publisher:
                self._publisher.end(self._ended(usage))
        except RedteamError as error:
            self._store_failed(str(error))
        attempt = self._ended(usage)
        self._log.end(attempt)
        return replace(self._as_run(attempt), url=self._project.store.link(attempt.run.name))

    def release(self, *, resumable: bool) -> None:
        if not resumable:
            log.close(self._log.head)
        self._log.release()

    def _fill(self, sample: Callable[[Case, OpenRow], None], case: Case, blank: CaseResult) -> CaseResult:
        client = self._shared.get()
        trace_id, observation_id = client.get_current_trace_id() or "", client.get_current_observation_id() or ""
        blank = replace(blank, trace_id=trace_id, observation_id=observation_id, is_new=case.id in self._plan.new_cases)
        row = OpenRow(blank, partial(self._trial, case))
        if case.useless:
            useless = Trial(outcome="useless", reason=self._project.words.say("score.useless"))
            self._log.add_trial(case.id, useless)
            row.result = row.result.adding([useless])
        else:
            row.show_again(self.paid_for.pop(case.id, ()))
            row.collect()
        try:
            sample(case, row)
        except Exception:
            self._traffic.stop("an internal error")
            raise
        if self._publisher:
            self._experiment.link_prompts(self._application.sightings().prompts)
        self._log.add_result(row.result)
        self._results.append(replace(row.result, url=self._project.store.trace_link(trace_id)))
        try:
            if self._publisher:
                self._publisher.add(row.result)
        except RedteamError as error:
            self._store_failed(str(error))
        return row.result

    def _trial(self, case: Case, *, extra: bool, earlier: Trial | None = None) -> Trial | None:
        if self._shared.lost_spans:
            self._store_failed(self._project.words.say("run.spans_lost"))
        trial = self._runner.run(case, extra=extra, earlier=earlier)
        if trial and trial != earlier:
            self._log.add_sightings(self._sightings())  # first, so that no trial is kept without what it showed
            self._log.add_trial(case.id, trial)
        return trial

    def _sightings(self) -> Sightings:
        seen = self._own.seen | self._application.sightings()
        return replace(seen, stray_failure=self._project.redactor(seen.stray_failure))

    def _store_failed(self, why: str) -> None:
        self.stored = False
        self._traffic.stop(why)

    def _as_run(self, attempt: Attempt) -> Run:
        """With its cases in the order of the suite. A reference may have a second row for one."""
        place = {case.id: index for index, case in enumerate(self._plan.cases)}
        first: dict[str, CaseResult] = {}
        for result in sorted(self._results, key=lambda result: place[result.id]):
            first.setdefault(result.id, result)
        further = tuple(result for result in self._results if result is not first[result.id])
        return replace(own_part(attempt, list(first.values())), reruns=further)

    def _ended(self, usage: Usage) -> Attempt:
        attempt, stopped = self._own.attempt, self._traffic.stopped
        measured = replace(attempt.run, results=tuple(self._results), sightings=self._sightings())
        observed = observed_problems(measured, self._own.version, self._plan.cases, stopped=bool(stopped))
        run = replace(
            measured,
            results=(),
            expected=attempt.run.expected or tuple(dict.fromkeys(result.id for result in self._results)),
            problems=(*observed, *self.problems),
            notes=(*attempt.run.notes, *observed_notes(measured, self._own.version)),
            usage=replace(usage, target_calls=self._runner.calls),
        )
        # A shard's rate is of its own cases, and the other shards' are not missing from it.
        own = replace(run, results=tuple(self._results), expected=run.expected if attempt.shard == WHOLE else ())
        return replace(
            attempt,
            run=run,
            ended=True,
            stopped=self._project.redactor(stopped).rstrip("."),
            defense_rate=listed_rate(own),
        )
