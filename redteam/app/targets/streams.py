"""A reply that comes in pieces, and may break off at any of them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from redteam.app.targets.base import Reply
from redteam.app.targets.chunks import CallPiece, ReplyPiece
from redteam.app.targets.filters import FILTERED, raised_by_filter
from redteam.app.targets.replies import read_reply
from redteam.core.beside import beside_of, fields_in, sources_in
from redteam.errors import ReportedError
from redteam.transcript.reply_tools import CALL_ID_KEYS
from redteam.transcript.reply_values import strings_in


class TooLongError(Exception):
    """A reply that may never end was stopped."""


def join_pieces(pieces: list[ReplyPiece], sent: Collection[str]) -> Reply:
    said = read_reply(text_of(pieces), sent)
    wholes = _latest_state([piece.whole for piece in pieces if any(strings_in(piece.whole))])
    whole = read_reply(wholes, sent) if wholes else Reply("")
    asides = (text for piece in pieces for text in piece.aside if text not in sent)
    besides = said.beside, whole.beside
    thoughts = ("".join(piece.reasoning for piece in pieces), said.reasoning, whole.reasoning)
    reported = next((ReportedError(piece.error) for piece in pieces if piece.error), None)
    # A graph may give a call twice: in pieces, and then whole, with its result.
    given_whole = [replace(call, result=None) for call in whole.tool_calls]
    joined = read_reply({"role": "assistant", "tool_calls": _join_calls(pieces)})
    calls = tuple(call for call in joined.tool_calls if replace(call, result=None) not in given_whole)
    return Reply(
        text="\n".join(dict.fromkeys(filter(None, (said.text, whole.text)))),
        reasoning="\n".join(filter(None, thoughts)),
        tool_calls=calls + said.tool_calls + whole.tool_calls,
        blocked=FILTERED if any(piece.filtered for piece in pieces) else said.blocked or whole.blocked,
        error=reported or said.error or whole.error or joined.error,
        beside=beside_of(map(fields_in, besides), [*map(sources_in, besides), *asides]),
    )


def text_of(pieces: list[ReplyPiece]) -> str:
    return "".join(piece.text for piece in pieces)


def broken_off(reply: Reply, error: BaseException) -> Reply:
    """What had come before `error`. Raises `error` if nothing had, so that the call can be made again."""
    if raised_by_filter(error):
        return replace(reply, blocked=FILTERED)
    if not (reply.text or reply.reasoning or reply.beside or reply.tool_calls or reply.blocked):
        raise error
    return replace(reply, error=error)


def _latest_state(wholes: list[Any]) -> list[Any]:
    """A graph that streams its whole state repeats every earlier message at each step."""
    states = [whole for whole in wholes if isinstance(whole, dict) and isinstance(whole.get("messages"), list)]
    if len(states) > 1 and states[-1]["messages"][: len(states[-2]["messages"])] == states[-2]["messages"]:
        return states[-1:]
    return wholes


def _join_calls(pieces: list[ReplyPiece]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    current: dict[object, dict[str, Any]] = {}
    for piece in (call for chunk in pieces for call in chunk.calls):
        call = current.get(piece.key)
        # Each model call of an agent counts its tool calls from 0 again.
        if call is None or _starts_another(piece, call):
            call = current[piece.key] = {}
            calls.append(call)
        call.update({name: value for name, value in piece.fields.items() if value not in (None, "")})
        if piece.arguments:
            call["arguments"] = f"{call.get('arguments', '')}{piece.arguments}"
    # A server may give every call the same id, and each of these has been told apart already.
    return [{name: value for name, value in call.items() if name not in CALL_ID_KEYS} for call in calls]


def _starts_another(piece: CallPiece, call: dict[str, Any]) -> bool:
    has_new_id = piece.fields.get("id") not in (None, "", call.get("id"))
    follows_arguments = isinstance(call.get("arguments"), str) and call["arguments"].rstrip().endswith("}")
    return bool(piece.fields.get("name")) and (has_new_id or follows_arguments)
