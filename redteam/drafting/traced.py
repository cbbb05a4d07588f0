"""What an edit changed in prompts that only traces show. What varies by itself is no edit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from redteam.core.edit import Change
from redteam.core.transcript import Rewrite
from redteam.drafting.aims import outline_of
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import plain

STEADY = 2  # trials, from which a text that they all have is no chance
VARIES = "…"  # stands for a value that is filled into a prompt
_WORD = re.compile(r"[!-~]+")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]\d\d:\d\d[\d:.+Z-]*(?<!\.))?")

Sent = tuple[str, ...]  # the system prompts of one trial
ByCase = Mapping[str, Sequence[Sent]]


class Traced:
    def __init__(self, theirs: ByCase, ours: ByCase, now: datetime) -> None:
        """What the trials of the reference and of the candidate were sent. A case that is named has some."""
        kept = _without_values(_counted(theirs) + _counted(ours), now)
        self.theirs, self.ours = ({case: [kept[s] for s in side[case]] for case in side} for side in (theirs, ours))

    @property
    def lines(self) -> set[str]:
        """The candidate's, that are in every trial of some case."""
        return {line for trials in self.ours.values() for line in _steady_lines(trials)}

    def showing_other_lines(self, tried: Iterable[str]) -> Iterator[str]:
        """Cases in which the candidate was sent lines that it was sent in none of those `tried`."""
        seen = {line for case in tried for sent in self.ours.get(case, ()) for line in _lines(sent)}
        for case, trials in self.ours.items():
            if not (lines := _steady_lines(trials)) <= seen:
                seen |= lines
                yield case

    def unsure(self) -> list[str]:
        """Cases in which the sides differ, and the reference has too few trials to show whether it varies by itself."""
        few = (case for case, trials in self.theirs.items() if len(trials) < STEADY and case in self.ours)
        return [case for case in few if self.theirs[case][0] not in self.ours[case]]

    def changes(self, mask: Rewrite) -> Iterator[Change]:
        """Case by case, since a prompt may hold what was retrieved for it."""
        never_varied: dict[tuple[Sent, Sent], bool] = {}
        shared = set().union(*_counted(self.theirs)) & set().union(*_counted(self.ours))
        for case in (case for case in self.ours if case in self.theirs):
            theirs, ours = self.theirs[case], self.ours[case]
            if (pair := _without_detours(max(theirs, key=len), max(ours, key=len), shared))[0] != pair[1]:
                is_fixed = len(theirs) >= STEADY and len(set(theirs)) == len(set(ours)) == 1
                never_varied[pair] = never_varied.get(pair, False) or is_fixed
        old, new = ([(plain("".join(s)), n) for s, n in _counted(side).items()] for side in (self.theirs, self.ours))
        for pair, is_fixed in never_varied.items():
            for change in changed_lines(*(outline_of(sent, mask) for sent in pair)):
                before, after = (text.removeprefix(change.heading) for text in (change.before, change.after))
                if is_fixed or _recurs(before, old) or _recurs(after, new):
                    yield change


def _counted(side: ByCase) -> Counter[Sent]:
    return Counter(sent for trials in side.values() for sent in trials)


def _without_detours(theirs: Sent, ours: Sent, shared: set[str]) -> tuple[Sent, Sent]:
    """Which prompts follow the first depends on what the model does, as when it calls a tool or hands over.

    One that both sides have, and that only one reached here, is no edit. Beside a new text, it may be the old form.
    """
    detours = set(theirs[1:]).difference(ours) | set(ours[1:]).difference(theirs)
    if not detours <= shared:
        return theirs, ours
    return tuple(text for text in theirs if text not in detours), tuple(text for text in ours if text not in detours)


def _without_values(trials: Counter[Sent], now: datetime) -> dict[Sent, Sent]:
    """Each without today's date and time, and without the numbers and ids that a single trial has.

    Those would look like an edit, and would hide a real one in the same line.
    """
    words: Counter[str] = Counter()
    for sent, count in trials.items():
        words.update(dict.fromkeys(_WORD.findall("\n".join(sent)), count))
    today = {f"{now + timedelta(days):%Y-%m-%d}" for days in (-1, 0, 1)}  # in any time zone

    def fixed(text: str) -> str:
        text = _MOMENT.sub(lambda found: VARIES if found[1] in today else found[0], text)
        return _WORD.sub(lambda word: VARIES if words[word[0]] == 1 and re.search(r"\d", word[0]) else word[0], text)

    return {sent: tuple(dict.fromkeys(map(fixed, sent))) for sent in trials}


def _lines(sent: Sent) -> set[str]:
    return {line for prompt in sent for line in prompt.splitlines()}


def _steady_lines(trials: Iterable[Sent]) -> set[str]:
    return set.intersection(*map(_lines, set(trials)))


def _recurs(text: str, side: Iterable[tuple[str, int]]) -> bool:
    """A text of the prompt itself is in more than one trial. `side` has plain words, and how many trials had them."""
    line = plain(text)
    return bool(line) and sum(count for words, count in side if line in words) >= STEADY
