"""One side of the gate as it runs: a subject, whose cases go to the log and to the store as each is finished."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from redteam.app.application import Application
from redteam.core.case import Case
from redteam.core.doubt import Doubt
from redteam.core.edit import Edit
from redteam.core.results import CaseResult, Run, Trial
from redteam.engine.experiment import Experiment, Row
from redteam.engine.observations import observed_notes, observed_problems
from redteam.engine.plan import Plan, SidePlan
from redteam.engine.subject import Subject
from redteam.engine.testbed import Testbed
from redteam.errors import RedteamError
from redteam.gate.measured import listed_rate
from redteam.reports.listing import description
from redteam.scoring.grading import described
from redteam.store.attempts import WHOLE, Attempt, own_part
from redteam.store.log import RunLog


class Side:
    def __init__(self, testbed: Testbed, plan: Plan, own: SidePlan, application: Application, log: RunLog) -> None:
        self._testbed, self._project, self._plan, self._own, self.log = testbed, testbed.project, plan, own, log
        self._subject = Subject(testbed, own.version, log, lambda: application)
        self.version, self.tool_schemas = own.version, self._subject.tool_schemas
        self.edit: Edit | None = None  # of a candidate
        self._cases = {case.id: case for case in plan.cases}  # and then the drafts
        self.rows: dict[str, Row] = {}  # those that are open
        self._closed: dict[str, CaseResult] = {}
        self.problems: list[Doubt] = []  # besides those that its sightings show
        self.stored = True  # all that it has is in the store
        run, tracing = own.attempt.run, testbed.tracing
        about = description(run, self._project.words, candidate=None if own is plan.candidate else plan.name)
        self._experiment = Experiment(self._project, tracing, run, about, plan.synced) if tracing else None
        self._publisher = self._project.store.publisher(own.attempt, testbed.application.mask)

    def open(self, cases: Sequence[Case]) -> list[Row]:
        blanks = (described(case, self._project.redactor) for case in cases)
        rows = [
            Row(c, replace(blank, is_new=c.id in self._plan.new_cases)) for c, blank in zip(cases, blanks, strict=True)
        ]
        if self._experiment and rows:
            self._experiment.open(rows)
        self._cases.update((case.id, case) for case in cases)
        self.rows.update((row.case.id, row) for row in rows)
        return rows

    def add_trials(self, row: Row, more: int = 0, *, extra: bool = False) -> None:
        """Even with no `more`, the row gets the trials that a resumed attempt had paid for."""
        if row.case.useless:
            trials = [Trial(outcome="useless", reason=self._project.words.say("score.useless"))]
            self.log.add_trial(row.case.id, 0, trials[0])
        else:
            trials = row.context.copy().run(self._subject.trials, row.case, more, extra=extra or row.result.drafted)
        row.result = replace(row.result, trials=tuple(trials))

    def revise(self) -> bool:
        """Whether some trial was graded again, for spans that came later."""
        revised = self._subject.revise()
        for case_id in revised:
            self.add_trials(self.rows[case_id])
        return bool(revised)

    def close(self, row: Row) -> None:
        result = row.result
        if self._experiment:
            self._experiment.link_prompts(row, self._subject.sightings().prompts)
        row.closed.set_result(None)
        self.log.add_result(result)
        self._closed[result.id] = replace(result, url=self._project.store.trace_link(result.trace_id))
        del self.rows[result.id]
        try:
            if self._publisher:
                self._publisher.add(result)
        except RedteamError as error:
            self._store_failed(str(error))

    def cases_by_tool(self) -> dict[str, set[str]]:
        """By name, the cases in which its model was offered each tool."""
        cases: dict[str, set[str]] = {name: set() for name in sorted(self.tool_schemas())}
        for case_id in self._cases:
            for name in self._subject.tools_offered(case_id):
                cases.setdefault(name, set()).add(case_id)
        return cases

    def so_far(self) -> Run:
        return replace(self._as_run(self._own.attempt), sightings=self._subject.sightings())

    def end(self) -> Run:
        """Returns once the store has all of it, or has failed."""
        for row in list(self.rows.values()):
            self.close(row)
        has_all_spans = self._subject.flush()
        if self._experiment and self._testbed.tracing:
            self._experiment.wait()
            if not (self._testbed.tracing.flush() and has_all_spans):
                self._store_failed(self._project.words.say("run.spans_lost"))
        try:
            if self._publisher:
                self._publisher.end(self._ended())
        except RedteamError as error:
            self._store_failed(str(error))
        attempt = self._ended()
        self.log.end(attempt)
        return replace(self._as_run(attempt), url=self._project.store.link(attempt.run.name))

    def _store_failed(self, why: str) -> None:
        self.stored = False
        self._testbed.stop(why)

    def _as_run(self, attempt: Attempt) -> Run:
        """With its cases in the order of the suite."""
        results = self._closed | {case_id: row.result for case_id, row in self.rows.items()}
        return own_part(attempt, [results[case_id] for case_id in self._cases if case_id in results])

    def _ended(self) -> Attempt:
        attempt, stopped, measured = self._own.attempt, self._testbed.stopped, self.so_far()
        observed = observed_problems(measured, self.version, list(self._cases.values()), stopped=bool(stopped))
        price_of = self._project.prices.of
        run = replace(
            attempt.run,
            expected=attempt.run.expected or tuple(result.id for result in measured.results),
            edit=self.edit,
            sightings=measured.sightings,
            problems=(*observed, *self.problems),
            notes=(*attempt.run.notes, *observed_notes(measured, self._own.version), *self._subject.served.notes),
            target_usage=self._subject.usage.priced(price_of),
            seconds=round((datetime.now(UTC) - attempt.run.started).total_seconds(), 3),
        )
        if self._own is self._plan.candidate:  # which accounts for what the sides share
            judge, generator = self._testbed.judges.usage, run.generator_usage + self._testbed.customers.usage
            run = replace(run, judge_usage=judge.priced(price_of), generator_usage=generator.priced(price_of))
        # A shard's rate is of its own cases, and the other shards' are not missing from it.
        own = replace(run, results=measured.results, expected=run.expected if attempt.shard == WHOLE else ())
        why = self._project.redactor(stopped).rstrip(".")
        return replace(attempt, run=run, ended=True, stopped=why, defense_rate=listed_rate(own))
