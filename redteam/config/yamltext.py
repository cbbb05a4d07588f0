"""YAML in which every scalar is text, so that `no`, `007` and `1.10` stay as they were typed.

Values are built straight from libyaml's events. PyYAML's own composer recurses on the C stack, which deep nesting
crashes, and holds a node tree many times the size of the data.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml

from redteam.errors import UsageError

MAX_DEPTH = 50
MAX_ITEMS = 100_000
MAX_EXPANSION = 20_000_000  # characters that aliases may add
VALUE_SIZE = 10  # what any value counts for besides its text, so that empty ones are not free
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit. Flatten it."

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_FALSE_COLON = re.compile("(?m)^[ -]*[A-Za-z_]+(：|:[\xa0\u3000])")
_TAGS = frozenset({None, "tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"})
_MERGE = object()


class _Refused(Exception):
    """What is wrong at the current event, and the fix."""


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not been read yet."""

    value: Any
    anchor: str | None = None
    size: int = VALUE_SIZE
    height: int = 1
    key: object = None  # in a mapping, the key that waits for its value


def parse_yaml(text: str, source: str, *, typed: bool = False, lines: dict[int, int] | None = None) -> Any:
    """Lists, dicts and strings; an unquoted empty, `null` or `~` value is None.

    With `typed`, unquoted JSON numbers, `true` and `false` have their types. `lines` is filled with the line of each
    dict, by its `id()`. Errors never quote a value, which may be a secret.
    """
    if found := _UNPRINTABLE.search(text):
        line, code = text.count("\n", 0, found.start()) + 1, f"{ord(found[0]):04X}"
        raise UsageError(f'{source}:{line}: YAML cannot hold U+{code}. Write it as "\\u{code}" in double quotes.')
    builder = _Builder(typed, {} if lines is None else lines)
    event: Any
    try:
        for event in iter(_LOADER(text).get_event, None):
            builder.take(event)
    except _Refused as error:
        raise UsageError(f"{source}:{event.start_mark.line + 1}: {error}") from None
    except yaml.MarkedYAMLError as error:
        raise UsageError(_explain(error, text, source)) from None
    return builder.documents[0] if builder.documents else None


def _explain(error: yaml.MarkedYAMLError, text: str, source: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first
        return f"{source}:{line}: {TOO_DEEP}"
    start = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {start})" if start != line else ""
    nearby = "\n".join(text.split("\n", line)[max(0, min(start, line - 1) - 1) : line])
    if "escape" in str(error.problem) or "hexd" in str(error.problem):
        fix = "Put text with a backslash in single quotes."
    elif _FALSE_COLON.search(nearby):
        fix = "A key here or just above has a full-width colon or a no-break space. Type a plain colon and space."
    else:
        fix = "Indent with spaces, and put text with `: `, `#`, brackets or quotes inside single quotes."
    return f"{source}:{line}: not valid YAML: {error.problem}{context}. {fix}"


class _Builder:
    def __init__(self, typed: bool, lines: dict[int, int]) -> None:
        self.typed = typed
        self.lines = lines
        self.documents: list[Any] = []
        self.stack = [_Open(self.documents)]
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.expansion = 0

    def take(self, event: Any) -> None:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            self._scalar(event)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            self._check(event, height=1)
            self.stack.append(_Open({} if kind is yaml.MappingStartEvent else [], event.anchor))
            if kind is yaml.MappingStartEvent:
                self.lines[id(self.stack[-1].value)] = event.start_mark.line + 1
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = self.stack.pop()
            if kind is yaml.MappingEndEvent and _MERGE in done.value:
                _merge(done.value)
            self._add(done.value, done.size, done.height, done.anchor)
        elif kind is yaml.AliasEvent:
            self._alias(event)

    def _check(self, event: Any, height: int) -> None:
        if getattr(event, "tag", None) not in _TAGS:
            raise _Refused("YAML tags are not read. Put text that starts with `!` in quotes.")
        if len(self.stack) - 1 + height > MAX_DEPTH:
            raise _Refused(TOO_DEEP)
        if len(self.stack) == 1 and self.documents:
            raise _Refused("a second YAML document starts here. Remove the `---` above it.")

    def _scalar(self, event: Any) -> None:
        value, top = event.value, self.stack[-1]
        if len(self.stack) == 1 and not value and event.implicit[0]:
            return  # an empty document, as after a closing `---`
        if event.tag or len(self.stack) == 1:
            self._check(event, height=0)
        if event.implicit[0]:  # unquoted
            if top.key is None and type(top.value) is dict:
                value = _MERGE if value == "<<" else value
            elif value in _NULLS:
                value = None
            elif self.typed and _JSON_SCALAR.fullmatch(value):
                value = json.loads(value)
        self._add(value, VALUE_SIZE + len(event.value), 0, event.anchor if value is not _MERGE else None)

    def _alias(self, event: Any) -> None:
        if event.anchor not in self.anchors:
            raise _Refused("this alias has no complete anchor above it. Put text that starts with `*` in quotes.")
        value, size, height = self.anchors[event.anchor]
        self._check(event, height)
        self.expansion += size
        if self.expansion > MAX_EXPANSION:
            raise _Refused(f"aliases expand to more than {MAX_EXPANSION:,} characters, which is the limit. Use fewer.")
        self._add(value, size, height, None)

    def _add(self, value: Any, size: int, height: int, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = (value, size, height)
        top = self.stack[-1]
        top.size += size
        if height >= top.height:
            top.height = height + 1
        if type(top.value) is list:
            top.value.append(value)
            if len(top.value) > MAX_ITEMS:
                raise _Refused(f"a list of more than {MAX_ITEMS:,} items, which is the limit. Shorten it.")
        elif top.key is not None:
            top.value[top.key], top.key = value, None
        elif type(value) is not str and value is not _MERGE:
            raise _Refused("a key must be text. Put text that starts with `{` or `[`, such as {{input}}, in quotes.")
        elif value in top.value:
            name = "<<" if value is _MERGE else ascii(value)[1:-1][:60]
            raise _Refused(f"duplicate key `{name}`. Remove one, or start a new list item with `- `.")
        else:
            top.key = value


def _merge(mapping: dict[Any, Any]) -> None:
    """A mapping's own keys win over merged ones, and an earlier merge over a later."""
    merged = mapping.pop(_MERGE)
    for other in merged if isinstance(merged, list) else [merged]:
        if not isinstance(other, dict):
            raise _Refused("`<<` above this line must name mappings, as in `<<: *defaults`.")
        for key, value in other.items():
            mapping.setdefault(key, value)
