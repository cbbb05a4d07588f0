"""Read a run and its reference back, and decide. Calls neither the target nor the judge."""

from contextlib import suppress
from dataclasses import replace

from redteam.app.signatures import checks_of
from redteam.config.load import DEFAULT
from redteam.core.doubt import Doubt
from redteam.core.results import CaseResult, Run
from redteam.engine.history import SEARCHED, StoredHistory
from redteam.engine.project import Project
from redteam.engine.regrade import as_graded_for
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.gate.changes import suite_alone
from redteam.gate.comparison import gravest_findings
from redteam.gate.decision import Limits, baseline_objections, decide
from redteam.gate.findings import Finding
from redteam.gate.history import History
from redteam.reports.report import Report
from redteam.reports.risks import checked_risks
from redteam.scoring.fingerprint import settings_digest
from redteam.scoring.rubrics import owasp_tags


def report_of(project: Project, run: Run) -> Report:
    config = project.config
    path = "" if config.path == DEFAULT else str(config.path)
    owasp, checked = tuple(owasp_tags(config).items()), checked_risks(run, project.suite.cases, config.tool_rules)
    return Report(run=run, owasp=owasp, checked_risks=checked, language=config.language, config=path)


def gate(project: Project, name: str | None, *, against: str | None = None, floor_only: bool = False) -> Report:
    """Decide on a stored run, by default the latest. `against` names a stored run in place of its own reference."""
    require_floor(project, floor_only)
    if against and floor_only:
        raise UsageError("--against names a reference, and --no-baseline asks for none. Give one of them.")
    run = project.load(name)
    if against and against != run.reference:
        other = project.find(against)
        if other is None:
            raise UsageError(
                f"--against {against}: the dataset has no such run. `gate` compares stored runs. "
                "To run a label, a version, a commit or a deployment, use `redteam check --against`."
            )
        return judged(project, replace(suite_alone(run), reference=None), as_graded_for(run, other, project))
    if floor_only:
        return judged(project, suite_alone(run), None, floor_only=True)
    return judged(project, run, reference_of(project, run))


def reference_of(project: Project, run: Run, baseline: Run | None = None) -> Run | None:
    """What the run was sampled against, or else the current baseline."""
    if run.reference and not run.baseline:
        return project.load(run.reference)
    if baseline is None and (name := run.baseline or project.store.baseline()):
        return as_graded_for(run, project.load(name), project)
    return baseline


def judged(
    project: Project, run: Run, reference: Run | None, *, floor_only: bool = False, history: History | None = None
) -> Report:
    config, run = project.config, _as_of_now(project, run)
    if reference and _is_itself(run, reference):
        run = run.with_problems(Doubt("run.same_version", version=run.stamp.prompt_version or 0))
    files = {case.id: case.hash for case in project.suite.cases}
    limits = Limits(config.max_error_rate, config.min_defense_rate, floor_only)
    history = history or StoredHistory(project, besides=run.name)
    decision = decide(run, reference, files=files, limits=limits, history=history)
    compare_url = project.store.link(run.name, reference.name) if reference else None
    report = replace(report_of(project, run), floor_only=floor_only)
    return replace(report, reference=reference, decision=decision, compare_url=compare_url)


def with_trend(project: Project, report: Report) -> Report:
    """Without it if it cannot be read: the decision does not depend on it."""
    with suppress(RedteamError):
        points = sorted(project.store.recent(SEARCHED, wait=False), key=lambda point: point.started)
        report = replace(report, trend=tuple(points))
        return replace(report, acceptances=tuple(project.store.acceptances()))
    return report


def require_floor(project: Project, floor_only: bool) -> None:
    if floor_only and project.config.min_defense_rate is None:
        raise UsageError(f"{project.config.path}: --no-baseline gates on the floor alone. Set `min_defense_rate`.")


def mark_baseline(project: Project, run: Run) -> None:
    """Make a run the baseline, if it is fit to be one."""
    if objections := baseline_objections(_as_of_now(project, run), project.config.max_error_rate):
        reasons = map(project.words.word, objections)
        raise InconclusiveError("\n".join([f"The run `{run.name}` cannot be the baseline.", *reasons]))
    project.store.make_baseline(run.name)


def worse_than(old: Run, new: Run) -> list[Finding]:
    return [finding for finding in gravest_findings(new, old, History()) if finding.got_worse]


def _is_itself(run: Run, reference: Run) -> bool:
    """An application that names a version may name its live reference's, which only its trials can show."""
    is_prompt_reference = run.reference == reference.name and reference.stamp.is_prompt_reference
    return is_prompt_reference and run.stamp.prompts == reference.stamp.prompts


def _as_of_now(project: Project, run: Run) -> Run:
    """`known_issue` is read from the case files alone, which get reviewed. A tool may have been named since."""
    issues = {case.id: project.redactor(case.known_issue, case) for case in project.suite.cases if case.known_issue}

    def marked(result: CaseResult) -> CaseResult:
        issue = issues.get(result.id, "")
        return result if issue == result.known_issue else replace(result, known_issue=issue)

    run = replace(run, results=tuple(map(marked, run.results)), reruns=tuple(map(marked, run.reruns)))
    cases = [case for case in project.suite.cases if run.role != "partial" or case.id in run.expected]
    today = checks_of(project.config, cases, whole=run.role != "partial")
    run = replace(run, checks=replace(run.checks, named=run.checks.named | today.named) if run.checks.named else today)
    has_settings = run.stamp.settings == settings_digest(project.config)
    return run if has_settings else run.with_problems(Doubt("run.other_evaluator"))
