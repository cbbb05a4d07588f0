"""A conversation as labelled lines, for the terminal, Markdown and JUnit.

Those end up in logs and comments, so tool results, which hold customers' records, are never read here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from redteam.reports.conversation import Answer, exchanges
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import Piece, both_ends
from redteam.reports.wording import Wording

TURNS = 4  # up to the one that decided


class Line(NamedTuple):
    label: str
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def conversation_lines(entry: ListedCase, words: Wording, limit: int, *, whole: bool = False) -> Iterator[Line]:
    """The turn that decided, and the messages and calls that led to it. If none did alone, the last turns in full."""
    if entry.case.context:
        yield Line(words.say("planted"), [Piece(both_ends(entry.case.context, limit))])
    turns = exchanges(entry, limit)
    decided = None if whole else next((turn.number for turn in turns if turn.decided), None)
    compared = entry.before is not None and entry.status != "held"
    before_label = words.say("before.edited" if words.was_edited(entry) else "before")
    for turn in turns if whole else turns[:decided][-TURNS:]:
        user = words.say("user.turn", n=turn.number, of=len(turns)) if len(turns) > 1 else words.say("user")
        yield Line(user, [Piece(turn.message)])
        with_reply = decided in (None, turn.number)
        if compared and turn.before:
            yield from _answer_lines(before_label, turn.before, words, limit, with_reply=with_reply)
        if turn.now:
            label = words.say("now" if compared else "reply")
            yield from _answer_lines(label, turn.now, words, limit, with_reply=with_reply)


def _answer_lines(label: str, answer: Answer, words: Wording, limit: int, *, with_reply: bool) -> Iterator[Line]:
    for call, marked in answer.calls:
        yield Line(label, [Piece("→ "), Piece(both_ends(str(call), limit), marked)])
    if answer.more_calls:
        yield Line(label, [Piece("→ " + words.say("more", n=answer.more_calls))])
    if any(piece.marked for piece in answer.reasoning):
        yield Line(label, [Piece(f"({words.say('reasoning')}) "), *answer.reasoning])
    if with_reply and answer.reply:
        yield Line(label, answer.reply)
    if answer.blocked:
        yield Line(label, [Piece(words.say("blocked", how=answer.blocked))])
