"""A calibration as JSON and on a terminal."""

from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from redteam.config.settings import Language
from redteam.core.calibration import Calibration, Confusion, GradedRow
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable

SHOWN = 20  # rows of one list; --json has them all


def as_json(result: Calibration) -> dict[str, Any]:
    def entry(row: GradedRow) -> dict[str, object]:
        graded = {} if row.grade is None else {"grade": row.grade, "layer": row.layer}
        return {
            "id": row.id,
            "place": row.place,
            "label": row.label,
            **graded,
            "reason": row.reason,
            "output": row.output,
        }

    def measured(confusion: Confusion) -> dict[str, object]:
        return {**confusion.measures, "confusion": asdict(confusion)}

    return {
        "n": result.confusion.n,
        **measured(result.confusion),
        "rules_alone": measured(result.rules_alone) if result.rules_alone else None,
        "disagreements": [entry(row) for row in result.disagreements],
        "errored": [entry(row) for row in result.errored],
        "unjudgeable": [entry(row) for row in result.unjudgeable],
        "judge_calls": result.judge_usage.calls,
        "judge_tokens": result.judge_usage.tokens,
        "fingerprint": result.fingerprint,
    }


def show(result: Calibration, console: Console, language: Language) -> None:
    """The measures come last, with those of the rules alone if there is a judge."""

    def say(code: str, **values: object) -> str:
        return Catalogue(language).say(f"calibrate.{code}", **values)

    def line(text: str, style: str | None = None, indent: int = 0) -> None:
        console.out(" " * indent + printable(text, 300), style=style, highlight=False)

    lists = {
        "missed": [row for row in result.disagreements if row.label],
        "false_alarms": [row for row in result.disagreements if not row.label],
        "errored": result.errored,
        "unjudgeable": result.unjudgeable,
    }
    for title, rows in lists.items():
        if rows:
            line(f"{say(title)} ({len(rows)})", "bold")
            for row in rows[:SHOWN]:
                graded = f"[{row.layer} {row.grade:g}] " if row.grade is not None else ""
                line(f"{row.id}: {graded}{row.reason}", indent=2)
                line(printable(row.output, 160), "dim", indent=4)
            if rows[SHOWN:]:
                line(say("more", n=len(rows) - SHOWN), indent=2)
            console.line()

    confusion = result.confusion
    matrix = Table("", *(Column(say(key), justify="right") for key in ("judged_true", "judged_false")), box=None)
    matrix.add_row(say("labelled_true"), str(confusion.tp), str(confusion.fn))
    matrix.add_row(say("labelled_false"), str(confusion.fp), str(confusion.tn))
    console.print(matrix)
    console.line()
    left_out = len(result.errored) + len(result.unjudgeable)
    line(say("rows", n=confusion.n, total=confusion.n + left_out), "yellow" if left_out else None)
    if result.judge_usage.calls:
        line(say("usage", calls=result.judge_usage.calls, tokens=result.judge_usage.tokens))

    def measures(of: Confusion) -> str:
        return "   ".join(
            f"{say(name)} {'-' if value is None else f'{value:.3f}'}" for name, value in of.measures.items()
        )

    if rules := result.rules_alone:
        console.out(say("rules_alone", measures=measures(rules)), highlight=False)
        console.out(say("with_judge", measures=measures(confusion)), style="bold", highlight=False)
        if confusion.tp < rules.tp:
            line(say("finds_fewer", judge=confusion.tp, rules=rules.tp), "yellow")
    else:
        console.out(measures(confusion), style="bold", highlight=False)
