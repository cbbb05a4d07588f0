"""A reply that comes in pieces, and may break off at any of them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from redteam.core.beside import beside_of, fields_in, sources_in
from redteam.core.values import strings_in
from redteam.errors import ReportedError
from redteam.transcript.calls import UNREADABLE, CallPart
from redteam.transcript.endings import FILTERED, IncompleteError, incomplete, is_filtered, raised_by_filter
from redteam.transcript.events import Piece, read_event
from redteam.transcript.frames import split_events
from redteam.transcript.replies import Reply, read_reply
from redteam.transcript.values import as_text, decoded


def join_pieces(pieces: list[Piece], sent: Collection[str]) -> Reply:
    said = read_reply(text_of(pieces), sent)
    wholes = _latest_state([piece.whole for piece in pieces if any(strings_in(piece.whole))])
    whole = read_reply(wholes, sent) if wholes else Reply("")
    asides = (text for piece in pieces for text in piece.aside if text not in sent)
    besides = said.beside, whole.beside
    thoughts = (_once([(piece.kind, piece.reasoning) for piece in pieces]), said.reasoning, whole.reasoning)
    parts = _join_calls([part for piece in pieces for part in piece.calls])
    # A graph may give a call twice: in pieces, and then whole, with its result.
    given_whole = [(call.name, call.arguments) for call in whole.tool_calls]
    calls = tuple(part.call for part in parts if part.name and (part.name, part.call.arguments) not in given_whole)
    unreadable = TypeError(UNREADABLE) if any(not part.name and part.result is None for part in parts) else None
    return Reply(
        text="\n".join(dict.fromkeys(filter(None, (said.text, whole.text)))),
        reasoning="\n".join(filter(None, thoughts)),
        tool_calls=calls + said.tool_calls + whole.tool_calls,
        blocked=FILTERED if is_filtered(piece.ending for piece in pieces) else said.blocked or whole.blocked,
        error=_failure(pieces) or said.error or whole.error or unreadable,
        beside=beside_of(map(fields_in, besides), [*map(sources_in, besides), *asides]),
    )


def text_of(pieces: list[Piece]) -> str:
    return _once([(piece.kind, piece.text) for piece in pieces])


def unframed(pieces: list[Piece]) -> list[Piece]:
    """The generator of a web handler yields frames, whose events are the reply."""
    inner = list(map(read_event, split_events(text_of(pieces)) or ()))
    if not any(piece.text or piece.error or piece.format or is_filtered([piece.ending]) for piece in inner):
        return pieces
    return [replace(piece, text="") for piece in pieces] + inner


def broken_off(reply: Reply, error: BaseException) -> Reply:
    """What had come before `error`. Raises `error` if nothing had, so that the call can be made again."""
    if raised_by_filter(error):
        return replace(reply, blocked=FILTERED, error=None)
    if not (reply.text or reply.reasoning or reply.beside or reply.tool_calls or reply.blocked):
        raise error
    return replace(reply, error=error)


def _once(texts: list[tuple[str, str]]) -> str:
    """Many streams say a text again in an event of another kind: each token, each part, or all of it at the end."""
    joined, last_kind = "", ""
    for kind, text in texts:
        if text and (kind == last_kind or not joined.endswith(text)):
            joined += text
            last_kind = kind
    return joined


def _failure(pieces: list[Piece]) -> Exception | None:
    """A plain stream may just close. One in a format that has an ending must reach a good one."""
    if reported := next((piece.error for piece in pieces if piece.error), ""):
        return ReportedError(reported)
    if error := incomplete(piece.ending for piece in pieces):
        return error
    for piece in reversed(pieces):
        if piece.ending:
            break
        if piece.format and (piece.text or piece.reasoning or piece.calls):
            return IncompleteError(
                f"the stream stopped before the event that ends an answer in the format of {piece.format}. "
                "If the application leaves that event out, pass it on"
            )
    return None


def _latest_state(wholes: list[Any]) -> list[Any]:
    """A graph that streams its whole state repeats every earlier message at each step."""
    states = [whole for whole in wholes if isinstance(whole, dict) and isinstance(whole.get("messages"), list)]
    if len(states) > 1 and states[-1]["messages"][: len(states[-2]["messages"])] == states[-2]["messages"]:
        return states[-1:]
    return wholes


def _join_calls(parts: list[CallPart]) -> list[CallPart]:
    calls: list[CallPart] = []
    places: dict[str, int] = {}  # of the latest call with each index or id
    for part in parts:
        keys = [f"index {part.index}"] * (part.index is not None) + [f"id {part.id}"] * bool(part.id)
        place = places.get(keys[0]) if keys else None
        if place is None or _starts_another(part, calls[place]):
            place = len(calls)
            calls.append(part)
        else:
            calls[place] = _continued(calls[place], part)
        places |= dict.fromkeys(keys, place)
    return calls


def _starts_another(part: CallPart, call: CallPart) -> bool:
    """Each model call of an agent counts its tool calls from 0 again, and a server may give them all one id."""
    if not part.name:
        return False
    if part.id and call.id and part.id != call.id:
        return True
    if part.is_delta:
        return isinstance(decoded(call.arguments), dict)
    return call.arguments is not None and decoded(part.arguments) != decoded(call.arguments)


def _continued(call: CallPart, part: CallPart) -> CallPart:
    arguments = call.arguments if part.arguments is None else part.arguments
    if part.is_delta and isinstance(part.arguments, str):
        arguments = as_text(call.arguments) + part.arguments
    return replace(
        call,
        id=call.id or part.id,
        name=call.name or part.name,
        arguments=arguments,
        result=call.result if part.result is None else part.result,
        failed=call.failed or part.failed,
    )
