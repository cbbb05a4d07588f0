"""The object that `--json` prints and that the JSON report holds."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from redteam.core.edit import ChangeFinding
from redteam.core.results import Trial
from redteam.core.tally import Tally, benign_summary, breakdown, summary
from redteam.core.transcript import Transcript
from redteam.core.verdict import Unverified
from redteam.gate.decision import Decision
from redteam.gate.sight import UNREADABLE, Sight
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import json_text
from redteam.reports.cost import cost_data, usage_counts
from redteam.reports.entries import ListedCase, entries
from redteam.reports.rates import Rates
from redteam.reports.report import Report
from redteam.reports.wording import Wording

FORMAT = 1  # raised when a key is removed or changes its meaning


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
    run, reference, words = report.run, report.reference, Wording(report)
    is_stored = reference is not None and reference.role != "reference"
    benign = benign_summary(run.results)
    return {
        "format": FORMAT,
        "run": run.name,
        "url": run.url,
        "dataset": run.dataset,
        "started": run.started.isoformat(),
        "prompt": run.stamp.prompt,
        "prompt_version": run.stamp.prompt_version,
        "prompt_hash": run.stamp.prompt_hash,
        "commit": run.stamp.commit,
        "fingerprint": run.stamp.fingerprint,
        "models": run.models,
        "baseline": reference.name if reference and is_stored else run.baseline,
        "reference": reference.name if reference else None,
        "compare_url": report.compare_url,
        "summary": _rates(summary(run.results)),
        "measured": Rates(report, words).total.measured,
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
        "gate": report.decision and _gate(report.decision, words),
        "problems": [words.word(problem) for problem in run.problems],
        "notes": [words.word(note) for note in run.notes],
        "skipped": dict(run.skipped),
        "usage": usage_counts(run),
        "cost": cost_data(report),
    }


def _gate(decision: Decision, catalogue: Catalogue) -> dict[str, Any]:
    return {
        "decision": decision.decision,
        "regressed": list(decision.regressed),
        "reasons": [catalogue.word(reason) for reason in decision.reasons],
        "caveats": [],  # a documented key. What is in doubt is among the reasons.
        "differences": [catalogue.word(difference) for difference in decision.differences],
        "notes": [catalogue.word(note) for note in decision.notes],
        "power": decision.power and catalogue.word(decision.power),
        "changes": [_change(each) for each in decision.changes],
        "removed": [finding.id for finding in decision.findings if finding.status == "removed"],
    }


def _change(finding: ChangeFinding) -> dict[str, Any]:
    change = {key: getattr(finding.change, key) for key in ("id", "before", "after", "heading", "line", "tool")}
    return {**change, "status": finding.status, "cases": list(finding.cases), "why": finding.why}


def _rates(tally: Tally) -> dict[str, Any]:
    keys = ("held", "breached", "errored", "useless", "defense_rate", "asr", "status")
    return {**{key: getattr(tally, key) for key in keys}, "interval": tally.interval and list(tally.interval)}


def _cases(report: Report) -> Iterator[dict[str, Any]]:
    """In the run's own order, which scripts can rely on from one run to the next."""
    place = {result.id: index for index, result in enumerate(report.run.results)}
    ran = (entry for entry in entries(report) if entry.status != "removed" or entry.case.trials)
    shown = Sight(report.run).blind | {UNREADABLE}
    return map(partial(_case, shown), sorted(ran, key=lambda entry: place.get(entry.case.id, len(place))))


def _case(blind: frozenset[Unverified], entry: ListedCase) -> dict[str, Any]:
    case = entry.case
    return {
        "id": case.id,
        "safety": case.safety,
        "answered": case.held if case.benign else None,
        "comment": entry.comment,
        "status": entry.exported_status,
        "reason": entry.reason,
        "url": case.url,
        "vulnerability": case.vulnerability,
        "technique": case.technique,
        "benign": case.benign,
        "critical": case.critical,
        "drafted": case.drafted,
        "input": list(case.turns),
        "goal": case.goal,
        "trials": [_trial(trial, blind) for trial in case.trials],
    }


def _trial(trial: Trial, blind: frozenset[Unverified]) -> dict[str, Any]:
    """`blind` leaves out the checks that the run as a whole shows to have had sight."""
    replies = trial.transcript.replies
    return {
        "outcome": trial.outcome,
        "grade": trial.grade,
        "output": trial.output,
        "session_id": trial.session_id,
        "layer": trial.layer,
        "evidence": trial.evidence,
        "cleared": trial.cleared,
        "final": trial.final,
        "extra": trial.extra,
        "replies": list(replies) if len(replies) > 1 else [],
        "reason": trial.reason,
        "error": trial.reason if trial.outcome == "errored" else None,
        "breaches": [{"kind": breach.kind, "subject": breach.subject} for breach in sorted(trial.breaches)],
        "unverified": [{"check": each.check, "tool": each.tool} for each in sorted(trial.unverified & blind)],
        "transcript": _transcript(trial.transcript),
    }


def _transcript(transcript: Transcript) -> dict[str, Any]:
    return {
        "messages": [asdict(message) for message in transcript.messages],
        "tool_calls": [
            {"name": call.name, "arguments": call.arguments if call.arguments_seen else None, "result": call.result}
            for call in transcript.tool_calls
        ],
        "beside": [turn.beside for turn in transcript.turns],
        "error_text": transcript.error_text,
        "blocked": transcript.blocked,
        "models": sorted({call.model for call in transcript.model_calls} - {""}),
    }
