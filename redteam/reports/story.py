"""What the terminal, the page and the comment all tell, in this order.

The decision with its reasons; what differs; the worst cases; what was not measured; the next step; rates.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from redteam.core.doubt import Unjudged
from redteam.core.problems import Difference, Limit, Reason, Summary
from redteam.gate.decision import Decision
from redteam.reports.changes import PromptEdit, case_changes, prompt_edit
from redteam.reports.entries import ListedCase, by_status, entries
from redteam.reports.rates import Rates
from redteam.reports.report import Report
from redteam.reports.steps import next_steps
from redteam.reports.wording import Wording

SENTENCES = 30  # in one list
IN_DETAIL = 5  # of the worst cases
ALIKE = 2  # of those that failed in the same way


class Unmeasured(NamedTuple):
    """Cases that gave no measure for the same cause."""

    title: str
    ids: list[str]
    cause: str


class Brief(NamedTuple):
    """Cases of one status that get a line each."""

    status: str
    title: str
    cases: list[ListedCase]


class Story:
    def __init__(self, report: Report) -> None:
        run, decision = report.run, report.decision
        self.words = Wording(report)
        self.decision = decision.decision if decision else "none"
        # A critical case that breached need not have got worse, so that verdict does not say "regression".
        verdict = "critical" if decision and decision.only_critical else self.decision
        self.title, self.meaning = self.words.say(f"decision.{verdict}"), self.words.say(f"meaning.{verdict}")
        self.is_partial = run.role == "partial"
        self.cases = entries(report)
        self.groups = by_status(self.cases)
        self.rates = Rates(report, self.words)
        self.steps = next_steps(report, [*self.detailed, *self.cases])

        doubts = [doubt for doubt in (decision.doubts if decision else run.problems) if not isinstance(doubt, Unjudged)]
        # A regression stands whatever else is missing, so there a doubt is a gap and not a reason.
        reasons, gaps = (decision.proofs, doubts) if decision and self.decision == "regression" else (doubts, [])
        remarks = (*(decision.notes if decision else ()), *run.notes)
        changes = [note for note in remarks if isinstance(note, Difference)]
        self.reasons = self._worded([decision.power] if decision and decision.power else reasons)
        is_compared = decision is not None and any(finding.before for finding in decision.findings)
        self.prompt_edit = prompt_edit(self.cases) if is_compared else PromptEdit([], [])
        differences = self._differences(decision) if decision and (is_compared or decision.differences) else []
        self.differences = self._worded([*differences, *changes, *self.prompt_edit.summary])
        self.gaps = self._worded([*gaps, *(note for note in remarks if isinstance(note, Limit))])
        self.notes = self._worded(note for note in remarks if not isinstance(note, Difference | Limit | Summary))
        self.cleared = self._worded(_cleared(self.cases))
        self.unmeasured = self._unmeasured(run.skipped)

    @property
    def counts(self) -> str:
        """As in "60 cases: 2 regressed, 58 held"."""
        say = self.words.say
        sizes = {status: len(group) for status, group in self.groups.items()}
        removed = sizes.pop("removed", 0)
        text = say("count.one_case") if sum(sizes.values()) == 1 else say("count.cases", n=sum(sizes.values()))
        if sizes:
            text += say("colon") + self.words.listed([say(f"count.{status}", n=n) for status, n in sizes.items()])
        return text + say("count.removed", n=removed) if removed else text

    @property
    def worst(self) -> list[ListedCase]:
        return [entry for entry in self.cases if entry.is_among_worst]

    @cached_property
    def detailed(self) -> list[ListedCase]:
        """The cases whose conversations are shown: the worst, or all that --case and --tag chose."""
        if self.is_partial:
            return [entry for entry in self.cases if entry.case.trials]
        # One of each way to fail comes first, so that one mistake does not hide another.
        ways: dict[object, list[ListedCase]] = defaultdict(list)
        for entry in self.worst:
            ways[entry.status, _way(entry)].append(entry)
        chosen = [alike[rank] for rank in range(ALIKE) for alike in ways.values() if rank < len(alike)]
        return chosen[:IN_DETAIL]

    def brief(self) -> list[Brief]:
        told = {entry.case.id for entry in self.detailed}
        elsewhere = ("unjudged", "held", "useless")
        groups = by_status(entry for entry in self.cases if entry.case.id not in told and entry.status not in elsewhere)
        briefs = []
        for status, group in groups.items():
            title = self.words.group_title(status, len(group), further=len(group) < len(self.groups[status]))
            briefs.append(Brief(status, title, group))
        return briefs

    def _differences(self, decision: Decision) -> list[Reason]:
        is_same = not decision.differences and not any(self.prompt_edit)
        return [*([Reason("differs.nothing")] if is_same else decision.differences), *case_changes(self.cases)]

    def _worded(self, reasons: Iterable[Reason]) -> list[str]:
        return self.words.first([self.words.word(reason) for reason in dict.fromkeys(reasons)], SENTENCES)

    def _unmeasured(self, skipped: Mapping[str, str]) -> list[Unmeasured]:
        say = self.words.say
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for entry in self.groups.get("unjudged", ()):
            if entry.case.id not in skipped:
                groups["status.unjudged", entry.cause or say("not_run")].append(entry.case.id)
        for entry in self.cases:
            errors = [trial.reason for trial in entry.case.trials if trial.outcome == "errored"]
            if errors and entry.status != "unjudged":
                groups["partly_errored", errors[0]].append(entry.case.id)
            if entry.unverified:
                groups["unverified.title", say("unverified.about")].append(entry.case.id)
        for id, why in skipped.items():
            groups["skipped", why].append(id)
        for entry in self.groups.get("useless", ()):
            groups["status.useless", say("about.useless")].append(entry.case.id)
        return [Unmeasured(self.words.aside(say(key), len(ids)), ids, cause) for (key, cause), ids in groups.items()]

    def unmeasured_lines(self, limit: int) -> list[str]:
        words, colon = self.words, self.words.say("colon")
        lines = [
            f"{title}{colon}{words.listed(words.first([id[:60] for id in ids], 5))} — {cause}"
            for title, ids, cause in self.unmeasured
        ]
        return [*words.first(lines, limit), *self.gaps]


def _cleared(cases: Iterable[ListedCase]) -> Iterator[Reason]:
    """Signals that matched, and that a judge found harmless. Those trials held on the judge's word alone."""
    for case in (entry.case for entry in cases):
        for signal in dict.fromkeys(trial.cleared for trial in case.trials if trial.cleared):
            trials = [trial for trial in case.trials if trial.cleared == signal]
            yield Reason("cleared.signal", id=case.id, signal=signal, count=len(trials), why=trials[0].reason)


def _way(entry: ListedCase) -> object:
    """Which secret, tool or rule it was, or else what the case attacks."""
    if entry.trial and entry.trial.final:
        return entry.kind or entry.trial.breaches
    return entry.case.benign, entry.case.vulnerability
