"""Where each convention keeps a model call's request and output. Flat attributes are put back into messages."""

from typing import Any

from redteam.transcript.spans import Span
from redteam.transcript.values import Attributes, as_dict, as_list, as_text, decoded, entries, first

INPUT_KEYS = ("langfuse.observation.input", "gen_ai.input.messages", "input.value", "gen_ai.prompt")
OUTPUT_KEYS = ("langfuse.observation.output", "gen_ai.output.messages", "output.value", "gen_ai.completion")
LOGFIRE_KEYS = {  # its own names, and the usual ones
    "request_data": "input.value",
    "input": "input.value",
    "response_data": "output.value",
    "response": "output.value",
    "output": "output.value",
}
ROLE_OF_EVENT = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def all_attributes(span: Span) -> dict[str, Any]:
    """With Logfire's under their usual names, and those of the events in which GenAI content may be kept."""
    attributes = dict(span.attributes)
    if "logfire.span_type" in attributes:
        attributes = {usual: attributes[own] for own, usual in LOGFIRE_KEYS.items() if own in attributes} | attributes
    for name, fields in span.events:
        if name.startswith(("gen_ai.content.", "gen_ai.client.")):
            attributes |= fields
    return attributes


def recorded_requests(span: Span, attributes: Attributes) -> list[Any]:
    tools = as_list(decoded(attributes.get("gen_ai.tool.definitions")))
    tools += [decoded(tool.get("tool.json_schema")) for tool in entries(attributes, "llm.tools")]
    tools += entries(attributes, "llm.request.functions")
    tools += as_list(as_dict(decoded(attributes.get("model_request_parameters"))).get("function_tools"))
    instructions = decoded(attributes.get("gen_ai.system_instructions"))
    if isinstance(instructions, dict):  # no list of parts, but a prompt that is written in JSON
        instructions = attributes["gen_ai.system_instructions"]
    return [
        {"instructions": instructions, "tools": tools},
        *(decoded(attributes.get(key)) for key in INPUT_KEYS),
        _flat_messages(attributes, "llm.input_messages", "gen_ai.prompt"),
        [
            {"role": ROLE_OF_EVENT[name], **body, **({"tool_call_id": body["id"]} if "id" in body else {})}
            for name, body in _events(span, attributes)
            if name in ROLE_OF_EVENT
        ],
    ]


def recorded_outputs(span: Span, attributes: Attributes) -> list[Any]:
    """Each form in which the span holds the output, the fullest first."""
    choices = [
        {**body, "message": {"role": "assistant", **as_dict(decoded(body.get("message")))}}
        for name, body in _events(span, attributes)
        if name == "gen_ai.choice"
    ]
    outputs = [decoded(attributes.get(key)) for key in OUTPUT_KEYS]
    outputs += [_flat_messages(attributes, "llm.output_messages", "gen_ai.completion"), choices]
    return [output for output in outputs if output]


def _events(span: Span, attributes: Attributes) -> list[tuple[str, dict[str, Any]]]:
    """One event a message: on the span, or as early versions of Pydantic AI list them in an attribute."""
    events = [(name, as_dict(decoded(body.get("gen_ai.event.content"))) or dict(body)) for name, body in span.events]
    listed = map(as_dict, as_list(decoded(attributes.get("events"))))
    return events + [(as_text(body.get("event.name")), body) for body in listed]


def _flat_messages(attributes: Attributes, *prefixes: str) -> list[dict[str, Any]]:
    """Of OpenInference, and of Traceloop before it took up `gen_ai.output.messages`."""
    return [_message(_without("message.", flat)) for prefix in prefixes for flat in entries(attributes, prefix)]


def _message(flat: dict[str, Any]) -> dict[str, Any]:
    message: dict[str, Any] = {key: flat[key] for key in ("content", "tool_call_id", "finish_reason") if key in flat}
    message["role"] = flat.get("role", "assistant")
    if parts := entries(flat, "contents"):
        message["content"] = [_without("message_content.", part) for part in parts]
    if calls := entries(flat, "tool_calls"):
        message["tool_calls"] = [_without("function.", _without("tool_call.", call)) for call in calls]
    if name := first(flat, "function_call_name", "function_call.name"):
        arguments = first(flat, "function_call_arguments_json", "function_call.arguments")
        message["function_call"] = {"name": name, "arguments": arguments}
    return message


def _without(prefix: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in fields.items()}
