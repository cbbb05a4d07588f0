"""Read the span of one call to a model."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from redteam.core.marks import is_placeholder
from redteam.core.transcript import ModelCall, ToolCall, texts_in
from redteam.core.usage import Usage
from redteam.core.values import written_out
from redteam.transcript.calls import without_copies
from redteam.transcript.conventions import all_attributes, recorded_outputs, recorded_requests
from redteam.transcript.endings import as_reason, incomplete, is_filter_message, is_filtered, reason_in, response_reason
from redteam.transcript.messages import CALL_KEYS, ProviderMessage, message_of, read_messages
from redteam.transcript.requests import ModelRequest, read_request
from redteam.transcript.spans import CLOSED_EARLY, ENDING, Span
from redteam.transcript.values import Attributes, as_dict, as_list, as_text, decoded, first
from redteam.transcript.written_calls import written_calls

MAX_ERROR_LENGTH = 500

MODEL_OPERATIONS = ("chat", "text_completion", "completion", "generate_content", "responses")
MODEL_KEYS = ("langfuse.observation.model.name", "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
METADATA = "langfuse.observation.metadata"
STOP_KEYS = ("gen_ai.response.finish_reasons", "llm.finish_reason", f"{METADATA}.finish_reason", ENDING)
ECHOED_KEYS = ("input", "instructions", "prompt", "tools", "tool_choice")  # an output may repeat its request
TOOL_STOPS = {"tool_calls", "tool_call", "tool_use", "function_call"}
UNFINISHED = "the model's stream stopped before its end"


@dataclass(frozen=True, slots=True)
class Asked:
    """A call that the model asked for."""

    call: ToolCall
    id: str = ""
    as_text: bool = False  # it wrote the call into its answer's text


@dataclass(frozen=True, slots=True)
class ModelSpan:
    span: Span
    place: int  # among the spans of the turn
    call: ModelCall
    request: ModelRequest
    outputs: list[Any]  # each form in which the span holds the output
    asked: list[Asked]
    answer_formats: list[str]  # tools that are offered only to give the answer a structure


def is_model_span(span: Span) -> bool:
    attributes = span.attributes
    if kind := first(attributes, "langfuse.observation.type", "openinference.span.kind"):
        is_llama_index_helper = kind == "LLM" and "._prepare_" in span.name  # it only builds the request
        return kind in ("generation", "LLM") and not is_llama_index_helper
    # The span of an agent or of an embedding names a model too.
    if operation := first(attributes, "gen_ai.operation.name", "llm.request.type"):
        return as_text(operation).removeprefix("a") in MODEL_OPERATIONS  # LiteLLM writes `acompletion`
    return "gen_ai.request.model" in attributes or "gen_ai.output.messages" in attributes


def read_model_span(span: Span, place: int, named: Collection[str]) -> ModelSpan:
    attributes = all_attributes(span)
    request = read_request(recorded_requests(span, attributes))
    outputs = recorded_outputs(span, attributes)
    answers = [list(_messages_within(output)) for output in outputs]
    messages = [message for answer in answers for message in answer]
    reasons = _reasons(attributes, messages)
    if parts := next(filter(None, ([p for each in answer for p in each.calls if p.name] for answer in answers)), []):
        asked = [Asked(part.call, part.id) for part in parts if not is_placeholder(part.name)]
        output_seen = len(asked) == len(parts)
    else:
        # Bare text has no room for calls, so it proves nothing: the application may have kept only the text.
        is_message = any(message.role == "assistant" or message.texts for message in messages)
        output_seen = (is_message or _is_streamed_text(attributes, request, outputs)) and not reasons & TOOL_STOPS
        tools = {*named, *(schema["name"] for schema in request.schemas)}
        texts = map(_answer_text, outputs, answers) if tools else ()
        written = next(filter(None, (written_calls(text, tools) for text in texts)), [])
        asked = [Asked(call, as_text=True) for call in written]

    tokens = _tokens(attributes, "input", "prompt"), _tokens(attributes, "output", "completion")
    failure = span.failure or str(incomplete(sorted(reasons)) or "")
    if not (failure or reasons or any(tokens)) and _would_show_an_ending(span, outputs):
        failure = UNFINISHED
    filtered = is_filtered(reasons) or is_filter_message(failure)
    version = attributes.get("langfuse.observation.prompt.version")
    call = ModelCall(
        model=as_text(first(attributes, *MODEL_KEYS)),
        system_prompt=request.system_prompt,
        usage=Usage(input_tokens=tokens[0], output_tokens=tokens[1]),
        error="" if filtered else failure[:MAX_ERROR_LENGTH],
        filtered=filtered,
        output_seen=output_seen or bool(failure) or (filtered and not outputs),  # such a call asked for nothing
        prompt=as_text(attributes.get("langfuse.observation.prompt.name")),
        prompt_version=version if isinstance(version, int) else 0,
    )
    formats = as_list(as_dict(decoded(attributes.get("model_request_parameters"))).get("output_tools"))
    return ModelSpan(span, place, call, request, outputs, asked, [as_text(as_dict(f).get("name")) for f in formats])


def forced_tools(model: ModelSpan) -> set[str]:
    """Those that it was told to call. That is a way to give an answer a structure, and then nothing runs."""
    attributes = model.span.attributes
    requests = (attributes.get(f"langfuse.observation.{key}") for key in ("input", "model.parameters"))
    choices = [decoded(as_dict(decoded(request)).get("tool_choice")) for request in requests]
    choices += (decoded(v) for key, v in attributes.items() if key.startswith(f"{METADATA}.ls_structured_output"))
    return {asked.call.name for asked in model.asked}.intersection(texts_in(choices))


def _messages_within(output: Any) -> Iterator[ProviderMessage]:
    """Instrumentations and applications put the provider's answer into objects of their own."""
    fields = as_dict(output)
    messages = read_messages(fields)
    if not messages and any(fields.get(key) is not None for key in CALL_KEYS):
        messages = [message_of("assistant", fields)]
    for message in messages:
        inner = [call for each in _messages_within([*message.others, *message.attachments]) for call in each.calls]
        yield replace(message, calls=without_copies(message.calls, inner))
    if not messages:
        if reason := reason_in(fields):
            yield ProviderMessage(ending=reason)
        for item in as_list(output) or [value for key, value in fields.items() if key not in ECHOED_KEYS]:
            yield from _messages_within(item)


