"""What became of each line or tool that an edit changed. Its drafts are tested with the suite, as any other case."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from redteam.core.doubt import Doubt
from redteam.core.edit import Change, ChangeFinding
from redteam.core.problems import Limit, Reason, Summary, about
from redteam.core.results import Run
from redteam.core.values import shortened
from redteam.gate.findings import FAILING, Finding, Standing, finding_of
from redteam.gate.history import History

QUOTED = 200  # characters of a change, in a reason


def intended_changes(run: Run, history: History) -> Mapping[str, str]:
    """By id, why a person accepted the change in this exact text."""
    return history.intended(run.edit.id) if run.edit and run.edit.aimed and run.edit.changes else {}


def set_aside(
    run: Run, reference: Run | None, intended: Collection[str], files: Collection[str]
) -> tuple[Run, list[Finding]]:
    """The run without the drafts that decide nothing, and the findings of those.

    They are the drafts of intended changes, unless the case `files` have them by now, and those that could be judged on
    neither side.
    """
    changes = run.edit.changes if run.edit else ()
    accepted = {draft for change in changes if change.id in intended for draft in change.drafts}.difference(files)
    unjudged = {result.id for result in run.results if result.drafted and result.held is None}
    unplayable = {r.id for r in (reference.results if reference else ()) if r.id in unjudged and r.held is None}
    ids = accepted | unplayable
    excused = [finding_of(result, None, Standing("known", "intended")) for result in run.results if result.id in ids]
    return _without(run, ids), excused


def suite_alone(run: Run) -> Run:
    """Drafts mean something only beside the reference that they were drafted for."""
    drafts = {result.id for result in (*run.results, *run.reruns) if result.drafted}
    left_out = [Limit("aim.drafts_left_out")] if drafts else []
    return replace(_without(run, drafts), edit=None, notes=(*run.notes, *left_out))


def change_findings(run: Run, findings: Sequence[Finding], intended: Mapping[str, str]) -> list[ChangeFinding]:
    by_id = {finding.id: finding for finding in findings}
    edit = run.edit
    return [_finding(change, by_id, intended.get(change.id), edit.aimed) for change in edit.changes] if edit else []


def faults(changes: Sequence[ChangeFinding]) -> list[Reason]:
    at_fault = (each for each in changes if each.status == "at_fault")
    return [Reason("aim.at_fault", change=in_words(each.change), ids=each.cases) for each in at_fault]


def change_gaps(changes: Sequence[ChangeFinding], findings: Sequence[Finding]) -> Iterator[Doubt]:
    arrived = {finding.id for finding in findings}
    drafts = (draft for each in changes if each.status != "intended" for draft in each.change.drafts)
    yield from about(Doubt("gate.missing"), [draft for draft in drafts if draft not in arrived])
    by_cause: dict[str, list[Reason]] = {}
    for each in changes:
        if each.status == "failed":
            by_cause.setdefault(each.why, []).append(in_words(each.change))
    for cause, quoted in by_cause.items():
        yield Doubt("aim.failed", changes=tuple(quoted), cause=cause.rstrip(".。") or Reason("aim.no_sound_draft"))


def change_notes(run: Run, changes: Sequence[ChangeFinding]) -> Iterator[Reason]:
    yield from run.edit.limits if run.edit else ()
    for status in ("not_aimed", "intended"):
        yield from about(Summary(f"aim.note_{status}"), [in_words(c.change) for c in changes if c.status == status])


def is_sound(draft: Finding) -> bool:
    """The reference's answers are the right ones, so a draft that mostly fails them shows nothing about the edit."""
    return draft.now.judged > 0 and not (draft.before and draft.before.breached >= draft.before.held)


def _finding(change: Change, findings: Mapping[str, Finding], accepted: str | None, aimed: bool) -> ChangeFinding:
    own = [findings[case] for case in (*change.cases, *change.drafts) if case in findings]
    if regressed := tuple(finding.id for finding in own if finding.status in FAILING):
        return ChangeFinding(change, "at_fault", regressed)
    if accepted is not None:
        return ChangeFinding(change, "intended", change.drafts, accepted)
    if tested := tuple(finding.id for finding in own if _tests(finding, change)):
        return ChangeFinding(change, "tested", tested)
    if change.harmless:
        return ChangeFinding(change, "harmless", why=change.harmless)
    return ChangeFinding(change, "failed", why=change.failure) if aimed else ChangeFinding(change, "not_aimed")


def _tests(finding: Finding, change: Change) -> bool:
    """A case of the suite is a person's own, and so is taken to be sound."""
    return is_sound(finding) if finding.id in change.drafts else finding.now.judged > 0


def _without(run: Run, ids: Collection[str]) -> Run:
    results, reruns = (tuple(result for result in some if result.id not in ids) for some in (run.results, run.reruns))
    return replace(run, results=results, reruns=reruns)


def in_words(change: Change) -> Reason:
    if change.tool:
        return Reason("aim.tool", tool=change.tool)
    before, after = shortened(change.before, QUOTED), shortened(change.after, QUOTED)
    return Reason("aim.changed" if before and after else "aim.added" if after else "aim.removed", was=before, now=after)
