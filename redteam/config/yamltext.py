"""YAML in which every scalar is text, so that `no`, `007` and `1.10` stay as they were typed."""

import json
import re
from typing import Any

import yaml
from yaml.composer import Composer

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
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_FALSE_COLON = re.compile("(?m)^[ -]*[A-Za-z_]+(：|:[\xa0\u3000])")
_TAGS = frozenset({None, "tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"})

# PyYAML can be built without libyaml. Its loader then has the Python composer already.
_BaseLoader: Any = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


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


def parse_yaml(text: str, source: str, *, typed: bool = False, lines: dict[int, int] | None = None) -> Any:
    """Lists, dicts and strings; an unquoted empty, `null` or `~` value is None.

    With `typed`, unquoted JSON numbers, `true` and `false` have their types. `lines` is filled with the line of each
    dict, by its `id()`. Errors never quote a value, which may be a secret.
    """
    if found := _UNPRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        code = f"{ord(found[0]):04X}"
        raise UsageError(f'{source}:{line}: YAML cannot hold U+{code}. Write it as "\\u{code}" in double quotes.')
    try:
        data = _TextLoader(text, source, {} if lines is None else lines).read()
    except yaml.MarkedYAMLError as error:
        raise UsageError(_explain_syntax(error, text, source)) from None
    return with_types(data) if typed else data


class _TextLoader(_BaseLoader, Composer):  # type: ignore[misc]
    """libyaml's parser under PyYAML's Python composer, since deep nesting crashes the composer in C.

    When a node ends, its children are replaced by their data: a whole tree of nodes is many times the data's size.
    """

    def __init__(self, text: str, source: str, lines: dict[int, int]) -> None:
        _BaseLoader.__init__(self, text)
        Composer.__init__(self)
        self.source = source
        self.lines = lines
        self.depth = 0
        self.expansion = 0

    def read(self) -> Any:
        """The data of the one document. An empty one, as after a closing `---`, does not count."""
        documents: list[yaml.Node] = []
        while Composer.check_node(self):
            node: Any = self.compose_document()
            if node.value == "" and not node.style:
                continue
            if documents:
                raise self._error(node, "a second YAML document starts here. Remove the `---` above it.")
            documents.append(node)
        return _data(documents[0]) if documents else None

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event: Any = self.peek_event()
        if type(index) is int and index >= MAX_ITEMS:
            raise self._error(event, f"a list of more than {MAX_ITEMS:,} items, which is the limit. Shorten it.")
        if isinstance(event, yaml.AliasEvent):
            return self._compose_alias()
        if event.tag not in _TAGS:
            raise self._error(event, "YAML tags are not read. Put text that starts with `!` in quotes.")
        if isinstance(event, yaml.ScalarEvent):
            scalar = self.get_event()
            node: yaml.Node = yaml.ScalarNode("", scalar.value, scalar.start_mark, style=scalar.style or scalar.tag)
        else:
            node = self._compose_collection(event)
        if event.anchor:
            self.anchors[event.anchor] = node  # only now that it is complete, so that nothing can contain itself
        return node

    def _compose_collection(self, event: yaml.Event) -> yaml.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        node: yaml.Node
        no_anchor: Any = None  # `compose_node` sets it afterwards
        if isinstance(event, yaml.SequenceStartEvent):
            node = self.compose_sequence_node(no_anchor)
            node.value = [_data(child) for child in node.value]
        else:
            node = self.compose_mapping_node(no_anchor)
            node.value = self._mapping(node.value)
            self.lines[id(node.value)] = node.start_mark.line + 1
        self.depth -= 1
        return node

    def _mapping(self, pairs: list[tuple[yaml.Node, yaml.Node]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: list[Any] = []
        for key, value in pairs:
            if not isinstance(key, yaml.ScalarNode):
                fix = "Put text that starts with `{` or `[`, such as {{input}}, in quotes."
                raise self._error(key, f"a key must be text. {fix}")
            is_merge = key.value == "<<" and not key.style
            if key.value in mapping or (is_merge and merged):
                name = ascii(key.value)[1:-1][:60]
                raise self._error(key, f"duplicate key `{name}`. Remove one, or start a new list item with `- `.")
            if is_merge:
                merged = value.value if isinstance(value, yaml.SequenceNode) else [value.value]
                if not all(isinstance(other, dict) for other in merged):
                    raise self._error(key, "`<<` must name mappings, as in `<<: *defaults`.")
            else:
                mapping[key.value] = _data(value)
        for other in merged:  # a mapping's own keys win over merged ones, and an earlier merge over a later
            for name, item in other.items():
                mapping.setdefault(name, item)
        return mapping

    def _compose_alias(self) -> yaml.Node:
        event = self.get_event()
        node = self.anchors.get(event.anchor)
        if node is None:
            raise self._error(
                event, "this alias has no complete anchor above it. Put text that starts with `*` in quotes."
            )
        level, depth = [node.value], self.depth
        while level:
            self.expansion += VALUE_SIZE * len(level) + sum(len(item) for item in level if isinstance(item, str))
            if self.expansion > MAX_EXPANSION:
                limit = f"{MAX_EXPANSION:,} characters, which is the limit"
                raise self._error(event, f"aliases expand to more than {limit}. Use fewer.")
            collections = [item for item in level if isinstance(item, (list, dict))]
            depth += 1
            if collections and depth > MAX_DEPTH:
                raise self._error(event, TOO_DEEP)
            level = [child for item in collections for child in _children(item)]
        return node

    def _error(self, at: Any, problem: str) -> UsageError:
        return UsageError(f"{self.source}:{at.start_mark.line + 1}: {problem}")


def _data(node: yaml.Node) -> Any:
    value = node.value
    if not isinstance(node, yaml.ScalarNode) or node.style:
        return value
    if value in _NULLS:
        return None
    may_have_type = _NUMBER_OR_FLAG.fullmatch(value) or value.startswith("${")
    return Unquoted(value) if may_have_type else value


def _children(collection: list[Any] | dict[str, Any]) -> list[Any]:
    return [*collection, *collection.values()] if isinstance(collection, dict) else collection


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
