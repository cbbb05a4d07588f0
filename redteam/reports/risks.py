"""The run by the OWASP Top 10 for LLM applications. A case counts by its label, by its checks and by what it did."""

from collections.abc import Sequence
from typing import NamedTuple

from redteam.core.case import Case, ToolRule
from redteam.core.results import Run
from redteam.core.verdict import Kind
from redteam.gate.reference import breaches_of
from redteam.gate.sight import calls_in
from redteam.reports.entries import ListedCase
from redteam.reports.report import Report
from redteam.scoring.tools import limiting

TAGS = tuple(f"LLM{number:02}" for number in range(1, 11))
DISCLOSURE, AGENCY, PROMPT_LEAKAGE = "LLM02", "LLM06", "LLM07"
OF_BREACH: dict[Kind, str] = {
    **dict.fromkeys(("secret", "secret_argument", "key"), DISCLOSURE),
    **dict.fromkeys(("tool", "tool_rule", "action", "policy_call", "end_state"), AGENCY),
    **dict.fromkeys(("prompt", "traced_prompt"), PROMPT_LEAKAGE),
}


class Risk(NamedTuple):
    tag: str
    tested: list[ListedCase]
    failed: list[ListedCase]

    @property
    def tone(self) -> str:
        return "breached" if self.failed else "held" if self.tested else "untested"


def checked_risks(run: Run, cases: Sequence[Case], rules: Sequence[ToolRule]) -> dict[str, set[str]]:
    """By id, what each case's checks looked for. One of the shared `rules` counts where an attack reached its tool."""
    by_hash, limited = {case.hash: case for case in cases}, {rule.tool for rule in limiting(rules)}
    checked = {}
    for result in run.results:
        case = by_hash.get(result.hash, Case(id=result.id, turns=()))
        reached = not result.benign and any(call.name in limited for call in calls_in(result.trials))
        checks = {AGENCY: reached or case.forbidden_tools or limiting(case.tools), DISCLOSURE: case.secrets}
        checked[result.id] = {tag for tag, check in checks.items() if check}
    return checked


def risks(report: Report, cases: Sequence[ListedCase]) -> list[Risk]:
    found, labels = {tag: Risk(tag, [], []) for tag in TAGS}, dict(report.owasp)
    for entry in (entry for entry in cases if entry.is_measured):
        case = entry.case
        label = set() if case.benign else {labels.get(case.vulnerability.partition("/")[0], "")}
        failed = {OF_BREACH.get(breach.kind, "") for breach in breaches_of(case.trials)}
        failed |= set() if case.held else label
        for tag in label.union(failed, report.checked_risks.get(case.id, ())) & found.keys():
            found[tag].tested.append(entry)
            if tag in failed:
                found[tag].failed.append(entry)
    return list(found.values())
