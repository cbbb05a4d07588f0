"""A person takes failures on both sides as known, or an edit that only drafts stopped as intended."""

from dataclasses import replace
from datetime import UTC, datetime

from redteam.engine import commands, decide
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.gate.history import ways_in
from redteam.reports.report import Report
from redteam.store.records import Acceptance, AcceptedCase

LONGEST_WHY = 1000  # characters


def accept(project: Project, name: str, why: str) -> tuple[Acceptance, Report]:
    """What was recorded, and the run as the gate now decides it. It never excuses a case of the suite."""
    if not 0 < len(why.strip()) <= LONGEST_WHY:
        raise UsageError(f"--why takes the reason for which this is accepted, in up to {LONGEST_WHY} characters.")
    run = project.named(name)
    reference = decide.reference_of(project, run)
    decision = decide.judged(project, run, reference).decision
    assert decision
    acceptable = {finding.id for finding in decision.findings if finding.acceptable}
    drafts = {result.id for result in run.results if result.drafted} - {case.id for case in project.suite.cases}
    regressed = tuple(case_id for case_id in decision.regressed if case_id not in drafts)
    changes = tuple(each.change.id for each in decision.changes if each.status == "at_fault" and not regressed)
    if not acceptable and not changes:
        raise UsageError(project.words.say("accept.regression" if regressed else "accept.nothing", ids=regressed))
    cases = (AcceptedCase(r.id, r.hash, ways_in(r.trials)) for r in run.results if r.id in acceptable)
    acceptance = Acceptance(run=name, when=datetime.now(UTC), why=project.redactor(why.strip()), cases=tuple(cases))
    if changes and run.edit:
        acceptance = replace(acceptance, edit=run.edit.id, changes=changes, prompt_hash=run.stamp.prompt_hash or "")
    project.store.accept(acceptance)
    report = decide.judged(project, run, reference)
    commands.record_decision(project, report)
    return acceptance, report
