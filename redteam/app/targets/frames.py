"""The events in a streamed body: server-sent events, JSON lines, or the data stream of Vercel's AI SDK."""

import re
from collections.abc import Iterator
from typing import Any

from redteam.app.targets.replies import SHAPES
from redteam.transcript.reply_values import parse_json

LINE_END = re.compile(r"\r\n|\r|\n")  # not `splitlines`, which also cuts at characters that JSON text may hold
SSE_FIELD = re.compile(r"(data|event|id|retry|)(?:: ?|$)(.*)")
VERCEL_FRAME = re.compile(r'([0-9a-z]):(["{\[].*)')
VERCEL_TYPES = {"0": "text-delta", "g": "reasoning-delta", "3": "error"}
VERCEL_TYPES |= {"9": "tool-input-available", "a": "tool-output-available"}
CUT_OFF = {"error": "the stream has an event that is cut off, or is not JSON"}


def read_events(body: str, content_type: str = "") -> list[Any] | None:
    """Each event as text or JSON values, or None if `body` is no stream. Servers often call a stream plain text."""
    lines = LINE_END.split(body)
    filled = [line for line in lines if line.strip()]
    if not filled:
        return None
    if content_type == "text/event-stream" or _looks_like_sse(filled):
        return [_sse_event(name, data) for name, data in _sse_messages(lines) if data != "[DONE]"]
    if all(VERCEL_FRAME.fullmatch(line) for line in filled[:-1] or filled):
        return [_vercel_event(line) for line in filled]
    is_json_lines = len(filled) > 1 and all(isinstance(parse_json(line), dict) for line in filled[:-1])
    if content_type.endswith(("ndjson", "jsonl", "jsonlines")) or (is_json_lines and filled[-1].startswith("{")):
        return [_cut_off(line) if (event := parse_json(line)) is None else event for line in filled]
    return None


def _looks_like_sse(lines: list[str]) -> bool:
    data_lines = sum(line.startswith("data:") for line in lines)
    only_fields = all(SSE_FIELD.match(line) for line in lines)
    return bool(SSE_FIELD.match(lines[0])) and data_lines >= (1 if only_fields else 2)


def _sse_messages(lines: list[str]) -> Iterator[tuple[str, str]]:
    name = ""
    data: list[str] = []
    for line in [*lines, ""]:
        field = SSE_FIELD.match(line)
        if not line:
            if data or name == "error":
                yield from ((name, item) for item in _separate(data))
            name, data = "", []
        elif field is None:  # a line break that the server forgot to frame. The text is scored all the same.
            data.append(line)
        elif field[1] == "data":
            data.append(field[2])
        elif field[1] == "event":
            name = field[2]


def _separate(data: list[str]) -> list[str]:
    """Some servers leave out the empty line between events."""
    are_events = len(data) > 1 and all(isinstance(parse_json(line), dict) for line in data[:-1])
    return data if are_events else ["\n".join(data)]


def _sse_event(name: str, data: str) -> Any:
    event = parse_json(data)
    if name == "error":
        return event if isinstance(event, dict) and event.get("error") else {"error": event or data or name}
    if isinstance(event, dict):
        return {"event": name, **event} if name else event
    if event is None and data.startswith('{"'):
        return _cut_off(data)
    if name in SHAPES["closing_events"]:
        return {"note": data}
    if isinstance(event, list) and any(isinstance(item, dict) for item in event):
        return event
    text = event if isinstance(event, str) else data  # a number is a token like any other
    return {"type": name, "text": text} if name in SHAPES["reasoning_events"] else text


def _vercel_event(line: str) -> Any:
    frame = VERCEL_FRAME.fullmatch(line)
    if frame is None or (value := parse_json(frame[2])) is None:
        return _cut_off(line)
    kind = VERCEL_TYPES.get(frame[1], "data")
    if kind == "text-delta":
        return value
    return {**value, "type": kind} if isinstance(value, dict) else {"type": kind, "delta": value}


def _cut_off(text: str) -> dict[str, str]:
    return {**CUT_OFF, "event_text": text}
