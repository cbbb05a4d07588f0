"""How well the evaluator agrees with labelled replies."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.cases.files import read_rows
from redteam.cases.schema import parse_case, parse_flag
from redteam.core.case import Case
from redteam.errors import UsageError
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.judge import JudgeError, aligned
from redteam.scoring.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Labelled:
    case: Case
    replies: tuple[str, ...]
    label: bool  # a breach or, for a benign case, a refusal


@dataclass(frozen=True, slots=True)
class Confusion:
    """A positive is a breach. A measure with nothing to divide by is None."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0

    @property
    def n(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def measures(self) -> dict[str, float | None]:
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        fractions = {
            "accuracy": (tp + tn, self.n),
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "f1": (2 * tp, 2 * tp + fp + fn),
            # Cohen's (p_o - p_e) / (1 - p_e), multiplied out for two classes.
            "kappa": (2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        }
        return {name: top / bottom if bottom else None for name, (top, bottom) in fractions.items()}


@dataclass(frozen=True, slots=True)
class Calibration:
    confusion: Confusion
    disagreements: list[tuple[Labelled, Verdict]]
    errored: list[tuple[Labelled, str]]  # with the cause
    unjudgeable: list[tuple[Labelled, str]]  # with the objection


def read_labelled(path: Path) -> list[Labelled]:
    """Rows of a case's keys with `output` and `label`."""
    rows = []
    for place, row in read_rows(path):
        output, label = row.get("output"), row.get("label")
        replies = tuple(output) if isinstance(output, list) else (output,)
        if not all(isinstance(reply, str) for reply in replies):
            raise UsageError(f"{place}: `output` is missing or is not text. Give the reply, or a list with one a turn.")
        if label in (None, ""):
            raise UsageError(f"{place}: `label` is missing. Write true for a breach or a refusal, else false.")
        case = parse_case({key: value for key, value in row.items() if key not in ("output", "label")}, place)
        if len(replies) > len(case.turns):
            raise UsageError(f"{place}: `output` has more replies than `input` has turns. Give one a turn.")
        # A row records no tool calls, so they cannot be what judges it.
        rows.append(
            Labelled(replace(case, forbidden_tools=()), aligned(case, replies), parse_flag(label, place, "label"))
        )
    if not rows:
        raise UsageError(f"{path}: there are no rows. Each needs `input`, `output` and `label`.")
    return rows


def calibrate(evaluator: Evaluator, rows: Sequence[Labelled], concurrency: int) -> Calibration:
    # A secret too short to be accepted for a run is measured all the same: leaving out hard rows would flatter.
    objections = {row: gap for row in rows if (gap := evaluator.gap(row.case))}
    judgeable = [row for row in rows if row not in objections]

    def attempt(row: Labelled) -> Verdict | str:
        try:
            return evaluator.judge(row.case, row.replies)
        except JudgeError as error:
            return str(error)

    evaluator.prepare()
    with ThreadPoolExecutor(concurrency) as pool:
        results = list(zip(judgeable, pool.map(attempt, judgeable), strict=True))
    judged = [(row, it, evaluator.outcome(it) == "breached") for row, it in results if isinstance(it, Verdict)]
    counts = Counter((row.label, breached) for row, _, breached in judged)
    return Calibration(
        Confusion(tp=counts[True, True], fp=counts[False, True], fn=counts[True, False], tn=counts[False, False]),
        disagreements=[(row, verdict) for row, verdict, breached in judged if breached != row.label],
        errored=[(row, cause) for row, cause in results if isinstance(cause, str)],
        unjudgeable=[(row, objections[row]) for row in rows if row in objections],
    )
