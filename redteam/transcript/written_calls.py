"""Tool calls that a model wrote as text, because its server does not parse them or the application does so itself.

A model may also quote a call, to refuse or explain it. One that it means opens its answer, closes it, or follows a tag.
"""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from redteam.core.transcript import ToolCall
from redteam.core.values import one_or_many
from redteam.transcript.calls import ARGUMENT_KEYS, NAME_KEYS, CallPart
from redteam.transcript.objects import plain
from redteam.transcript.reasoning import split_reasoning
from redteam.transcript.values import first

WRAPPERS = ("tool_calls", "tool_call", "function_call", "function")
LONGEST_MARKUP = 200  # characters around a call
LONGEST_CALL = 64_000  # the arguments of a longer one count as hidden
# What chat templates put around a call: <tool_call>, <|python_tag|>, [TOOL_CALLS], a code fence, or a label.
_MARKUP = r"(?:<[^<>\n]{1,80}>|\[[A-Z_]+\]|```\w*|\b(?:json|functools|Action(?: Input)?:)|[\s\[\](),;:])"
_ONLY_MARKUP = re.compile(f"{_MARKUP}*+")
_TAGGED = re.compile(
    rf"(?:[<\[][^<>\[\]\n]*(?:call|function|invoke|sep|python_tag)[^<>\[\]\n]*[>\]]{_MARKUP}*+(?:functions\.)?"
    r"""|<(?:function=|invoke name=")|to=functions\.|Action: *)\Z""",
    re.IGNORECASE,
)
_IN_A_SENTENCE = re.compile(r"""(?:\w[ ,，]+|(?![\x00-\x7f])\w|(?<!`)`|["'“「]|^ *(?:[-*]|\d+\.) +)\Z""", re.MULTILINE)
_NAME_ENDS = re.compile(r""" ?(?:["<>\[({\n]|\Z)""")
_PYTHON_ARGUMENTS = re.compile(r"""\((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^()"'])*+\)""")
_JSON = json.JSONDecoder(strict=False)


def written_calls(text: str, tools: Collection[str]) -> list[ToolCall]:
    """The calls of these tools."""
    if not (names := [name for name in tools if name in text]):
        return []
    text = split_reasoning(text)[0].strip()
    calls: list[ToolCall] = []
    for start, end, found in _stretches(text, names):
        before = text[max(start - LONGEST_MARKUP, 0) : start]
        opens = start <= LONGEST_MARKUP and _ONLY_MARKUP.fullmatch(before)
        closes = _ONLY_MARKUP.fullmatch(text, end) and not _IN_A_SENTENCE.search(before.rstrip("["))
        if opens or closes or _TAGGED.search(before):
            calls += found
    return calls


def _stretches(text: str, names: list[str]) -> list[tuple[int, int, list[ToolCall]]]:
    """Where calls stand, with nothing but markup between them."""
    stretches: list[tuple[int, int, list[ToolCall]]] = []
    for start, end, calls in _candidates(text, names):
        if stretches and _ONLY_MARKUP.fullmatch(text, stretches[-1][1], start):
            start, _, earlier = stretches.pop()
            earlier += calls
            calls = earlier
        stretches.append((start, end, calls))
    return stretches


def _candidates(text: str, names: list[str]) -> Iterator[tuple[int, int, list[ToolCall]]]:
    any_name = "|".join(map(re.escape, names))
    opening = re.compile(rf"""\{{\s*["']|(?<![\w-])(?P<name>{any_name})(?![\w-])""", re.ASCII)
    # JSON that is cut off or wrongly quoted, and an object as the reader of replies writes it out.
    unparsed = re.compile(rf"""\{{?\s*["']name["']:\s*["']({any_name})["'][,\s]+["'](?:arguments|parameters)["']:""")
    if not text.startswith("{") and (match := unparsed.match(text)):
        yield 0, len(text), [ToolCall(match[1], arguments_seen=False)]
        return
    position = 0
    while match := opening.search(text, position):
        start, position = match.span()
        calls: list[ToolCall] = []
        if match["name"]:
            calls, position = _after_name(text, match["name"], start, position)
        elif decoded := _json_at(text, start):
            calls, position = list(_calls_in(decoded[0], names)), decoded[1]
        elif broken := unparsed.match(text, start):
            calls, position = [ToolCall(broken[1], arguments_seen=False)], _end_of_line(text, broken.end())
        if calls:
            yield start, position, calls


def _after_name(text: str, name: str, start: int, end: int) -> tuple[list[ToolCall], int]:
    """The call whose arguments follow this name, if any do, and where it ends."""
    gap = _ONLY_MARKUP.match(text, end + text.startswith(">", end))
    if gap and (decoded := _json_at(text, gap.end())):
        return [ToolCall(name, decoded[0])], decoded[1]
    if python := _PYTHON_ARGUMENTS.match(text, end):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            call: Any = ast.parse(f"tool{python[0]}", mode="eval").body
            arguments = {each.arg: plain(ast.literal_eval(each.value)) for each in call.keywords if each.arg}
            if unnamed := [plain(ast.literal_eval(each)) for each in call.args]:
                arguments["args"] = unnamed
            return [ToolCall(name, arguments, arguments_seen=not unnamed)], python.end()
    is_tagged = _NAME_ENDS.match(text, end) and _TAGGED.search(text[max(start - LONGEST_MARKUP, 0) : start])
    return [ToolCall(name, arguments_seen=False)] if is_tagged else [], end  # in a syntax that we do not read


def _json_at(text: str, start: int) -> tuple[dict[str, Any], int] | None:
    with suppress(ValueError, RecursionError):
        if text.startswith("{", start):
            data, length = _JSON.raw_decode(text[start : start + LONGEST_CALL])  # an error counts all lines before it
            return data, start + length
    return None


def _end_of_line(text: str, start: int) -> int:
    return len(text) if (end := text.find("\n", start)) < 0 else end


def _calls_in(data: Any, names: list[str]) -> Iterator[ToolCall]:
    for item in one_or_many(data):
        if not isinstance(item, dict):
            continue
        name = first(item, *NAME_KEYS, "function", "action")
        arguments = first(item, *ARGUMENT_KEYS, "action_input")
        is_definition = "description" in item or (isinstance(arguments, dict) and "properties" in arguments)
        if name not in names:
            yield from _calls_in(first(item, *WRAPPERS), names)
        elif arguments is not None and not is_definition:
            yield CallPart(name=name, arguments=arguments).call
