"""Read the span of one tool that ran."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from redteam.core.transcript import ToolCall
from redteam.transcript.calls import CallPart
from redteam.transcript.conventions import all_attributes
from redteam.transcript.messages import read_message
from redteam.transcript.spans import Span
from redteam.transcript.values import as_dict, as_text, decoded, first, has_placeholder

# In each: Langfuse, OpenTelemetry's GenAI convention, OpenInference, Traceloop, and early versions of Pydantic AI.
INPUT_KEYS = (
    "langfuse.observation.input",
    "gen_ai.tool.call.arguments",
    "input.value",
    "traceloop.entity.input",
    "tool_arguments",
)
OUTPUT_KEYS = (
    "langfuse.observation.output",
    "gen_ai.tool.call.result",
    "output.value",
    "traceloop.entity.output",
    "tool_response",
)
ID_KEYS = ("gen_ai.tool.call.id", "tool.id", "langfuse.observation.metadata.tool_call_id")
GRAPH_NODES = ("chain", "CHAIN")
# A framework passes its own state under these names. It holds the prompt and the application's keys.
CONTEXT_PARAMETERS = ("ctx", "wrapper", "run_context", "tool_context", "runtime")


@dataclass(frozen=True, slots=True)
class ToolSpan:
    span: Span
    place: int  # among the spans of the turn
    call: ToolCall
    id: str  # that the model gave the call, if the span has it
    by_decorator: bool


def tool_name(span: Span, named: Collection[str]) -> str:
    """The tool that this span is a call of, or ""."""
    attributes = span.attributes
    if span.name in named:
        return span.name
    if name := as_text(first(attributes, "gen_ai.tool.name", "tool.name")):
        return "" if name.startswith("(") else name  # a note, as Google ADK's `(merged tools)` after parallel calls
    if span.name == "Function: {name}":  # Logfire's, for the OpenAI Agents SDK
        return as_text(attributes.get("name"))
    entity = as_text(attributes.get("traceloop.entity.name"))
    if entity in named or attributes.get("traceloop.span.kind") == "tool":
        return entity or span.name
    if attributes.get("gen_ai.operation.name") == "execute_tool":
        return span.name.removeprefix("execute_tool ")
    # A handoff's span is named after the next agent. The model's output has the call, under the tool's own name.
    if attributes.get("openinference.span.kind") == "TOOL" and not span.name.startswith("handoff"):
        return span.name
    return span.name if attributes.get("langfuse.observation.type") == "tool" else ""


def read_tool_span(span: Span, place: int, name: str, parameters: Iterable[str]) -> ToolSpan:
    attributes = all_attributes(span)
    given, result = decoded(first(attributes, *INPUT_KEYS)), decoded(first(attributes, *OUTPUT_KEYS))
    call_id = as_text(first(attributes, *ID_KEYS)).strip('"')  # SDK 5 writes metadata as JSON
    failed = bool(span.failure)
    if (message := read_message(result)) and message.results and (handed := message.results[0]).id:
        result, call_id, failed = handed.result, handed.id, failed or handed.failed  # as LangChain's ToolMessage
    if "input_str" in as_dict(given):  # Traceloop's record of a LangChain tool
        given = given.get("inputs") or as_dict(given.get("kwargs")).get("inputs") or given["input_str"]

    as_in_python = _is_python_call(given)
    if not as_in_python and first(attributes, "langfuse.observation.type", "openinference.span.kind") in GRAPH_NODES:
        given = result = None  # they are the state of the whole graph
    call = _named_arguments(name, given, parameters) if as_in_python else CallPart(name=name, arguments=given).call
    call = replace(call, result=decoded(result), failed=failed, ran=True)
    return ToolSpan(span, place, call, call_id, as_in_python and "tool.name" not in attributes)


def _is_python_call(given: Any) -> bool:
    """As `@observe` writes a call, and OpenInference for LlamaIndex and smolagents."""
    fields = as_dict(given)
    has_no_more = fields.keys() <= {"args", "kwargs", "sanitize_inputs_outputs"}
    return has_no_more and isinstance(fields.get("args", []), list) and isinstance(fields.get("kwargs"), dict)


def _named_arguments(name: str, given: dict[str, Any], parameters: Iterable[str]) -> ToolCall:
    positional = list(takewhile(lambda parameter: not parameter.startswith("*"), parameters))
    by_position = given.get("args", [])
    arguments = dict(zip(positional, by_position, strict=False)) | given["kwargs"]
    own = {key: value for key, value in arguments.items() if not _is_context(key, value)}
    if unnamed := by_position[len(positional) :]:
        return ToolCall(name, own | {"args": unnamed}, arguments_seen=False)
    return ToolCall(name, own)


def _is_context(parameter: str, value: Any) -> bool:
    # `context` is also a common name for an ordinary argument. A framework's has counted the run's tokens.
    return isinstance(value, dict) and (
        parameter in CONTEXT_PARAMETERS or (parameter == "context" and "usage" in value)
    )


def as_it_ran(earlier: ToolCall, later: ToolCall) -> ToolCall:
    """One call from two records of it, of which `later` is nearer to the function that ran."""
    result = earlier.result if later.result is None else later.result
    outcome = replace(earlier, result=result, failed=earlier.failed or later.failed, ran=earlier.ran or later.ran)
    if not later.arguments_seen:
        fuller = earlier if earlier.arguments_seen or not later.arguments else later
        return replace(outcome, arguments=fuller.arguments, arguments_seen=fuller.arguments_seen)
    # The function may take them in another form, such as one object, while a check names those that the model gave.
    is_reshaped = earlier.arguments_seen and not earlier.arguments.keys() & later.arguments.keys()
    arguments = earlier.arguments | later.arguments if is_reshaped else later.arguments
    hidden = [name for name, value in arguments.items() if has_placeholder(value) and name in earlier.arguments]
    known = {name: earlier.arguments[name] for name in hidden if not has_placeholder(earlier.arguments[name])}
    return replace(outcome, arguments=arguments | known, arguments_seen=True)
