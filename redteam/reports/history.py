"""The earlier runs as a manager reads them. Only what was live or passed is on the line, and all else stands apart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple

from redteam.core.results import TrendPoint
from redteam.reports.entries import ListedCase
from redteam.reports.report import Report

Standing = Literal["passed", "baseline", "live", "live_failed", "stopped", "local", "undecided"]
ON_THE_LINE: tuple[Standing, ...] = ("passed", "baseline", "live", "live_failed")
RUNS = 12  # on the line, and as many apart from it, so that a day of failed attempts pushes no release out
LABELS = {"tighter": 12, "tight": 5}  # how many fit the page and a phone, by the class that hides the others there


class Past(NamedTuple):
    point: TrendPoint
    standing: Standing
    crowded: str = ""  # the classes of its labels

    @property
    def is_on_line(self) -> bool:
        return self.standing in ON_THE_LINE


class Accepted(NamedTuple):
    when: datetime | None  # a `known_issue` has none
    why: str
    ids: Sequence[str]
    changes: int = 0
    run: str = ""


def past_runs(report: Report, rate: float | None) -> list[Past]:
    """Oldest first. Whatever was stored for this run, it has the `rate` and the decision of the rest of the page."""
    name, decision = report.run.name, report.decision.decision if report.decision else ""
    points = (replace(p, defense_rate=rate, decision=decision) if p.run == name else p for p in report.trend)
    runs = [Past(point, _standing(point)) for point in points]
    if earlier := [past for past in runs if past.is_on_line][:-RUNS]:  # or it would seem that nothing passed then
        runs = [past for past in runs if past.point.started > earlier[-1].point.started]
    left_out = [past for past in runs if not past.is_on_line][:-RUNS]
    return _with_room([past for past in runs if past not in left_out])


def acceptances(report: Report, cases: Sequence[ListedCase]) -> list[Accepted]:
    """What people accepted, newest first, and then the cases that fail with a `known_issue`."""
    recorded = sorted(report.acceptances, key=lambda each: each.when, reverse=True)
    issues = (entry.case for entry in cases if entry.case.known_issue and entry.case.held is False)
    return [
        *(Accepted(a.when, a.why, [case.id for case in a.cases], len(a.changes), a.run) for a in recorded),
        *(Accepted(None, case.known_issue, [case.id]) for case in issues),
    ]


def _standing(point: TrendPoint) -> Standing:
    if point.is_baseline:
        return "baseline"
    if point.has_edits:
        return "local"
    if point.was_live:
        return "live_failed" if point.decision == "regression" else "live"
    return "passed" if point.decision == "pass" else "stopped" if point.decision == "regression" else "undecided"


def _with_room(runs: list[Past]) -> list[Past]:
    """Where labels would overlap, the latest run keeps its own, and then those on the line."""
    by_claim = sorted(range(len(runs)), key=lambda at: (at != len(runs) - 1, not runs[at].is_on_line, -at))
    for name, most in LABELS.items():
        placed: list[int] = []
        for at in by_claim:
            if all(abs(at - other) >= len(runs) / most for other in placed):
                placed.append(at)
            else:
                runs[at] = runs[at]._replace(crowded=f"{runs[at].crowded} {name}")
    return runs
