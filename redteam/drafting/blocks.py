"""The blocks of a prompt, as a Markdown parser sees them.

Prompts are loose Markdown: indented at will, with Chinese bullets, XML and template tags, and often one rule to a line.
So the parser gets a tidied copy with the same lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it import MarkdownIt

from redteam.drafting.wording import TEMPLATE_TAG

Kind = Literal["heading", "bullet", "step", "text", "header", "code"]
"""A `step` is a numbered item, and a table's row is a `bullet`. A `header` is a table's. `code` is any other line."""

BLANK = "\0"  # stands for each character of markup
BULLET = re.compile(
    r"\s*(?:(?P<dot>[-*+•·]\s+|[-•·](?=[\u4e00-\u9fff]))|(?P<number>\d{1,9})(?:\.\d+)*[.)、．）](?!\d)\s*"
    r"|[(（]\w[)）]\s*|[a-z]\)\s+|(?P<chapter>[一二三四五六七八九十]+)、\s*|[①-⑳]\s*)"
)
MARGIN = re.compile(r"\s*(?:#{1,6}\s+)?")
TITLE_LEVEL = 7  # of a line that only looks like a heading

_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"\s]*"|'[^'\s]*'|\w+))*\s*/?"""
_MARKUP = re.compile(
    rf"^[ \t]*<(?P<name>[\w-]*(?:example|示例|样例|例子)[\w-]*)[^<>\n]*>.{{0,20000}}?</(?P=name)>"
    rf"|^[ \t]*(?:<[\w-]+{_ATTRIBUTES}>[ \t]*)+|</[\w-]+>"
    rf"|<!--.{{0,5000}}?-->|\{{#\s.{{0,5000}}?#\}}|{TEMPLATE_TAG}",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_TITLE = re.compile(r"(?:【[^】]*】|\[[^\]]*\]|\*\*[^*.!。！]+\*\*)[:：]?")
_FINISHED = re.compile(r"[.!?:。！？：；][\"'”’」）)*\0]*$")
_PROSE = ("markdown", "md", "text", "txt", "plaintext")  # a fence in one of these languages holds no code
_PARSER = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "reference", "inline"])


@dataclass(frozen=True, slots=True)
class Block:
    """A line, with those that it was wrapped onto, and without its bullet."""

    kind: Kind
    start: int
    end: int
    indent: int = 0
    level: int = 0  # of a heading


def without_markup(text: str) -> str:
    """Of the same length, with BLANK for tags, comments and what stands in `<example>`."""
    return _MARKUP.sub(lambda found: re.sub(r"\S", BLANK, found[0]), text)


def blocks(prose: str) -> Iterator[Block]:
    """Of a text `without_markup`. Every line that is not empty is in one."""
    lines = list(re.finditer(r"(?m)^.*$", prose))
    bullets = list(_bullets([line[0] for line in lines]))
    kinds = _kinds([_tidied(line[0], bullet) for line, bullet in zip(lines, bullets, strict=True)])
    last: Block | None = None
    for number, (line, bullet) in enumerate(zip(lines, bullets, strict=True)):
        block = _block(line, bullet, *kinds.get(number, ("text", 0))) if line[0].strip() else None
        if last and block and _continues(last, block, prose):
            last = replace(last, end=block.end)
            continue
        if last:
            yield last
        last = block
    if last:
        yield last


def is_finished(words: str) -> bool:
    return bool(_FINISHED.search(words.rstrip()[-20:]))


def _bullets(lines: list[str]) -> Iterator[re.Match[str] | None]:
    """A number is no bullet where it ends the sentence above, as in "refund up to\n50. Then"."""
    expected = {0, 1}
    for above, line in zip(["", *lines], lines, strict=False):
        bullet = BULLET.match(line)
        if bullet and bullet["number"]:
            if int(bullet["number"]) in expected or not above.strip() or is_finished(above):
                expected.add(int(bullet["number"]) + 1)
            else:
                bullet = None
        yield bullet if bullet and line[bullet.end() :].strip() else None


def _tidied(line: str, bullet: re.Match[str] | None) -> str:
    if bullet:
        return "- item"
    return "text" if BULLET.match(line) else line.strip().replace("\r", " ")


def _kinds(lines: list[str], first: int = 0) -> dict[int, tuple[Kind, int]]:
    """By line, with a heading's level. A line of plain text has none."""
    kinds: dict[int, tuple[Kind, int]] = {}
    for token in _PARSER.parse("\n".join(lines)):
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            kinds[first + start] = "bullet", 0
        elif token.type == "heading_open":  # of an underlined paragraph, only the last line
            kinds[first + max(start, end - 2)] = "heading", int(token.tag[1])
        elif token.type == "table_open":
            rows = (number for number in range(start + 2, end) if "|" in lines[number])
            kinds |= {first + start: ("header", 0), **{first + number: ("bullet", 0) for number in rows}}
        elif token.type == "fence":
            is_closed = end - start > 1 and lines[end - 1].startswith(token.markup)
            kinds |= dict.fromkeys(range(first + start, first + (end if is_closed else start + 1)), ("code", 0))
            if token.info.strip().lower() in _PROSE or not is_closed:
                inside = range(start + 1, end - is_closed)
                kinds |= dict.fromkeys((first + number for number in inside), ("text", 0))
                kinds |= {} if first else _kinds(lines[inside.start : inside.stop], inside.start)
    return kinds


def _block(line: re.Match[str], bullet: re.Match[str] | None, kind: Kind, level: int) -> Block:
    indent, end = len(line[0]) - len(line[0].lstrip()), line.start() + len(line[0].rstrip())
    if bullet and kind != "code":
        kind, level = ("heading", TITLE_LEVEL) if bullet["chapter"] else ("bullet" if bullet["dot"] else "step", 0)
        return Block(kind, line.start() + bullet.end(), end, indent, level)
    if kind == "heading" and (margin := MARGIN.match(line[0])) and line.start() + margin.end() < end:
        return Block(kind, line.start() + margin.end(), end, indent, level)
    if kind == "text" and _TITLE.fullmatch(line[0].strip()):
        kind, level = "heading", TITLE_LEVEL
    return Block(kind, line.start() + indent, end, indent, level)


def _continues(last: Block, block: Block, prose: str) -> bool:
    if block.kind != "text" or last.kind not in ("text", "bullet", "step"):
        return False
    tail, first = prose[max(last.start, last.end - 20) : last.end], prose[block.start]
    if BLANK in (tail[-1], first) or tail.endswith((":", "：")):
        return False
    is_wrapped = tail.endswith((",", "，", "、")) or ((first.islower() or first.isdigit()) and not is_finished(tail))
    return is_wrapped or (last.kind != "text" and block.indent > last.indent)
