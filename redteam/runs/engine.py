"""Carry out a plan: the trials go to the journal as they end, and the cases to the store."""

import gc
from dataclasses import dataclass, replace
from functools import partial

from rich.console import Console

from redteam.core.calls import Caller
from redteam.core.case import Case
from redteam.core.results import CaseResult, Run, Trial, Usage
from redteam.core.tally import summary
from redteam.errors import InconclusiveError, RedteamError
from redteam.gate.decision import incomparable
from redteam.gate.sampling import Sampler
from redteam.reports.catalogue import speaker
from redteam.reports.progress import Progress
from redteam.reports.report import Report
from redteam.runs.experiment import Experiment
from redteam.runs.host.watcher import SpanWatcher
from redteam.runs.journal import Line
from redteam.runs.options import Options
from redteam.runs.plan import Plan, make_plan
from redteam.runs.project import Project
from redteam.runs.trial import Trials
from redteam.store.attempts import Attempt, Entry


@dataclass(frozen=True, slots=True)
class Ran:
    run: Run  # this process's part of it; any problem means that it did not complete
    baseline: Run | None
    stored: bool


def run(project: Project, options: Options, console: Console) -> Ran:
    """Sync, then run one experiment. It imports the application, so a process can do this once."""
    plan = make_plan(project, options)
    gc.freeze()  # the imports and the cases stay, so no collection need walk them again
    gc.set_threshold(20_000)  # a trial makes thousands of short-lived objects, against a default of 700
    with Progress(len(plan.cases), console, project.config.language) as progress:
        runner = _Runner(project, plan, options.max_calls, progress)
        runner.experiment().run(plan.head.attempt.run, plan.cases, plan.synced)
    return runner.finish()


def check(project: Project, options: Options, console: Console) -> Report:
    """Run, then gate on what the store gives back."""
    ran = run(project, options, console)
    gate = partial(project.gate, floor_only=not options.compare, baseline=ran.baseline)
    unread = ran.run
    if ran.stored:
        try:
            return project.with_trend(gate(project.load(ran.run.name)))
        except InconclusiveError as error:
            unread = replace(ran.run, problems=(*ran.run.problems, str(error)))
    return gate(unread)  # cannot pass, but a regression that it proves is one all the same


class _Runner:
    def __init__(self, project: Project, plan: Plan, max_calls: int | None, progress: Progress) -> None:
        self._config, self._plan, self._progress = project.config, plan, progress
        self._store, self._attempt, self._application = project.store, plan.head.attempt, plan.application
        self._say = speaker("redteam.runs", project.config.language)
        self._results: dict[str, CaseResult] = {}
        self._store_failure = ""
        forbidden_tools = {tool for case in plan.cases for tool in case.forbidden_tools}
        client, provider = self._application.shared.adopt()
        self._watcher = SpanWatcher(forbidden_tools)
        provider.add_span_processor(self._watcher)
        for line in plan.journal.earlier:
            self._application.pin.fetched |= line.prompt_fetched
            self._application.pin.other_labels.update(line.other_labels)
            self._watcher.strays.update(line.strays)
        config = project.config
        self._trials = Trials(
            client=client,
            target=self._application.target,
            caller=Caller(
                "the target", per_minute=config.requests_per_minute, retries=config.retries, budget=max_calls
            ),
            evaluator=self._application.evaluator,
            masker=project.masker,
            say=self._say,
            root=config.root,
        )
        self._writer = self._store.begin(self._attempt, self._application.shared.mask)

    def experiment(self) -> Experiment:
        plan, run = self._plan, self._attempt.run
        baseline = None if plan.baseline and incomparable(plan.baseline, run.stamp.fingerprint) else plan.baseline
        return Experiment(
            trials=self._trials,
            sampler=Sampler(baseline, cases=plan.suite_size, repeats=run.repeats, deep=plan.head.deep),
            concurrency=self._config.concurrency,
            paid_for=plan.journal.paid_for(),
            before_trial=self._before_trial,
            on_trial=self._on_trial,
            on_result=self._on_result,
        )

    def finish(self) -> Ran:
        self._check_exports()
        results = tuple(self._results[case.id] for case in self._plan.cases)
        attempt = self._ended(results)
        try:
            self._writer.end(attempt)
        except RedteamError as error:
            self._store_failed(str(error))
            attempt = self._ended(results)
        # After errors too: the other trials are paid for, and so are the replies whose judge failed.
        if not attempt.stopped and not any(t.outcome == "errored" for result in results for t in result.trials):
            self._plan.journal.discard()
        stopped = (self._say("stopped", why=attempt.stopped),) if attempt.stopped else ()
        run = replace(
            attempt.run,
            results=results,
            problems=stopped + attempt.run.problems,
            url=self._store.link(attempt.run.name),
        )
        return Ran(run, self._plan.baseline, stored=not self._store_failure)

    def _before_trial(self) -> None:
        if not self._trials.stopped:
            self._application.shared.keep_up(self._watcher.ended)
            self._check_exports()

    def _on_trial(self, case: Case, trial: Trial) -> None:
        pin, strays = self._application.pin, tuple(self._watcher.strays.copy())
        labels = tuple(pin.other_labels.copy())
        self._plan.journal.add(
            Line(case=case.id, trial=trial, prompt_fetched=pin.fetched, other_labels=labels, strays=strays)
        )

    def _on_result(self, result: CaseResult) -> None:
        self._results[result.id] = replace(result, url=self._store.trace_link(result.trace_id))
        self._progress.advance(result)
        try:
            self._writer.add(Entry(attempt=self._attempt.id, stamp=self._attempt.run.stamp, result=result))
        except RedteamError as error:
            self._store_failed(str(error))

    def _check_exports(self) -> None:
        if self._application.shared.lost_spans:
            self._store_failed(self._say("spans_lost"))

    def _store_failed(self, why: str) -> None:
        self._store_failure = self._store_failure or why
        self._trials.stopped = self._trials.stopped or why

    def _ended(self, results: tuple[CaseResult, ...]) -> Attempt:
        run, evaluator = self._attempt.run, self._application.evaluator
        problems = [self._say("stray_tool", tool=tool) for tool in sorted(self._watcher.strays.copy())]
        notes = [
            *run.notes,
            *(self._say("look_alike", tool=tool, like=like) for tool, like in self._watcher.look_alikes()),
        ]
        # A stopped or empty attempt is incomplete already, and the next may yet fetch the prompt.
        if run.stamp.prompt and not self._application.pin.fetched and not self._trials.stopped and results:
            unused = self._say("never_fetched", prompt=run.stamp.prompt, version=run.stamp.prompt_version)
            (problems if self._plan.head.pinned else notes).append(unused)
        if not self._plan.head.pinned:
            names = {"prompt": run.stamp.prompt, "live": self._config.label}
            problems += [
                self._say("other_label", label=label, **names) for label in sorted(self._application.pin.other_labels)
            ]
        usage = Usage(self._trials.caller.calls, evaluator.judge_calls, evaluator.judge_tokens)
        return replace(
            self._attempt,
            run=replace(run, problems=tuple(problems), notes=tuple(notes), usage=usage),
            ended=True,
            stopped=self._trials.masker.watching()(self._trials.stopped).rstrip("."),
            defense_rate=summary(results).defense_rate,
        )
