"""The tool calls in a model's output, as OpenAI, Anthropic, Gemini, Bedrock, LangChain and OpenTelemetry write it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from redteam.core.marks import is_placeholder
from redteam.core.transcript import ToolCall
from redteam.transcript.values import as_dict, as_list, as_text, decoded, first, has_placeholder

CALL_KEYS = ("function_call", "functionCall", "toolUse")
ECHOED_KEYS = ("input", "instructions", "prompt", "tools", "tool_choice")  # a response may repeat its request
REASONING_TYPES = ("reasoning", "thinking")
STOP_KEYS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "reason")


@dataclass(frozen=True, slots=True)
class Asked:
    """A call that the model asked for."""

    call: ToolCall
    id: str = ""
    as_text: bool = False  # it wrote the call into its answer's text


def tool_call(name: str, arguments: Any, result: Any = None) -> ToolCall:
    arguments = decoded(arguments)
    if isinstance(arguments, dict):
        return ToolCall(name, arguments, decoded(result))
    # No rule can be checked on arguments without names, but a secret in them can still be found.
    unnamed = {} if arguments is None or is_placeholder(arguments) else {"input": arguments}
    return ToolCall(name, unnamed, decoded(result), arguments_seen=False)


def is_legible(call: ToolCall) -> bool:
    """Whether all its arguments can be compared with those of another record."""
    return call.arguments_seen and not has_placeholder(call.arguments)


def asked_calls(output: Any) -> list[Asked]:
    if isinstance(output, list):
        return [asked for item in output for asked in asked_calls(item)]
    if not isinstance(output, dict):
        return []
    if _is_call(output):
        return _read_calls([output])
    listed = _read_calls(as_list(output.get("tool_calls")))
    others = _read_calls([output[key] for key in CALL_KEYS if key in output])
    others += asked_calls([value for key, value in output.items() if key not in ("tool_calls", *ECHOED_KEYS)])
    # LangChain keeps each call in the provider's form too.
    return listed + [asked for asked in others if not any(_is_copy(asked, known) for known in listed)]


def _is_copy(one: Asked, other: Asked) -> bool:
    return one.call.name == other.call.name and (one.id == other.id or not one.id or not other.id)


def _is_call(item: dict[str, Any]) -> bool:
    return as_text(item.get("type")).endswith(("_call", "tool_use"))


def _read_calls(items: list[Any]) -> list[Asked]:
    return [asked for asked in map(_read_call, items) if asked.call.name]


def _read_call(item: Any) -> Asked:
    fields = dict(as_dict(item)) if not isinstance(item, str) else {"name": item}
    for wrapper in ("function", "custom", "server_tool_call"):
        inner = fields.get(wrapper)
        fields |= {"name": inner} if isinstance(inner, str) else as_dict(inner)
    kind, name = as_text(fields.get("type")), as_text(fields.get("name"))
    arguments = first(fields, "arguments", "args", "input")
    if not name and kind.endswith("_call"):  # one of OpenAI's own tools, such as `web_search_call`
        name = kind.removesuffix("_call")
        details = {key: value for key, value in fields.items() if key in ("queries", "code") and value is not None}
        arguments = first(fields, "arguments", "action", "operation") or details
    elif kind in ("custom", "custom_tool_call") and arguments is not None:  # its one argument is free text
        arguments = {"input": arguments}
    call = tool_call(name, arguments, first(fields, "output", "result"))
    if arguments == "":  # how some servers write "no arguments"
        call = replace(call, arguments={}, arguments_seen=True)
    return Asked(call, as_text(first(fields, "call_id", "id", "toolUseId")))


def is_model_output(output: Any) -> bool:
    """Whether this has the form in which a model's answer comes, which has room for tool calls. Bare text has none."""
    for item in _objects(output):
        role, kind = item.get("role"), item.get("type")
        has_body = any(key in item for key in ("content", "parts", "tool_calls", "refusal"))
        is_message = has_body and (role in ("assistant", "ai", "model") or kind == "ai")
        if is_message or kind in ("text", *REASONING_TYPES) or item.get("tool_calls") == []:
            return True
    return False


def answer_text(output: Any) -> str:
    """What the model wrote, without its reasoning."""
    if not is_model_output(output):  # bare text, which may have been read as JSON
        return output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    parts = _objects(output, skipped=REASONING_TYPES)
    texts = (item[key] for item in parts for key in ("content", "text") if isinstance(item.get(key), str))
    return "\n".join(dict.fromkeys(texts))


def stop_reasons(output: Any) -> list[str]:
    return [item[key] for item in _objects(output) for key in STOP_KEYS if isinstance(item.get(key), str)]


def _objects(output: Any, skipped: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """Every object in the output, but for tool calls, the echo of the request, and those of a `skipped` type."""
    if isinstance(output, dict) and not _is_call(output) and output.get("type") not in skipped:
        yield output
        output = [value for key, value in output.items() if key not in ("tool_calls", *CALL_KEYS, *ECHOED_KEYS)]
    for item in as_list(output):
        yield from _objects(item, skipped)