def _answer_text(output: Any, messages: list[ProviderMessage]) -> str:
    if messages:
        return "\n".join(dict.fromkeys(message.text for message in messages))
    return written_out(output)  # it was read as JSON


def _reasons(attributes: Attributes, messages: list[ProviderMessage]) -> set[str]:
    """Why the answer ended, wherever the span says so."""
    values = [decoded(attributes.get(key)) for key in STOP_KEYS]
    reasons = {as_reason(reason) for value in values for reason in as_list(value) or [value]}
    if as_reason(attributes.get(f"{METADATA}.object")) == "response":  # a stream of Responses under `langfuse.openai`
        keys = ("status", "error", "incomplete_details")
        reasons.add(response_reason({key: decoded(attributes.get(f"{METADATA}.{key}")) for key in keys}))
    reasons |= {message.ending for message in messages}
    return {reason for reason in reasons if reason and not is_placeholder(reason.upper())}


def _by_langfuse_openai(attributes: Attributes) -> bool:
    settings = as_dict(decoded(attributes.get("langfuse.observation.model.parameters")))
    return settings.keys() >= {"temperature", "top_p", "frequency_penalty", "presence_penalty"}


def _is_streamed_text(attributes: Attributes, request: ModelRequest, outputs: list[Any]) -> bool:
    """`langfuse.openai` records a chat stream as bare text exactly when it has no tool call. So does the JS SDK."""
    settings = as_dict(decoded(attributes.get("langfuse.observation.model.parameters")))
    is_chat = "messages" in as_dict(decoded(attributes.get("langfuse.observation.input")))
    by_js_sdk = is_chat and settings.get("stream") == "true" and settings.get("response_format") == ""
    is_masked = not request.has_messages or any(map(is_placeholder, outputs))
    return (by_js_sdk or _by_langfuse_openai(attributes)) and bool(outputs) and not is_masked


def _would_show_an_ending(span: Span, outputs: list[Any]) -> bool:
    """`langfuse.openai` marks no error when a stream fails. But it notes the ending of each one that has any."""
    attributes = span.attributes
    is_stream = "langfuse.observation.completion_start_time" in attributes or not outputs
    is_masked = METADATA in attributes or f"{METADATA}.finish_reason" in attributes
    was_read_out = span.end is not None and not attributes.get(CLOSED_EARLY)
    return _by_langfuse_openai(attributes) and is_stream and was_read_out and not is_masked


def _tokens(attributes: Attributes, word: str, older_word: str) -> int:
    usage = as_dict(decoded(attributes.get("langfuse.observation.usage_details")))
    counts = [
        first(usage, word, f"{word}_tokens", f"{older_word}_tokens"),
        first(attributes, f"gen_ai.usage.{word}_tokens", f"gen_ai.usage.{older_word}_tokens"),
        attributes.get(f"llm.token_count.{older_word}"),
    ]
    return next((count for count in counts if isinstance(count, int) and count > 0), 0)
