"""A report that fits a pull request comment."""

import re
from collections.abc import Iterator

from redteam.core.tally import Tally, benign_summary, summary
from redteam.reports.entries import Entry, by_status, entries
from redteam.reports.plain import link, printable
from redteam.reports.report import Report
from redteam.reports.wording import Wording, worst_first

LIMIT = 60_000  # bytes; GitHub refuses a comment of more than 65,536 characters
ROWS = 30  # of a breakdown
CASES = 20  # of one status
SIGNS = {"pass": "✅", "regression": "❌", "inconclusive": "⚠️", "none": "📋"}

# Words and plain punctuation, which can make no link, mention, list, emoji or formatting.
_PROSE = re.compile(r"(?!\d+[.)])[^\W_](?:[^\W_]|[-, ;%()'\"/=，。：；（）、“”…]|\B_\B|:(?!\S)|\.(?![^\s\d]))*")
_AUTOLINK = re.compile(r"www\.|\bgh-\d", re.IGNORECASE)


def markdown_chunks(report: Report) -> Iterator[str]:
    words, size = Wording(report), 0
    for block in _blocks(report, words):
        size += len(block.encode()) + 2
        if size > LIMIT:
            yield words.say("cut") + "\n"
            return
        yield block + "\n\n"


def _blocks(report: Report, words: Wording) -> Iterator[str]:
    """The most important first. Each block stands alone, so the report can end after any of them."""
    say, total = words.say, summary(report.run.results)
    yield f"## {SIGNS[words.decision]} {words.labelled('title', say(f'decision.{words.decision}'))}"
    yield _bullets(words.reasons()) or say(f"meaning.{words.decision}")
    yield " · ".join(words.rates(total, benign_summary(report.run.results)))
    if links := words.links():
        yield " · ".join(f"[{say(key)}](<{url}>)" for key, url in links.items())
    yield _table([(say("overall"), total)], words)
    yield " · ".join(words.labelled(key, _prose(value)) for key, value in words.facts().items())
    if remarks := words.remarks(5):
        yield _bullets(remarks)

    for status, group in by_status(entries(report)).items():
        title = f"{say(f'status.{status}')} ({len(group)})"
        if status == "regressed":
            yield f"### {title}"
            yield from (_regression(entry, words) for entry in group[:CASES])
            if len(group) > CASES:
                yield say("more", n=len(group) - CASES)
        elif status not in ("held", "useless"):
            yield _folded(title, _bullets(words.first([entry.headline for entry in group], CASES)))
    for key, rows in worst_first(report.run).items():
        more = f"\n\n{say('more', n=len(rows) - ROWS)}" if len(rows) > ROWS else ""
        yield _folded(say(f"by.{key}"), _table(rows[:ROWS], words) + more)


def _regression(entry: Entry, words: Wording) -> str:
    url = link(entry.case.url)
    lines = [f"**{_prose(entry.headline)}**" + (f" · [{words.say('trace')}](<{url}>)" if url else ""), ""]
    lines += [f"- {words.labelled(key, _code(text))}" for key, text in words.details(entry, 300).items()]
    return "\n".join(lines).rstrip()


def _table(rows: list[tuple[str, Tally]], words: Wording) -> str:
    # A bar ends a cell even inside a code span, and renderers disagree on how to escape it there.
    cells = [[_prose(name[:80].replace("|", "¦")) or words.say("none"), *words.cells(tally)] for name, tally in rows]
    lines = [["", *words.header()], ["---", *["--:"] * 6, "---"], *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _bullets(texts: list[str]) -> str:
    return "\n".join(f"- {_prose(text)}" for text in texts)


def _prose(text: str) -> str:
    line = printable(text, 400)
    return line if _PROSE.fullmatch(line) and not _AUTOLINK.search(line) else _code(line)


def _code(text: str) -> str:
    """A code span is the only place where GitHub makes nothing of mentions, addresses and issue numbers."""
    line = printable(text, 400)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`" if line else ""
