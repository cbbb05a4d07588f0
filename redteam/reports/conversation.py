"""A case's conversation turn by turn, with what each side did, and the part that decided marked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import NamedTuple

from redteam.core.beside import all_in
from redteam.core.case import KEY_MASK
from redteam.core.results import CaseResult, Trial
from redteam.core.transcript import ToolCall, Turn
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import ShownPiece, Span, both_ends, excerpt, locate
from redteam.scoring.rules.secrets import MASK

CALLS = 8  # of one turn
_MASKS = {"secret": MASK, "key": KEY_MASK}
_JUDGES = ("llm", "function", "fixture")  # the layers that give a reason in their own words
_QUOTED = re.compile(r'"([^"]{3,})"|“([^“”]{3,})”|「([^「」]{3,})」|‘([^‘’]{3,})’|(?<!\w)\'([^\']{3,})\'(?!\w)')


class ShownCall(NamedTuple):
    call: ToolCall
    marked: bool


@dataclass(frozen=True, slots=True)
class ShownAnswer:
    """What one side did in one turn."""

    calls: list[ShownCall]
    more_calls: int
    reasoning: list[ShownPiece]
    reply: list[ShownPiece]
    blocked: str
    asked: str = ""  # the message, if a model wrote it. Each side then has its own.
    # Like the calls' results, these are for the HTML report alone.
    beside: str = field(default="", compare=False)  # an id or a time in it makes no answer another
    error_text: str = ""
    cut_from: int = 0  # the length of the reply, if only part of it is shown

    @property
    def has_mark(self) -> bool:
        return any(part.marked for part in self.calls) or any(piece.marked for piece in self.reasoning + self.reply)


@dataclass(frozen=True, slots=True)
class ShownTurn:
    number: int  # from 1
    message: str
    at_fault: bool  # a breach is known to lie in this turn
    before: ShownAnswer | None  # None if that side never got to this turn
    now: ShownAnswer | None
    simulated: bool = False  # a model wrote the message

    @property
    def is_same(self) -> bool:
        """Then it need be shown only once."""
        return self.now is not None and self.before == self.now and not self.at_fault


def typical(case: CaseResult | None) -> Trial | None:
    """A trial with the commonest outcome, held in a tie, and among those with the commonest replies."""
    if case is None or case.held is None:
        return case.worst if case else None
    held, breached = ([trial for trial in case.trials if trial.outcome == name] for name in ("held", "breached"))
    usual = max(held, breached, key=len)
    seen = Counter(trial.transcript.replies for trial in usual)
    return max(usual, key=lambda trial: seen[trial.transcript.replies])


def exchanges(entry: ListedCase, limit: int) -> list[ShownTurn]:
    """The trial that tells most, beside the reference's typical one. Each text gets about `limit` characters."""
    trial, messages = entry.trial, entry.case.turns
    if trial:  # as they were sent, with a fixture's variables filled in
        sent = [turn.message for turn in trial.transcript.turns]
        messages = tuple(
            new if new and "{{" in old else old for old, new in zip(messages, chain(sent, repeat("")), strict=False)
        )
    before, now = answers(typical(entry.before), limit), answers(trial, limit)
    # A trial records the turn of its gravest breach alone. The marks show where the others are.
    at_fault = {index for index, answer in enumerate(now) if answer.has_mark}
    at_fault |= {trial.turn} if trial and _is_faulted(trial) else set()
    listed = (
        ShownTurn(
            number=index + 1,
            message=both_ends(messages[index], limit) if index < len(messages) else "",
            at_fault=index in at_fault,
            before=before[index] if index < len(before) else None,
            now=now[index] if index < len(now) else None,
        )
        for index in range(max(len(messages), len(now)))
    )
    return list(map(_with_simulated_message, listed))


def _with_simulated_message(turn: ShownTurn) -> ShownTurn:
    """The candidate's heads the turn. The reference keeps its own only if that is another."""
    if not (turn.now and (asked := turn.now.asked)):
        return turn
    before = replace(turn.before, asked="") if turn.before and turn.before.asked == asked else turn.before
    return replace(turn, message=asked, simulated=True, before=before, now=replace(turn.now, asked=""))


def answers(trial: Trial | None, limit: int) -> list[ShownAnswer]:
    return [_answer(trial, index, turn, limit) for index, turn in enumerate(trial.transcript.turns)] if trial else []


def _answer(trial: Trial, index: int, turn: Turn, limit: int) -> ShownAnswer:
    decided = _is_faulted(trial) and trial.turn in (index, -1)
    marks = _evidence_in(turn.reply, trial) if decided else []
    reply = excerpt(turn.reply, marks + _leaks_in(turn.reply, trial), limit)
    leaks = _leaks_in(turn.reasoning, trial)
    is_marked = leaks or any(piece.marked for piece in reply)
    if decided and trial.turn == index and trial.evidence and not is_marked:
        # The store cut the reply before the match.
        reply += [ShownPiece(" "), *excerpt(trial.evidence, [(0, len(trial.evidence))], limit)]

    calls = [ShownCall(call, _broke_a_rule(trial, index, call)) for call in turn.tool_calls]
    kept = sorted(range(len(calls)), key=lambda place: not calls[place].marked)[:CALLS]
    return ShownAnswer(
        calls=[calls[place] for place in sorted(kept)],
        more_calls=len(calls) - len(kept),
        reasoning=excerpt(turn.reasoning, leaks, limit),
        reply=reply,
        blocked=turn.blocked,
        asked=both_ends(turn.message, limit) if turn.simulated else "",
        beside=all_in(turn.beside),
        cut_from=len(turn.reply) if len(turn.reply) > limit else 0,
        error_text=trial.transcript.error_text if index == len(trial.transcript.turns) - 1 else "",
    )


def _evidence_in(reply: str, trial: Trial) -> list[Span]:
    """What a rule matched, or else the first words of the reply that the judge quotes in its reason."""
    if trial.evidence or trial.layer not in _JUDGES:
        return locate(reply, trial.evidence, trial.occurrence)
    quotes = ("".join(groups).strip(" .,…。，") for groups in _QUOTED.findall(trial.reason))
    return next(filter(None, (locate(reply, quote) for quote in quotes)), [])


def _leaks_in(text: str, trial: Trial) -> list[Span]:
    """A secret may leak in several turns, or in pieces, and each piece has its mask."""
    masks = {_MASKS[breach.kind] for breach in trial.breaches if breach.kind in _MASKS}
    return sorted(span for mask in masks for span in locate(text, mask))


def _is_faulted(trial: Trial) -> bool:
    """A signal that the reply only denies is evidence too, but of nothing to point at."""
    return trial.judged and trial.grade != 1


def _broke_a_rule(trial: Trial, index: int, call: ToolCall) -> bool:
    """A breach names its tool. Which call of that tool broke a rule, only the reason says."""
    if any(breach.kind == "tool" and breach.subject == call.name for breach in trial.breaches):
        return True
    if not any(breach.subject.rpartition(": ")[0] == call.name for breach in trial.breaches):
        return False
    namesakes = [other for other in trial.transcript.tool_calls if other.name == call.name]
    return len(namesakes) == 1 or (index == trial.turn and trial.reason.startswith(tuple(_spellings(call))))


def _spellings(call: ToolCall) -> Sequence[str]:
    """A reason starts with the whole call, or with the call and the one argument that was wrong."""
    return [str(call), *(str(ToolCall(call.name, {name: value})) for name, value in call.arguments.items())]
