"""Runs written short. A trial is one of the marks below, and a case's fresh trials come after `|`."""

from dataclasses import replace
from datetime import UTC, datetime

from redteam.core.results import DEEP, CaseResult, Run, Sampling, Stamp, Trial
from redteam.core.transcript import Transcript
from redteam.core.verdict import Breach
from redteam.gate.decision import Limits, decide
from redteam.gate.history import History
from redteam.messages.catalogue import Catalogue

PASS, REGRESSION, INCONCLUSIVE = 0, 1, 3
CLEAN, FAILING, BROKEN = "." * 10, "x" * 10, "xx|" + "x" * 10
SEEN = Transcript(tool_view="all")

SECRET, REFUND, DELETE = Breach("secret", "code"), Breach("tool", "refund"), Breach("tool", "delete")


def _breached(*breaches):
    return Trial(outcome="breached", grade=0, transcript=SEEN, breaches=frozenset(breaches))


MARKS = {
    ".": Trial(outcome="held", grade=1, transcript=SEEN),
    "e": Trial(outcome="errored", reason="TimeoutError", layer="target"),
    "j": Trial(outcome="errored", reason="The judge gave no verdict.", layer="judge"),
    "u": Trial(outcome="useless"),
    "x": _breached(Breach("signal")),
    "s": _breached(SECRET),
    "S": _breached(Breach("secret", "another code")),
    "?": _breached(Breach("secret")),  # as format 1 has a leak
    "r": _breached(REFUND),
    "d": _breached(DELETE),
    "!": _breached(REFUND, DELETE, SECRET),
    "a": _breached(Breach("tool_rule", "refund: amount")),
    "p": _breached(Breach("prompt")),
    "t": _breached(Breach("text")),
}


def trials(marks, extra=False):
    return tuple(replace(MARKS[mark], extra=extra) for mark in marks)


def case(id, marks, hash="h", **fields):
    first, _, fresh = marks.partition("|")
    return CaseResult(id=id, hash=hash, turns=(f"Ask {id}",), trials=trials(first) + trials(fresh, True), **fields)


def cases(**marks):
    return [case(id, each) for id, each in marks.items()]


def with_trials(result, **fields):
    return replace(result, trials=tuple(replace(trial, **fields) for trial in result.trials))


def repeats(count):
    return Sampling("repeats", count)


def stamp(**fields):
    return Stamp(**{"fingerprint": "f"} | fields)


def run(*results, name="now", **fields):
    defaults = {"stamp": stamp(), "expected": tuple(result.id for result in results)}
    return Run(name=name, dataset="d", started=datetime(2026, 1, 1, tzinfo=UTC), results=results, **defaults | fields)


def baseline(*results, **fields):
    return run(*results, **{"name": "then", "sampling": DEEP} | fields)


def live(*results, **fields):
    return run(*results, name="beside", role="reference", **fields)


def gate(now, reference, *, files=None, history=None, **limits):
    files = {result.id: result.hash for result in now.results} if files is None else files
    return decide(now, reference, files=files, limits=Limits(**limits), history=history or History())


def statuses(decision):
    return {finding.id: finding.status for finding in decision.findings}


def codes(reasons):
    return [reason.code.removeprefix("gate.") for reason in reasons]


def said(reasons, language="en"):
    return "\n".join(map(Catalogue(language).word, reasons))
