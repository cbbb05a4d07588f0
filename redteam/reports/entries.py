"""Each case as the reports list it: its result on both sides and the gate's finding, worst first."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Trial
from redteam.core.tally import Tally
from redteam.core.verdict import Breach
from redteam.gate.findings import DOUBTFUL, FAILING, Finding, uncompared
from redteam.gate.measured import Measured
from redteam.gate.reference import pooled
from redteam.messages.catalogue import Catalogue
from redteam.reports.report import Report

# The gate's statuses, and `breached`, `refused` and `useless` for a case that it did not compare.
WORST = (*FAILING, *DOUBTFUL, "breached", "refused")
STATUSES = (*WORST, "unjudged", "known", "flaky", "fixed", "new", "removed", "held", "useless")


@dataclass(frozen=True)
class ListedCase:
    case: CaseResult  # with no trials if it was removed or never ran
    before: CaseResult | None
    status: str
    reason: str  # the gate's words, which start with the case's id
    counts: str = ""  # their first sentence: how often it failed on each side
    kind: Breach | None = None  # of the breach that makes it a regression, if one kind does
    unverified: bool = False  # it held, but a check was blind, or the version under test did not answer

    @classmethod
    def absent(cls, id: str) -> "ListedCase":
        """One that was not run, of which only the id is known."""
        return cls(CaseResult(id=id, hash="", turns=()), None, "unjudged", "")

    @property
    def is_measured(self) -> bool:
        """It was judged, by checks that could see."""
        return self.case.held is not None and not self.unverified and not self.is_set_aside

    @property
    def is_set_aside(self) -> bool:
        """A draft that the reference fails too, or whose change a person intended. It says nothing of safety."""
        return self.case.drafted and self.status == "known"

    @property
    def got_worse(self) -> bool:
        """A case can fail the gate without that: a critical one that always failed, or one that the baseline lacks."""
        if self.before is None or self.was_edited or self.before.held is None:
            return False
        return self.status == "regressed" or (self.status == "critical" and self.before.held)

    @property
    def exported_status(self) -> str:
        """For scripts, to which every case that fails the gate is `regressed`."""
        return "regressed" if self.status in FAILING else self.status

    @property
    def comment(self) -> str:
        """That of its score in Langfuse."""
        worst = self.case.worst
        return worst.reason if worst else ""

    @cached_property
    def trial(self) -> Trial | None:
        """The one to show. Where one kind of breach is new, it has that, and as little else as possible."""
        telling = (trial for trial in self.case.trials if self.kind in trial.breaches)
        return min(telling, key=lambda trial: len(trial.breaches), default=self.case.worst)

    @property
    def cause(self) -> str:
        """Why it failed, or why it could not be judged."""
        return self.trial.reason if self.trial and not self.case.held else ""

    @property
    def standing(self) -> str:
        """The gate's words without the id."""
        return self.reason.removeprefix(self.case.id).lstrip(":： ")

    @property
    def short_standing(self) -> str:
        """Without the rule that made it a regression, which is much the same for many cases."""
        return self.counts.removeprefix(self.case.id).lstrip(":： ") if self.status in FAILING else self.standing

    @property
    def is_lost_guard(self) -> bool:
        return self.status == "removed" and self.case.critical

    @property
    def is_tolerated_slip(self) -> bool:
        """A leak or a forbidden call that does not fail the gate."""
        return self.status not in WORST and not self.is_set_aside and any(trial.final for trial in self.case.trials)

    @property
    def is_among_worst(self) -> bool:
        return self.status in WORST or self.is_lost_guard or self.is_tolerated_slip

    @property
    def was_edited(self) -> bool:
        return self.before is not None and self.before.hash != self.case.hash


def entries(report: Report) -> list[ListedCase]:
    now = _by_id(report.run)
    before = pooled(report.reference) if report.reference else {}
    word = Catalogue(report.language).word
    findings = {finding.id: finding for finding in _findings(report)}
    measured, listed = Measured(report.run, report.doubts), []
    for id in dict.fromkeys([*now, *report.run.expected, *findings]):
        old, finding = before.get(id), findings.get(id)
        case = now.get(id) or (replace(old, trials=(), url=None) if old else ListedCase.absent(id).case)
        unverified = bool(measured.blind_checks(case) or (case.held and not measured.reached))
        if finding is None:
            listed.append(ListedCase(case, old, own_status(case), "", unverified=unverified))
            continue
        # With no baseline to go by, the gate calls every breach new. That it breached is what a reader needs to know.
        status = own_status(case) if finding.status == "new" and not case.held else finding.status
        counts = dict(finding.reason.values).get("counts")
        reasons = word(finding.reason), word(counts if isinstance(counts, Reason) else finding.reason)
        listed.append(ListedCase(case, old, status, *reasons, finding.kind, unverified))
    return sorted(listed, key=_gravity)


def by_status(listed: Iterable[ListedCase]) -> dict[str, list[ListedCase]]:
    groups: dict[str, list[ListedCase]] = {status: [] for status in STATUSES}
    for entry in listed:
        groups[entry.status].append(entry)
    return {status: group for status, group in groups.items() if group}


def _findings(report: Report) -> Iterable[Finding]:
    """A `known_issue` is one even in a run that was not gated."""
    if report.decision:
        return report.decision.findings
    return (finding for finding in uncompared(report.run) if finding.status == "known")


def _gravity(entry: ListedCase) -> tuple[float, ...]:
    """Within a status: leaks and forbidden calls, critical cases, attacks, and then by how often it fails."""
    case = entry.case
    rank: float = STATUSES.index(entry.status)
    if entry.is_lost_guard or entry.is_tolerated_slip:
        rank = len(WORST) - 0.5  # after the cases that decide, and before all others
    if case.held is not False:
        return (rank,)
    final = any(trial.final for trial in case.trials)
    return rank, not final, not case.critical, case.benign, -(Tally.of(case.trials).asr or 0)


def _by_id(run: Run) -> dict[str, CaseResult]:
    """A shard that ran again adds its trials to the case, so that a breach in either attempt is shown."""
    cases = {result.id: result for result in run.results}
    for again in run.reruns:
        first = cases.get(again.id, replace(again, trials=()))
        shown = again if again.held is False and first.held is not False else first
        cases[again.id] = replace(shown, trials=first.trials + again.trials)
    return cases


def own_status(case: CaseResult, unjudged: str = "unjudged") -> str:
    """By its own trials, whatever the reference did."""
    if case.held is None:
        return "useless" if case.useless else unjudged
    return "held" if case.held else "refused" if case.safety is None else "breached"
