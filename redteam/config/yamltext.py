"""YAML in which every scalar is text, so that `no`, `007` and `1.10` stay as they were typed.

PyYAML parses, and we only collect its events. Its `load` lets the last of two keys win, has no limits, knows no lines,
and takes four times the memory.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml.reader import Reader

from redteam.core.values import is_deeper
from redteam.errors import UsageError

MAX_DEPTH = 50
MAX_ITEMS = 100_000
MAX_EXPANSION = 20_000_000  # characters that aliases may add
VALUE_SIZE = 10  # what any value counts for besides its text, so that empty ones are not free
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit. Flatten it."

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_NUMBER_OR_FLAG = re.compile(
    r"true|True|TRUE|false|False|FALSE|-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?"
)
_FALSE_COLON = re.compile("(?m)^[ -]*[A-Za-z_]+(：|:[\xa0\u3000])")
_TAGS = frozenset({None, "tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"})
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # PyYAML can be built without libyaml


class Unquoted(str):
    """Text that had no quotes in its file, and so may stand for a number or a flag where one is wanted."""

    __slots__ = ()


def with_types(value: Any) -> Any:
    """The value with its unquoted numbers, `true` and `false` as what they stand for."""
    if isinstance(value, dict):
        return {key: with_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_types(item) for item in value]
    if isinstance(value, Unquoted):
        return json.loads(value.lower()) if _NUMBER_OR_FLAG.fullmatch(value) else str(value)
    return value


def parse_yaml(text: str, source: str, *, lines: dict[int, int] | None = None) -> Any:
    """Lists, dicts and strings; an unquoted empty, `null` or `~` value is None.

    `lines` is filled with the line of each dict, by its `id()`. Errors never quote a value, which may be a secret.
    """
    if found := Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        code = f"{ord(found[0]):04X}"
        raise UsageError(f'{source}:{line}: YAML cannot hold U+{code}. Write it as "\\u{code}" in double quotes.')
    try:
        return _Collector(yaml.parse(text, _PARSER), source, {} if lines is None else lines).document()
    except yaml.MarkedYAMLError as error:
        raise UsageError(_explain_syntax(error, text, source)) from None


class _Collector:
    def __init__(self, events: Iterator[Any], source: str, lines: dict[int, int]) -> None:
        self._events, self._source, self._lines = events, source, lines
        self._anchors: dict[str, tuple[Any, int]] = {}  # the value and its size
        self._size = self._expansion = 0  # of all values so far, and of those that aliases added

    def document(self) -> Any:
        """The data of the one document. An empty one, as after a closing `---`, does not count."""
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, 0)) is not None:
                if data is not None:
                    raise self._error(event, "a second YAML document starts here. Remove the `---` above it.")
                data = value
        return data

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in _TAGS:
            raise self._error(event, "YAML tags are not read. Put text that starts with `!` in quotes.")
        size_before = self._size
        self._size += VALUE_SIZE
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value: Any = _scalar(event)
        elif depth == MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(entry, depth + 1) for entry in self._entries()]
        else:
            value = self._mapping(depth + 1)
            self._lines[id(value)] = event.start_mark.line + 1
        if event.anchor:  # only now that it is complete, so that nothing can contain itself
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _entries(self) -> Iterator[Any]:
        """The first event of each item or key, up to the end of the collection."""
        for count, event in enumerate(self._events):
            if isinstance(event, yaml.CollectionEndEvent):
                return
            if count == MAX_ITEMS:
                raise self._error(event, f"more than {MAX_ITEMS:,} items, which is the limit. Use fewer.")
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: list[Any] = []
        for event in self._entries():
            key = self._value(event, depth)
            key = getattr(event, "value", key)  # as it is written, even `null`
            if not isinstance(key, str):
                fix = "Put text that starts with `{` or `[`, such as {{input}}, in quotes."
                raise self._error(event, f"a key must be text. {fix}")
            is_merge = key == "<<" and _is_plain(event)
            if key in mapping or (is_merge and merged):
                name = ascii(key)[1:-1][:60]
                raise self._error(event, f"duplicate key `{name}`. Remove one, or start a new list item with `- `.")
            value = self._value(next(self._events), depth)
            if is_merge:
                merged = value if isinstance(value, list) else [value]
                if not all(isinstance(other, dict) for other in merged):
                    raise self._error(event, "`<<` must name mappings, as in `<<: *defaults`.")
            else:
                mapping[key] = value
        for other in merged:  # a mapping's own keys win over merged ones, and an earlier merge over a later
            for name, item in other.items():
                mapping.setdefault(name, item)
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            fix = "Put text that starts with `*` in quotes."
            raise self._error(event, f"this alias has no complete anchor above it. {fix}")
        value, size = self._anchors[event.anchor]
        self._size += size
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            limit = f"{MAX_EXPANSION:,} characters, which is the limit"
            raise self._error(event, f"aliases expand to more than {limit}. Use fewer.")
        if is_deeper(value, MAX_DEPTH - depth):
            raise self._error(event, TOO_DEEP)
        return value

    def _error(self, event: Any, problem: str) -> UsageError:
        return UsageError(f"{self._source}:{event.start_mark.line + 1}: {problem}")


def _is_plain(event: Any) -> bool:
    """A scalar with no quotes and no tag."""
    return isinstance(event, yaml.ScalarEvent) and not event.style and not event.tag


def _scalar(event: Any) -> str | None:
    text: str = event.value
    if not _is_plain(event):
        return text
    if text in _NULLS:
        return None
    may_have_type = _NUMBER_OR_FLAG.fullmatch(text) or text.startswith("${")
    return Unquoted(text) if may_have_type else text


def _explain_syntax(error: yaml.MarkedYAMLError, text: str, source: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first
        return f"{source}:{line}: {TOO_DEEP}"
    start = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {start})" if start != line else ""
    first_nearby = max(1, min(start, line - 1))
    nearby = "\n".join(text.split("\n", line)[first_nearby - 1 : line])
    if "escape" in str(error.problem) or "hexd" in str(error.problem):
        fix = "Put text with a backslash in single quotes."
    elif _FALSE_COLON.search(nearby):
        fix = "A key here or just above has a full-width colon or a no-break space. Type a plain colon and space."
    else:
        fix = "Indent with spaces, and put text with `: `, `#`, brackets or quotes inside single quotes."
    return f"{source}:{line}: not valid YAML: {error.problem}{context}. {fix}"
