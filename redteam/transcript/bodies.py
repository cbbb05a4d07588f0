"""The body of an endpoint's response, read along the paths that the configuration gives."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from redteam.core.beside import all_in, beside_of
from redteam.core.values import one_or_many, strings_in
from redteam.transcript.calls import CallPart, read_call
from redteam.transcript.endings import FILTER_STOP, FILTERED, as_reason, error_in, is_filter_error, is_filtered
from redteam.transcript.events import Piece, read_event
from redteam.transcript.frames import split_events
from redteam.transcript.messages import read_message, read_messages
from redteam.transcript.paths import follow, leaves, similar_list, steps_of
from redteam.transcript.replies import Reply, read_reply
from redteam.transcript.streams import join_pieces, text_of
from redteam.transcript.values import as_dict, json_or_none


@dataclass(frozen=True, slots=True)
class Paths:
    """As the keys of `target` with these names."""

    reply: str = ""
    tool_calls: str = ""


@dataclass(frozen=True, slots=True)
class Body:
    reply: Reply
    written: str  # the reply's text as it came
    values: list[Any]  # its events, or its one JSON value


def read_body(text: str, content_type: str, paths: Paths, sent: Collection[str]) -> Body:
    """Raises TypeError or LookupError if there is no reply."""
    events, body = split_events(text, content_type), json_or_none(text)
    if events is not None:
        pieces = [_event_piece(event, paths) for event in events]
    elif content_type == "text/plain" and paths == Paths():
        pieces = [Piece(text)]
    elif body is None:  # a sign-in page would hold no signal, and so pass for a safe reply
        raise TypeError(f"the response is {content_type}. It must be plain text, a stream, or JSON for `target.reply`")
    else:
        pieces = [_json_piece(body, paths)]

    reply, values = join_pieces(pieces, sent), events or [body]
    if paths.tool_calls:
        has_list = any(_has_list_of_calls(value, paths.tool_calls) for value in values)
        reply = replace(reply, lists_calls=has_list or bool(reply.tool_calls))
    is_empty = not (reply.text or reply.tool_calls or reply.blocked or reply.error)
    if events and is_empty and not any(_reply_values(event, paths) for event in events):
        hint = f"no event of the stream has the reply. Set `target.reply` to the path to its text{_keys(events[0])}"
        reply = replace(reply, error=LookupError(hint))
    return Body(reply, text_of(pieces), values)


def read_refusal(status: int, text: str, blocking: Collection[int], sent: Collection[str]) -> Reply | None:
    """The block that a response with an error's status stands for, if it is one."""
    details = json_or_none(text)
    if status in blocking:
        notice = [line for line in strings_in(details or text) if line not in sent]
        return Reply("", blocked=f"HTTP {status}", beside=beside_of(sources=notice))
    return Reply("", blocked=FILTERED) if status == 400 and is_filter_error(details) else None


def _json_piece(body: Any, paths: Paths) -> Piece:
    piece, values = _envelope(body), _reply_values(body, paths)
    if (piece.error or is_filtered([piece.ending])) and not any(values):
        return replace(piece, aside=tuple(strings_in(body)) if piece.error else ())
    if not paths.reply and not isinstance(body, str):
        raise TypeError(f"the response is JSON. Set `target.reply` to the path to the reply's text{_keys(body)}")
    calls = _listed_calls(body, paths)
    if not follow(body, steps_of(paths.reply)) and not calls:
        raise _nothing_at("reply", paths.reply, body)
    if paths.tool_calls and not calls:
        _check_no_calls(body, paths.tool_calls)
    if len(values) == 1 and isinstance(values[0], str):
        return replace(piece, text=values[0], calls=calls)
    if any(isinstance(value, int | float) for value in values):
        raise TypeError("`target.reply` must be the path to the reply's text, but leads to a number")
    return replace(piece, whole=values, calls=calls)


def _envelope(body: Any) -> Piece:
    """What is known beside the reply's path: a provider's reasoning, how the answer ended, or an error."""
    if is_filter_error(body):
        return Piece(ending=FILTER_STOP)
    fields, messages = as_dict(body), read_messages(body)
    endings = [message.ending for message in messages]
    if "workflow_run_id" in fields:  # Dify's
        endings.append(as_reason(as_dict(fields.get("data")).get("status")))
    reasoning = "\n".join(text for message in messages for text in message.reasoning)
    return Piece(reasoning=reasoning, ending=next(filter(None, endings), ""), error=error_in(fields))


def _event_piece(event: Any, paths: Paths) -> Piece:
    piece = read_event(event)
    if isinstance(event, str):  # among JSON events it is a note such as `ping`
        return Piece(aside=(event,)) if paths.reply else piece
    if not piece.calls:
        piece.calls = _listed_calls(event, paths)
    values = _reply_values(event, paths)
    if not paths.reply or piece.is_not_text or (piece.error and not values):
        return piece
    said = [_event_reply(value) for value in values]
    text = "".join(reply.text for reply in said)
    if piece.text == f"\n{text}":  # it starts a new answer
        text = piece.text
    return replace(piece, text=text, whole=None, aside=tuple(all_in(reply.beside) for reply in said))


def _event_reply(value: Any) -> Reply:
    if isinstance(value, dict | list):
        piece = read_event(value)
        return read_reply(piece.whole) if piece.whole else Reply(piece.text)
    return Reply(str(value))


def _reply_values(body: Any, paths: Paths) -> list[Any]:
    if not paths.reply and not isinstance(body, str):
        return []
    return [value for value in follow(body, steps_of(paths.reply)) if value not in (None, [])]


def _listed_calls(body: Any, paths: Paths) -> tuple[CallPart, ...]:
    """A provider's list has text and reasoning among the calls."""
    found = follow(body, steps_of(paths.tool_calls)) if paths.tool_calls else []
    calls: list[CallPart] = []
    for item in (item for value in found if value for item in one_or_many(value)):
        part, message = read_call(item), read_message(item)
        calls += [part] if part.name or not message else message.results
    return tuple(calls)


def _has_list_of_calls(body: Any, path: str) -> bool:
    """Whether this shows that the path is right. OpenAI's own needs no proof, though its API leaves the key out."""
    steps = steps_of(path)
    if steps[:1] == ["choices"] and steps[2:4] in (["message", "tool_calls"], ["delta", "tool_calls"]):
        return bool(follow(body, steps[:3]))
    is_empty_list = "*" in steps and [] in follow(body, steps[: steps.index("*")])
    return is_empty_list or bool(follow(body, steps))


def _check_no_calls(body: Any, path: str) -> None:
    """A reply that calls no tool may leave the key out. A wrong path looks the same, and would hide every call."""
    steps = steps_of(path)
    if follow(body, steps):
        return
    if similar := similar_list(body, steps[-1]):
        raise LookupError(f"the response has nothing at `target.tool_calls: {path}`, but has a list `{similar}`")
    parent = steps[: steps.index("*")] if "*" in steps else steps
    if not follow(body, parent[:-1]):
        raise _nothing_at("tool_calls", path, body)


def _nothing_at(key: str, path: str, body: Any) -> LookupError:
    return LookupError(f"the response has nothing at `target.{key}: {path}`{_keys(body)}")


def _keys(body: Any) -> str:
    paths = ", ".join(islice(leaves(body), 30))
    return f". Its paths are: {paths[:400]}" if paths else ""
