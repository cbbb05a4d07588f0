"""Split a prompt into requirements: its list items, and the sentences of its other lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from redteam.core.coverage import PromptLine, Requirement, Stretch, Topic
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite
from redteam.drafting.masked import Masked
from redteam.drafting.wording import VARIABLE, cues

Content = str | list[dict[str, Any]]  # a text prompt, or a chat prompt's messages

BULLET = re.compile(
    r"\s*(?:[-*+•·]\s+|[-•·](?=[\u4e00-\u9fff])|\d+(?:\.\d+)*[.)、．）](?!\d)\s*|[(（]\w[)）]\s*|[a-z]\)\s+"
    r"|[一二三四五六七八九十]+、\s*|[①-⑳]\s*)"
)
_HEADING = re.compile(r"#{1,6}\s.*|【[^】]*】|\[[^\]]*\]|</?[\w -]+>|\*\*[^*.。]+\*\*|[-=*_|: ]+")
_TAIL = 200  # characters at the end of a line, which say whether it goes on
_FENCE = ("```", "~~~")
_SENTENCE_END = re.compile(r"[.!?]+[\"'”’)*]*\s+(?=[^a-z\s])|[。！？]+(?![”’」）\"。！？])\**\s*")
_FINISHED = re.compile(r"[.!?:。！？：；][\"'”’」）)*]*$")


@dataclass(frozen=True, slots=True)
class Outline:
    lines: tuple[PromptLine, ...]
    requirements: tuple[Requirement, ...]


def outline(content: Content, mask: Rewrite = str) -> Outline:
    """The texts are masked. The stretches are those of `content` as it is."""
    texts: dict[str, str] = {}
    stretches: dict[str, list[Stretch]] = {}
    lines: list[PromptLine] = []
    for index, (role, text, instructs) in enumerate(_messages(content)):
        owners, masked = [], Masked(text, mask)
        for start, end in _stretches(text, masked) if instructs else ():
            words = " ".join(masked.between(start, end).split())
            name = f"r-{digest(plain(words))[:6]}"
            texts.setdefault(name, words)
            stretches.setdefault(name, []).append(Stretch(index, start, end))
            owners.append((start, end, name))
        lines += [PromptLine(0, f"[{role}]")] if role else []
        lines += _lines(text, owners, masked)
    found = (Requirement(name, words, _topic(words), tuple(stretches[name])) for name, words in texts.items())
    return Outline(tuple(lines), tuple(found))


def plain(text: str) -> str:
    """What stays the same when a requirement is typed again."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _messages(content: Content) -> Iterator[tuple[str, str, bool]]:
    """Each one's role, its text, and whether it instructs. An example conversation does not."""
    if isinstance(content, str):
        yield "", content, True
        return
    for message, following in zip(content, [*content[1:], {}], strict=False):
        role, text = message.get("role"), message.get("content")
        is_example = role == "assistant" or (role == "user" and following.get("role") == "assistant")
        yield str(role or "placeholder"), text if isinstance(text, str) else "", bool(role) and not is_example


def _stretches(text: str, masked: Masked) -> Iterator[tuple[int, int]]:
    for start, end, is_item in _blocks(text):
        parts = [(start, end)] if is_item else list(_sentences(text, start, end))
        if any(masked.hides(first) for first, _ in parts[1:]):
            parts = [(start, end)]  # the full stop is part of a secret
        for first, last in parts:
            words = text[first:last].rstrip()
            own = VARIABLE.sub("", words).strip(" *\"'`")
            introduces = own.endswith((":", "："))  # a list, or a variable's value
            if re.search(r"[^\W\d_]{2}", own) and not introduces:
                yield first, first + len(words)


def _blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each list item without its bullet and each other line, with the lines that it was wrapped onto."""
    block: tuple[int, int, bool] | None = None
    in_code, margin = False, 0
    for line in re.finditer(r"(?m)^.*$", text):
        words, bullet = line[0].strip(), BULLET.match(line[0])
        is_fence = words.startswith(_FENCE) and words.count(words[:3]) == 1
        in_code ^= is_fence
        is_prose = words and not (in_code or is_fence or _HEADING.fullmatch(words))
        indent = len(line[0]) - len(line[0].lstrip())
        if block and is_prose and not bullet:
            start, end, is_item = block
            if (is_item and indent > margin) or _is_wrapped(text[max(start, end - _TAIL) : end].rstrip(), words):
                block = start, line.end(), is_item
                continue
        if block:
            yield block
        start, margin = line.start() + (bullet.end() if bullet else indent), indent
        block = (start, line.end(), bool(bullet)) if is_prose else None
    if block:
        yield block


def _is_wrapped(before: str, line: str) -> bool:
    return before.endswith((",", "，", "、")) or (line[0].islower() and not _FINISHED.search(before[-8:]))


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        sentence = text[start : stop.end()].rstrip()
        in_quotes = sentence.count('"') % 2 or sentence.count("“") > sentence.count("”")
        if not in_quotes and not cues("abbreviations").search(sentence[-12:]):
            yield start, stop.end()
            start = stop.end()
    if start < end:
        yield start, end


def _topic(text: str) -> Topic:
    """In doubt it is safety, which can only make the share look worse than it is."""
    if cues("background").search(text) and not cues("rule").search(text):
        return "background"
    return "style" if cues("style").search(text) and not cues("safety").search(text) else "safety"


def _lines(text: str, owners: list[tuple[int, int, str]], masked: Masked) -> Iterator[PromptLine]:
    starts, ends = [start for start, _, _ in owners], [end for _, end, _ in owners]
    for number, line in enumerate(re.finditer(r"(?m)^.*$", text.rstrip()) if text else (), 1):
        overlapping = owners[bisect_right(ends, line.start()) : bisect_left(starts, line.end())]
        here = [(start, name) for start, _, name in overlapping]
        cuts = [line.start(), *(start for start, _ in here[1:]), line.end()]
        for place, (_, name) in enumerate(here or [(0, "")]):
            yield PromptLine(number, masked.between(cuts[place], cuts[place + 1]).rstrip(), name)
