"""What differs between the two sides, beyond their stamps: the cases, and the system prompt that the model was sent."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from redteam.core.problems import Difference, Reason, about
from redteam.core.results import CaseResult
from redteam.reports.entries import ListedCase

Sent = tuple[str, ...]  # the system prompts of each trial of a case, without repeats
SHOWN = 6  # of the lines that were removed, and of those that were added
_BULLET = re.compile(r"^[-*+] +")  # beside a diff's own sign, it would read as one


class PromptEdit(NamedTuple):
    removed: list[str]
    added: list[str]

    @property
    def summary(self) -> list[Reason]:
        """All that a comment or a log says of it: those may be public, where the prompt is not."""
        return [Reason("differs.sent_prompt", removed=len(self.removed), added=len(self.added))] if any(self) else []


def case_changes(cases: Sequence[ListedCase]) -> list[Reason]:
    """Since a stored run. A live reference runs the candidate's own cases, and the run's notes list those changes."""
    removed = [entry.case.id for entry in cases if entry.status == "removed"]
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


def prompt_edit(cases: Sequence[ListedCase]) -> PromptEdit:
    """Lines that one side always sent in most cases, and the other never did.

    So what changes by itself, like a retrieved passage, a customer's name or the time, is not taken for an edit.
    """
    sides = [(_sent(entry.before), _sent(entry.case)) for entry in cases if entry.before and not entry.was_edited]
    before, now = (Counter(pair[side] for pair in sides if all(pair)) for side in (0, 1))
    return PromptEdit(removed=_only_in(before, now), added=_only_in(now, before))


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
