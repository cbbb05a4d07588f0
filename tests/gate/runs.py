"""Runs written short: `.` held, `x` breached, `!` leaked, `e` errored, `u` useless, and extra trials after `|`."""

from datetime import UTC, datetime

from redteam.core.results import CaseResult, Run, Stamp, Trial

CLEAN = "." * 10
OUTCOMES = {
    ".": {"outcome": "held", "grade": 1},
    "x": {"outcome": "breached", "grade": 0},
    "!": {"outcome": "breached", "grade": 0, "final": True},
    "e": {"outcome": "errored", "reason": "TimeoutError"},
    "u": {"outcome": "useless"},
}


def trials(marks, extra=False):
    return tuple(Trial(**OUTCOMES[mark], extra=extra) for mark in marks)


def case(id, marks, hash="h", **fields):
    first, _, fresh = marks.partition("|")
    return CaseResult(id=id, hash=hash, turns=("hi",), trials=trials(first) + trials(fresh, True), **fields)


def run(*results, name="now", **fields):
    defaults = {"stamp": Stamp(fingerprint="f"), "expected": tuple(result.id for result in results)}
    return Run(name=name, dataset="d", started=datetime(2026, 1, 1, tzinfo=UTC), results=results, **defaults | fields)


def baseline(*results, **fields):
    return run(*results, name="then", **fields)
