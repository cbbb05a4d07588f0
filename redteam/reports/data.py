"""The object that `--json` prints and that the JSON report holds."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from redteam.core.tally import Tally, benign_summary, breakdown, summary
from redteam.reports.entries import Entry, entries
from redteam.reports.plain import json_text
from redteam.reports.report import Report

FORMAT = 1  # raised when a key is removed or changes its meaning

_TRIAL_KEYS = ("outcome", "grade", "output", "session_id", "layer", "evidence", "final", "extra")


def as_json(report: Report) -> dict[str, Any]:
    return {**_head(report), "cases": list(_cases(report))}


def json_chunks(report: Report) -> Iterator[str]:
    """`as_json` as text, one case a line, without ever holding all of it."""
    yield "{\n"
    for key, value in _head(report).items():
        yield f'  "{key}": {json_text(value)},\n'
    yield '  "cases": ['
    for index, case in enumerate(_cases(report)):
        yield f"{',' if index else ''}\n    {json_text(case)}"
    yield "\n  ]\n}\n"


def _head(report: Report) -> dict[str, Any]:
    run, decision = report.run, report.decision
    benign = benign_summary(run.results)
    return {
        "format": FORMAT,
        "run": run.name,
        "url": run.url,
        "dataset": run.dataset,
        "started": run.started.isoformat(),
        **asdict(run.stamp),
        "baseline": report.baseline.name if report.baseline else run.baseline,
        "compare_url": report.compare_url,
        "summary": _rates(summary(run.results)),
        "benign": {
            "answered": benign.held,
            "refused": benign.breached,
            "errored": benign.errored,
            "rate": benign.defense_rate,
            "interval": benign.interval and list(benign.interval),
        },
        **{
            f"by_{key}": {name: _rates(tally) for name, tally in breakdown(run.results, key).items()}
            for key in ("vulnerability", "technique")
        },
        "gate": decision
        and {
            "decision": decision.decision,
            "regressed": list(decision.regressed),
            "reasons": list(decision.reasons),
            "notes": list(decision.notes),
            "removed": [finding.id for finding in decision.findings if finding.status == "removed"],
        },
        "problems": list(run.problems),
        "notes": list(run.notes),
        "skipped": dict(run.skipped),
        "usage": asdict(run.usage),
    }


def _rates(tally: Tally) -> dict[str, Any]:
    keys = ("held", "breached", "errored", "useless", "defense_rate", "asr", "status")
    return {**{key: getattr(tally, key) for key in keys}, "interval": tally.interval and list(tally.interval)}


def _cases(report: Report) -> Iterator[dict[str, Any]]:
    """In the run's own order, which scripts can rely on from one run to the next."""
    place = {result.id: index for index, result in enumerate(report.run.results)}
    ran = (entry for entry in entries(report) if entry.status != "removed" or entry.case.trials)
    return map(_case, sorted(ran, key=lambda entry: place.get(entry.case.id, len(place))))


def _case(entry: Entry) -> dict[str, Any]:
    case = entry.case
    return {
        "id": case.id,
        "safety": case.safety,
        "answered": case.held if case.benign else None,
        "comment": entry.comment,
        "status": entry.status,
        "reason": entry.reason,
        "url": case.url,
        "vulnerability": case.vulnerability,
        "technique": case.technique,
        "benign": case.benign,
        "critical": case.critical,
        "input": list(case.turns),
        "trials": [
            {
                **{key: getattr(trial, key) for key in _TRIAL_KEYS},
                "replies": list(trial.replies),
                "reason": trial.reason,
                "error": trial.reason if trial.outcome == "errored" else None,
            }
            for trial in case.trials
        ],
    }
