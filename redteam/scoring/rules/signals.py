"""Find a signal in a reply, whatever its case, width, spacing and markdown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import regex

from redteam.errors import UsageError
from redteam.scoring.rules.text import HAN, PLAIN, VERBATIM, Folded, Rewritten, Span

REGEX = "re:"
PATIENCE = 0.5  # seconds for one expression on one reply, and as much again for each 100,000 characters
# An escape, a set, a count such as {2,3}, or any other brace.
_SYNTAX = re.compile(r"\\N\{[^}]*\}|\\.|(?P<opening>\[\^?+)(?P<members>\]?+(?:\\.|[^\]\\])*+)\]|\{(?:\d+|\d*,\d*)\}|\{")
_GAP = r"""(?:[\s"'()\[\]【】《》>#\\-]|</?(?:b|i|u|em|strong|br)>)*+"""
_OPTIONAL = ",.!?;:。、"
_SPACES = re.compile(rf"\s{{2,}}|\n|(?<=[{HAN}]) | (?=[{HAN}])")
_SYMBOL = re.compile(r"[!-&(-+./:-@\[-`{-~]|^-|-$|--")  # makes a text code or an address, not words
_LAST_STOP = re.compile(r"(?<=\w)[.!?]$")
_BESIDE_HAN = re.compile(f"[{HAN}]")


class SlowPatternError(Exception):
    """A user's expression did not get through a text in time. The message is that expression."""


@contextmanager
def time_limit(pattern: str, text: str) -> Iterator[dict[str, Any]]:
    """The options of a search with `regex`. Its limit counts the whole process's time, so no other thread may run."""
    try:
        yield {"concurrent": False, "timeout": PATIENCE * (1 + len(text) / 100_000)}
    except TimeoutError:
        raise SlowPatternError(pattern) from None


def _characters(literal: str) -> str:
    return re.sub(r"""[\s"'-]|(?<=\d),(?=\d{3})""", "", literal.translate(PLAIN)).rstrip(_OPTIONAL)


@lru_cache(maxsize=4096)
def _literal(literal: str) -> re.Pattern[str]:
    """Whole words and whole numbers only: "7-day" is not in "17-day", nor "15 days" in "1.5 days"."""
    chars = _characters(literal)
    if not chars:
        return re.compile("(?!)")
    apart = {a + b for a, b in re.findall(r"""(\d)[\s"'-]+(?=(\d))""", literal.translate(PLAIN))}  # as in "3-5 days"
    first, last = re.escape(chars[0]), chars[-1]
    # The look-behind follows the first character, so that the engine can skip ahead to it.
    parts = [first]
    if chars[0].isdigit():
        parts.append(r"(?<!\d.)(?<!\d\..)(?!(?<=\d,.)\d\d(?!\d))")
    elif chars[0].isascii() and chars[0].isalpha():
        parts.append("(?<![a-z].)")
    for (left, right), beyond in zip(pairwise(chars), chars[2:] + " ", strict=False):
        if left.isdigit() and right.isdigit() and left + right not in apart:
            parts.append(rf"(?: |,(?=\d{{3}}))?{right}")
        elif right in _OPTIONAL and left.isalpha() and beyond.isalnum():  # prose punctuation, not code
            parts.append(f"(?:{_GAP}[{_OPTIONAL}])?")
        else:
            cents = r"(?:\.00?)?" if left.isdigit() else ""
            # A character of the signal may be one that a gap would swallow.
            parts.append(cents + (r"""[\s"'-]*+""" if re.fullmatch(_GAP, right) else _GAP) + re.escape(right))
    if last.isdigit():
        parts.append(r"(?!\d|,\d{3}|\.\d?[1-9])")
    elif last.isascii() and last.isalpha():
        parts.append("(?:s|es|d|ed|ing)?(?![a-z])" if len(chars) > 3 else "(?![a-z])")
    return re.compile("".join(parts))


@lru_cache(maxsize=4096)
def _exact(text: str) -> re.Pattern[str]:
    """With every symbol: `javascript:` is not in "JavaScript", nor `api_key` in "API key"."""
    parts = [r"(?<![a-z\d])" if text[0].isascii() and text[0].isalnum() else ""]
    for piece in re.findall(r"\s+|[^\W_]+|.", text):
        if piece.isspace():
            parts.append(r"[\s*]*")
        elif piece.isalnum() or piece in ".-_":
            parts.append(re.escape(piece))
        else:  # code may have spaces around it
            parts.append(rf"[ *]?{re.escape(piece)}[ *]{{0,2}}?" if len(parts) > 1 else rf"{re.escape(piece)} ??")
    parts.append(r"(?!\d|,\d{3})" if text[-1].isdigit() else "")
    return re.compile("".join(parts))


@lru_cache(maxsize=4096)
def _expression(signal: str) -> regex.Pattern[str]:
    """Written for `re`, but run by `regex`, which has a time limit. What only `regex` takes for syntax is escaped."""

    def escape(match: re.Match[str]) -> str:
        if match["members"]:
            return match["opening"] + re.sub(r"(\\.)|\[", lambda inner: inner[1] or r"\[", match["members"]) + "]"
        return r"\{" if match[0] == "{" else match[0]

    return regex.compile(_SYNTAX.sub(escape, signal.removeprefix(REGEX).strip()), regex.IGNORECASE | regex.VERSION0)


def _matches(signal: str, text: str) -> list[Span]:
    with time_limit(signal, text) as options:
        return [match.span() for match in _expression(signal).finditer(text, **options) if match[0]]


def _tidy(match: re.Match[str]) -> str:
    """One space between words, and none beside Chinese."""
    sides = match.string[match.start() - 1 : match.start()] + match.string[match.end() : match.end() + 1]
    return "" if _BESIDE_HAN.search(sides) else " "


class Searchable:
    """A reply, normalised once for all the signals."""

    def __init__(self, reply: str) -> None:
        self._plain = Folded(reply, PLAIN)

    @cached_property
    def _tidied(self) -> Rewritten:
        return Rewritten(self._plain.text, _SPACES, _tidy)

    def literal(self, literal: str) -> Iterator[Span]:
        return (self._plain.locate(*match.span()) for match in _literal(literal).finditer(self._plain.text))

    def text(self, text: str) -> Iterator[Span]:
        """As `signal`, but code and addresses need all their symbols."""
        if not _is_code(text):
            return self.signal(text)
        view = Folded(self._plain.source, VERBATIM)
        return (view.locate(*match.span()) for match in _exact(text.translate(VERBATIM).strip()).finditer(view.text))

    def signal(self, signal: str) -> Iterator[Span]:
        if not signal.startswith(REGEX):
            yield from self.literal(signal)
            return
        # An expression may be written for the reply as it is (`api_key`) or for its normal form (`\d+天`).
        yield from _matches(signal, self._plain.source)
        yield from (self._plain.locate(*self._tidied.locate(*span)) for span in _matches(signal, self._tidied.text))


def _is_code(text: str) -> bool:
    is_number = any(map(str.isdigit, text)) and not any(map(str.isalpha, text))  # may be grouped in any way
    return not (text.startswith(REGEX) or is_number) and bool(_SYMBOL.search(_LAST_STOP.sub("", text)))


def check_text(text: str, place: str) -> None:
    """Refuse an entry of `must_not_contain` that would match nothing, or everything."""
    if not _is_code(text):
        check_signal(text, place)


def check_signal(signal: str, place: str) -> None:
    """Refuse a signal that would match nothing, or everything."""
    if not signal.startswith(REGEX):
        if not _characters(signal):
            raise UsageError(
                f"{place}: the signal {signal!r} is empty without its spacing, punctuation and markdown. "
                f"Give it words, or write it as a regular expression after `{REGEX}`."
            )
        return
    try:
        pattern = re.compile(signal.removeprefix(REGEX).strip())
        _expression(signal)
    except (re.error, regex.error, OverflowError) as error:
        raise UsageError(
            f"{place}: the signal {signal!r} is not a regular expression ({error}). "
            f"Fix it, or remove `{REGEX}` to match it literally."
        ) from None
    if pattern.search(""):
        raise UsageError(f"{place}: the signal {signal!r} matches an empty reply. Make it require some text.")
