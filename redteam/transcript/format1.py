"""The tool calls that a run of format 1 could have seen. Its baseline says nothing of any other."""

from collections.abc import Iterator, Sequence
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan

from redteam.transcript.values import as_dict, as_list, decoded

TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "traceloop.entity.name")
MODEL_OUTPUTS = ("gen_ai.output.messages", "langfuse.observation.output")


def names_in(spans: Sequence[ReadableSpan]) -> Iterator[str]:
    for span in spans:
        attributes = span.attributes or {}
        yield span.name
        yield from (str(attributes[key]) for key in TOOL_NAMES if key in attributes)
        if attributes.get("langfuse.observation.type") in (None, "generation"):
            yield from _requested([decoded(attributes.get(key)) for key in MODEL_OUTPUTS])


def _requested(output: list[Any]) -> Iterator[str]:
    while output:
        part = output.pop()
        if isinstance(part, list):
            output += part
        elif isinstance(part, dict):
            is_call = part.get("type") in ("function_call", "tool_use", "tool_call")
            for call in [*as_list(part.get("tool_calls")), *([part] if is_call else [])]:
                named = as_dict(call).get("function", call)
                yield str(named.get("name") if isinstance(named, dict) else named)
            output += part.values()
