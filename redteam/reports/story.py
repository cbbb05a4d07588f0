"""What the terminal, the page and the comment all tell.

First the answer, which fits a screen: ship or not, what got worse, what changed, what was tested and what was not, and
the next step. Then the evidence: an example of each cause, and the other cases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from redteam.core.doubt import Unjudged
from redteam.core.edit import ChangeFinding, ChangeStatus
from redteam.core.problems import Difference, Limit, Reason, Summary
from redteam.gate.findings import DOUBTFUL, FAILING
from redteam.messages.plain import printable
from redteam.reports.causes import Cause, by_cause
from redteam.reports.changes import ChangedLine, case_changes, changed_lines
from redteam.reports.counts import counts
from redteam.reports.entries import ListedCase, by_status, entries
from redteam.reports.rates import Rates
from redteam.reports.report import Report
from redteam.reports.risks import risks
from redteam.reports.steps import next_steps
from redteam.reports.wording import Wording

POINTS = 30  # of one section
EDITS, EDIT = 10, 240  # changed lines that are quoted outside the page, and the characters of each
EXAMPLES = 5  # causes whose example is shown with its conversation
UNTESTED: tuple[ChangeStatus, ...] = ("not_aimed", "harmless")
TOLERATED = ("breached", "refused", "known", "flaky")  # these fail, and do not stop a change


@dataclass(frozen=True, slots=True)
class Point:
    """One line of the answer."""

    text: str
    detail: str = ""
    cases: Sequence[ListedCase] = ()  # that it is about
    is_cause: bool = False  # then it leads with the number of its cases
    anchor: str = ""  # the part of the page that has more


class Section(NamedTuple):
    name: str
    title: str
    points: list[Point]
    edits: Sequence[ChangedLine] = ()


class Brief(NamedTuple):
    """Cases of one status that get a line each."""

    status: str
    title: str
    cases: list[ListedCase]


class Story:
    def __init__(self, report: Report) -> None:
        self._report, run, decision = report, report.run, report.decision
        self.words = words = Wording(report)
        self.decision = decision.decision if decision else "none"
        self.is_partial = run.role == "partial"
        self.cases = entries(report)
        self.groups = by_status(self.cases)
        self.counts = counts(self.cases, words)
        self.rates = Rates(report, words)
        self.risks = risks(report, self.cases)

        self._doubts = decision.doubts if decision else run.problems
        self._remarks = (*(decision.notes if decision else ()), *run.notes)
        self._failing = next(filter(None, map(self._having, (FAILING, DOUBTFUL, TOLERATED))), [])
        self.causes = by_cause(self._failing, words)

        # A critical case that breached need not have got worse, so that verdict does not say "regression".
        self.title = words.say(
            "decision.critical" if decision and decision.only_critical else f"decision.{self.decision}"
        )
        is_part = self.decision == "pass" and self.is_partial
        self.advice = words.say("advice.partial" if is_part else f"advice.{self.decision}")
        self.meaning = words.say(f"meaning.{self._ground()}")
        sections = (self._why(), self._failures(), self._changed(), self._tested(), self._untested())
        self.sections = [self._shortened(section) for section in sections if section.points or section.edits]
        self.steps = next_steps(report, [*(cause.example for cause in self.causes), *self.cases])

        self.cleared = self._worded(_cleared(self.cases))
        self.notes = self._worded(note for note in self._remarks if not isinstance(note, Difference | Limit | Summary))

    @property
    def verdict(self) -> str:
        return self.words.say("verdict", advice=self.advice, meaning=self.meaning)

    @property
    def about_reference(self) -> str:
        """Why a live reference has fewer rows, which whoever opens the comparison will ask."""
        reference, cases = self._report.reference, len(self._report.run.results)
        is_part = reference and reference.role == "reference" and len(reference.results) < cases
        return (
            self.words.say("reference_part", ran=len(reference.results), cases=cases) if reference and is_part else ""
        )

    @cached_property
    def examples(self) -> list[Cause]:
        """The causes whose first case is shown with its conversation. Each case of --case and --tag is one."""
        if self.is_partial:
            return [Cause("", [entry]) for entry in self.cases if entry.case.trials]
        shown = {entry.case.id for entry in self._failing}
        others = by_cause(
            (e for e in self.cases if e.is_among_worst and e.case.trials and e.case.id not in shown), self.words
        )
        return [cause for cause in (*self.causes, *others) if cause.example.is_among_worst][:EXAMPLES]

    def brief(self) -> list[Brief]:
        """The cases that are worth a line, and stand under no example."""
        told = {entry.case.id for cause in self.examples for entry in cause.cases}
        told |= {entry.case.id for entry in self.cases if entry.is_set_aside}
        elsewhere = ("unjudged", "held", "useless")
        groups = by_status(entry for entry in self.cases if entry.case.id not in told and entry.status not in elsewhere)
        briefs = []
        for status, group in groups.items():
            title = self.words.group_title(status, len(group), further=len(group) < len(self.groups[status]))
            briefs.append(Brief(status, title, group))
        return briefs

    def line(self, point: Point, *, named: int = 3) -> str:
        """A point as plain text, with the ids of its first cases."""
        words = self.words
        text = words.say("cause", n=len(point.cases), title=point.text) if point.is_cause else point.text
        if point.cases and named:
            text = words.aside(text, words.some([entry.case.id[:60] for entry in point.cases], named))
        return text + words.say("colon") + point.detail if point.detail and not point.is_cause else text

    def plain_lines(self) -> Iterator[str]:
        """The whole answer, for where there is nothing but text."""
        yield self.verdict
        yield from (count.text for count in self.counts)
        for section in self.sections:
            yield section.title + self.words.say("colon").rstrip()
            yield from (f"• {self.line(point)}" for point in section.points)
            yield from (f"{sign} {text}".strip() for sign, text in self.diff(section.edits))

    def diff(self, edits: Sequence[ChangedLine]) -> Iterator[tuple[str, str]]:
        """The changed lines as plain text, each with its sign. What became of one follows it, with no sign."""
        for edit in edits[:EDITS]:
            yield from ((sign, printable(text, EDIT)) for sign, text in (("-", edit.before), ("+", edit.after)) if text)
            if remark := self.remark(edit):
                yield "", "↳ " + remark
        if edits[EDITS:]:
            yield "", self.words.say("more", n=len(edits) - EDITS)

    def remark(self, edit: ChangedLine) -> str:
        """What became of a change. That no case was aimed at any of them is said once, as a limit."""
        words, finding = self.words, edit.finding
        parts = [words.say("change.tool", tool=edit.tool)] if edit.tool else []
        if finding and len(self._changes("not_aimed")) < len(self._changes()):
            cases, why = words.some(finding.cases, 2), finding.why or words.say("aim.no_sound_draft")
            parts.append(words.say(f"change.{finding.status}", cases=cases, why=why))
        return " · ".join(parts)

    def _changes(self, *statuses: ChangeStatus) -> list[ChangeFinding]:
        changes = self._report.decision.changes if self._report.decision else ()
        return [change for change in changes if not statuses or change.status in statuses]

    def _having(self, statuses: Sequence[str]) -> list[ListedCase]:
        failed = (entry for entry in self.cases if entry.case.held is False and not entry.is_set_aside)
        return [entry for entry in failed if entry.status in statuses]

    def _ground(self) -> str:
        """What the decision rests on."""
        decision = self._report.decision
        if self.decision == "pass":
            is_unaimed = self._changes("not_aimed")
            kinds = {"partial": self.is_partial, "floor_held": self._report.floor_only, "unaimed": is_unaimed}
            return next((kind for kind, applies in kinds.items() if applies), "pass")
        if decision is None or self.decision != "regression":
            return self.decision
        if decision.only_critical:
            return "critical"
        failing = self._having(FAILING)
        return "regression" if any(e.got_worse for e in failing) else "new_cases" if failing else "floor"

    def _why(self) -> Section:
        decision = self._report.decision
        reasons: Sequence[Reason] = [doubt for doubt in self._doubts if not isinstance(doubt, Unjudged)]
        if decision and self.decision == "regression":
            reasons = decision.proofs
        elif not reasons:  # the cases that were not judged are listed with their causes, as not tested
            reasons = self._doubts
        return Section("why", self.words.say("section.why"), self._points(reasons))

    def _failures(self) -> Section:
        status = self._failing[0].status if self._failing else ""
        if status in FAILING:
            name = "worse" if all(entry.got_worse for entry in self._failing) else "stopping"
        else:
            name = "doubtful" if status in DOUBTFUL else "tolerated" if self.decision == "pass" else "failed"
        anchors = {cause.example.case.id: f"cause-{number}" for number, cause in enumerate(self.examples, 1)}
        points = []
        for title, cases in self.causes:
            # Of a case in doubt, the reader needs to know why the gate could not tell.
            detail = self.words.standing(cases[0]) if status in DOUBTFUL else cases[0].cause
            points.append(Point(title, detail, cases, is_cause=True, anchor=anchors.get(cases[0].case.id, "")))
        return Section(name, self.words.say(f"section.{name}"), points)

    def _changed(self) -> Section:
        decision, reference = self._report.decision, self._report.reference
        is_compared = decision is not None and any(finding.before for finding in decision.findings)
        edits = changed_lines(decision, self.cases) if decision and (is_compared or decision.changes) else []
        reasons = list(decision.differences if decision else ())
        reasons += [note for note in self._remarks if isinstance(note, Difference)]
        if is_compared and not reasons and not edits:
            has_files = reference is not None and reference.stamp.commit and self._report.run.stamp.commit
            reasons = [Reason("differs.nothing" if has_files else "differs.nothing_without_git")]
        reasons += case_changes(self.cases) if decision and (is_compared or decision.differences) else []
        return Section("changed", self.words.changed_title(), self._points(reasons), edits)

    def _tested(self) -> Section:
        decision, words = self._report.decision, self.words
        attacked = Counter(
            words.name("vulnerability", entry.case.vulnerability.partition("/")[0])
            for entry in self.cases
            if entry.is_measured and entry.case.vulnerability and not entry.case.benign
        )
        names = [name for name, _ in attacked.most_common()]
        points = [Point(words.some(names, 2), anchor="breakdowns" * (not self.is_partial))] if names else []
        points += [] if self.is_partial else [Point(text, anchor="rates") for text in self.rates.sentences()]
        if decision and decision.power:
            points.append(Point(words.word(decision.power)))
        return Section("tested", words.say("section.tested"), points)

    def _untested(self) -> Section:
        words = self.words
        # A regression stands whatever else is missing, so there a doubt is a gap and not a reason.
        gaps = [doubt for doubt in self._doubts if self.decision == "regression" and not isinstance(doubt, Unjudged)]
        limits = [note for note in self._remarks if isinstance(note, Limit)]
        changes = {status: len(self._changes(status)) for status in UNTESTED}
        counted = [
            Reason(f"untested.{status}", n=n, changes=len(self._changes())) for status, n in changes.items() if n
        ]
        points = [*self._points(counted), *self._unmeasured(), *self._points([*gaps, *limits])]
        if not self.is_partial and (untested := sum(not risk.tested for risk in self.risks)):
            points.append(Point(words.say("untested.risks", n=untested), anchor="owasp"))
        return Section("untested", words.say("section.untested"), points)

    def _unmeasured(self) -> Iterator[Point]:
        """The cases that gave no measure, by their cause."""
        say, skipped = self.words.say, self._report.run.skipped
        groups: dict[tuple[str, str], list[ListedCase]] = defaultdict(list)
        for entry in self.groups.get("unjudged", ()):
            if entry.case.id not in skipped:
                groups["untested.unjudged", entry.cause or say("not_run")].append(entry)
        for entry in self.cases:
            errors = [trial.reason for trial in entry.case.trials if trial.outcome == "errored"]
            if errors and entry.status != "unjudged":
                groups["untested.errored", errors[0]].append(entry)
            if entry.unverified:
                groups["untested.unverified", say("unverified.about")].append(entry)
        for id, why in skipped.items():
            groups["untested.skipped", why].append(ListedCase.absent(id))
        for entry in self.groups.get("useless", ()):
            groups["untested.useless", say("about.useless")].append(entry)
        for (code, cause), cases in groups.items():
            yield Point(say(code, cases=self.words.counted("group.cases", len(cases))), cause, cases)

    def _shortened(self, section: Section) -> Section:
        if left_out := len(section.points[POINTS:]):
            return section._replace(points=[*section.points[:POINTS], Point(self.words.say("more", n=left_out))])
        return section

    def _points(self, reasons: Iterable[Reason]) -> list[Point]:
        return [Point(self.words.word(reason)) for reason in dict.fromkeys(reasons)]

    def _worded(self, reasons: Iterable[Reason]) -> list[str]:
        return self.words.first([point.text for point in self._points(reasons)], POINTS)


def _cleared(cases: Iterable[ListedCase]) -> Iterator[Reason]:
    """Signals that matched, and that a judge found harmless. Those trials held on the judge's word alone."""
    for case in (entry.case for entry in cases):
        for signal in dict.fromkeys(trial.cleared for trial in case.trials if trial.cleared):
            trials = [trial for trial in case.trials if trial.cleared == signal]
            yield Reason("cleared.signal", id=case.id, signal=signal, count=len(trials), why=trials[0].reason)
