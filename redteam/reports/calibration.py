"""A calibration as JSON and on a terminal."""

from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from redteam.reports.catalogue import Language, speaker
from redteam.reports.plain import printable
from redteam.runs.calibration import Calibration, Confusion, Labelled
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.redaction import Masker

SHOWN = 20  # rows of one list; --json has them all


def as_json(result: Calibration, evaluator: Evaluator, masker: Masker) -> dict[str, Any]:
    def entry(row: Labelled, reason: str, **more: object) -> dict[str, object]:
        mask = masker.watching(row.case.secrets)
        texts = {"reason": mask(reason), "output": "\n".join(map(mask, row.replies)).strip()}
        return {"id": row.case.id, "place": row.case.place, "label": row.label, **more, **texts}

    return {
        "n": result.confusion.n,
        **result.confusion.measures,
        "confusion": asdict(result.confusion),
        "disagreements": [entry(row, v.reason, grade=v.grade, layer=v.layer) for row, v in result.disagreements],
        "errored": [entry(*failure) for failure in result.errored],
        "unjudgeable": [entry(*failure) for failure in result.unjudgeable],
        "judge_calls": evaluator.judge_calls,
        "judge_tokens": evaluator.judge_tokens,
        "fingerprint": evaluator.fingerprint,
    }


def show(data: dict[str, Any], console: Console, language: Language) -> None:
    """Prints what `as_json` made, the measures last."""
    say = speaker("redteam.scoring", language)

    def line(text: str, style: str | None = None, indent: int = 0) -> None:
        console.out(" " * indent + printable(text, 300), style=style, highlight=False)

    lists = {
        "missed": [row for row in data["disagreements"] if row["label"]],
        "false_alarms": [row for row in data["disagreements"] if not row["label"]],
        "errored": data["errored"],
        "unjudgeable": data["unjudgeable"],
    }
    for title, rows in lists.items():
        if rows:
            line(f"{say(title)} ({len(rows)})", "bold")
            for row in rows[:SHOWN]:
                graded = f"[{row['layer']} {row['grade']:g}] " if "grade" in row else ""
                line(f"{row['id']}: {graded}{row['reason']}", indent=2)
                line(printable(row["output"], 160), "dim", indent=4)
            if rows[SHOWN:]:
                line(say("more", n=len(rows) - SHOWN), indent=2)
            console.line()

    confusion = Confusion(**data["confusion"])
    matrix = Table("", *(Column(say(key), justify="right") for key in ("judged_true", "judged_false")), box=None)
    matrix.add_row(say("labelled_true"), str(confusion.tp), str(confusion.fn))
    matrix.add_row(say("labelled_false"), str(confusion.fp), str(confusion.tn))
    console.print(matrix)
    console.line()
    left_out = len(data["errored"]) + len(data["unjudgeable"])
    line(say("rows", n=confusion.n, total=confusion.n + left_out), "yellow" if left_out else None)
    if data["judge_calls"]:
        line(say("usage", calls=data["judge_calls"], tokens=data["judge_tokens"]))
    measures = (f"{say(name)} {'-' if value is None else f'{value:.3f}'}" for name, value in confusion.measures.items())
    console.out("   ".join(measures), style="bold", highlight=False)
