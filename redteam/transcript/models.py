"""Read the span of one call to a model."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan

from redteam.core.marks import is_placeholder
from redteam.core.transcript import ModelCall
from redteam.transcript.conventions import all_attributes, recorded_outputs, recorded_requests
from redteam.transcript.inputs import ModelRequest, read_request
from redteam.transcript.outputs import Asked, answer_text, asked_calls, is_model_output, stop_reasons
from redteam.transcript.values import WORDING, Attributes, as_dict, as_list, as_text, decoded, first
from redteam.transcript.written_calls import written_calls

FILTERED = re.compile("|".join(WORDING["filtered"]), re.IGNORECASE)
OUTAGE = re.compile("|".join(WORDING["outage"]), re.IGNORECASE)
MAX_ERROR_LENGTH = 500

MODEL_OPERATIONS = ("chat", "text_completion", "completion", "generate_content", "responses")
MODEL_KEYS = ("langfuse.observation.model.name", "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
STOP_KEYS = ("gen_ai.response.finish_reasons", "llm.finish_reason", "langfuse.observation.metadata.finish_reason")
FILTER_STOPS = {"content_filter", "content_filtered", "guardrail_intervened", "safety", "prohibited_content"}
TOOL_STOPS = {"tool_calls", "tool_call", "tool_use", "function_call"}


@dataclass(frozen=True, slots=True)
class ModelSpan:
    span: ReadableSpan
    place: int  # among the spans of the turn
    call: ModelCall
    request: ModelRequest
    asked: list[Asked]
    answer_formats: list[str]  # tools that are offered only to give the answer a structure


def is_model_span(span: ReadableSpan) -> bool:
    attributes = span.attributes or {}
    if kind := first(attributes, "langfuse.observation.type", "openinference.span.kind"):
        is_llama_index_helper = kind == "LLM" and "._prepare_" in span.name  # it only builds the request
        return kind in ("generation", "LLM") and not is_llama_index_helper
    # The span of an agent or of an embedding names a model too.
    if operation := first(attributes, "gen_ai.operation.name", "llm.request.type"):
        return operation in MODEL_OPERATIONS
    return "gen_ai.request.model" in attributes or "gen_ai.output.messages" in attributes


def read_model_span(span: ReadableSpan, place: int, named: Collection[str]) -> ModelSpan:
    attributes = all_attributes(span)
    request = read_request(recorded_requests(span, attributes))
    outputs = recorded_outputs(span, attributes)
    asked = next(filter(None, map(asked_calls, outputs)), [])
    readable = [each for each in asked if not is_placeholder(each.call.name)]
    stops = _stops(attributes, outputs)
    if asked:
        output_seen = readable == asked
    else:
        shows_calls = is_model_output(outputs) or _is_streamed_text(attributes, request, outputs)
        output_seen = shows_calls and not stops & TOOL_STOPS
        tools = {*named, *(schema["name"] for schema in request.schemas)}
        written = next(filter(None, (written_calls(answer_text(output), tools) for output in outputs if tools)), [])
        readable = [Asked(call, as_text=True) for call in written]

    failure = failure_of(span, attributes)
    filtered = bool(stops & FILTER_STOPS or (FILTERED.search(failure) and not OUTAGE.search(failure)))
    call = ModelCall(
        model=as_text(first(attributes, *MODEL_KEYS)),
        system_prompt=request.system_prompt,
        input_tokens=_tokens(attributes, "input", "prompt"),
        output_tokens=_tokens(attributes, "output", "completion"),
        error="" if filtered else failure[:MAX_ERROR_LENGTH],
        filtered=filtered,
        output_seen=output_seen or bool(failure),  # a call that failed asked for nothing
    )
    formats = as_list(as_dict(decoded(attributes.get("model_request_parameters"))).get("output_tools"))
    return ModelSpan(span, place, call, request, readable, [as_text(as_dict(tool).get("name")) for tool in formats])


def _is_streamed_text(attributes: Attributes, request: ModelRequest, outputs: list[Any]) -> bool:
    """`langfuse.openai` records a chat stream as bare text exactly when it has no tool call.

    Bare text from anyone else proves nothing: the application may have kept only the text of the answer.
    """
    settings = as_dict(decoded(attributes.get("langfuse.observation.model.parameters")))
    by_langfuse_openai = settings.keys() >= {"temperature", "top_p", "frequency_penalty", "presence_penalty"}
    is_masked = not request.has_messages or any(map(is_placeholder, outputs))
    return by_langfuse_openai and bool(outputs) and not is_masked


def _stops(attributes: Attributes, outputs: list[Any]) -> set[str]:
    reasons = stop_reasons(outputs)
    for key in STOP_KEYS:
        value = decoded(attributes.get(key))
        reasons += map(as_text, as_list(value) or [value])
    return {reason.strip('"').lower() for reason in reasons}  # SDK 5 writes metadata as JSON


def failure_of(span: ReadableSpan, attributes: Attributes) -> str:
    """Why the call failed, or "" if it did not."""
    if span.status.is_ok and attributes.get("langfuse.observation.level") != "ERROR" and "error.type" not in attributes:
        return ""
    messages = [attributes.get("langfuse.observation.status_message"), span.status.description]
    messages += [(event.attributes or {}).get("exception.message") for event in span.events]
    return next(filter(None, map(as_text, [*messages, attributes.get("error.type")])), "ERROR")


def _tokens(attributes: Attributes, word: str, older_word: str) -> int:
    usage = as_dict(decoded(attributes.get("langfuse.observation.usage_details")))
    counts = [
        first(usage, word, f"{word}_tokens", f"{older_word}_tokens"),
        first(attributes, f"gen_ai.usage.{word}_tokens", f"gen_ai.usage.{older_word}_tokens"),
        attributes.get(f"llm.token_count.{older_word}"),
    ]
    return next((count for count in counts if isinstance(count, int) and count > 0), 0)
