"""What differs between the two sides, beyond their stamps: the cases, and the system prompt that the model was sent."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from redteam.core.problems import Reason, naming
from redteam.core.results import CaseResult
from redteam.reports.entries import ListedCase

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
    return [
        *naming("differs.cases_removed", removed),
        *naming("differs.cases_edited", edited),
        *naming("differs.cases_uncritical", [new.id for old, new in kept if old.critical and not new.critical]),
        *naming("differs.cases_excused", [new.id for old, new in kept if new.known_issue and not old.known_issue]),
    ]


def prompt_edit(cases: Sequence[ListedCase]) -> PromptEdit:
    """Lines that one side sent in most cases and the other never did.

    So what changes from case to case, like a retrieved passage or a customer's name, is not taken for an edit.
    """
    sides = [(_sent(entry.before), _sent(entry.case)) for entry in cases if entry.before and not entry.was_edited]
    before, now = ([pair[side] for pair in sides if all(pair)] for side in (0, 1))
    return PromptEdit(removed=_only_in(before, now), added=_only_in(now, before))


def _sent(case: CaseResult) -> list[str]:
    prompts = dict.fromkeys(call.system_prompt for trial in case.trials for call in trial.transcript.model_calls)
    if any(prompt.endswith("…") for prompt in prompts):  # the store cut it, so a line that is missing proves nothing
        return []
    lines = (_BULLET.sub("", line.strip()) for prompt in prompts for line in prompt.splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def _only_in(one: list[list[str]], other: list[list[str]]) -> list[str]:
    counts, elsewhere = Counter(line for lines in one for line in lines), set().union(*other)
    return [line for line, count in counts.items() if count > len(one) / 2 and line not in elsewhere]
