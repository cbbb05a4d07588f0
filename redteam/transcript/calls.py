"""A tool call, or its result, as a provider, a framework or an application writes it."""

from dataclasses import dataclass
from typing import Any

from redteam.core.marks import is_placeholder
from redteam.core.transcript import ToolCall
from redteam.transcript.values import WORDS, as_dict, as_text, decoded, first, first_text, has_placeholder

NAME_KEYS = ("name", "tool_name", "toolName", "toolCallName", "tool")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "tool_input")
ID_KEYS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
RESULT_KEYS = ("result", "output", "observation", "content", "response", "errorText")
RESULT_TYPES = ("_call_output", "tool_result", "tool-result", "tool-return", "tool_call_response")
UNREADABLE = "the tool calls are not a list of names, of {name, arguments} or of {function: {name}}"


@dataclass(frozen=True, slots=True)
class CallPart:
    """What one message or event says of a call. A result, or more of the arguments, may come without the name."""

    id: str = ""
    name: str = ""
    arguments: Any = None  # by name, or as JSON text
    result: Any = None
    failed: bool = False
    hosted: bool = False
    index: object = None  # in a stream, the parts of one call may share this in place of an id
    is_delta: bool = False  # its arguments continue those of the part before

    @property
    def call(self) -> ToolCall:
        arguments = {} if self.arguments == "" else decoded(self.arguments)  # some servers write "" for none
        is_named = isinstance(arguments, dict)
        if not is_named:  # no rule can be checked on such arguments, but a secret in them can still be found
            arguments = {} if arguments is None or is_placeholder(arguments) else {"input": arguments}
        result = decoded(self.result)
        return ToolCall(self.name, arguments, result, arguments_seen=is_named, failed=self.failed, hosted=self.hosted)


def part_type(part: Any) -> str:
    return first_text(as_dict(part), "type", "part_kind")


def is_call(kind: str, part: dict[str, Any]) -> bool:
    return kind in WORDS["call_parts"] or is_hosted(kind, part)


def is_hosted(kind: str, part: dict[str, Any]) -> bool:
    """Providers keep adding hosted tools, so their types are known by the ending. An application's may end so too."""
    if kind in WORDS["call_parts"] or not kind.endswith(("_call", "_tool_use", "-tool-call")):
        return False
    return bool(part.keys() & {*ID_KEYS, "action", "arguments"}) and not first_text(part, "reply", "answer", "text")


def is_result(kind: str) -> bool:
    return kind.endswith(RESULT_TYPES)


def read_call(item: Any) -> CallPart:
    """From a name, or an object. The part has no name if `item` is neither."""
    fields = {"name": item} if isinstance(item, str) else dict(as_dict(item))
    kind = part_type(fields)
    hosted = is_hosted(kind, fields)
    for wrapper in ("function", "custom", "server_tool_call"):
        inner = fields.get(wrapper)
        fields |= {"name": inner} if isinstance(inner, str) else as_dict(inner)
    name, arguments = first_text(fields, *NAME_KEYS), first(fields, *ARGUMENT_KEYS)
    if hosted and not name:  # one of OpenAI's own, such as `web_search_call`
        name = as_text(fields.get("type")).removesuffix("_call")
        details = {key: fields[key] for key in ("queries", "code") if fields.get(key) is not None}
        arguments = first(fields, "arguments", "action", "operation") or details
    elif kind in ("custom", "custom_tool_call") and arguments is not None:  # its one argument is free text
        arguments = {"input": arguments}
    failed = fields.get("is_error") is True or fields.get("status") == "error" or bool(fields.get("errorText"))
    call_id = str(first(fields, *ID_KEYS) or "")
    return CallPart(call_id, name, arguments, first(fields, *RESULT_KEYS), failed, hosted, fields.get("index"))


def read_result(item: Any) -> CallPart:
    part = read_call(item)
    return CallPart(part.id, result="" if part.result is None else part.result, failed=part.failed)


def read_tool_call(item: Any) -> ToolCall:
    """Raises TypeError if it has no name, so that no call is overlooked."""
    if not (part := read_call(item)).name:
        raise TypeError(UNREADABLE)
    return part.call


def without_copies(calls: list[CallPart], more: list[CallPart]) -> list[CallPart]:
    """Both lists as one. LangChain keeps each call in the provider's form too, where it may have no id."""
    known = {(call.name, call.id) for call in calls} | {(call.name, "") for call in calls}
    return calls + [call for call in more if (call.name, call.id) not in known]


def is_legible(call: ToolCall) -> bool:
    """Whether all its arguments can be compared with those of another record."""
    return call.arguments_seen and not has_placeholder(call.arguments)
