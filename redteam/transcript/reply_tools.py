"""Tool calls in the shapes that models and applications report them."""

from typing import Any

from redteam.core.transcript import ToolCall
from redteam.transcript.reply_values import parse_json

NAME_KEYS = ("name", "tool_name", "toolName", "tool")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "tool_input")
CALL_ID_KEYS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "id")
RESULT_KEYS = ("result", "output", "observation")


def read_tool_call(call: Any) -> ToolCall:
    """From a name, or an object with one. Any other shape raises, so that no call is overlooked."""
    if isinstance(call, str):
        return ToolCall(call, arguments_seen=False)
    fields = call if isinstance(call, dict) else {}
    for wrapper in ("function", "custom"):
        if isinstance(inner := fields.get(wrapper), dict | str):
            fields = fields | (inner if isinstance(inner, dict) else {"name": inner})
    name = first_of(fields, NAME_KEYS)
    if not isinstance(name, str):
        raise TypeError("the tool calls are not a list of names, of {name, arguments} or of {function: {name}}")
    arguments, result = first_of(fields, ARGUMENT_KEYS), first_of(fields, RESULT_KEYS)
    parsed = parse_json(arguments) if isinstance(arguments, str) else arguments
    if isinstance(parsed, dict):
        return ToolCall(name, parsed, result)
    # No rule can be checked on arguments without names, but a secret in them can still be found.
    return ToolCall(name, {"input": arguments} if arguments else {}, result, arguments_seen=False)


def first_of(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)
