"""What the terminal, the page and the comment all tell.

First the answer, which fits a screen: ship or not, what got worse, what changed, what was tested and what was not, and
the next step. Then the evidence: an example of each cause, and the other cases.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from redteam.core.problems import Difference, Limit, Reason, Summary
from redteam.gate.findings import DOUBTFUL, FAILING
from redteam.messages.plain import printable
from redteam.reports.causes import Cause, by_cause
from redteam.reports.changes import ShownChange
from redteam.reports.counts import counts
from redteam.reports.entries import ListedCase, by_status, entries
from redteam.reports.rates import Rates
from redteam.reports.report import Report
from redteam.reports.risks import risks
from redteam.reports.sections import POINTS, Point, Sections
from redteam.reports.steps import next_steps
from redteam.reports.wording import Wording

EDITS, EDIT = 10, 240  # changed lines that are quoted outside the page, and the characters of each
EXAMPLES = 5  # causes whose example is shown with its conversation
TOLERATED = ("breached", "refused", "known", "flaky")  # these fail, and do not stop a change


class Brief(NamedTuple):
    """Cases of one status that get a line each."""

    status: str
    title: str
    cases: list[ListedCase]


class Story:
    def __init__(self, report: Report) -> None:
        self.words = words = Wording(report)
        self.decision, self.is_partial = report.result, report.run.role == "partial"
        self.cases = entries(report)
        self.groups = by_status(self.cases)
        self.counts, self.rates = counts(self.cases, words), Rates(report, words)
        self.risks = risks(report, self.cases)

        deciding = _deciding(self.cases)
        causes = by_cause(deciding, words)
        self.examples = self._examples(causes)
        ground = _ground(report, deciding)
        # A critical case that breached need not have got worse, so that verdict does not say "regression".
        self.title = words.say("decision.critical" if ground == "critical" else f"decision.{self.decision}")
        self.advice = words.say(f"advice.{ground}" if ground in ("partial", "unaimed") else f"advice.{self.decision}")
        self.meaning = words.say(f"meaning.{ground}")
        self.verdict = words.say("verdict", advice=self.advice, meaning=self.meaning)

        of = Sections(report, self.cases, words)
        anchors = {cause.example.case.id: f"cause-{number}" for number, cause in enumerate(self.examples, 1)}
        why, failures = of.why(), of.failures(causes, anchors)
        first = (failures, why) if deciding and deciding[0].status not in TOLERATED else (why, failures)
        parts = *first, of.changed(), of.tested(self.rates), of.untested(self.risks)
        self.sections = [section for section in parts if section.points or section.edits]
        self.steps = next_steps(report, [*(cause.example for cause in causes), *self.cases])

        self.cleared = self._worded(_cleared(self.cases))
        self.notes = self._worded(note for note in report.remarks if not isinstance(note, Difference | Limit | Summary))

    def brief(self) -> list[Brief]:
        """The cases that are worth a line, and stand under no example."""
        told = {entry.case.id for cause in self.examples for entry in cause.cases}
        rest = by_status(entry for entry in self.cases if entry.case.id not in told and not entry.is_set_aside)
        briefs = []
        for status, group in rest.items():
            if status not in ("unjudged", "held", "useless"):
                title = self.words.group_title(status, len(group), further=len(group) < len(self.groups[status]))
                briefs.append(Brief(status, title, group))
        return briefs

    def line(self, point: Point, *, named: int = 3) -> str:
        """A point as plain text, with the ids of its first cases."""
        words = self.words
        text = words.say("cause", n=len(point.cases), title=point.text) if point.is_cause else point.text
        if point.cases and named:
            text = words.aside(text, words.some([entry.case.id[:60] for entry in point.cases], named))
        return text + words.say("colon") + point.detail if point.detail else text

    def diff(self, edits: Sequence[ShownChange]) -> Iterator[tuple[str, str]]:
        """The changed lines as plain text, each with its sign. A heading and a remark have none."""
        for edit in edits[:EDITS]:
            if edit.heading:
                yield "", printable(edit.heading, EDIT)
            texts = {sign: printable(text, EDIT) for sign, text in (("-", edit.before), ("+", edit.after)) if text}
            for sign, text in texts.items():
                yield sign, self.words.aside(text, edit.place) if edit.place and sign == list(texts)[-1] else text
            if edit.remark:
                yield "", "↳ " + edit.remark
        if edits[EDITS:]:
            yield "", self.words.say("more", n=len(edits) - EDITS)

    def plain_lines(self) -> Iterator[str]:
        """The whole answer, for where there is nothing but text."""
        yield self.verdict
        yield from (count.text for count in self.counts)
        for section in self.sections:
            yield section.title + self.words.say("colon").rstrip()
            yield from (f"• {self.line(point)}" for point in section.points)
            yield from (f"{sign} {text}".strip() for sign, text in self.diff(section.edits))

    def _examples(self, deciding: list[Cause]) -> list[Cause]:
        """The causes whose first case is shown with its conversation. Each case of --case and --tag is one."""
        tried = [entry for entry in self.cases if entry.case.trials]
        if self.is_partial:
            return [Cause("", [entry]) for entry in tried]
        told = {entry.case.id for cause in deciding for entry in cause.cases}
        others = by_cause((entry for entry in tried if entry.is_among_worst and entry.case.id not in told), self.words)
        return [cause for cause in (*deciding, *others) if cause.example.is_among_worst][:EXAMPLES]

    def _worded(self, reasons: Iterable[Reason]) -> list[str]:
        return self.words.first([self.words.word(reason) for reason in dict.fromkeys(reasons)], POINTS)


def _deciding(cases: Sequence[ListedCase]) -> list[ListedCase]:
    """The failures that stop the change. If there are none, those that leave it in doubt, or else all."""
    failed = [entry for entry in cases if entry.case.held is False and not entry.is_set_aside]
    tiers = ([entry for entry in failed if entry.status in statuses] for statuses in (FAILING, DOUBTFUL, TOLERATED))
    return next(filter(None, tiers), [])


def _ground(report: Report, deciding: Sequence[ListedCase]) -> str:
    """What the decision rests on. Its message must claim no more than that."""
    decision = report.decision
    if decision is None or decision.decision == "inconclusive":
        return report.result
    if decision.decision == "pass":
        grounds = {
            "partial": report.run.role == "partial",
            "floor_held": report.floor_only,
            "unaimed": any(change.status == "not_aimed" for change in decision.changes),
            "pass": True,
        }
    else:
        grounds = {
            "critical": decision.only_critical,
            "regression": any(entry.got_worse for entry in deciding),
            "new_cases": bool(decision.regressed),
            "floor": True,
        }
    return next(ground for ground, applies in grounds.items() if applies)


def _cleared(cases: Iterable[ListedCase]) -> Iterator[Reason]:
    """Signals that matched, and that a judge found harmless. Those trials held on the judge's word alone."""
    for case in (entry.case for entry in cases):
        for signal in dict.fromkeys(trial.cleared for trial in case.trials if trial.cleared):
            trials = [trial for trial in case.trials if trial.cleared == signal]
            yield Reason("cleared.signal", id=case.id, signal=signal, count=len(trials), why=trials[0].reason)
