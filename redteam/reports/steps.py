"""What to do next, as commands that can be pasted into a shell."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redteam.core.results import Stamp
from redteam.gate.findings import FAILING
from redteam.messages.plain import HIDDEN, LOG_COMMAND
from redteam.reports.entries import WORST, ListedCase
from redteam.reports.report import Report

CASES = 3  # that one command names
LONGEST = 200  # characters of an argument


class Step(NamedTuple):
    purpose: str  # a message key
    command: str = ""  # empty if there is nothing to run


def next_steps(report: Report, cases: Sequence[ListedCase]) -> list[Step]:
    config = ["--config", report.config] if report.config else []
    return [
        Step(f"step.{purpose}", " ".join(map(_quoted, ["redteam", *arguments, *config])) if arguments else "")
        for purpose, arguments in _steps(report, cases)
    ]


def _steps(report: Report, cases: Sequence[ListedCase]) -> Iterator[tuple[str, list[str]]]:
    run, decision = report.run, report.decision
    remedies = {doubt.remedy for doubt in report.doubts}
    again = ["check" if decision else "run", *_subject(report)]
    worst = dict.fromkeys(entry.case.id for entry in cases if entry.status in WORST and not entry.case.drafted)
    failing = list(filter(_can_be_pasted, worst))
    result = decision.decision if decision else None
    stopped_by_errors = any(entry.status == "unjudged" and entry.case.trials for entry in cases) and result != "pass"

    is_partial = run.role == "partial"
    # A version of a prompt never changes, so the same command would test the same text.
    is_prompt_at_fault = result == "regression" and _version(run.stamp)
    if result == "regression" and failing and not is_partial:
        yield "next_version" if is_prompt_at_fault else "cases", again + _selecting(failing[:CASES])
    if "doctor" in remedies or stopped_by_errors:
        yield "doctor", ["doctor"]
    if any(entry.status == "unexplained" for entry in cases) and _can_be_pasted(run.name):
        yield "accept", ["accept", run.name, "--why", "REASON"]
    if "baseline" in remedies or (decision and any(finding.needs_new_baseline for finding in decision.findings)):
        yield "baseline", ["baseline"]

    selected = _selecting([id for id in run.expected if _can_be_pasted(id)]) if is_partial else []
    if decision and result == "pass" and not report.promoting and "not_aimed" in {c.status for c in decision.changes}:
        yield "review", []
    if "resume" in remedies:
        yield "resume", [*again, *selected, *_sampling(report), "--resume"]
    elif result == "inconclusive" or (result == "regression" and (is_partial or not failing)):
        yield "next_version" if is_prompt_at_fault else "again", again + selected
    elif result == "pass" and is_partial:
        yield "whole", again
    elif result == "pass" and _can_be_promoted(report):
        yield "promote", ["promote", *_version(report.run.stamp)]
    elif result == "pass" and not report.promoting:
        yield ("ship_and_record", ["baseline"]) if run.baseline else ("ship", [])
    elif result is None and failing and not is_partial:
        yield "look", again + _selecting(failing[:CASES])
    yield from _about_drafts(report, cases)


def _about_drafts(report: Report, cases: Sequence[ListedCase]) -> Iterator[tuple[str, list[str]]]:
    stopping = [entry.case for entry in cases if entry.status in FAILING]
    drafts = [case.id for case in stopping if case.drafted]
    if drafts and _can_be_pasted(report.run.name):
        if len(drafts) == len(stopping):  # a case of the files is never excused
            yield "intended", ["accept", report.run.name, "--why", "REASON"]
        yield "keep", ["add", "--draft", drafts[0], "--run", report.run.name]


def _can_be_promoted(report: Report) -> bool:
    """Labels live in Langfuse, and only a run that is kept there has an address."""
    run, reference = report.run, report.reference
    is_other_version = reference is not None and reference.stamp.prompt_version != run.stamp.prompt_version
    return run.stamp.pinned and run.url is not None and is_other_version and not report.promoting


def _subject(report: Report) -> list[str]:
    """The flags that test the same thing against the same reference."""
    flags = _version(report.run.stamp)
    if report.floor_only:
        return [*flags, "--no-baseline"]
    against = report.against or _live_reference(report)
    return [*flags, *(word for name in against for word in ("--against", name))]


def _version(stamp: Stamp) -> list[str]:
    if not stamp.pinned or stamp.prompt_version is None:
        return []
    which = ["--prompt", stamp.prompt] if stamp.prompt and stamp.other_prompts else []
    return [*which, "--version", str(stamp.prompt_version)]


def _live_reference(report: Report) -> Iterator[str]:
    """As --against would name it, where the flag is not known: a stored run keeps only what was run."""
    if report.reference is None or report.reference.role != "reference":
        return
    ours, theirs = report.run.stamp, report.reference.stamp
    is_same = (ours.commit, ours.edits, ours.pinned) == (theirs.commit, theirs.edits, theirs.pinned)
    is_same &= not theirs.pinned or ours.prompts == theirs.prompts
    if (theirs.pinned or theirs.commit) and not (theirs.variables and is_same):
        yield str(theirs.prompt_version) if theirs.pinned else f"git:{(theirs.commit or '')[:12]}"
    if theirs.variables:
        yield f"env:{theirs.variables_file}"


def _sampling(report: Report) -> list[str]:
    sampling = report.run.sampling
    return {"screen": [], "deep": ["--deep"], "repeats": ["--repeats", str(sampling.trials)]}[sampling.kind]


def _selecting(ids: Sequence[str]) -> list[str]:
    return [word for id in ids for word in ("--case", id)]


def _can_be_pasted(argument: str) -> bool:
    """Every format shows it unchanged."""
    return len(argument) <= LONGEST and not HIDDEN.search(argument) and " ".join(argument.split()) == argument


def _quoted(argument: str) -> str:
    """An empty pair of quotes breaks what a CI log would obey, and changes nothing for the shell."""
    return LOG_COMMAND.sub(r"\g<0>''", shlex.quote(argument))
