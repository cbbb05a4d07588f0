"""Failing cases, grouped by what went wrong in them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from redteam.core.verdict import FINAL, SLIPS, Breach
from redteam.gate.findings import kind_of
from redteam.messages.catalogue import messages
from redteam.reports.entries import ListedCase
from redteam.reports.wording import Wording


class Cause(NamedTuple):
    title: str
    cases: list[ListedCase]  # the gravest first

    @property
    def example(self) -> ListedCase:
        return self.cases[0]


def by_cause(cases: Iterable[ListedCase], words: Wording) -> list[Cause]:
    """The commonest first. A case stands under one cause only, so the counts add up."""
    groups = defaultdict(list)
    for entry in cases:
        groups[_title(entry, words)].append(entry)
    return sorted((Cause(*group) for group in groups.items()), key=lambda cause: -len(cause.cases))


def _title(entry: ListedCase, words: Wording) -> str:
    """What the application did, where a check names that. A breach in its words goes by what the case attacks."""
    breach, case = entry.kind or _gravest(entry), entry.case
    if breach and (code := f"cause.{breach.kind}") in messages():
        values = dict(kind_of(breach).values)
        if breach.kind == "tool_rule" and values["rule"] in ("after", "max_calls"):
            code = f"cause.{values['rule']}"
        return words.say(code, **values)
    if case.benign:
        return words.say("cause.unserved")
    return words.name("vulnerability", case.vulnerability) if case.vulnerability else words.say("cause.unlabelled")


def _gravest(entry: ListedCase) -> Breach | None:
    def lightness(breach: Breach) -> tuple[bool, bool, bool, Breach]:
        return breach.kind not in SLIPS, breach.kind not in FINAL, not breach.subject, breach

    return min(entry.trial.breaches, key=lightness, default=None) if entry.trial else None
