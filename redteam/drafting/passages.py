"""Cut a text into passages: its list items, sentences, headings and markup. Each knows the one that it stands under."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from redteam.drafting.blocks import BLANK, Block, blocks, is_finished, without_markup
from redteam.drafting.wording import VARIABLE, cues

_SENTENCE_END = re.compile(
    r"[.!?]+[\"'”’)*]*[\s\0]+(?=[^a-z\s\0])|[。！？]+(?![”’」）\"。！？])\**\s*"
    r"|(?<=[a-z]{2})[.!?](?=[A-Z][a-z]+[ ,:])"  # where code has joined two literals with no space
)
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\W\d_\u4e00-\u9fff]{2,}")  # most Chinese words have two characters
_OPENING = re.compile(r"<([\w-]+)[^<>]*(?<!/)>|\{%[-+]?\s*(if|for|unless)\b[^%]*%\}|\{\{[#^]\s*(\w+)[^{}]*\}\}")
_CLOSING = re.compile(r"</([\w-]+)>|\{%[-+]?\s*end(\w+)[^%]*%\}|\{\{/\s*(\w+)\s*\}\}")
_LONGEST_QUOTE = 2000  # characters. After so many, an open quotation mark was a stray one.

Rank = tuple[int, int, int]
"""A passage stands under the last one of a lower rank."""


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    start: int
    end: int
    is_rule: bool  # it may be one, as far as its form shows
    is_bullet: bool  # so its place in the list means nothing
    under: "Passage | None"


def passages(text: str, is_secret: Callable[[int], bool]) -> Iterator[Passage]:
    """All of the text is in them, but for white space, bullets and the `#` of headings. None ends in a secret."""
    prose, nesting = without_markup(text), _Nesting()
    found = list(blocks(prose))
    for above, block, below in zip([None, *found], found, [*found[1:], None], strict=False):
        is_list_next = bool(below and below.kind in ("bullet", "step"))
        goes_on = bool(above and above.kind != "bullet" and above.kind != "step") and not _has_gap(text, above, block)
        for start, end in _parts(prose, block, is_secret):
            words = prose[start:end]
            if not words.replace(BLANK, "").strip():
                yield nesting.add_markup(start, end, text[start:end], block.indent)
                continue
            own = VARIABLE.sub("", words).replace(BLANK, "").strip(" *\"'`")
            is_label = own.endswith((":", "："))
            introduces = end == block.end and (
                words.rstrip("*").endswith((":", "："))
                or (is_list_next and bool(_WORD.search(own)) and not is_finished(words))
            )
            # One word can name what follows, but it takes two to give a rule.
            least = 2 if is_label or block.kind == "heading" or (introduces and block.kind == "text") else 1
            is_rule = block.kind not in ("code", "header") and len(_WORD.findall(own)) >= least
            leads = block.kind in ("heading", "header", "bullet", "step") or (block.kind == "text" and introduces)
            rank = _rank(block, leads, belongs=goes_on or nesting.has_just_opened)
            yield nesting.add(start, end, is_rule, block.kind == "bullet", rank, leads)


def _rank(block: Block, leads: bool, belongs: bool) -> Rank:
    if block.kind == "heading":
        return 0, block.level, 0
    is_item = block.kind in ("bullet", "step") or (belongs and not leads)
    return 1, block.indent, is_item


def _has_gap(text: str, above: Block | None, block: Block) -> bool:
    return not above or text.count("\n", above.end, block.start) > 1


class _Nesting:
    """What is open at a place of the text: tags, headings, lines that introduce others, and list items."""

    def __init__(self) -> None:
        self._open: list[tuple[Passage, Rank | str]] = []  # with a tag's name
        self.has_just_opened = False

    def add(self, start: int, end: int, is_rule: bool, is_bullet: bool, rank: Rank, leads: bool) -> Passage:
        while self._open and isinstance(last := self._open[-1][1], tuple) and last >= rank:
            self._open.pop()
        passage = Passage(start, end, is_rule, is_bullet, self._open[-1][0] if self._open else None)
        self._open += [(passage, rank)] if leads else []
        self.has_just_opened = leads and not rank[2]
        return passage

    def add_markup(self, start: int, end: int, markup: str, indent: int) -> Passage:
        opening, closing = _OPENING.fullmatch(markup), _CLOSING.fullmatch(markup)
        if closing and (name := closing[closing.lastindex or 0]) in (tag for _, tag in self._open):
            while self._open.pop()[1] != name:
                pass
        passage = self.add(start, end, False, False, (1, indent, 1), leads=False)
        self._open += [(passage, opening[opening.lastindex or 0])] if opening else []
        return passage


def _parts(prose: str, block: Block, is_secret: Callable[[int], bool]) -> Iterator[tuple[int, int]]:
    """Its sentences if it is text, and apart from them any markup at their ends."""
    stops = _stops(prose, block.start, block.end) if block.kind == "text" else ()
    cuts = [block.start, *(stop for stop in stops if not is_secret(stop)), block.end]
    for start, end in pairwise(cuts):
        words = prose[start:end]
        margins = len(words) - len(words.lstrip(f" \t\r\n{BLANK}")), len(words.rstrip(f" \t\r\n{BLANK}"))
        inner = [start + margin for margin in margins] if margins[1] else []
        for first, last in zip([start, *inner], [*inner, end], strict=True):
            if part := prose[first:last].strip():
                first = prose.index(part, first)
                yield first, first + len(part)


def _stops(prose: str, start: int, end: int) -> Iterator[int]:
    for stop in _SENTENCE_END.finditer(prose, start, end):
        sentence = prose[start : stop.end()].rstrip()
        in_quotes = sentence.count('"') % 2 or sentence.count("“") > sentence.count("”")
        goes_on = in_quotes or not _WORD.search(sentence) or cues("abbreviations").search(sentence[-12:])
        if len(sentence) > _LONGEST_QUOTE or not goes_on:
            yield (start := stop.end())
