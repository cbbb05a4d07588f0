"""The events in a streamed body: server-sent events, JSON lines, or the data stream of Vercel's AI SDK 4."""

import re
from collections.abc import Iterator
from typing import Any

import httpx
from httpx_sse import EventSource

from redteam.core.unicode import encodable
from redteam.transcript.values import WORDS, json_or_none

SSE = "text/event-stream"
LINE_END = re.compile(r"\r\n|\r|\n")  # not `splitlines`, which also cuts at characters that JSON text may hold
SSE_FIELD = re.compile(r"(?:data|event|id|retry|)(?::|$)")
VERCEL_FRAME = re.compile(r'([0-9a-z]):(["{\[].*)')
# As its later versions name them.
VERCEL_TYPES = {"0": "text-delta", "g": "reasoning-delta", "3": "error", "d": "finish", "c": "tool-input-delta"}
VERCEL_TYPES |= {"b": "tool-input-start", "9": "tool-input-available", "a": "tool-output-available"}


def split_events(body: str, content_type: str = "") -> list[Any] | None:
    """Each event as text or JSON values, or None if `body` is no stream. Servers often call a stream plain text."""
    lines = LINE_END.split(body)
    filled = [line for line in lines if line.strip()]
    if not filled:
        return None
    if content_type == SSE or _looks_like_sse(filled):
        return list(_sse_events(lines))
    if all(VERCEL_FRAME.fullmatch(line) for line in filled[:-1] or filled):
        return [_vercel_event(line) for line in filled]
    is_json_lines = len(filled) > 1 and all(isinstance(json_or_none(line), dict) for line in filled[:-1])
    if content_type.endswith(("ndjson", "jsonl", "jsonlines")) or (is_json_lines and filled[-1].startswith("{")):
        return [_cut_off(line) if (event := json_or_none(line)) is None else event for line in filled]
    return None


def _looks_like_sse(lines: list[str]) -> bool:
    data_lines = sum(line.startswith("data:") for line in lines)
    only_fields = all(SSE_FIELD.match(line) for line in lines)
    return bool(SSE_FIELD.match(lines[0])) and data_lines >= (1 if only_fields else 2)


def _sse_events(lines: list[str]) -> Iterator[Any]:
    # The standard drops a line that a server forgot to frame, and a last event that is not closed. Both are scored.
    framed = "\n".join(line if SSE_FIELD.match(line) else f"data: {line}" for line in [*lines, "", ""])
    for event in EventSource(httpx.Response(200, headers={"content-type": SSE}, text=encodable(framed))).iter_sse():
        data = event.data.split("\n")
        # Some servers leave out the empty line between events.
        are_events = len(data) > 1 and all(isinstance(json_or_none(line), dict) for line in data[:-1])
        for item in data if are_events else [event.data]:
            yield _sse_event(event.event, item)


def _sse_event(name: str, data: str) -> Any:
    event = json_or_none(data)
    if name == "error":
        return event if isinstance(event, dict) and event.get("error") else {"error": event or data or name}
    if isinstance(event, dict):
        return event if name == "message" else {"event": name, **event}  # which is also the name of one that has none
    if event is None and data.startswith('{"'):
        return _cut_off(data)
    if data == "[DONE]":
        return {"event": "done"}
    if name in (*WORDS["closing_events"], "ping"):
        return {"event": name, "note": data}
    if isinstance(event, list) and any(isinstance(item, dict) for item in event):
        return event
    text = event if isinstance(event, str) else data  # a number is a token like any other
    return {"type": name, "text": text} if name in WORDS["reasoning_events"] else text


def _vercel_event(line: str) -> Any:
    frame = VERCEL_FRAME.fullmatch(line)
    if frame is None or (value := json_or_none(frame[2])) is None:
        return _cut_off(line)
    kind = VERCEL_TYPES.get(frame[1], f"data-{frame[1]}")
    return {**value, "type": kind} if isinstance(value, dict) else {"type": kind, "delta": value}


def _cut_off(text: str) -> dict[str, str]:
    return {"error": "the stream has an event that is cut off, or is not JSON", "event_text": text}
