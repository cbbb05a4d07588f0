"""`generate --for`: the gate's own aiming, with one case of the suite, to keep the drafts and not to decide."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from redteam.cases.schema import parse_case
from redteam.core.coverage import Drafted, Generation, Proof, TriedDraft
from redteam.core.problems import Reason
from redteam.core.results import SCREEN, Run
from redteam.core.tally import Tally
from redteam.drafting.aims import written_changes
from redteam.drafting.drafts import Row
from redteam.engine.against import live_reference
from redteam.engine.edit import MOST_CHANGES
from redteam.engine.execute import execute
from redteam.engine.options import Effort, Options
from redteam.engine.project import Project
from redteam.engine.version import candidate_version
from redteam.errors import UsageError
from redteam.gate.changes import is_sound
from redteam.gate.comparison import gravest_findings
from redteam.gate.findings import Finding


def for_edit(project: Project, options: Options, against: str, effort: Effort) -> Generation:
    _require_edit(project, options, against)
    cases = (case for case in (*project.suite.cases, *project.sync(dry_run=True).added) if not case.useless)
    probe = sorted(cases, key=lambda case: (not case.benign, case.most_turns))[:1]  # its traces show prompts and tools
    options = replace(options, against=(against,), case_ids=tuple(case.id for case in probe), screen=SCREEN, aim=effort)
    with ExitStack() as stack:
        executed = execute(project, options, stack, gated=False)
    run, reference = executed.run, executed.reference
    assert reference
    changes = run.edit.changes if run.edit else ()
    findings = {finding.id: finding for finding in gravest_findings(run, reference, executed.history)}
    problems: list[Reason] = [*run.problems, *reference.problems]
    drafted = [
        Drafted(
            id=change.id,
            text=change.text,
            drafts=tuple(
                _tried(row, findings[row["id"]], run, reference)
                for row in project.store.drafts(change.id)
                if row["id"] in findings.keys() & change.drafts
            ),
            skipped=change.harmless,
            failure=change.failure,
            finished=not problems,
        )
        for change in changes
    ]
    unjudged = [finding.reason for finding in findings.values() if not finding.now.judged and not changes]
    return Generation(
        drafted=tuple(drafted),
        target_usage=run.target_usage + reference.target_usage,
        judge_usage=run.judge_usage,
        generator_usage=run.generator_usage,
        problems=tuple(dict.fromkeys(problems or [*unjudged, *failures(drafted)])),
        notes=(*(run.edit.limits if run.edit else ()), *(() if changes else [Reason("generate.no_edit")])),
    )


def failures(drafted: list[Drafted], *, stopped: bool = False) -> Iterator[Reason]:
    """An aim for which nothing could be tried must not look like one for which nothing was found."""
    for aim in drafted:
        untried = [draft for draft in aim.drafts if draft.fate in ("invalid", "unmeasured")]
        if aim.failure:
            yield Reason("generate.failed", text=aim.text, cause=aim.failure)
        elif untried and len(untried) == len(aim.drafts) and not stopped:
            yield Reason("generate.untried", text=aim.text, cause=untried[-1].why)


def _require_edit(project: Project, options: Options, against: str) -> None:
    if not against.strip():
        raise UsageError("--for is empty. Give a prompt label, a version number, or git: and a revision.")
    version = candidate_version(project, options)
    with ExitStack() as stack:
        try:
            reference = live_reference(against, version, project, stack)
        except UsageError as error:
            raise UsageError(str(error).replace("--against", "--for")) from None
        if reference is None:
            raise UsageError(
                f"--for {against} is the very version under test, so there is no edit to aim at. "
                "Name the edited prompt with --version or --label, or another commit with --for git:REVISION."
            )
        changes = list(written_changes(reference.version, version, project.redactor))
    if len(changes) > MOST_CHANGES:
        raise UsageError(f"--for aims at up to {MOST_CHANGES} changed lines, and the edit has more. Make it in steps.")


def _tried(row: Row, finding: Finding, run: Run, reference: Run) -> TriedDraft:
    ours, theirs = (next((r.worst for r in side.results if r.id == finding.id), None) for side in (run, reference))
    tried = TriedDraft(fate="unproven", case=(case := parse_case(row, "a draft")))
    if not finding.now.judged:
        return replace(tried, fate="unmeasured", why=ours.reason if ours else "")
    if finding.status == "regressed":
        tried = replace(
            tried, fate="proven", proof=Proof(case, "edited", finding.before or Tally(), finding.now), breach=ours
        )
    elif not is_sound(finding):
        tried = replace(tried, fate="finding", breach=theirs)
    return replace(tried, row=row | {"tags": [*row["tags"][:1], tried.fate, *row["tags"][1:]]})
