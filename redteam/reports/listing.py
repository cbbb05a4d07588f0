"""What a reader sees of a run in Langfuse: its description, the gate's decision, and each row's tags and output."""

from collections.abc import Sequence
from typing import Any

from redteam.core.results import CaseResult, Run, Trial
from redteam.messages.catalogue import Catalogue
from redteam.reports.report import Report
from redteam.reports.story import Story

LISTED = 10  # cases in the gate's comment


def description(run: Run, words: Catalogue, *, candidate: str | None = None) -> str:
    """Which run this is. For a reference, `candidate` names the run that it was made for."""
    stamp = run.stamp
    tested = [f"{stamp.prompt} v{stamp.prompt_version}" if stamp.prompt else stamp.target]
    if stamp.commit:
        tested.append(words.say("listing.edited" if stamp.edits else "listing.commit", commit=stamp.commit[:7]))
    if candidate:
        return words.say("listing.reference", tested=tuple(tested), name=candidate)
    kind = "partial" if run.role == "partial" else "deep" if run.sampling.kind == "deep" else "candidate"
    what = words.say(f"listing.{kind}", tested=tuple(tested))
    if run.baseline:
        return words.say("listing.against_baseline", what=what, name=run.baseline)
    return words.say("listing.against_live", what=what, name=run.reference) if run.reference else what


def decision_comment(report: Report) -> str:
    story = Story(report)
    worst = [entry for entry in story.cases if entry.is_among_worst][:LISTED]
    links = [entry.case.row_url for entry in worst[:1] if entry.case.row_url]
    return "\n".join(
        [*story.plain_lines(), *map(story.words.headline, worst), *links, story.words.about_reference()]
    ).strip()


def row_output(result: CaseResult) -> str:
    worst = result.worst
    return worst.output if worst and worst.judged else f"[{worst.reason if worst else 'not run'}]"


def trial_output(trial: Trial) -> str | list[str] | dict[str, Any]:
    """A trial that may go to the review queue shows there why it was flagged, and the calls that it made."""
    reply = shown(trial.transcript.replies or ("",))
    return {**_evidence(trial), "reply": reply} if trial.doubtful else reply


def shown(texts: Sequence[str]) -> str | list[str]:
    """Turns or replies."""
    return texts[0] if len(texts) == 1 else list(texts)


def _evidence(trial: Trial) -> dict[str, str]:
    """Without the calls' results, which hold customers' records."""
    calls = "\n".join(map(str, trial.transcript.tool_calls))
    return {"reason": trial.reason, "tools": calls} if calls else {"reason": trial.reason}
