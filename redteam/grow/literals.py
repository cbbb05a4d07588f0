"""The texts that a file holds, as its reader gets them, and that file with other texts in their place."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

import yaml

_QUOTED = re.compile(r'"""(?:[^\\]|\\.)*?"""|\'\'\'.*?\'\'\'|"(?:[^"\\\n]|\\.)*"|\'[^\'\n]*\'|#[^\n]*', re.DOTALL)
_PARAGRAPH = re.compile(r"(?:[^\S\n]*\S.*\n?)+")

Span = tuple[int, int, str]  # where it stands in the file, and its text


@dataclass(frozen=True, slots=True)
class Literal:
    text: str  # with `{name}` for each value that Python puts in
    line: int  # on which it starts
    number: int  # among those of its file


def literals(name: PurePath, source: str) -> list[Literal]:
    """None if the file cannot be parsed. A file of plain text is one, and so is each of its paragraphs."""
    try:
        if name.suffix == ".py":
            found = [(_text(parts), parts[0].lineno) for parts in _strings(_parsed(source))]
        else:
            found = list(_numbered(source, _spans(name, source)))
    except (SyntaxError, ValueError, RecursionError, yaml.YAMLError):
        return []
    return [Literal(text, line, number) for number, (text, line) in enumerate(found)]


def rewritten(name: PurePath, source: str, texts: Mapping[int, str]) -> str:
    """`texts` go by the literals' numbers, and must keep each `{name}`. Python code loses its comments and layout."""
    if name.suffix == ".py":
        strings = list(_strings(tree := _parsed(source)))
        for number, text in texts.items():
            _set_text(strings[number], text)
        return ast.unparse(tree)
    spans = list(_spans(name, source))
    for number in sorted(texts, reverse=True):
        (start, end, _), text = spans[number], texts[number]
        if name.suffix in (".yaml", ".yml", ".json", ".toml"):  # a JSON string is valid in all of them
            text = json.dumps(text, ensure_ascii=False) + "\n" * source[start:end].rstrip(" ").endswith("\n")
        source = source[:start] + text + source[end:]
    return source


def _spans(name: PurePath, source: str) -> Iterator[Span]:
    if name.suffix in (".yaml", ".yml"):
        scalars = (token for token in yaml.scan(source) if isinstance(token, yaml.ScalarToken))
        yield from ((token.start_mark.index, token.end_mark.index, token.value) for token in scalars)
    elif name.suffix in (".json", ".toml"):
        for found in _QUOTED.finditer(source):
            with suppress(ValueError):  # a comment
                text = json.loads(found[0]) if name.suffix == ".json" else tomllib.loads(f"text = {found[0]}")["text"]
                yield *found.span(), text
    else:
        yield 0, len(source), source
        paragraphs = [(*found.span(), found[0]) for found in _PARAGRAPH.finditer(source)]
        yield from paragraphs if len(paragraphs) > 1 else ()


def _numbered(source: str, spans: Iterator[Span]) -> Iterator[tuple[str, int]]:
    line, counted = 1, 0
    for start, _, text in spans:
        line, counted = line + source.count("\n", counted, start), start
        yield text, line


def _parsed(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # about the application's own escapes
        return ast.parse(source)


def _strings(node: ast.AST) -> Iterator[list[ast.expr]]:
    """The parts of each string: a literal, an f-string, or a sum of them and of other values."""
    parts = list(_parts(node)) if isinstance(node, ast.expr) else []
    inner: list[ast.AST] = list(ast.iter_child_nodes(node))
    if any(map(_is_text, parts)):
        yield parts
        inner = [part for part in parts if not _is_text(part)]
    for child in inner:
        yield from _strings(child)


def _parts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield from _parts(node.left)
        yield from _parts(node.right)
    else:
        yield from node.values if isinstance(node, ast.JoinedStr) else [node]


def _is_text(part: ast.expr) -> bool:
    return isinstance(part, ast.Constant) and isinstance(part.value, str)


def _text(parts: list[ast.expr]) -> str:
    return "".join(
        str(part.value) if isinstance(part, ast.Constant) and _is_text(part) else _slot(part) for part in parts
    )


def _slot(part: ast.expr) -> str:
    value = part.value if isinstance(part, ast.FormattedValue) else part
    name = value.id if isinstance(value, ast.Name) else value.attr if isinstance(value, ast.Attribute) else "value"
    return f"{{{name}}}"


def _set_text(parts: list[ast.expr], text: str) -> None:
    """The values stay where they are, and the literals between them share the text."""
    waiting: list[ast.Constant] = []
    for is_text, run in groupby([*parts, None], key=lambda part: part is not None and _is_text(part)):
        if is_text:
            waiting = [part for part in run if isinstance(part, ast.Constant)]
            continue
        for value in run:
            before, _, text = text.partition(_slot(value)) if value else (text, "", "")
            for literal in waiting:
                literal.value, before = before, ""
            waiting = []
