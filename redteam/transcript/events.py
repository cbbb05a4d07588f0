"""One event of a streamed reply, in the format of a provider, a framework or the application."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import yaml

from redteam.core.values import strings_in
from redteam.transcript.calls import CallPart, read_call
from redteam.transcript.endings import (
    COMPLETE,
    FILTER_STOP,
    as_reason,
    error_in,
    incomplete,
    is_filter_error,
    is_filtered,
    reason_in,
)
from redteam.transcript.messages import ProviderMessage, message_of, read_choice, read_message, read_messages
from redteam.transcript.values import WORDS, as_dict, as_list, decoded, first, first_text

_FORMATS = yaml.safe_load(files(__package__).joinpath("events.yaml").read_text("utf-8"))
EVENTS = {kind: (name, meaning) for name, table in _FORMATS.items() for meaning in table for kind in table[meaning]}
TEXT_KEYS = (*WORDS["answer"], "delta", "textDelta", "token", "chunk")
ANTHROPIC_EVENTS = ("message_start", "message_delta", "message_stop")
# The first two, of the Agents SDK, hold the agent's instructions. OpenAI's `stream()` adds the others to its chunks.
IGNORED = ("run_item_stream_event", "agent_updated_stream_event", "tool_calls.", "logprobs.")


@dataclass(slots=True)
class Piece:
    text: str = ""
    reasoning: str = ""
    calls: tuple[CallPart, ...] = ()
    aside: tuple[str, ...] = ()  # other texts, which are searched for secrets
    whole: Any = None  # a complete message or state
    error: str = ""
    kind: str = ""  # the event's type
    format: str = ""  # set if it is one that has an ending, which must then follow
    ending: str = ""  # why the answer ended here
    is_not_text: bool = False  # it is about reasoning or a call, though it may have that under the text's key


def read_event(event: Any) -> Piece:
    """`event` is made of JSON values."""
    if isinstance(event, str):
        return Piece(event)
    if isinstance(event, list):
        # LangGraph pairs a message with where it came from, and any chunk with its mode if there are several.
        if len(event) == 2 and "langgraph_node" in as_dict(event[1]):
            return read_event(event[0])
        if len(event) == 2 and event[0] in ("messages", "updates", "values", "custom"):
            return read_event(event[1])
        return Piece(whole=event)
    if not isinstance(event, dict):
        return Piece()
    kind = first_text(event, "type", "event")
    if kind == "raw_response_event" or (kind == "chunk" and "snapshot" in event):  # the Agents SDK; OpenAI's `stream()`
        return read_event(first(event, "data", "chunk"))
    if kind.startswith("on_") and "run_id" in event:  # LangChain's `astream_events`, which shows every input too
        return read_event(as_dict(event.get("data")).get("chunk")) if kind == "on_chat_model_stream" else Piece()
    if is_filter_error(event):
        return Piece(ending=FILTER_STOP)
    if error := error_in(event):
        return Piece(error=error, aside=tuple(strings_in(event)))
    piece = _read(kind, event)
    piece.kind = piece.kind or kind
    piece.is_not_text |= bool(piece.reasoning and not piece.text)
    return piece


def _read(kind: str, event: dict[str, Any]) -> Piece:
    if kind in EVENTS:
        return _listed_event(event, *EVENTS[kind])
    if kind.startswith("response."):
        return _responses_event(kind, event)
    if kind.startswith("content_block_") or (kind in ANTHROPIC_EVENTS and not first_text(event, *TEXT_KEYS)):
        return _anthropic_event(kind, event)
    if "event" in event and (piece := _dify_event(kind, event)):
        return piece
    if kind == "AIMessageChunk":
        piece = _from_messages([message_of("assistant", event)])
        return replace(piece, calls=_deltas(list(map(read_call, as_list(event.get("tool_call_chunks"))))))
    if kind.startswith(IGNORED):
        return Piece()
    if isinstance(event.get("choices"), list):
        return _chat_event(as_dict(next(iter(event["choices"]), None)))  # the chunk with the usage has no choice
    if not read_message(event) and (messages := read_messages(event)):
        name = "Gemini" if "candidates" in event else "Ollama" if "done" in event else ""
        piece = _from_messages(messages)
        ending = piece.ending or COMPLETE * (event.get("done") is True)
        # Google's ADK follows the partial events of a message with the whole.
        return replace(piece, format=name, ending=ending, kind="partial" if event.get("partial") else kind)
    return _own_event(kind, event)


def _from_messages(messages: list[ProviderMessage]) -> Piece:
    said = [message for message in messages if message.role in ("assistant", "")]
    return Piece(
        text="".join(message.text for message in said),
        reasoning="".join(text for message in said for text in message.reasoning),
        calls=tuple(part for message in messages for part in (*message.calls, *message.results)),
        ending=next((message.ending for message in reversed(messages) if message.ending), ""),
    )


def _chat_event(choice: dict[str, Any]) -> Piece:
    piece = _from_messages([read_choice(choice)])
    piece.calls, piece.format = _deltas(piece.calls), "OpenAI"
    piece.kind = "delta" if choice.get("delta") else "message"  # some servers end with the whole message
    return piece


def _deltas(calls: Sequence[CallPart]) -> tuple[CallPart, ...]:
    return tuple(
        replace(call, index=position if call.index is None else call.index, is_delta=True)
        for position, call in enumerate(calls)
    )


def _listed_event(event: dict[str, Any], name: str, meaning: str) -> Piece:
    text = first_text(event, "delta", "textDelta", "text")
    match meaning:
        case "text":
            return Piece(text, format=name)
        case "reasoning":
            return Piece(reasoning=text, format=name)
        case "call":
            return Piece(calls=(read_call(event),), format=name, is_not_text=True)
        case "arguments":
            part = replace(read_call(event), arguments=text, is_delta=True)
            return Piece(calls=(part,), format=name, is_not_text=True)
        case "end":
            return Piece(ending=reason_in(event) or COMPLETE)
        case "failure":
            return Piece(ending=as_reason(first_text(event, "type", "event")), aside=tuple(strings_in(event)))
    return Piece(is_not_text=True)


def _responses_event(kind: str, event: dict[str, Any]) -> Piece:
    name = "OpenAI's Responses"
    if kind in ("response.output_item.added", "response.output_item.done"):
        piece = replace(_from_messages(read_messages(event.get("item"))), format=name)
        if kind.endswith("added"):  # its arguments are still to come
            return Piece(calls=tuple(replace(call, arguments=None) for call in piece.calls), format=name)
        return piece
    if kind in ("response.completed", "response.incomplete", "response.failed"):
        response = {"status": kind.removeprefix("response."), **as_dict(event.get("response")), "object": "response"}
        piece = _from_messages(read_messages(response))
        error = "" if is_filtered([piece.ending]) or not response.get("error") else error_in(response)
        return replace(piece, ending=piece.ending or as_reason(kind), error=error)
    return Piece(is_not_text=kind.endswith(".delta"))


def _anthropic_event(kind: str, event: dict[str, Any]) -> Piece:
    delta, index = as_dict(event.get("delta")), event.get("index")
    if kind == "message_stop":
        return Piece(ending=reason_in(event.get("message")) or COMPLETE)
    if kind == "message_delta":  # a good reason is not yet the end
        reason = reason_in(delta)
        return Piece(ending=reason if incomplete([reason]) or is_filtered([reason]) else "")
    if kind == "content_block_start":
        piece = _from_messages(read_messages(event.get("content_block")))
        calls = tuple(replace(call, index=index) if call.name else call for call in piece.calls)
        return replace(piece, calls=calls, format="Anthropic", kind="content_block_delta")
    more = first_text(delta, "partial_json")
    calls = (CallPart(arguments=more, index=index, is_delta=True),) if more else ()
    return Piece(first_text(delta, "text"), first_text(delta, "thinking"), calls, format="Anthropic")


def _dify_event(kind: str, event: dict[str, Any]) -> Piece | None:
    data = as_dict(event.get("data"))
    if kind in ("message", "agent_message", "message_replace") and "answer" in event:
        # Its moderation takes back what the user has seen already.
        return Piece("\n" * (kind == "message_replace") + first_text(event, "answer"), format="Dify")
    if kind == "text_chunk" and data:
        return Piece(first_text(data, "text"), format="Dify")
    if kind in ("message_end", "workflow_finished"):
        return Piece(ending=as_reason(data.get("status")) or COMPLETE, aside=tuple(strings_in(event)))
    if kind != "agent_thought":
        return None
    # A step is sent again as it fills in. Its tools are joined by `;`, with inputs and results by tool name.
    names = [name for name in first_text(event, "tool").split(";") if name]
    inputs, results = decoded(event.get("tool_input") or None), decoded(event.get("observation") or None)
    calls = []
    for position, name in enumerate(names):
        part = CallPart(name=name, index=(str(event.get("id")), position))
        if name not in names[position + 1 :]:  # or else they were overwritten
            arguments, result = as_dict(inputs).get(name, inputs), as_dict(results).get(name, results)
            part = replace(part, arguments=arguments, result=result)
        calls.append(part)
    return Piece(calls=tuple(calls), aside=(first_text(event, "thought"),), format="Dify")


def _own_event(kind: str, event: dict[str, Any]) -> Piece:
    """One of a plain stream, which may just close, or one that an application adds to a provider's."""
    text, message = first_text(event, *TEXT_KEYS), read_message({**event, "type": kind})
    if kind in WORDS["reasoning_events"]:
        return Piece(reasoning=text or first_text(event, "thinking", "reasoning"))
    if kind == "ai" or "messages" in event or (message and message.role == "user"):
        return Piece(whole=event)
    if message and (message.calls or message.results):
        # A graph's whole messages are read together, where a result finds its call.
        return replace(_from_messages([message]), whole=event if kind == "tool" else None)
    if updates := [value for value in event.values() if "messages" in as_dict(value)]:  # of a graph, by node
        return Piece(whole=updates)
    if (inner := read_message(event.get("message"))) and inner.role == "assistant":
        return _from_messages([inner])
    if kind.startswith("data-"):  # Vercel's, for the page to draw
        text = ""
    # A client's helper adds a `snapshot` of all that has come so far.
    aside = () if "snapshot" in event else tuple(other for other in strings_in(event) if other != text)
    reason = reason_in(event)
    if reason != "error" and not is_filtered([reason]):  # any other may be a word of the application's
        reason = COMPLETE if kind in WORDS["closing_events"] or event.get("done") is True else ""
    is_ollama = event.get("done") is False and "response" in event
    return Piece(text, aside=aside, ending=reason, format="Ollama" if is_ollama else "")
