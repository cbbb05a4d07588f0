"""The commands that make a run: plan, execute, store, decide."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from redteam.config.settings import SHOT
from redteam.core.doubt import Doubt
from redteam.core.results import Run
from redteam.core.transcript import Rewrite
from redteam.engine import decide
from redteam.engine.execute import Executed, execute
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.regrade import as_graded_for
from redteam.errors import InconclusiveError, RedteamError
from redteam.gate.findings import Finding
from redteam.gate.names import name_gaps, wrong_names
from redteam.gate.sight import blind_gaps
from redteam.messages.plain import printable
from redteam.reports import files
from redteam.reports.listing import decision_comment
from redteam.reports.report import Report
from redteam.store.attempts import WHOLE


@dataclass(frozen=True, slots=True)
class NewBaseline:
    report: Report
    replaced: str | None = None
    worse: tuple[Finding, ...] = ()  # than in the one that it replaced


def run(project: Project, options: Options) -> Report:
    """Sync, then run one experiment. Any problem in the report's run means that no gate can pass it."""
    with ExitStack() as stack:
        executed = execute(project, options, stack, gated=False)
    ours, theirs = executed.run, executed.reference
    if theirs and not ours.problems:
        ours = ours.with_problems(
            *(Doubt("gate.reference_problem", name=theirs.name, problem=p) for p in theirs.problems)
        )
    # Another shard may reach a tool that this one did not.
    names = name_gaps(ours) if options.shard == WHOLE else wrong_names(ours)
    return decide.report_of(project, ours.with_problems(*blind_gaps(ours), *names))


def check(project: Project, options: Options) -> Report:
    """Run, gate on what the store gives back, and leave the reports in shot/."""
    decide.require_floor(project, not options.compare)
    remove_reports(project.config.path)
    with ExitStack() as stack:
        executed = execute(project, options, stack, gated=True)
        report = _gated(project, executed, floor_only=not options.compare)
        if options.shard == WHOLE:
            record_decision(project, report, executed.mask)
    report = replace(report, against=options.against)
    with _decision_stands():
        for kind, path in report_paths(project.config.shot).items():
            files.write(report, kind, path)
    with _decision_stands():
        files.write_step_summary(report)
    return report


def gate(project: Project, name: str | None, *, against: str | None = None, floor_only: bool = False) -> Report:
    report = decide.gate(project, name, against=against, floor_only=floor_only)
    with suppress(RedteamError):
        # A pass or a regression stays as it was decided, whatever the files say today.
        if not against and project.store.decision(report.run.name) in (None, "inconclusive"):
            record_decision(project, report)
    with _decision_stands():
        files.write_step_summary(report)
    return report


def take_baseline(project: Project, options: Options) -> NewBaseline:
    return make_baseline(project, run(project, options).run)


def make_baseline(project: Project, run: Run) -> NewBaseline:
    name, worse = project.store.baseline(), []
    with suppress(InconclusiveError):  # one that cannot be read any more must not keep a new one out
        if name and name != run.name:
            worse = decide.worse_than(as_graded_for(run, project.load(name), project), run)
    decide.mark_baseline(project, run)
    return NewBaseline(decide.report_of(project, run), name, tuple(worse))


def report_paths(shot: Path) -> dict[str, Path]:
    return {kind: shot / f"report{suffix}" for kind, suffix in files.FORMATS.items()}


def remove_reports(config: Path) -> None:
    """Or an earlier pass would be published for a run that breaks off, even at a typo in the configuration."""
    for path in report_paths(config.parent / SHOT).values():
        with suppress(OSError):
            path.unlink()


@contextmanager
def _decision_stands(lead: str = "") -> Iterator[None]:
    """A failure to show a decision is said, and changes nothing."""
    try:
        yield
    except RedteamError as error:
        print(printable(f"{lead}{error}"), file=sys.stderr)


def record_decision(project: Project, report: Report, mask: Rewrite = str) -> None:
    """Call it once the decision is final. `mask` is for a report that was not read back from the store."""
    with _decision_stands("The decision is not recorded. "):
        if report.decision and report.decision.decision != project.store.decision(report.run.name):
            project.store.record_decision(report.run.name, report.decision.decision, mask(decision_comment(report)))


def _gated(project: Project, executed: Executed, *, floor_only: bool) -> Report:
    unread, judged = executed.run, partial(decide.judged, project, floor_only=floor_only, history=executed.history)
    if executed.stored:
        try:
            stored = project.load(executed.run.name)
            reference = None if floor_only else decide.reference_of(project, stored, executed.baseline)
            return decide.with_trend(project, judged(stored, reference))
        except InconclusiveError as error:
            unread = unread.with_problems(Doubt.quoting(str(error)))
    elif not unread.problems:
        unread = unread.with_problems(Doubt("run.reference_unstored", "resume"))
    # It cannot pass, but a regression that it proves is one all the same.
    return judged(unread, executed.baseline or executed.reference)
