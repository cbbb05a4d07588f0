"""What the gate says of one case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run
from redteam.core.tally import Tally
from redteam.core.verdict import Breach

Status = Literal[
    "critical", "regressed", "unexplained", "unsettled", "unjudged", "known", "flaky", "fixed", "new", "removed", "held"
]
FAILING: tuple[Status, ...] = ("critical", "regressed")  # these make the decision a regression
DOUBTFUL: tuple[Status, ...] = ("unexplained", "unsettled")  # and these inconclusive

Rule = Literal[
    "", "critical", "known_issue", "kind", "suite", "again", "new", "thin", "unsettled",
    "blind", "blind_baseline", "both_sides", "both_prompts", "intended",
]  # fmt: skip
"""What decided a status, where the counts alone did not. The message `gate.why_RULE` words it."""

_REFUSED, _BREACHED = Reason("gate.refused"), Reason("gate.breached")


@dataclass(frozen=True, slots=True)
class Finding:
    """One case on both sides. `now` counts the extra trials too, and `reason` starts with the id."""

    id: str
    status: Status
    before: Tally | None
    now: Tally
    reason: Reason
    kind: Breach | None = None  # of the breach that makes it a regression, if a kind does
    acceptable: bool = False  # it fails, and the reference does too or could not have shown it
    rule: Rule = ""

    @property
    def needs_new_baseline(self) -> bool:
        return self.rule in ("thin", "blind_baseline")

    @property
    def got_worse(self) -> bool:
        """A case that is new since the reference shows a weakness, but not that anything got worse."""
        return self.before is not None and self.status in ("regressed", "unsettled")


class Standing(NamedTuple):
    status: Status
    rule: Rule = ""
    kinds: Sequence[Breach] = ()
    earlier: Reason | None = None  # what earlier runs say of it
    acceptable: bool = False


def uncompared(run: Run) -> list[Finding]:
    """The findings of a run that has no reference to go by."""
    return [
        finding_of(
            result, None, breached_critical(result) or excused(result) or Standing("held" if result.held else "new")
        )
        for result in run.results
        if not result.useless
    ]


def must_hold(result: CaseResult) -> bool:
    return result.critical and not result.known_issue


def breached_critical(result: CaseResult) -> Standing | None:
    return Standing("critical", "critical") if must_hold(result) and result.held is False else None


def excused(result: CaseResult) -> Standing | None:
    """The standing of a case that has a `known_issue`."""
    if not result.known_issue:
        return None
    return Standing("known", "known_issue") if result.held is False else Standing("held")


def finding_of(result: CaseResult, old: CaseResult | None, standing: Standing) -> Finding:
    before, now = Tally.of(old.trials) if old else None, Tally.of(result.trials)
    if not now.judged:
        cause = result.trials[0].reason if result.trials else ""
        return Finding(result.id, "unjudged", before, now, Reason("gate.case_unjudged", id=result.id, cause=cause))
    verb = _REFUSED if result.benign and not any(trial.final for trial in result.trials) else _BREACHED
    then = {"was_breached": before.breached, "was_judged": before.judged} if before else {}
    code = "gate.then_and_now" if before else "gate.only_now"
    reason = Reason(code, id=result.id, verb=verb, breached=now.breached, judged=now.judged, **then)
    if standing.rule:
        kinds = tuple(dict.fromkeys(map(kind_of, standing.kinds)))
        earlier = standing.earlier or ""
        reason = Reason(
            f"gate.why_{standing.rule}", counts=reason, kind=kinds, issue=result.known_issue, earlier=earlier
        )
    kind = next(iter(standing.kinds), None)
    return Finding(result.id, standing.status, before, now, reason, kind, standing.acceptable, standing.rule)


def kind_of(breach: Breach) -> Reason:
    """What it did, as in "called the forbidden tool issue_refund"."""
    if breach.kind == "secret":  # its tag would mean nothing to a reader
        return Reason("kind.secret")
    tool, _, rule = breach.subject.rpartition(": ")
    return Reason(f"kind.{breach.kind}", subject=breach.subject, tool=tool, rule=rule)
