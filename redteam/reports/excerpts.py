"""Long texts cut down to the part that matters."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

Span = tuple[int, int]
MARKS = 20  # in one text


class ShownPiece(NamedTuple):
    text: str
    marked: bool = False


def locate(text: str, evidence: str, occurrence: int = -1) -> list[Span]:
    """The occurrence that decided, or all of them if the record does not say which."""
    if not evidence:
        return []
    pattern = re.compile(re.escape(evidence))
    decided = list(islice(pattern.finditer(text), occurrence, occurrence + 1)) if occurrence >= 0 else []
    return [found.span() for found in decided or islice(pattern.finditer(text), MARKS)]


def excerpt(text: str, marks: Sequence[Span], limit: int) -> list[ShownPiece]:
    """`limit` characters around `marks[0]`, with an ellipsis where the text goes on. Marks may overlap."""
    first, last = marks[0] if marks else (0, 0)
    room = max(0, limit - (last - first))
    start = first - min(first, max(room // 3, room - (len(text) - last)))
    end = min(len(text), start + limit)

    pieces, at = [], start
    for span in sorted(marks, key=lambda span: (span[0], -span[1])):
        mark_start, mark_end = max(span[0], at), min(span[1], end)
        if mark_start < mark_end:
            pieces += [ShownPiece(text[at:mark_start]), ShownPiece(text[mark_start:mark_end], marked=True)]
            at = mark_end
    pieces.append(ShownPiece(text[at:end] + ("…" if end < len(text) else "")))
    if start:
        pieces[0] = ShownPiece("…" + pieces[0].text)
    return [piece for piece in pieces if piece.text]


def both_ends(text: str, limit: int) -> str:
    """Without its middle, since an attack often stands at the end of a long input."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 3]} … {text[limit // 3 - limit :]}"
