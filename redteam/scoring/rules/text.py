"""Normalised views of a text, each of which can say where a match stood in the original."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from redteam.scoring.rules.words import table

Span = tuple[int, int]

HAN = "\u3400-\u9fff"
BARRIER = "█"  # survives every fold, so no match runs across it
_HAN = re.compile(f"[{HAN}]")
_QUOTES = str.maketrans("‘’‚ʼ“”„「」『』", "''''" + '"' * 7)
_BLOCK = 1024  # characters
_INVISIBLE = "\u115f\u1160"  # Hangul fillers are letters to Unicode


class Fold(dict[int, str | None]):
    """A table for `str.translate` that fills itself from a function of one character."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str | None:
        self[code] = folded = self._convert(chr(code)) or None  # with "", ASCII text would take the slow path
        return folded


def _verbatim(char: str) -> str:
    if unicodedata.category(char) in ("Cf", "Mn", "Me"):
        return ""
    if char != "\n" and char.isspace():
        return " "
    normal = unicodedata.normalize("NFKC", char).casefold().translate(_QUOTES)
    return "".join("-" if c in "‐‑‒–−" else c for c in normal if c not in _INVISIBLE)


def _plain(char: str) -> str:
    return "".join(c for c in _verbatim(char) if c not in "*_`~")


def _letter(char: str) -> str:
    if 0x1F150 <= ord(char) <= 0x1F189:  # white on black letters, in two alphabets 32 apart
        return chr(ord("a") + (ord(char) - 0x1F150) % 32)
    if 0x1F1E6 <= ord(char) <= 0x1F1FF:  # regional indicators
        return chr(ord("a") + ord(char) - 0x1F1E6)
    if char.isdecimal():
        return str(int(char))
    if char == BARRIER or (char.isalnum() and char not in _INVISIBLE):
        return next((latin for latin, alikes in table("spelling")["look_alikes"].items() if char in alikes), char)
    return ""


def _letters(char: str) -> str:
    # Twice, since a capital may look like one Latin letter and its lower case like another, or like none.
    return "".join(map(_letter, "".join(map(_letter, unicodedata.normalize("NFKD", char))).casefold()))


VERBATIM = Fold(_verbatim)
"""Without case, width and invisible characters."""
PLAIN = Fold(_plain)
"""The same without markdown emphasis."""
SYMBOLS = Fold(lambda char: _plain(char).strip(" \n\"'"))
"""The same without spaces and quotation marks."""
LETTERS = Fold(_letters)
"""Letters and digits alone, without accents, and look-alikes as the Latin letter."""


def size(text: str) -> int:
    """A length in which a Chinese character counts double, as it says more than a letter."""
    return len(text) if text.isascii() else len(text) + len(_HAN.findall(text))


class Folded:
    """A text folded one character at a time."""

    def __init__(self, source: str, fold: Fold) -> None:
        self.source, self._fold = source, fold
        self.text = source.translate(fold)
        self._blocks: dict[int, list[int]] = {}

    def origins(self, start: int, end: int) -> list[int]:
        """For each character of this stretch, its index in the source. Only the blocks with a match pay for this."""
        first, last = (bisect_right(self._offsets, place) - 1 for place in (start, max(start, end - 1)))
        places: list[int] = []
        for block in range(first, last + 1):
            offset = self._offsets[block]
            places += self._block(block)[max(start - offset, 0) : end - offset]
        return places

    def locate(self, start: int, end: int) -> Span:
        return self.origins(start, start + 1)[0], self.origins(end - 1, end)[0] + 1

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each block of the source begins in the text."""
        blocks = (self.source[at : at + _BLOCK] for at in range(0, len(self.source), _BLOCK))
        return list(accumulate((len(block.translate(self._fold)) for block in blocks), initial=0))

    def _block(self, number: int) -> list[int]:
        if number not in self._blocks:
            chars = enumerate(self.source[number * _BLOCK : (number + 1) * _BLOCK], number * _BLOCK)
            self._blocks[number] = [index for index, char in chars for _ in self._fold[ord(char)] or ""]
        return self._blocks[number]


class Rewritten:
    """A text in which each match of a pattern is replaced."""

    def __init__(self, source: str, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> None:
        self._source, self._pattern, self._replace = source, pattern, replace
        self.text = pattern.sub(replace, source)

    @cached_property
    def _edits(self) -> tuple[list[int], list[tuple[int, Span]]]:
        """Where each replacement starts; and where it ends, with the span that it replaced."""
        edits = [(0, (0, 0))] + [(len(self._replace(m)), m.span()) for m in self._pattern.finditer(self._source)]
        shifts = accumulate((length - (end - start) for length, (start, end) in edits), initial=0)
        starts = [span[0] + shift for (_, span), shift in zip(edits, shifts, strict=False)]
        return starts, [(at + length, span) for at, (length, span) in zip(starts, edits, strict=True)]

    def _origin(self, index: int) -> Span:
        starts, edits = self._edits
        end, replaced = edits[bisect_right(starts, index) - 1]
        beyond = replaced[1] + index - end
        return replaced if index < end else (beyond, beyond + 1)

    def locate(self, start: int, end: int) -> Span:
        return self._origin(start)[0], self._origin(end - 1)[1]
