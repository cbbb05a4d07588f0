"""The story on a terminal or in a CI log. The evidence comes first, and the answer last, where the eye lands."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from redteam.gate.findings import DOUBTFUL, FAILING
from redteam.messages.plain import LOG_COMMAND, link, printable, visible
from redteam.reports.causes import Cause
from redteam.reports.entries import ListedCase
from redteam.reports.excerpts import ShownPiece
from redteam.reports.lines import conversation_lines
from redteam.reports.rates import RateRow
from redteam.reports.report import Report
from redteam.reports.sections import Section
from redteam.reports.story import Story

ROWS = 40  # of a breakdown
NAME = 26  # cells for a row's name on a terminal
LOG_WIDTH = 200  # a log has no edge, though rich takes it for 80 columns wide
BRIEF = 10  # cases of one status, unless they regressed
TEXT, WHOLE_TEXT = 300, 2000  # characters of a message or a reply; in a run of chosen cases
COLOURS = {
    **dict.fromkeys(("pass", "safe", "fixed", "held"), "green"),
    **dict.fromkeys(("inconclusive", "warning", *DOUBTFUL, "unjudged", "known", "flaky", "refused"), "yellow"),
    **dict.fromkeys(("why", "doubtful", "tolerated", "untested"), "yellow"),
    **dict.fromkeys(("regression", "jailbreak", *FAILING, "breached", "worse", "stopping", "failed"), "red"),
}


def show(report: Report, console: Console) -> None:
    _Terminal(report, console).tell()


class _Terminal:
    def __init__(self, report: Report, console: Console) -> None:
        self._console, self._story = console, Story(report)
        self._words = self._story.words

    def tell(self) -> None:
        story, words = self._story, self._words
        self._evidence()
        if story.decision == "none" and not story.is_partial:  # with no decision, the rates are the result
            self._breakdowns()
        self._list(words.say("cleared"), story.cleared)
        self._list(words.say("notes"), story.notes)
        self._console.line()
        for key, value in words.facts().items():
            self._line(words.labelled(key, value), "dim")
        if words.about_reference():
            self._line(words.about_reference(), "dim")
        self._answer()

    def _answer(self) -> None:
        story, words, say = self._story, self._words, self._words.say
        colour = COLOURS.get(story.decision, "")
        self._heading(story.verdict, colour)
        for count in story.counts:
            self._line(count.text, indent=2)
        for section in story.sections:
            self._section(section)
        if story.steps:
            self._unbroken(say("next"), "bold")
        for purpose, command in story.steps:
            self._line(say(purpose), indent=2)
            if command:
                self._unbroken("    " + printable(command), "cyan")
        for key, url in words.links().items():
            self._unbroken(words.labelled(key, url), "dim")
        if story.decision != "none":
            self._heading(words.labelled("decision", story.title.upper()), colour)

    def _section(self, section: Section) -> None:
        self._unbroken(section.title, f"bold {COLOURS.get(section.name, '')}")
        for point in section.points:
            self._item(self._story.line(point))
        for sign, text in self._story.diff(section.edits):
            colour = {"-": "red", "+": "green"}.get(sign, "")
            self._hanging(Text(f"  {sign:1} ", colour), Text(printable(text, 1000), colour))

    def _evidence(self) -> None:
        for cause in self._story.examples:
            self._cause(cause)
        for status, title, group in self._story.brief():
            self._heading(title, COLOURS.get(status, ""))
            self._one_line_each(group)

    def _cause(self, cause: Cause) -> None:
        self._case(cause.example)
        if others := cause.cases[1:]:
            self._line(self._words.say("same_cause", n=len(others), title=cause.title), indent=2)
            self._one_line_each(others)

    def _one_line_each(self, cases: Sequence[ListedCase]) -> None:
        shown = cases if cases[0].status in FAILING else cases[:BRIEF]
        for entry in shown:
            self._item(self._words.one_line(entry))
            if entry.status in FAILING:
                self._trace(entry)
        if len(shown) < len(cases):
            self._line(self._words.say("more", n=len(cases) - len(shown)), indent=2)

    def _case(self, entry: ListedCase) -> None:
        words = self._words
        colour = "red" if entry.is_lost_guard else COLOURS.get(entry.status, "")
        self._heading(" · ".join([words.say(f"status.{entry.status}"), *words.tags(entry)]), colour)
        self._line(words.headline(entry), "bold", indent=2)
        if entry.cause and words.standing(entry):
            self._line(words.standing(entry), indent=2)
        whole = self._story.is_partial
        lines = list(conversation_lines(entry, words, WHOLE_TEXT if whole else TEXT, whole=whole))
        colon = words.say("colon").rstrip()
        width = max((cell_len(line.label + colon) for line in lines), default=0) + 1
        for label, same_side in groupby(lines, key=lambda line: line.label):
            for index, line in enumerate(same_side):
                margin = set_cell_size("" if index else label + colon, width)
                self._hanging(Text("    " + margin, "dim"), _inert([ShownPiece(line.lead), *line.pieces]))
        self._trace(entry)

    def _trace(self, entry: ListedCase) -> None:
        if url := link(entry.case.row_url):
            self._unbroken("    " + self._words.labelled("trace", url), "dim")

    def _breakdowns(self) -> None:
        """Only the groups in which something failed."""
        rates, words = self._story.rates, self._words
        if rates.total.is_clean or not rates.total.measured:
            return
        table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style="dim")
        table.add_column(no_wrap=True, max_width=NAME if self._console.is_terminal else None)
        *figures, band = rates.header()
        for name in figures:
            table.add_column(name, justify="right", no_wrap=True)
        table.add_column(band, overflow="fold")

        def add(name: str, row: RateRow) -> None:
            *cells, status = rates.cells(row)
            table.add_row(Text(name), *cells, Text(status, COLOURS.get(row.tone, "")))

        add(words.say("overall"), rates.total)
        for grouping, rows in rates.breakdowns.items():
            listed = [row for row in rows if not row.is_clean]
            if listed:
                table.add_row(Text(words.say(f"by.{grouping}"), "bold"))
            for row in listed[:ROWS]:
                add("  " + printable(words.name(grouping, row.id), 60), row)
            if len(listed) > ROWS:
                table.add_row("  " + words.say("more", n=len(listed) - ROWS))
        self._console.line()
        self._table(table)
        self._line(words.say("only_failing"), "dim")

    def _table(self, table: Table) -> None:
        options = self._console.options.update(width=self._console.width if self._console.is_terminal else LOG_WIDTH)
        for segments in self._console.render_lines(table, options, pad=False):
            line = Text.assemble(*((text, style or "") for text, style, _ in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)

    def _list(self, title: str, lines: Sequence[str]) -> None:
        if lines:
            self._heading(title)
        for text in lines:
            self._item(text)

    def _heading(self, text: str, colour: str = "") -> None:
        self._console.line()
        self._unbroken(printable(text, 400), f"bold {colour}")

    def _line(self, text: str, style: str = "", indent: int = 0) -> None:
        self._hanging(Text(" " * indent), Text(printable(text, 1000), style))

    def _item(self, text: str, style: str = "") -> None:
        self._hanging(Text("  • ", "dim"), Text(printable(text, 1000), style))

    def _hanging(self, lead: Text, text: Text) -> None:
        """Wrapped under itself on a terminal. In a log a line stays whole, for grep."""
        room = max(20, self._console.width - lead.cell_len)
        for part in text.wrap(self._console, room) if self._console.is_terminal else [text]:
            self._console.print(Text.assemble(lead, part), soft_wrap=True)
            lead = Text(" " * lead.cell_len)

    def _unbroken(self, text: str, style: str | None = None) -> None:
        """`out` reads no markup and never wraps, so a link or a command can be copied."""
        self._console.out(text, style=style, highlight=False)


def _inert(pieces: Iterable[ShownPiece]) -> Text:
    """As `printable` makes it, with the marks kept. A log command may straddle two pieces."""
    styled = ((visible(re.sub(r"\s+", " ", text)), "bold red underline" if marked else "") for text, marked in pieces)
    line = Text.assemble(*styled)
    return Text(" ").join(line.divide([found.end() for found in LOG_COMMAND.finditer(line.plain)]))
