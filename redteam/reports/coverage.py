"""The prompt with each line marked, like a report of code coverage: on a terminal, as a page and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from redteam.config.settings import Config, Language
from redteam.config.textfile import write_text
from redteam.core.coverage import Coverage, Generation, MeasuredRequirement, PromptLine, Proof, Status
from redteam.core.results import Trial
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.reports.coverage_answer import answer
from redteam.reports.page import template

STATUS_STYLES = {"guarded": "green", "unguarded": "red", "broken": "bold red", "unmeasured": "yellow"}
TONE_STYLES = {"pass": "green", "regression": "red", "inconclusive": "yellow", "new": "blue"}
LONGEST_LINE, LONGEST_GAP = 2000, 100  # characters


@dataclass(frozen=True, slots=True)
class MarkedLine:
    line: PromptLine
    number: str  # empty for a line's further sentences
    measured: MeasuredRequirement | None
    mark: str  # beside a requirement's first line
    remarks: tuple[str, ...]  # below its last
    ends: bool

    @property
    def status(self) -> str:
        """Empty if it was not tried."""
        return self.measured.status if self.measured and self.measured.is_tried else ""


def marked_lines(result: Coverage, words: Catalogue) -> Iterator[MarkedLine]:
    by_id = {each.requirement.id: each for each in result.requirements}
    nothing = PromptLine(-1, "")
    padded = (nothing, *result.lines, nothing)
    for before, line, after in zip(padded, padded[1:], padded[2:], strict=False):
        measured = by_id.get(line.requirement)
        starts, ends = (line.requirement != other.requirement for other in (before, after))
        yield MarkedLine(
            line=line,
            number=str(line.number) if line.number and line.number != before.number else "",
            measured=measured,
            mark=_mark(measured, words) if measured and starts else "",
            remarks=tuple(_remarks(measured, words)) if measured and ends else (),
            ends=ends,
        )


def proof_text(proof: Proof, words: Catalogue) -> str:
    return words.say(
        "coverage.proof",
        case=proof.case.id,
        weakening=words.say(f"coverage.{proof.weakening}"),
        weakened=proof.weakened.breached,
        trials=proof.weakened.judged,
        intact=proof.intact.breached,
        before=proof.intact.judged,
    )


def exchange(trial: Trial, words: Catalogue) -> Iterator[tuple[str, str]]:
    """Who said or did what. Without the tools' results, which hold customers' records."""
    for turn in trial.transcript.turns:
        yield words.say("customer.said" if turn.simulated else "coverage.user"), turn.message
        answers = (*map(str, turn.tool_calls), turn.reply, turn.blocked)
        yield from ((words.say("coverage.application"), text) for text in answers if text)


def show(result: Coverage, console: Console, language: Language) -> None:
    """The answer comes last, where a terminal leaves it in sight."""
    words = Catalogue(language)
    said, colon = answer(result, words), words.say("colon")

    def tell(text: str, style: str = "") -> None:
        console.print(Text(printable(text), style), soft_wrap=True)

    tell(said.title, "bold")
    table = Table(Column(justify="right", style="dim"), Column(no_wrap=True), Column(overflow="fold"), box=None)
    table.show_header = False
    for marked in marked_lines(result, words):
        style = STATUS_STYLES.get(marked.status, "dim")
        text = Text(printable(marked.line.text, LONGEST_LINE), "" if marked.status == "guarded" else style)
        table.add_row(marked.number, Text(marked.mark, style), text)
        for remark in marked.remarks:
            table.add_row("", "", Text(f"↳ {printable(remark, 400)}", "dim"))
    console.print(table)
    console.line()
    for footnote in _footnotes(result, words):
        tell(footnote, "dim")
    console.line()
    tell(f"{said.verdict}{colon}{said.headline}", f"bold {TONE_STYLES[said.tone]}")
    for problem in said.problems:
        tell(f"  {problem}", "yellow")
    for gap in said.gaps:
        tell(f"  {_mark(gap, words)}{colon}{printable(gap.requirement.text, LONGEST_GAP)}")
    if said.more_gaps:
        tell(f"  {words.say('coverage.more_gaps', count=said.more_gaps)}")
    if said.limits:
        tell(f"{words.say('coverage.limits')}{colon}{' '.join(said.limits)}")
    tell(f"{words.say('coverage.next')}{colon}{said.next_step}")


def write_page(result: Coverage, config: Config) -> Path:
    words, path = Catalogue(config.language), config.shot / "coverage.html"
    page = template("coverage.html").render(
        answer=answer(result, words),
        language=config.language,
        say=words.say,
        legend=_legend(result),
        footnotes=list(_footnotes(result, words)),
        lines=list(marked_lines(result, words)),
        exchange=lambda trial: exchange(trial, words),
    )
    write_text(path, page)
    return path


def as_json(result: Coverage, language: Language) -> dict[str, Any]:
    words = Catalogue(language)
    return {
        "coverage": result.share,
        "counted": result.total,
        "tried": result.counts.total(),
        "requirements": [
            {
                "id": each.requirement.id,
                "text": each.requirement.text,
                "status": each.status,
                "cases": each.cases,
                "topic": each.requirement.topic,
                "weakening": each.proof.weakening if each.proof else None,
                "reason": " ".join(_remarks(each, words)),
            }
            for each in result.requirements
        ],
        "prompt": result.prompt,
        "prompt_version": result.version,
        "calls": calls_of(result),
        "problems": [words.word(problem) for problem in result.problems],
        "notes": [words.word(note) for note in (*result.limits, *result.notes)],
    }


def _mark(measured: MeasuredRequirement, words: Catalogue) -> str:
    if measured.is_tried:
        return words.say(f"coverage.{measured.status}")
    return words.say("coverage.ignored" if measured.requirement.topic == "ignored" else "coverage.untried")


def _remarks(measured: MeasuredRequirement, words: Catalogue) -> Iterator[str]:
    if measured.requirement.why:
        yield words.say("coverage.model_says", why=measured.requirement.why)
    if measured.proof:
        yield proof_text(measured.proof, words)
    if measured.breaching:
        yield words.say("coverage.breaching", ids=measured.breaching)
    if measured.why:
        yield words.word(measured.why)


def _legend(result: Coverage) -> list[tuple[Status, int]]:
    return [(status, result.counts[status]) for status in get_args(Status) if result.counts[status]]


def _footnotes(result: Coverage, words: Catalogue) -> Iterator[str]:
    yield from map(words.word, result.notes)
    yield words.say("coverage.usage", **calls_of(result))


def calls_of(result: Coverage | Generation) -> dict[str, int]:
    usages = {"target": result.target_usage, "judge": result.judge_usage, "generator": result.generator_usage}
    return {name: usage.calls for name, usage in usages.items()}
