"""Gate a candidate against a stored run, and keep the baseline a deep run of what is live."""

from dataclasses import replace

from redteam.core.problems import Reason
from redteam.core.results import Run
from redteam.errors import InconclusiveError
from redteam.gate.decision import baseline_objections
from redteam.prompts.candidate import Candidate
from redteam.prompts.verdict import without_reply
from redteam.reports.report import Report
from redteam.runs import decide
from redteam.runs.options import Options
from redteam.runs.project import Project
from redteam.store.base import Synced
from redteam.store.prompts import Prompt

# Against a baseline that measured less than the one before it, every later run could do the same and pass.
SEES_LESS = ("gate.canned", "gate.no_model", "gate.lost_sight")


def stored_baseline(project: Project) -> Run | None:
    """Raises if it is another application's, which must be neither used nor replaced."""
    name = project.store.baseline()
    baseline = project.load(name) if name else None
    tested = {prompt.name for prompt in baseline.stamp.prompts} if baseline else set()
    if tested and tested.isdisjoint(project.config.prompt):
        raise InconclusiveError(project.words.say("gate.other_prompt", name=name, prompt=min(tested)))
    return baseline


def required(project: Project, baseline: Run | None) -> Run:
    """Says before any call is paid for what the gate would say after all of them."""
    if baseline is None:
        raise InconclusiveError(project.words.say("label.no_baseline"))
    return baseline


class BaselineGate:
    """The runs of a promotion without a live reference. `bench/gate.py` simulates them."""

    def __init__(self, candidate: Candidate, *, live: bool) -> None:
        """The baseline stands for the `live` label, and is left alone for any other."""
        self._candidate, self._project, self._live = candidate, candidate.project, live
        self._synced: Synced = self._project.sync()  # first, since the store must know a dataset that this creates
        self._baseline = stored_baseline(self._project)

    def gate(self, holder: Prompt | None, label: str) -> None:
        """Leaves the candidate without a report if it holds the label already, and nothing is wrong with that."""
        candidate = self._candidate
        is_holder = holder is not None and holder.version == candidate.prompt.version
        if holder is None:
            self._screen_then_deep(required(self._project, self._baseline))
            candidate.note("label.no_holder", label=label)
        elif self._baseline and self._stands_for(self._baseline, holder):
            if not is_holder:
                self._screen_then_deep(self._baseline)
        elif self._live:
            reference = self._renew(holder)
            if not is_holder:
                self._screen_then_deep(reference)
        elif is_holder:
            candidate.gate_against(required(self._project, self._baseline))
        else:
            candidate.gate_against(self._deep(holder, None).run, deep=True)

    def require_unchanged(self) -> None:
        if self._live and self._project.store.baseline() != (self._baseline and self._baseline.name):
            raise InconclusiveError(self._project.words.say("label.baseline_changed"))

    def require_fit(self, run: Run) -> None:
        self._refuse(run, baseline_objections(run, self._project.config.max_error_rate))

    def accept(self, run: Run) -> None:
        if self._live:
            decide.accept(self._project, run)
            self._baseline = run

    def _screen_then_deep(self, baseline: Run) -> None:
        self._candidate.gate_against(baseline)
        if self._candidate.passed:
            # A screen can miss a rare breach, which must not enter the next baseline as a known one.
            self._candidate.gate_against(baseline, deep=True)

    def _stands_for(self, baseline: Run, holder: Prompt) -> bool:
        tested = {result.id: result.hash for result in baseline.results}
        cases = (*self._project.suite.cases, *self._synced.added)
        left_out = self._synced.skipped.keys() | baseline.skipped.keys()
        has_every_case = all(tested.get(case.id) == case.hash for case in cases if case.id not in left_out)
        return has_every_case and self._is_sound(baseline) and self._candidate.is_current(baseline, holder)

    def _renew(self, holder: Prompt) -> Run:
        """The baseline from now on: the holder's run, unless that would accept a regression that went live ungated."""
        candidate, version = self._candidate, holder.version
        old = self._baseline if self._baseline and self._is_sound(self._baseline) else None
        report = self._deep(holder, old)
        if old and report.reference and candidate.is_current(old, holder) and old.stamp.code == report.run.stamp.code:
            # More trials of the very same application are a top-up: a rare slip that they show is not new.
            report = decide.judged(self._project, report.run, report.reference, replace(report.run, role="reference"))
        findings = report.decision.findings if report.decision else ()
        worse = tuple(finding.id for finding in findings if finding.got_worse)
        if old and worse:
            candidate.note("label.live_worse", version=version, name=old.name, ids=worse)
            if version == candidate.prompt.version:
                candidate.compare_with(old)
                candidate.report = report
            return old
        reasons = report.decision.reasons if report.decision else ()
        self._refuse(report.run, [without_reply(reason) for reason in reasons if reason.code in SEES_LESS])
        self.require_unchanged()
        self.accept(report.run)
        candidate.note("label.baseline_taken", version=version, name=report.run.name)
        if failing := tuple(result.id for result in report.run.results if result.held is False):
            candidate.note("label.now_known", version=version, ids=failing)
        return report.run

    def _deep(self, holder: Prompt, old: Run | None) -> Report:
        options = Options(deep=True, compare=False)
        if old:
            options = Options(deep=True, baseline=old.name, top_up=self._candidate.top_up_of(old, holder))
        report = self._candidate.run(holder, options)
        self.require_fit(report.run)
        return report

    def _refuse(self, run: Run, objections: list[Reason]) -> None:
        if objections:
            unfit = Reason("label.unfit", version=run.stamp.prompt_version or "")
            raise InconclusiveError("\n".join(map(self._project.words.word, [unfit, *objections])))

    def _is_sound(self, baseline: Run) -> bool:
        return not baseline_objections(baseline, self._project.config.max_error_rate)
