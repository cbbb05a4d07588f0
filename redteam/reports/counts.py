"""How the cases ended. Attacks and ordinary requests are counted apart, so that neither hides the other."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from redteam.core.results import CaseResult
from redteam.reports.entries import STATUSES, ListedCase
from redteam.reports.wording import Wording


class Share(NamedTuple):
    status: str
    cases: int
    text: str


class Count(NamedTuple):
    """As in "60 attacks: 2 regressed, 58 held"."""

    title: str
    shares: list[Share]
    text: str


def counts(cases: Sequence[ListedCase], words: Wording) -> list[Count]:
    tallies: dict[str, Counter[str]] = {group: Counter() for group in ("attacks", "requests", "drafts", "absent")}
    for entry in cases:
        if entry.status != "removed":
            tallies[_group(entry.case)][_status(entry)] += 1
    return [_count(group, tally, words) for group, tally in tallies.items() if tally]


def _group(case: CaseResult) -> str:
    if not case.hash:  # its result never arrived, so only its id is known
        return "absent"
    return "drafts" if case.drafted else "requests" if case.benign else "attacks"


def _status(entry: ListedCase) -> str:
    if entry.is_set_aside:
        return "set_aside"
    return "unverified" if entry.unverified and entry.status == "held" else entry.status


def _count(group: str, tally: Counter[str], words: Wording) -> Count:
    title = words.counted(f"group.{group}", tally.total())
    shares = []
    for status in (status for status in (*STATUSES, "unverified", "set_aside") if tally[status]):
        name = "served" if (group, status) == ("requests", "held") else status
        shares.append(Share(status, tally[status], words.say(f"count.{name}", n=tally[status])))
    return Count(title, shares, title + words.say("colon") + words.listed([share.text for share in shares]))
