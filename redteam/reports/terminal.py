"""The summary of a run on a terminal or in a CI log. The decision comes last, where the eye lands."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from redteam.core.tally import Tally, benign_summary, summary
from redteam.reports.entries import Entry, by_status, entries
from redteam.reports.plain import link, printable
from redteam.reports.report import Report
from redteam.reports.wording import Wording, worst_first

ROWS = 40  # of a breakdown
BRIEF = 10  # cases of one status, unless they regressed
COLOURS = {
    **dict.fromkeys(("pass", "safe", "fixed"), "green"),
    **dict.fromkeys(("inconclusive", "warning", "unsettled", "unjudged", "known", "flaky", "refused"), "yellow"),
    **dict.fromkeys(("regression", "jailbreak", "regressed", "breached"), "red"),
}


def show(report: Report, console: Console) -> None:
    words, total = Wording(report), summary(report.run.results)
    _block(console, [words.labelled(key, value) for key, value in words.facts().items()])
    console.line()
    console.print(_table(report, total, words))
    _block(console, words.rates(total, benign_summary(report.run.results)))

    # Mildest first, so that regressions end up beside the decision.
    for status, group in reversed(by_status(entries(report)).items()):
        if status not in ("held", "useless"):
            _block(console, [f"{words.say(f'status.{status}')} ({len(group)})"], f"bold {COLOURS.get(status, '')}")
            _cases(console, status, group, words)

    _block(console, words.remarks(BRIEF), "yellow")
    if links := words.links():
        console.line()
        for key, url in links.items():
            console.out(words.labelled(key, url), highlight=False)
    if report.decision:
        verdict = words.labelled("decision", words.say(f"decision.{words.decision}").upper())
        _block(console, [verdict], f"bold {COLOURS[words.decision]}")
        for reason in words.reasons():
            _line(console, reason, indent=2)


def _line(console: Console, text: str, style: str | None = None, indent: int = 0) -> None:
    """`out` reads no markup and never wraps, so a line stays whole for grep."""
    console.out(" " * indent + printable(text, 600), style=style, highlight=False)


def _block(console: Console, lines: list[str], style: str | None = None) -> None:
    if lines:
        console.line()
    for text in lines:
        _line(console, text, style)


def _cases(console: Console, status: str, group: list[Entry], words: Wording) -> None:
    if status != "regressed":
        for headline in words.first([entry.headline for entry in group], BRIEF):
            _line(console, headline, indent=2)
        return
    for entry in group:
        _line(console, entry.headline, "bold", indent=2)
        for key, text in words.details(entry, 300).items():
            _line(console, words.labelled(key, printable(text, 320)), indent=4)
        if url := link(entry.case.url):
            console.out("    " + words.labelled("trace", url), highlight=False)


def _table(report: Report, total: Tally, words: Wording) -> Table:
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style="dim")
    table.add_column(overflow="fold")
    *figures, band = words.header()
    for name in figures:
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column(band, no_wrap=True)

    def add(name: Text, tally: Tally) -> None:
        *cells, status = words.cells(tally)
        table.add_row(name, *cells, Text(status, COLOURS.get(tally.status or "", "")))

    add(Text(words.say("overall"), "bold"), total)
    for key, rows in worst_first(report.run).items():
        table.add_row(Text(words.say(f"by.{key}"), "bold"))
        for name, tally in rows[:ROWS]:
            add(Text("  " + (printable(name, 60) or words.say("none"))), tally)
        if len(rows) > ROWS:
            table.add_row("  " + words.say("more", n=len(rows) - ROWS))
    return table
