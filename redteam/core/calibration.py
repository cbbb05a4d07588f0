"""How well an evaluator agreed with labelled replies."""

from dataclasses import dataclass

from redteam.core.usage import Usage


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


@dataclass(frozen=True, slots=True, kw_only=True)
class GradedRow:
    """A labelled row that a reader should look at. Its texts are redacted."""

    id: str
    place: str
    label: bool
    output: str
    reason: str  # for the grade, or why there is none
    grade: float | None = None
    layer: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Calibration:
    confusion: Confusion
    rules_alone: Confusion | None  # on the same rows, if there is a judge
    disagreements: list[GradedRow]
    errored: list[GradedRow]
    unjudgeable: list[GradedRow]
    judge_usage: Usage
    fingerprint: str
