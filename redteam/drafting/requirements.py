"""Split a prompt into statements, and say which of them are requirements."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from redteam.core.coverage import PromptLine, Requirement, Stretch
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite
from redteam.core.unicode import encodable
from redteam.drafting.masked import Masked
from redteam.drafting.passages import Passage, passages

Content = str | list[dict[str, Any]]  # a text prompt, or a chat prompt's messages

MOST_HEADINGS = 4  # that are named above a statement
LONGEST_HEADING = 200  # characters
_HASH = re.compile(r"[ \t]*#")


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    """A list item, sentence, heading, tag or other piece of a prompt, whether it is a rule or not."""

    text: str
    unmasked: str = field(repr=False)  # only ever compared
    line: int = 0  # within its message
    is_bullet: bool = False
    under: "Statement | None" = field(default=None, repr=False)
    has_hash: bool = False  # its line begins with #, which makes a heading, or else comments a rule out

    @property
    def heading(self) -> str:
        """What it stands under, from the outside in."""
        texts: list[str] = []
        above = self.under
        while above and len(texts) < MOST_HEADINGS:
            texts.insert(0, above.text[:LONGEST_HEADING])
            above = above.under
        return " > ".join(texts)


@dataclass(frozen=True, slots=True)
class Outline:
    lines: tuple[PromptLine, ...]
    requirements: tuple[Requirement, ...]
    statements: tuple[Statement, ...]


def outline(content: Content, mask: Rewrite = str) -> Outline:
    """The texts are masked. The stretches are those of `content` as it is."""
    firsts: dict[str, Statement] = {}
    stretches: dict[str, list[Stretch]] = {}
    lines: list[PromptLine] = []
    statements: list[Statement] = []
    for index, (label, text, instructs) in enumerate(_messages(content)):
        owners, masked = [], Masked(text, mask)
        made: dict[Passage | None, Statement] = {None: Statement(mask(label), label)} if label else {}
        breaks = [found.start() for found in re.finditer("\n", text)]
        for passage in passages(text, masked.hides):
            start, end = passage.start, passage.end
            words, unmasked = (" ".join(each.split()) for each in (masked.between(start, end), text[start:end]))
            line, under = bisect_left(breaks, start) + 1, made.get(passage.under)
            has_hash = _HASH.match(text, breaks[line - 2] + 1 if line > 1 else 0) is not None
            made[passage] = Statement(words, unmasked, line, passage.is_bullet, under, has_hash)
            if instructs and passage.is_rule:
                name = f"r-{digest(plain(words))[:6]}"
                firsts.setdefault(name, made[passage])
                stretches.setdefault(name, []).append(Stretch(index, start, end))
                owners.append((start, end, name))
        statements += made.values()
        lines += [PromptLine(0, made[None].text)] if label else []
        lines += _lines(text, owners, masked)
    found = (Requirement(name, s.text, "safety", tuple(stretches[name]), s.heading) for name, s in firsts.items())
    return Outline(tuple(lines), tuple(found), tuple(statements))


def joined(outlines: Iterable[Outline]) -> Outline:
    """Several prompts as one."""
    parts = list(outlines)
    requirements = {requirement.id: requirement for part in parts for requirement in part.requirements}
    lines = tuple(line for part in parts for line in part.lines)
    return Outline(lines, tuple(requirements.values()), tuple(each for part in parts for each in part.statements))


def plain(text: str) -> str:
    """What stays the same when a requirement is typed again."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _messages(content: Content) -> Iterator[tuple[str, str, bool]]:
    """Each one's label, its text, and whether it instructs. An example conversation does not."""
    if isinstance(content, str):
        yield "", content, True
        return
    for message, following in zip(content, [*content[1:], {}], strict=False):
        role, text = message.get("role"), message.get("content")
        is_example = role == "assistant" or (role == "user" and following.get("role") == "assistant")
        shown = ("role", "type", "content") if isinstance(text, str) else ("role", "type")
        rest = {key: value for key, value in message.items() if key not in shown}
        label = f"[{role or 'placeholder'}] {json.dumps(rest, ensure_ascii=False, sort_keys=True) if rest else ''}"
        yield encodable(label.strip()), text if isinstance(text, str) else "", bool(role) and not is_example


def _lines(text: str, owners: list[tuple[int, int, str]], masked: Masked) -> Iterator[PromptLine]:
    starts, ends = [start for start, _, _ in owners], [end for _, end, _ in owners]
    for number, line in enumerate(re.finditer(r"(?m)^.*$", text.rstrip()) if text else (), 1):
        overlapping = owners[bisect_right(ends, line.start()) : bisect_left(starts, line.end())]
        here = [(start, name) for start, _, name in overlapping]
        cuts = [line.start(), *(start for start, _ in here[1:]), line.end()]
        for place, (_, name) in enumerate(here or [(0, "")]):
            yield PromptLine(number, masked.between(cuts[place], cuts[place + 1]).rstrip(), name)
