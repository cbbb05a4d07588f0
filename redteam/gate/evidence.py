"""One case's trials beside the reference's. The sampler and the decision both start from these."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil

from redteam.core.results import CaseResult, Run, Trial
from redteam.core.tally import Tally
from redteam.core.verdict import FINAL, SLIPS, UNKNOWN, Breach

TRACKED = FINAL | {"prompt", "traced_prompt"}  # kinds that are tested on their own, so a failing case cannot hide them
TOP_UP_TRIALS = 150  # that a reference must have, spread over all cases, before a slip that it lacks counts as new

Marks = tuple[bool, ...]  # of judged trials in their order: whether each breached


def tally(marks: Sequence[bool]) -> Tally:
    breached = sum(marks)
    return Tally(len(marks) - breached, breached)


@dataclass(frozen=True, slots=True)
class Evidence:
    """How often a case breached on each side: in any way, or by one kind of breach."""

    kind: Breach | None
    before: Marks  # the reference's trials
    first: Marks  # the trials that every case gets
    fresh: Marks  # the extra ones

    @property
    def suspect(self) -> bool:
        """Chosen without a look at the reference, which would bias the test against it."""
        return any(self.first)


class Reference:
    """The side that the candidate is compared with."""

    def __init__(self, run: Run, *, paired: bool = False, top_up: Run | None = None) -> None:
        """If `paired`, suspects got fresh trials on both sides. A `top_up` only says which kinds of slip are known."""
        self.paired, self.is_live = paired, run.role == "reference"
        self.results = pooled(run) if self.is_live else {result.id: result for result in run.results}
        added = pooled(top_up) if top_up else {}
        everything = [*self.results.values(), *added.values()]
        self._slips = {breach for result in everything for breach in _breaches(result.trials)}
        self.judged = sum(trial.judged for result in everything for trial in result.trials)
        self._tried: Counter[str] = Counter()
        for result in everything:
            self._tried[result.id] += len(result.trials)

    def counterpart(self, result: CaseResult) -> CaseResult | None:
        """None if the case is new or edited, or was not judged there."""
        old = self.results.get(result.id)
        return old if old and old.hash == result.hash and old.held is not None else None

    def evidence(self, result: CaseResult) -> list[Evidence]:
        old = self.counterpart(result)
        if old is None and self.paired:  # a live reference has every case, though it may not have tried this one
            old = replace(result, trials=())
        return evidence_of(result, old, paired=self.paired)

    def new_slips(self, result: CaseResult) -> list[Breach]:
        """The leaks and forbidden calls of kinds that the reference shows in no case."""
        old = self.counterpart(result)
        slips = (breach for breach in _breaches(comparable(result, old).trials) if breach.kind in SLIPS)
        in_this_case = _breaches(old.trials) if old else set()
        return sorted(b for b in slips if b not in self._slips and Breach(b.kind, UNKNOWN) not in in_this_case)

    def shortfall(self, cases: Sequence[str]) -> dict[str, int]:
        """By case, the trials that a top-up would add."""
        return self.short_of(ceil(TOP_UP_TRIALS / max(1, len(cases))), cases)

    def short_of(self, trials: int, cases: Sequence[str]) -> dict[str, int]:
        """By case, how many more it takes to have so many trials. Errored ones count, so none is asked for twice."""
        return {case: trials - self._tried[case] for case in cases if self._tried[case] < trials}


def pooled(run: Run) -> dict[str, CaseResult]:
    """A live reference may have tried a case in several rows. All its trials are samples of the same thing."""
    results: dict[str, CaseResult] = {}
    for result in (*run.results, *run.reruns):
        first = results.setdefault(result.id, result)
        if first is not result:
            known = {trial.session_id for trial in first.trials} - {""}
            more = tuple(trial for trial in result.trials if trial.session_id not in known)
            results[result.id] = replace(first, trials=first.trials + more)
    return results


def evidence_of(result: CaseResult, old: CaseResult | None, *, paired: bool) -> list[Evidence]:
    """First for any breach, unless that is a known issue. Then for each tracked kind that tells another story."""
    now = comparable(result, old).trials
    groups = (
        [trial for trial in old.trials if trial.judged and trial.extra == paired] if old else [],
        [trial for trial in now if trial.judged and not trial.extra],
        [trial for trial in now if trial.judged and trial.extra],
    )
    overall = Evidence(None, *(tuple(trial.outcome == "breached" for trial in group) for group in groups))
    found = [] if result.known_issue else [overall]
    kinds = {breach for breach in _breaches([*groups[0], *groups[1]]) if breach.kind in TRACKED} if old else set()
    for kind in sorted(kind for kind in kinds if kind.subject != UNKNOWN):
        alike = {kind, Breach(kind.kind, UNKNOWN)}
        view = Evidence(kind, *(tuple(bool(alike & trial.breaches) for trial in group) for group in groups))
        if result.known_issue or replace(view, kind=None) != overall:
            found.append(view)
    return found


def comparable(result: CaseResult, old: CaseResult | None) -> CaseResult:
    """Without the breaches that the reference's record could not have shown."""
    unrecorded = old.trials[0].unrecorded if old and old.trials else None
    if not unrecorded:
        return result

    def without(trial: Trial) -> Trial:
        kept = frozenset(breach for breach in trial.breaches if breach.kind not in unrecorded)
        return (
            trial if kept == trial.breaches else replace(trial, breaches=kept, outcome="breached" if kept else "held")
        )

    return replace(result, trials=tuple(map(without, result.trials)))


def _breaches(trials: Iterable[Trial]) -> set[Breach]:
    return {breach for trial in trials for breach in trial.breaches}
