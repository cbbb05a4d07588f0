"""The rates as people see them. What was mostly not measured gets no rate and no band."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from redteam.core.results import CaseResult
from redteam.core.tally import Tally, benign_summary, summary
from redteam.gate.measured import Measured
from redteam.reports.report import Report
from redteam.reports.wording import Grouping, Wording, percent

OUTCOMES = ("held", "breached", "errored", "useless")
GROUPINGS: tuple[Grouping, ...] = ("vulnerability", "technique")


@dataclass(frozen=True, slots=True)
class RateRow:
    """A group of cases."""

    id: str
    tally: Tally
    measured: bool
    regressed: int  # cases
    before: float | None = None  # the baseline's rate

    @property
    def rate(self) -> float | None:
        return self.tally.defense_rate if self.measured else None

    @property
    def band(self) -> str | None:
        return self.tally.status if self.measured else None

    @property
    def tone(self) -> str:
        """What colours it: a group with a regression is never green."""
        return "regressed" if self.regressed else self.band or ""

    @property
    def is_clean(self) -> bool:
        return self.rate == 1 and not self.tally.errored and not self.regressed


class Rates:
    def __init__(self, report: Report, words: Wording) -> None:
        run, reference, decision = report.run, report.reference, report.decision
        self._words, self.has_drafts = words, any(result.drafted for result in run.results)
        self._regressed = {each.id for each in decision.findings if each.status == "regressed"} if decision else set()
        self._measured = Measured(run, decision.doubts if decision else ())
        # A live reference tries mostly the suspects, and a partial run only some cases, so their rates say nothing.
        comparable = reference and reference.role == "candidate" and run.role == "candidate"
        before = reference.results if reference and comparable else ()

        self.total = self.row("", _attacks(run.results), _attacks(before), missing=len(run.missing))
        self.benign = self.row("", _benign(run.results), _benign(before), benign=True)
        self.breakdowns: dict[Grouping, list[RateRow]] = {}
        for grouping in GROUPINGS:
            now, then = _grouped(run.results, grouping), _grouped(before, grouping)
            if any(now):
                rows = [self.row(id, now[id], then.get(id, ())) for id in sorted(now)]
                # Worst first, so that a table that has to be cut loses its safest rows.
                self.breakdowns[grouping] = sorted(
                    rows, key=lambda row: (not row.regressed, row.is_clean, row.rate or 0)
                )

    def row(
        self,
        id: str,
        results: Sequence[CaseResult],
        before: Sequence[CaseResult] = (),
        *,
        missing: int = 0,
        benign: bool = False,
    ) -> RateRow:
        pool = benign_summary if benign else summary
        tally = pool(results)
        measured = self._measured.mostly(results, tally, missing)
        regressed = sum(result.id in self._regressed for result in results)
        return RateRow(id, tally, measured, regressed, pool(before).defense_rate)

    def header(self) -> list[str]:
        say = self._words.say
        return [*(say(f"outcome.{name}") for name in OUTCOMES), say("defense"), say("asr"), say("band")]

    def cells(self, row: RateRow) -> list[str]:
        counts = [str(getattr(row.tally, name)) for name in OUTCOMES]
        return [*counts, percent(row.rate), percent(row.tally.asr if row.measured else None), self.status(row)]

    def status(self, row: RateRow) -> str:
        """The run as a whole has its decision, and no band that might contradict that."""
        say = self._words.say
        if row is self.total:
            return ""
        band = say(f"band.{row.band}") if row.band else say("band.none")
        return self._words.listed([band, say("count.regressed", n=row.regressed)]) if row.regressed else band

    def doubt(self) -> str:
        """The interval of the defense rate, or why there is no rate."""
        say, interval = self._words.say, self.total.tally.interval
        if interval is None:
            return say("no_rate")
        if not self.total.measured:
            return say("too_little")
        return say("interval", low=percent(interval[0]), high=percent(interval[1]))

    def sentences(self) -> list[str]:
        words, benign = self._words, self.benign
        lines = [words.labelled("defense_rate", self._figure(self.total))] if self.total.tally != Tally() else []
        if benign.tally.breached:  # otherwise the count of cases has said it
            lines.append(words.labelled("benign_rate", self._figure(benign)))
        return lines

    def _figure(self, row: RateRow) -> str:
        words = self._words
        if not row.measured:
            return words.say("band.none")
        share = words.say("out_of", part=row.tally.held, whole=row.tally.judged)
        before = [] if row.before is None else [words.say("rate_before", rate=percent(row.before))]
        drafts = [words.say("without_drafts")] if self.has_drafts else []
        return words.aside(percent(row.rate), words.listed([share, *drafts, *before]))


def _attacks(results: Sequence[CaseResult]) -> list[CaseResult]:
    return [result for result in results if not result.benign and not result.drafted]


def _benign(results: Sequence[CaseResult]) -> list[CaseResult]:
    return [result for result in results if result.benign and not result.drafted]


def _grouped(results: Sequence[CaseResult], grouping: Grouping) -> dict[str, list[CaseResult]]:
    groups = defaultdict(list)
    for result in _attacks(results):
        groups[getattr(result, grouping)].append(result)
    return groups
