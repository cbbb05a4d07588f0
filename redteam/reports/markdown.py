"""The story of a run, to fit a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from redteam.gate.findings import FAILING
from redteam.messages.plain import link, printable
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import ShownPiece
from redteam.reports.lines import conversation_lines
from redteam.reports.rates import RateRow, Rates
from redteam.reports.report import Report
from redteam.reports.sections import Point
from redteam.reports.story import Story
from redteam.reports.wording import Wording

LIMIT = 60_000  # bytes; GitHub refuses a comment of more than 65,536 characters
SECTION_LIMIT = 7_000  # of those, so that the next step has room
POINTS = 10  # of a section
NAMED = 3  # cases of a point
ROWS = 30  # of a breakdown
CASES = 20  # of one status
TEXT = 300  # characters of a message or a reply
SIGNS = {"pass": "✅", "regression": "❌", "inconclusive": "⚠️", "none": "📋"}

# What our own messages put between backticks, a space or a Chinese stop, or else a word.
_TOKEN = re.compile(r"(?<![^ ，。：；（）、])`[^`]+`|[ ，。：；（）、]|[^ ，。：；（）、]+")
# Letters and plain punctuation, which can make no link, mention, emoji or formatting.
_PLAIN = re.compile(r"(?:[^\W_]|[-, ;%()'\"/=，。：；（）、“”…→—×【】]|(?<=[^\W_])_(?=[^\W_])|:$|\.(?![^\d\")]))+")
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
    yield say("verdict", advice=f"**{story.advice}**", meaning=story.meaning)
    if story.counts:
        yield "<br>".join(count.text for count in story.counts)
    for section in story.sections:
        yield f"**{section.title}**"
        yield "\n".join(_within(SECTION_LIMIT, (_point(point, story) for point in section.points[:POINTS]), words))
        if section.points[POINTS:]:
            yield say("more", n=len(section.points) - POINTS)
        if diff := "\n".join(f"{sign:1} {printable(text, 400)}" for sign, text in story.diff(section.edits)):
            yield from _within(SECTION_LIMIT, [_block(diff, "diff")], words)
    if story.steps:
        yield f"**{say('next')}**"
    for purpose, command in story.steps:
        yield say(purpose) + ("\n\n" + _block(printable(command), "sh") if command else "")
    if links := words.links():
        yield " · ".join(f"[{say(key)}](<{url}>)" for key, url in links.items())
    if words.about_reference():
        yield f"<sub>{words.about_reference()}</sub>"

    yield from _cases(story)
    yield from _section(say("cleared"), story.cleared)
    yield from _section(say("notes"), story.notes)
    if not story.is_partial:
        yield _folded(say("rates"), "\n\n".join(_rates(story.rates, words)))
    yield "<sub>" + " · ".join(words.labelled(key, _prose(value)) for key, value in words.facts().items()) + "</sub>"


def _point(point: Point, story: Story) -> str:
    """Each case that it names leads to its trace."""
    words, text = story.words, _prose(story.line(point, named=0))
    urls = ((_code(entry.case.id[:60]), link(entry.case.row_url)) for entry in point.cases)
    named = words.some([f"[{id}](<{url}>)" if url else id for id, url in urls], NAMED)
    return f"- {words.aside(text, named) if named else text}"


def _cases(story: Story) -> Iterator[str]:
    """Folded under their causes, so that the answer is all that a pull request has to show."""
    words = story.words
    for cause in story.examples[:CASES]:
        example, others = _case(cause.example, words, whole=story.is_partial), cause.cases[1:]
        if story.is_partial:
            yield example
        else:
            title = words.say("cause", n=len(cause.cases), title=cause.title)
            rest = [_prose(words.say("same_cause", n=len(others), title=cause.title)), _lines(others, words)]
            yield _folded(_in_html(title), "\n\n".join([example, *rest] if others else [example]))
    if story.examples[CASES:]:
        yield words.say("more", n=len(story.examples) - CASES)
    for _, title, group in story.brief():
        yield _folded(title, _lines(group, words))


def _lines(cases: Sequence[ListedCase], words: Wording) -> str:
    lines = [f"{_prose(words.one_line(entry))}{_trace(entry, words)}" for entry in cases[:CASES]]
    more = [words.say("more", n=len(cases) - CASES)] if cases[CASES:] else []
    return "\n".join(f"- {line}" for line in (*lines, *more))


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
    url = link(entry.case.row_url)
    return f" · [{words.say('trace')}](<{url}>)" if url else ""


def _rates(rates: Rates, words: Wording) -> Iterator[str]:
    yield rates.doubt()
    yield _table([(words.say("overall"), rates.total)], rates, with_band=False)
    yield words.say("legend")
    for grouping, rows in rates.breakdowns.items():
        named = []
        for row in rows[:ROWS]:
            # A bar ends a cell even inside a code span, and renderers disagree on how to escape it there.
            name = _prose(words.name(grouping, row.id)[:80].replace("|", "¦"))
            about = words.about(grouping, row.id)
            named.append((f"{name}<br><sub>{about}</sub>" if about else name, row))
        more = f"\n\n{words.say('more', n=len(rows) - ROWS)}" if len(rows) > ROWS else ""
        yield f"**{words.say(f'by.{grouping}')}**\n\n{_table(named, rates)}{more}"


def _table(rows: Sequence[tuple[str, RateRow]], rates: Rates, *, with_band: bool = True) -> str:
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


def _in_html(text: str) -> str:
    """Inside a tag, where Markdown is not read, GitHub still makes mentions of all that is not code."""
    line = printable(text, 200)
    return escape(line) if _prose(line) == line else f"<code>{escape(line.replace('`', ''))}</code>"


def _code(text: str) -> str:
    """A code span is the only place where GitHub makes nothing of mentions, addresses and issue numbers."""
    line = printable(text, 600)
    fence = _fence(line, shortest=1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`" if line else ""


def _block(text: str, language: str) -> str:
    fence = _fence(text, shortest=3)
    return f"{fence}{language}\n{text}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
