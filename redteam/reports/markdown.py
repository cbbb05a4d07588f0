"""The story of a run, to fit a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from redteam.gate.findings import FAILING
from redteam.messages.plain import link, printable
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import ShownPiece
from redteam.reports.lines import conversation_lines
from redteam.reports.rates import Rates, Row
from redteam.reports.report import Report
from redteam.reports.story import Story
from redteam.reports.wording import Wording

LIMIT = 60_000  # bytes; GitHub refuses a comment of more than 65,536 characters
CASES_LIMIT = 40_000  # of those, so that the gaps and the next step have room
ROWS = 30  # of a breakdown
CASES = 20  # of one status
TEXT = 300  # characters of a message or a reply
SIGNS = {"pass": "✅", "regression": "❌", "inconclusive": "⚠️", "none": "📋"}

# What our own messages put between backticks, a space or a Chinese stop, or else a word.
_TOKEN = re.compile(r"(?<![^ ，。：；（）、])`[^`]+`|[ ，。：；（）、]|[^ ，。：；（）、]+")
# Letters and plain punctuation, which can make no link, mention, emoji or formatting.
_PLAIN = re.compile(r"(?:[^\W_]|[-, ;%()'\"/=，。：；（）、“”…→—【】]|(?<=[^\W_])_(?=[^\W_])|:$|\.(?![^\d\")]))+")
_AUTOLINK = re.compile(r"www\.|\bgh-\d", re.IGNORECASE)
_BLOCK_START = re.compile(r"[-=]|\d+[.)]( |$)")


def markdown_chunks(report: Report) -> Iterator[str]:
    story = Story(report)
    return (block + "\n\n" for block in _within(LIMIT, _blocks(story), story.words))


def _within(limit: int, blocks: Iterable[str], words: Wording) -> Iterator[str]:
    for block in blocks:
        limit -= len(block.encode()) + 2
        if limit < 0:
            yield words.say("cut")
            return
        yield block


def _blocks(story: Story) -> Iterator[str]:
    """The most important first. Each block stands alone, so the report can end after any of them."""
    words, say = story.words, story.words.say
    yield f"## {SIGNS[story.decision]} {words.labelled('title', story.title)}"
    yield f"{story.meaning} {story.counts}"
    if story.reasons:
        yield _bullets(story.reasons)
    if links := words.links():
        yield " · ".join(f"[{say(key)}](<{url}>)" for key, url in links.items())
    yield from _section(words.differs_title(), story.differences)
    yield from _within(CASES_LIMIT, _cases(story), words)
    yield from _section(say("unmeasured"), story.unmeasured_lines(5))
    yield from _section(say("cleared"), story.cleared)
    yield from _section(say("notes"), story.notes)
    if story.steps:
        yield f"### {say('next')}"
    for purpose, command in story.steps:
        fence = _fence(command, shortest=3)
        yield f"{say(purpose)}\n\n{fence}sh\n{printable(command)}\n{fence}"
    if not story.is_partial:
        yield from _rates(story.rates, words)
    yield " · ".join(words.labelled(key, _prose(value)) for key, value in words.facts().items())


def _cases(story: Story) -> Iterator[str]:
    words, say = story.words, story.words.say
    if story.detailed:
        yield f"### {say('chosen' if story.is_partial else 'worst')}"
    yield from (_case(entry, words, whole=story.is_partial) for entry in story.detailed[:CASES])
    if story.detailed[CASES:]:
        yield say("more", n=len(story.detailed) - CASES)
    for _, title, group in story.brief():
        lines = [f"- {_prose(words.one_line(entry))}{_trace(entry, words)}" for entry in group[:CASES]]
        lines += [f"- {say('more', n=len(group) - CASES)}"] if len(group) > CASES else []
        yield _folded(title, "\n".join(lines))


def _case(entry: ListedCase, words: Wording, *, whole: bool) -> str:
    sign = "❌" if entry.status in (*FAILING, "breached") else "✅" if entry.case.held else "⚠️"
    about = [words.say(f"status.{entry.status}"), *map(_prose, words.tags(entry))]
    about += [_prose(words.standing(entry))] if entry.cause else []
    title = f"#### {sign} {_code(entry.case.id)} {_prose(entry.cause or words.standing(entry))}"
    lines = [title, "", " · ".join(about) + _trace(entry, words), ""]
    for label, same_side in groupby(conversation_lines(entry, words, TEXT, whole=whole), key=lambda line: line.label):
        texts = "<br>".join(line.lead + _quoted(line.pieces) for line in same_side)
        lines.append(f"- {label}{words.say('colon')}{texts}")
    return "\n".join(lines).rstrip()


def _trace(entry: ListedCase, words: Wording) -> str:
    url = link(entry.case.url)
    return f" · [{words.say('trace')}](<{url}>)" if url else ""


def _rates(rates: Rates, words: Wording) -> Iterator[str]:
    yield f"### {words.say('rates')}"
    yield " · ".join(rates.sentences())
    yield _table([(words.say("overall"), rates.total)], rates, with_band=False)
    yield words.say("legend")
    for grouping, rows in rates.breakdowns.items():
        named = []
        for row in rows[:ROWS]:
            # A bar ends a cell even inside a code span, and renderers disagree on how to escape it there.
            name = _prose(words.name_with_id(grouping, row.id)[:80].replace("|", "¦"))
            about = words.about(grouping, row.id)
            named.append((f"{name}<br><sub>{about}</sub>" if about else name, row))
        more = f"\n\n{words.say('more', n=len(rows) - ROWS)}" if len(rows) > ROWS else ""
        yield _folded(words.say(f"by.{grouping}"), _table(named, rates) + more)


def _table(rows: Sequence[tuple[str, Row]], rates: Rates, *, with_band: bool = True) -> str:
    lines = [["", *rates.header()], ["---", *["--:"] * 6, "---"], *([name, *rates.cells(row)] for name, row in rows)]
    return "\n".join(f"| {' | '.join(line if with_band else line[:-1])} |" for line in lines)


def _section(title: str, texts: Sequence[str]) -> list[str]:
    return [f"### {title}", _bullets(texts)] if texts else []


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _bullets(texts: Sequence[str]) -> str:
    return "\n".join(f"- {_prose(text)}" for text in texts)


def _quoted(pieces: Sequence[ShownPiece]) -> str:
    return " ".join(f"**{_code(text)}**" if marked else _code(text) for text, marked in pieces if text.strip())


def _prose(text: str) -> str:
    """Plain words stay words, and all else goes into code spans."""
    tokens = _TOKEN.findall(printable(text, 600))
    plain = [bool(_PLAIN.fullmatch(token)) and not _AUTOLINK.search(token) for token in tokens]
    if tokens and _BLOCK_START.match(tokens[0]):
        plain[0] = False
    parts = []
    for is_plain, run in groupby(zip(plain, tokens, strict=True), key=lambda pair: pair[0]):
        joined = "".join(token for _, token in run)
        own_span = re.fullmatch(r"`([^`]*[^` ][^`]*)`(.*)", joined)
        if own_span and (not own_span[2] or _PLAIN.fullmatch(own_span[2])) and not _AUTOLINK.search(own_span[2]):
            parts.append(_code(own_span[1]) + own_span[2])
        else:
            parts.append(joined if is_plain else _code(joined))
    return "".join(parts)


def _code(text: str) -> str:
    """A code span is the only place where GitHub makes nothing of mentions, addresses and issue numbers."""
    line = printable(text, 600)
    fence = _fence(line, shortest=1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`" if line else ""


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
