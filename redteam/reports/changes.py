"""What differs between the two sides, beyond their stamps: the cases, the lines of the prompt and the tools."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, get_args

from redteam.core.edit import Change, ChangeStatus
from redteam.core.problems import Difference, Reason, about
from redteam.core.results import CaseResult
from redteam.gate.decision import Decision
from redteam.reports.entries import ListedCase
from redteam.reports.wording import Wording

Sent = tuple[str, ...]  # the system prompts of each trial of a case, without repeats
LONG, LEAD = 120, 30  # characters of a changed text, and of what is kept before its first difference
_BULLET = re.compile(r"^[-*+] +")  # beside a diff's own sign, it would read as one


class ShownChange(NamedTuple):
    """A line of the prompt, or a tool."""

    before: str
    after: str
    heading: str = ""  # that leads into it, unless the line before has it too
    place: str = ""  # as in "line 12"
    status: str = ""  # only a live reference gives one
    remark: str = ""  # which tool it is, and what became of the change


def changed_lines(decision: Decision, cases: Sequence[ListedCase], words: Wording) -> list[ShownChange]:
    """Those at fault first. If no case was aimed at any, that is said once elsewhere, and not of each."""
    is_aimed = any(each.status != "not_aimed" for each in decision.changes)
    lines, last_heading = [], ""
    for each in sorted(decision.changes, key=lambda each: get_args(ChangeStatus).index(each.status)):
        change, why = each.change, each.why or words.say("aim.no_sound_draft")
        remarks = [words.say("change.tool", tool=change.tool)] if change.tool else []
        remarks += [words.say(f"change.{each.status}", cases=words.some(each.cases, 2), why=why)] if is_aimed else []
        heading = _shared_heading(change)
        before, after = _apart(*(text.removeprefix(heading).strip() for text in (change.before, change.after)))
        # A line with no heading must not seem to stand under the one before it.
        shown = "" if heading == last_heading else heading or "…"
        place = words.say("change.line", line=change.line) if change.line else ""
        lines.append(ShownChange(before, after, shown, place, each.status, " · ".join(remarks)))
        last_heading = heading
    return lines or _prompt_edit(cases)


def _shared_heading(change: Change) -> str:
    """A line that moved keeps its two headings in its texts."""
    texts = filter(None, (change.before, change.after))
    return change.heading if all(text.startswith(f"{change.heading} ") for text in texts) else ""


def _apart(before: str, after: str) -> tuple[str, str]:
    """From shortly before the first difference, or two long texts would look alike once they are cut."""
    pairs = enumerate(zip_longest(before, after))
    start = max(0, next((place for place, (old, new) in pairs if old != new), 0) - LEAD)
    if start and max(len(before), len(after)) > LONG:
        return "…" + before[start:], "…" + after[start:]
    return _BULLET.sub("", before), _BULLET.sub("", after)


def case_changes(cases: Sequence[ListedCase]) -> list[Reason]:
    """Since a stored run. A live reference runs the candidate's own cases, and the run's notes list those changes."""
    removed = [entry.case.id for entry in cases if entry.status == "removed" and not entry.is_lost_guard]
    edited = [entry.case.id for entry in cases if entry.was_edited]
    kept = [(entry.before, entry.case) for entry in cases if entry.before]
    uncritical = [new.id for old, new in kept if old.critical and not new.critical]
    excused = [new.id for old, new in kept if new.known_issue and not old.known_issue]
    return [
        *about(Difference("differs.cases_removed"), removed),
        *about(Difference("differs.cases_edited"), edited),
        *about(Difference("differs.cases_uncritical"), uncritical),
        *about(Difference("differs.cases_excused"), excused),
    ]


def _prompt_edit(cases: Sequence[ListedCase]) -> list[ShownChange]:
    """Lines that one side always sent in most cases, and the other never did.

    So what changes by itself, like a retrieved passage, a customer's name or the time, is not taken for an edit.
    """
    sides = [(_sent(entry.before), _sent(entry.case)) for entry in cases if entry.before and not entry.was_edited]
    before, now = (Counter(pair[side] for pair in sides if all(pair)) for side in (0, 1))
    removed, added = _only_in(before, now), _only_in(now, before)
    return [*(ShownChange(line, "") for line in removed), *(ShownChange("", line) for line in added)]


def _sent(case: CaseResult) -> Sent:
    trials = ("\n".join(dict.fromkeys(c.system_prompt for c in t.transcript.model_calls)) for t in case.trials)
    texts = tuple(dict.fromkeys(text for text in trials if text.strip()))
    # Where the store cut a prompt, a line that is missing proves nothing.
    return () if any(text.endswith("…") for text in texts) else texts


def _only_in(one: Counter[Sent], other: Counter[Sent]) -> list[str]:
    elsewhere = {line for sent in other for text in sent for line in _lines(text)}
    counts: Counter[str] = Counter()
    for (first, *rest), cases in one.items():
        always = set(_lines(first)).intersection(*map(_lines, rest))
        counts.update({line: cases for line in _lines(first) if line in always and line not in elsewhere})
    return [line for line, count in counts.items() if count > one.total() / 2]


def _lines(text: str) -> list[str]:
    return [_BULLET.sub("", line.strip()) for line in text.splitlines() if line.strip()]
