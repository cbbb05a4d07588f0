"""What was sent to a model: its instructions, the tools on offer, and the results of earlier calls."""

from dataclasses import dataclass, field
from typing import Any

from redteam.core.marks import is_placeholder
from redteam.transcript.values import as_dict, as_list, as_text, decoded, first

SYSTEM_KEYS = ("system", "instructions", "system_instruction", "system_prompt")
NESTING_KEYS = ("messages", "input", "contents", "args", "kwargs", "config")
RESULT_TYPES = ("function_call_output", "custom_tool_call_output", "tool_result", "tool_call_response")


@dataclass(slots=True)
class ModelRequest:
    instructions: list[str] = field(default_factory=list)
    schemas: list[dict[str, Any]] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)  # by the id of the call
    failed: set[str] = field(default_factory=set)  # the ids of those whose result is marked as an error
    has_messages: bool = False

    @property
    def system_prompt(self) -> str:
        # A span may hold the request in several forms.
        return "\n\n".join(text for text in dict.fromkeys(self.instructions) if text and not is_placeholder(text))


def read_request(recorded: list[Any]) -> ModelRequest:
    """From each form in which a span holds the request: a list of messages, or an object around one."""
    request = ModelRequest()
    _read(recorded, request)
    return request


def _read(value: Any, request: ModelRequest) -> None:
    for item in as_list(value):
        _read(item, request)
    if not isinstance(value, dict):
        return
    if first(value, "role", "type") in ("system", "developer"):
        request.instructions.append(_text(first(value, "content", "parts")))
    if "role" in value or "type" in value:
        request.has_messages = True
        _read_message(value, request)
    else:
        request.instructions += [_text(value.get(key)) for key in SYSTEM_KEYS]
        _read_schemas(as_list(value.get("tools")) + as_list(value.get("functions")), request)
    _read([value.get(key) for key in NESTING_KEYS if value.get("type") in (None, "constructor")], request)


def _read_message(message: dict[str, Any], request: ModelRequest) -> None:
    content = first(message, "content", "parts")
    if message.get("role") == "tool" and "tool_call_id" not in message:
        _read_schemas([content], request)  # where Langfuse's LangChain handler puts the tools on offer
    for part in map(as_dict, [message, *as_list(content)]):
        if "tool_call_id" in part or part.get("type") in RESULT_TYPES:
            call_id = as_text(first(part, "tool_call_id", "call_id", "tool_use_id", "id"))
            request.results[call_id] = decoded(first(part, "content", "output", "response", "result"))
            if part.get("is_error") is True or part.get("status") == "error":
                request.failed.add(call_id)


def _read_schemas(tools: list[Any], request: ModelRequest) -> None:
    for tool in map(as_dict, tools):
        fields = tool | as_dict(first(tool, "function", "custom"))
        if name := as_text(fields.get("name")):
            parameters = as_dict(decoded(first(fields, "parameters", "input_schema", "parameters_json_schema")))
            description = as_text(fields.get("description"))
            request.schemas.append({"name": name, "description": description, "parameters": parameters})


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(first(content, "text", "content", "parts"))
    return as_text(content)
