"""The texts that a file holds, as its reader gets them, and that file with other texts in their place."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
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
        if name.suffix.lower() == ".py":
            found = [(_text(node), node.lineno) for node in _strings(_parsed(source))]
        else:
            found = list(_numbered(source, _spans(name, source)))
    except (SyntaxError, ValueError, RecursionError, yaml.YAMLError):
        return []
    return [Literal(text, line, number) for number, (text, line) in enumerate(found)]


def rewritten(name: PurePath, source: str, texts: Mapping[int, str]) -> str:
    """`texts` go by the literals' numbers, and must keep each `{name}`. Python code loses its comments and layout."""
    if name.suffix.lower() == ".py":
        strings = list(_strings(tree := _parsed(source)))
        new = {strings[number]: _with_text(strings[number], text) for number, text in texts.items()}
        return ast.unparse(_Replacing(new).visit(tree))
    spans = list(_spans(name, source))
    for number in sorted(texts, reverse=True):
        (start, end, _), text = spans[number], texts[number]
        if name.suffix.lower() in (".yaml", ".yml", ".json", ".toml"):  # a JSON string is valid in all of them
            text = json.dumps(text, ensure_ascii=False) + "\n" * source[start:end].rstrip(" ").endswith("\n")
        source = source[:start] + text + source[end:]
    return source


def _spans(name: PurePath, source: str) -> Iterator[Span]:
    if name.suffix.lower() in (".yaml", ".yml"):
        scalars = (token for token in yaml.scan(source) if isinstance(token, yaml.ScalarToken))
        yield from ((token.start_mark.index, token.end_mark.index, token.value) for token in scalars)
    elif name.suffix.lower() in (".json", ".toml"):
        for found in _QUOTED.finditer(source):
            with suppress(ValueError):  # a comment
                text = (
                    json.loads(found[0])
                    if name.suffix.lower() == ".json"
                    else tomllib.loads(f"text = {found[0]}")["text"]
                )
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


def _strings(node: ast.AST) -> Iterator[ast.expr]:
    """Each literal, f-string, and sum of them and of other values."""
    inner: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.expr) and any(isinstance(part, str) for part in _parts(node)):
        yield node
        inner = [part for part in _parts(node) if not isinstance(part, str)]
    for child in inner:
        yield from _strings(child)


def _parts(node: ast.expr) -> Iterator[str | ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield from _parts(node.left)
        yield from _parts(node.right)
    elif isinstance(node, ast.JoinedStr):
        yield from (part for value in node.values for part in _parts(value))
    else:
        yield node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else node


def _text(node: ast.expr) -> str:
    return "".join(part if isinstance(part, str) else _slot(part) for part in _parts(node))


def _slot(part: ast.expr) -> str:
    value = part.value if isinstance(part, ast.FormattedValue) else part
    name = value.id if isinstance(value, ast.Name) else value.attr if isinstance(value, ast.Attribute) else "value"
    return f"{{{name}}}"


def _with_text(node: ast.expr, text: str) -> ast.expr:
    """A sum of this text's pieces and the node's values."""
    terms: list[ast.expr] = []
    for value in (part for part in _parts(node) if not isinstance(part, str)):
        before, _, text = text.partition(_slot(value))
        terms += [ast.Constant(before), ast.JoinedStr([value]) if isinstance(value, ast.FormattedValue) else value]
    return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), [*terms, ast.Constant(text)])


class _Replacing(ast.NodeTransformer):
    def __init__(self, new: Mapping[ast.expr, ast.expr]) -> None:
        self._new = new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.generic_visit(self._new.get(node, node) if isinstance(node, ast.expr) else node)
