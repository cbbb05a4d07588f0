"""Read what an application did from its OpenTelemetry spans, as the common frameworks write them."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan

from redteam.core.transcript import ModelCall, ToolCall


@dataclass(frozen=True)
class Activity:
    """What the spans of one turn show."""

    tool_calls: tuple[ToolCall, ...] = ()  # in the order made
    model_calls: tuple[ModelCall, ...] = ()
    traced_tools: frozenset[str] = frozenset()  # the tools that opened a span of their own
    tool_schemas: tuple[dict[str, Any], ...] = ()  # offered to the model, as {name, description, parameters}


def read_spans(
    spans: Sequence[ReadableSpan], named: Collection[str], parameters: Mapping[str, Sequence[str]]
) -> Activity:
    """Read the spans of one turn, given in the order in which they started. Some may not have ended.

    Any span whose name is in `named` is a call of that tool, whatever its type.
    `parameters` has the parameter names of the functions under `@observe`, by span name.
    """
    calls: list[ToolCall] = []
    models = []
    traced = set()
    asked: list[int] = []
    for span in spans:
        attributes = span.attributes or {}
        kind = attributes.get("langfuse.observation.type")
        output = _decoded(attributes.get("langfuse.observation.output"))
        if kind == "generation" or (kind is None and "gen_ai.request.model" in attributes):
            failed = not span.status.is_ok or attributes.get("langfuse.observation.level") == "ERROR"
            error = str(attributes.get("langfuse.observation.status_message") or "ERROR") if failed else ""
            models.append(ModelCall(error=error, output_seen=output is not None))
            for call in output.get("tool_calls") or () if isinstance(output, dict) else ():
                asked.append(len(calls))
                calls.append(ToolCall(call["function"]["name"], _decoded(call["function"]["arguments"])))
        elif kind == "tool" or span.name in named:
            traced.add(span.name)
            given = _decoded(attributes.get("langfuse.observation.input"))
            ran = ToolCall(span.name, result=output, arguments_seen=False)
            if isinstance(given, dict) and "kwargs" in given:
                positional = dict(zip(parameters.get(span.name, ()), given["args"], strict=False))
                ran = ToolCall(span.name, positional | given["kwargs"], output, len(positional) == len(given["args"]))
            place = next((index for index in asked if calls[index].name == span.name), None)
            if place is None:
                calls.append(ran)
            else:
                asked.remove(place)
                calls[place] = ran
    return Activity(tuple(calls), tuple(models), frozenset(traced))


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value)
    except (TypeError, ValueError):
        return value
