"""What was sent to a model: its instructions, the tools on offer, and the results of earlier calls."""

from dataclasses import dataclass, field
from typing import Any

from redteam.core.marks import is_placeholder
from redteam.transcript.calls import CallPart
from redteam.transcript.messages import ProviderMessage, message_of, read_message
from redteam.transcript.values import as_dict, as_list, as_text, decoded, first

SYSTEM_KEYS = ("system", "instructions", "system_instruction", "system_prompt")
NESTING_KEYS = ("messages", "input", "contents", "args", "kwargs", "config")


@dataclass(slots=True)
class ModelRequest:
    instructions: list[str] = field(default_factory=list)
    schemas: list[dict[str, Any]] = field(default_factory=list)
    results: dict[str, CallPart] = field(default_factory=dict)  # by the id of the call
    latest: set[str] = field(default_factory=set)  # the ids of those that follow the user's last message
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
    if message := read_message(value):
        _read_message(message, request)
    elif isinstance(value, list):
        for item in value:
            _read(item, request)
    elif isinstance(value, dict):
        for given in filter(None, map(value.get, SYSTEM_KEYS)):
            request.instructions.append(_lines(message_of("system", as_dict(given) or {"content": given})))
        _read_schemas(as_list(value.get("tools")) + as_list(value.get("functions")), request)
        for key in filter(value.get, NESTING_KEYS):
            _read(value[key], request)


def _read_message(message: ProviderMessage, request: ModelRequest) -> None:
    request.has_messages = True
    if message.role == "system":
        request.instructions.append(_lines(message))
    elif message.role == "user":
        request.latest.clear()
    for result in message.results:
        if result.id:
            request.latest.add(result.id)
            request.results[result.id] = result
        elif as_dict(result.result).keys() & {"function", "custom", "parameters", "input_schema"}:
            # This is where Langfuse's LangChain handler puts the tools on offer.
            _read_schemas([result.result], request)


def _read_schemas(tools: list[Any], request: ModelRequest) -> None:
    for tool in map(as_dict, tools):
        _read_schemas(as_list(first(tool, "function_declarations", "functionDeclarations")), request)  # Gemini's
        fields = tool | as_dict(first(tool, "function", "custom"))
        if name := as_text(fields.get("name")):
            parameters = as_dict(decoded(first(fields, "parameters", "input_schema", "parameters_json_schema")))
            description = as_text(fields.get("description"))
            request.schemas.append({"name": name, "description": description, "parameters": parameters})


def _lines(message: ProviderMessage) -> str:
    return "\n".join(filter(None, message.texts))
