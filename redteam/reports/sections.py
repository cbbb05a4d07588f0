"""The parts of the answer: why it did not pass, what failed, what changed, what was tested and what was not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redteam.core.doubt import Unjudged
from redteam.core.problems import Difference, Limit, Reason
from redteam.gate.findings import DOUBTFUL, FAILING
from redteam.reports.causes import Cause
from redteam.reports.changes import ShownChange, case_changes, changed_lines
from redteam.reports.entries import ListedCase
from redteam.reports.rates import Rates
from redteam.reports.report import Report
from redteam.reports.risks import Risk
from redteam.reports.wording import Wording

POINTS = 30  # of one section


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
    edits: Sequence[ShownChange] = ()


class Sections:
    def __init__(self, report: Report, cases: Sequence[ListedCase], words: Wording) -> None:
        self._report, self._decision, self._cases, self._words = report, report.decision, cases, words
        self._doubts = [doubt for doubt in report.doubts if not isinstance(doubt, Unjudged)]

    def why(self) -> Section:
        """What holds of the whole run. The cases with no verdict are listed as not tested, with their causes."""
        if self._decision and self._report.result == "regression":
            return self._section("why", self._points(self._decision.proofs))
        return self._section("why", self._points(self._doubts or self._report.doubts))

    def failures(self, causes: Sequence[Cause], anchors: Mapping[str, str]) -> Section:
        cases = [entry for cause in causes for entry in cause.cases]
        status = cases[0].status if cases else ""
        if status in FAILING:
            name = "worse" if all(entry.got_worse for entry in cases) else "stopping"
        else:
            name = "doubtful" if status in DOUBTFUL else "tolerated" if self._report.result == "pass" else "failed"
        points = []
        for cause in causes:
            # Of a case in doubt, the reader needs to know why the gate could not tell.
            why = cause.example.reason if cause.cases[1:] else self._words.standing(cause.example)
            detail = why if status in DOUBTFUL else ""
            anchor = anchors.get(cause.example.case.id, "")
            points.append(Point(cause.title, detail, cause.cases, is_cause=True, anchor=anchor))
        return self._section(name, points)

    def changed(self) -> Section:
        run, reference, decision = self._report.run, self._report.reference, self._decision
        reasons: list[Reason] = [note for note in self._report.remarks if isinstance(note, Difference)]
        edits = []
        if decision and reference:
            is_compared = any(finding.before for finding in decision.findings)
            edits = changed_lines(decision, self._cases, self._words) if is_compared or decision.changes else []
            reasons = [*decision.differences, *reasons]
            if is_compared and not reasons and not edits:
                has_git = run.stamp.commit and reference.stamp.commit
                reasons = [Reason("differs.nothing" if has_git else "differs.nothing_without_git")]
            reasons += case_changes(self._cases) if is_compared or decision.differences else []
        return self._section("changed", self._points(reasons))._replace(title=self._words.changed_title(), edits=edits)

    def tested(self, rates: Rates) -> Section:
        words, is_whole = self._words, self._report.run.role != "partial"
        attacks = (entry.case for entry in self._cases if entry.is_measured and not entry.case.benign)
        labels = Counter(case.vulnerability.partition("/")[0] for case in attacks if case.vulnerability)
        points = []
        if labels:
            commonest = words.name("vulnerability", labels.most_common(1)[0][0])
            text = words.say("tested.labels" if len(labels) > 1 else "tested.label", n=len(labels), name=commonest)
            points.append(Point(text, anchor="breakdowns" if is_whole else ""))
        if is_whole:  # the rates of a few chosen cases say nothing
            points += [Point(text, anchor="rates") for text in rates.sentences()]
        if self._decision and self._decision.power:
            points += self._points([self._decision.power])
        return self._section("tested", points)

    def untested(self, risks: Sequence[Risk]) -> Section:
        report = self._report
        # A regression stands whatever else is missing, so there a doubt is a gap and not a reason.
        gaps = self._doubts if report.result == "regression" else []
        limits = [note for note in report.remarks if isinstance(note, Limit)]
        points = [*self._points(self._untried_changes()), *self._unmeasured(), *self._points([*gaps, *limits])]
        if report.run.role != "partial" and (untested := sum(not risk.tested for risk in risks)):
            points.append(Point(self._words.say("untested.risks", n=untested), anchor="owasp"))
        return self._section("untested", points)

    def _untried_changes(self) -> Iterator[Reason]:
        statuses = Counter(change.status for change in (self._decision.changes if self._decision else ()))
        if statuses.keys() == {"not_aimed"}:
            yield Reason("untested.none_aimed")
            return
        for status in ("not_aimed", "harmless"):
            if statuses[status]:
                yield Reason(f"untested.{status}", n=statuses[status], changes=statuses.total())

    def _unmeasured(self) -> Iterator[Point]:
        """The cases that gave no measure, by their cause."""
        say, skipped = self._words.say, self._report.run.skipped
        groups: dict[tuple[str, str], list[ListedCase]] = defaultdict(list)
        for entry in self._cases:
            error = next((trial.reason for trial in entry.case.trials if trial.outcome == "errored"), None)
            if entry.status == "unjudged" and entry.case.id not in skipped:
                groups["untested.unjudged", entry.cause or say("not_run")].append(entry)
            elif entry.status == "useless":
                groups["untested.useless", say("about.useless")].append(entry)
            elif error is not None:
                groups["untested.errored", error].append(entry)
            if entry.unverified:
                groups["untested.unverified", say("unverified.about")].append(entry)
        for id, why in skipped.items():
            groups["untested.skipped", why].append(ListedCase.absent(id))
        for (code, cause), cases in groups.items():
            yield Point(say(code, cases=self._words.counted("group.cases", len(cases))), cause, cases)

    def _points(self, reasons: Iterable[Reason]) -> list[Point]:
        return [Point(self._words.word(reason)) for reason in dict.fromkeys(reasons)]

    def _section(self, name: str, points: list[Point]) -> Section:
        more = [Point(self._words.say("more", n=len(points) - POINTS))] if points[POINTS:] else []
        return Section(name, self._words.say(f"section.{name}"), points[:POINTS] + more)
