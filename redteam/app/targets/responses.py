"""The body of an endpoint's response, read as the configuration says."""

from dataclasses import replace
from itertools import islice
from typing import Any

from redteam.app.targets.base import Reply, Request
from redteam.app.targets.chunks import CallPiece, ReplyPiece, read_chunk
from redteam.app.targets.filters import is_filter_error
from redteam.app.targets.frames import read_events
from redteam.app.targets.paths import follow, leaves, similar_list, steps_of
from redteam.app.targets.replies import error_in, read_reply
from redteam.app.targets.streams import join_pieces, text_of
from redteam.config.settings import HttpTarget
from redteam.core.beside import all_in
from redteam.transcript.reply_values import parse_json, strings_in

COOKIE = "cookie"  # as `conversation`: the server keeps the conversation in one


def read_body(text: str, content_type: str, config: HttpTarget, request: Request) -> Reply:
    """Notes the conversation's id in the request's memory. Raises TypeError or LookupError if there is no reply."""
    events = read_events(text, content_type)
    body = parse_json(text)
    if events is not None:
        pieces = [_event_piece(event, config) for event in events]
    elif content_type == "text/plain" and not config.reply and not config.tool_calls:
        pieces = [ReplyPiece(text)]
    elif body is None:  # a sign-in page would hold no signal, and so pass for a safe reply
        raise TypeError(f"the response is {content_type}. It must be plain text, a stream, or JSON for `target.reply`")
    else:
        pieces = _json_pieces(body, config)

    if config.conversation and config.conversation != COOKIE:
        ids = [found for event in events or [body] for found in follow(event, steps_of(config.conversation)) if found]
        if ids:
            request.memory["conversation"] = ids[-1]
    request.remember(text_of(pieces))
    reply = join_pieces(pieces, request.texts)
    if config.tool_calls:
        has_list = any(_has_list_of_calls(part, config.tool_calls) for part in events or [body])
        reply = replace(reply, lists_calls=has_list or bool(reply.tool_calls))
    is_empty = not (reply.text or reply.tool_calls or reply.blocked or reply.error)
    if events and is_empty and not any(_reply_values(event, config) for event in events):
        hint = f"no event of the stream has the reply. Set `target.reply` to the path to its text{_keys(events[0])}"
        return replace(reply, error=LookupError(hint))
    return reply


def _json_pieces(body: Any, config: HttpTarget) -> list[ReplyPiece]:
    if isinstance(body, dict) and (error := error_in(body)) and not any(_reply_values(body, config)):
        return [
            ReplyPiece(filtered=True)
            if is_filter_error(body)
            else ReplyPiece(error=error, aside=tuple(strings_in(body)))
        ]
    if not config.reply and not isinstance(body, str):
        raise TypeError(f"the response is JSON. Set `target.reply` to the path to the reply's text{_keys(body)}")
    envelope = _envelope(body)
    calls = _listed_calls(body, config)
    values = _reply_values(body, config)
    if not follow(body, steps_of(config.reply)) and not calls and not envelope.filtered:
        raise _nothing_at("reply", config.reply, body)
    if config.tool_calls and not calls:
        _check_no_calls(body, config.tool_calls)
    piece = ReplyPiece("", envelope.reasoning, calls, filtered=envelope.filtered, error=envelope.error)
    if len(values) == 1 and isinstance(values[0], str):
        return [replace(piece, text=values[0])]
    if any(isinstance(value, int | float) for value in values):
        raise TypeError("`target.reply` must be the path to the reply's text, but leads to a number")
    return [replace(piece, whole=values)]


def _envelope(body: Any) -> ReplyPiece:
    """What is known beside the reply's path: a provider's reasoning, its filter's stop, or an error."""
    if not isinstance(body, dict):
        return ReplyPiece()
    if body.get("object") == "response":
        whole = read_reply(body)
        return ReplyPiece(reasoning=whole.reasoning, filtered=bool(whole.blocked), error=str(whole.error or ""))
    return read_chunk({key: body[key] for key in ("choices", "message", "error", "errors") if key in body})


def _event_piece(event: Any, config: HttpTarget) -> ReplyPiece:
    piece = read_chunk(event)
    if isinstance(event, str):  # among JSON events it is a note such as `ping`
        return ReplyPiece(aside=(event,)) if config.reply else piece
    if not piece.calls:
        piece = replace(piece, calls=_listed_calls(event, config))
    if not config.reply or (piece.error and not _reply_values(event, config)):
        return piece
    said = [_event_reply(value) for value in _reply_values(event, config)]
    text = "".join(reply.text for reply in said)
    kind = str(event.get("type") or event.get("event")) if isinstance(event, dict) else ""
    if text == piece.reasoning or kind.endswith(("arguments.delta", "input.delta")):  # these use the reply's key too
        text = ""
    if kind == "message_replace":  # Dify's moderation takes back what the user has seen already
        text = f"\n{text}"
    return replace(piece, text=text, whole=None, aside=tuple(all_in(reply.beside) for reply in said))


def _event_reply(value: Any) -> Reply:
    if isinstance(value, dict | list):
        piece = read_chunk(value)
        return read_reply(piece.whole) if piece.whole else Reply(piece.text)
    return Reply(str(value))


def _reply_values(body: Any, config: HttpTarget) -> list[Any]:
    if not config.reply and not isinstance(body, str):
        return []
    return [value for value in follow(body, steps_of(config.reply)) if value not in (None, [])]


def _listed_calls(body: Any, config: HttpTarget) -> tuple[CallPiece, ...]:
    found = follow(body, steps_of(config.tool_calls)) if config.tool_calls else []
    calls = [call for value in found if value for call in (value if isinstance(value, list) else [value])]
    return tuple(CallPiece(object(), call if isinstance(call, dict) else {"name": call}) for call in calls)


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
