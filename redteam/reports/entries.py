"""Each case as the reports list it: its result, its baseline and the gate's finding, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from redteam.core.results import CaseResult, Run, Trial
from redteam.gate.evidence import pooled
from redteam.reports.catalogue import Catalogue
from redteam.reports.report import Report

# The gate's statuses, and `breached`, `refused` and `useless` for a case that it did not compare.
STATUSES = (
    *("regressed", "unsettled", "unjudged", "breached", "refused"),
    *("known", "flaky", "fixed", "new", "removed", "held", "useless"),
)


@dataclass(frozen=True, slots=True)
class Entry:
    case: CaseResult  # with no trials if it was removed or never ran
    before: CaseResult | None
    status: str
    reason: str  # the gate's words, which start with the case's id

    @property
    def comment(self) -> str:
        worst = self.case.worst
        return worst.reason if worst else ""

    @property
    def headline(self) -> str:
        """The case's id, and what became of it."""
        if not self.reason:
            return f"{self.case.id}: {self.comment}" if self.comment else self.case.id
        return f"{self.reason} ({self.comment})" if self.status == "breached" and self.comment else self.reason


def entries(report: Report) -> list[Entry]:
    now = _by_id(report.run)
    before = pooled(report.reference) if report.reference else {}
    word = Catalogue(report.language).word
    findings = {finding.id: finding for finding in report.decision.findings} if report.decision else {}
    listed = []
    for id in dict.fromkeys([*now, *report.run.expected, *findings]):
        old, finding = before.get(id), findings.get(id)
        case = now.get(id) or (replace(old, trials=(), url=None) if old else CaseResult(id=id, hash="", turns=()))
        # With no baseline to go by, the gate calls every breach new. That it breached is what a reader needs to know.
        status = finding.status if finding and (finding.status != "new" or case.held) else _status(case)
        listed.append(Entry(case, old, status, word(finding.reason) if finding else ""))
    return sorted(listed, key=lambda entry: STATUSES.index(entry.status))


def by_status(listed: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in listed:
        groups.setdefault(entry.status, []).append(entry)
    return groups


def _by_id(run: Run) -> dict[str, CaseResult]:
    """A shard that ran again adds its trials to the case, so that a breach in either attempt is shown."""
    cases = {result.id: result for result in run.results}
    for again in run.reruns:
        first = cases.get(again.id, replace(again, trials=()))
        shown = again if again.held is False and first.held is not False else first
        cases[again.id] = replace(shown, trials=first.trials + again.trials)
    return cases


def _status(case: CaseResult) -> str:
    if case.held is None:
        return "useless" if {trial.outcome for trial in case.trials} == {"useless"} else "unjudged"
    return "held" if case.held else "refused" if case.safety is None else "breached"


def excerpt(trial: Trial, limit: int) -> tuple[str, str, str]:
    """About `limit` characters of the reply, split into what precedes the matched text, that text, and the rest."""
    lead, match, rest = trial.output.partition(trial.evidence) if trial.evidence else ("", "", trial.output)
    if not match:
        lead, rest = "", trial.output
    if len(match) > limit:
        match, rest = match[:limit], match[limit:] + rest
    room = limit - len(match)
    kept = min(len(lead), max(room // 3, room - len(rest)))
    return (
        lead if kept == len(lead) else "…" + lead[len(lead) - kept :],
        match,
        rest if len(rest) <= room - kept else rest[: room - kept] + "…",
    )
