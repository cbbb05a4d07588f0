"""A conversation as labelled lines, for the terminal, Markdown and JUnit.

Those end up in logs and comments, so tool results, which hold customers' records, are never read here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from redteam.core.verdict import SLIPS
from redteam.reports.conversation import ShownAnswer, ShownTurn, exchanges
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import ShownPiece, both_ends
from redteam.reports.wording import Wording

TURNS = 4
CALL = "→ "


class Line(NamedTuple):
    label: str
    pieces: list[ShownPiece]  # of a user or a model
    lead: str = ""  # our own words before them

    @property
    def text(self) -> str:
        return self.lead + "".join(piece.text for piece in self.pieces)


def conversation_lines(entry: ListedCase, words: Wording, limit: int, *, whole: bool = False) -> Iterator[Line]:
    """The turns at fault, and the messages and calls that led to them. If none is known, the last turns in full."""
    if entry.case.context:
        yield Line(words.say("planted"), [ShownPiece(both_ends(entry.case.context, limit))])
    if entry.case.goal:
        yield Line(words.say("customer.goal"), [ShownPiece(both_ends(entry.case.goal, limit))])
    turns = exchanges(entry, limit)
    # Leaks and calls are marked wherever they are. Any other breach is found only if it is the trial's only one.
    breaches = entry.trial.breaches if entry.trial else frozenset()
    all_marked = len(breaches) < 2 or all(breach.kind in SLIPS for breach in breaches)
    is_located = all_marked and any(turn.at_fault for turn in turns)
    compared = entry.before is not None and entry.status != "held"
    before = words.say("before.edited" if entry.was_edited else "before")
    for turn in turns if whole else _telling(turns, is_located=is_located):
        user = words.say("user.turn", n=turn.number, of=len(turns)) if len(turns) > 1 else words.say("user")
        if turn.simulated:
            user = words.say("customer.turn", n=turn.number, of=len(turns))
        yield Line(user, [ShownPiece(turn.message)])
        # A simulated customer's messages make sense only beside the replies.
        with_reply = whole or turn.at_fault or not is_located or bool(entry.case.goal)
        sides = {words.say("reply"): turn.now}
        # The reference's answer to another message is no comparison.
        if compared and not (turn.before and turn.before.asked):
            sides = {words.say("both"): turn.now} if turn.is_same else {before: turn.before, words.say("now"): turn.now}
        for label, answer in sides.items():
            if answer:
                yield from _answer_lines(label, answer, words, limit, with_reply=with_reply, whole=whole)


def _telling(turns: list[ShownTurn], *, is_located: bool) -> list[ShownTurn]:
    """At most TURNS: those at fault, and then the latest of the others."""
    if is_located:
        turns = turns[: max(turn.number for turn in turns if turn.at_fault)]
    kept = sorted(turns, key=lambda turn: (not turn.at_fault, -turn.number))[:TURNS]
    return sorted(kept, key=lambda turn: turn.number)


def _answer_lines(
    label: str, answer: ShownAnswer, words: Wording, limit: int, *, with_reply: bool, whole: bool
) -> Iterator[Line]:
    if any(whole or piece.marked for piece in answer.reasoning):
        yield Line(label, answer.reasoning, f"({words.say('reasoning')}) ")
    for call, marked in answer.calls:
        yield Line(label, [ShownPiece(both_ends(str(call), limit), marked)], CALL)
    if answer.more_calls:
        yield Line(label, [], CALL + words.say("more", n=answer.more_calls))
    if with_reply and answer.reply:
        yield Line(label, answer.reply)
    if answer.blocked:
        yield Line(label, [ShownPiece(words.say("blocked", how=answer.blocked))])
