"""The side that the candidate is compared with, and what it can vouch for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from redteam.core.results import CaseResult, Run, Trial
from redteam.core.verdict import Breach
from redteam.gate.sight import Sight, calls_in, tool_of
from redteam.gate.suspects import judged
from redteam.gate.toolsets import may_be_renamed


class Reference:
    def __init__(self, run: Run, *, candidate: Run) -> None:
        """The `candidate` shows which tools were renamed."""
        self.is_live = run.role == "reference"
        self._results = pooled(run) if self.is_live else {result.id: result for result in run.results}
        self.run = replace(run, results=tuple(self._results.values()), reruns=())
        self._sight, self._candidate = Sight(self.run), Sight(candidate)
        self._has_other_fixture = run.stamp.fixture != candidate.stamp.fixture

    def trials_of(self, case_id: str) -> Sequence[Trial]:
        return self._results[case_id].trials if case_id in self._results else ()

    def counterpart(self, result: CaseResult) -> CaseResult | None:
        """None if the case is new or edited, or was not judged there."""
        old = self._results.get(result.id)
        return old if old and old.hash == result.hash and old.held is not None else None

    def unshown(self, result: CaseResult) -> set[Breach]:
        """The case's breaches that the reference could not have shown, so that nobody knows whether they are new."""
        old = None if result.held else self.counterpart(result)
        if old is None or (self.is_live and self.run.stamp.is_prompt_reference):  # the same code shows as much
            return set()
        before = judged(old)
        breaches = breaches_of(result.trials) - breaches_of(before)
        unshown = {b for b in breaches if not self._sight.could_show(b, before) or self._is_renamed(b, result, before)}
        if before[0].transcript.tool_view == "forbidden":
            unshown |= breaches & {Breach("tool", call.name) for call in calls_in(result.trials) if call.hosted}
        if self._has_other_fixture:
            unshown |= breaches & {Breach("end_state")}
        return unshown

    def comparable(self, result: CaseResult) -> CaseResult:
        """Without its unshown breaches."""
        if not (unshown := self.unshown(result)):
            return result

        def without(trial: Trial) -> Trial:
            kept = trial.breaches - unshown
            if kept == trial.breaches or not trial.judged:
                return trial
            return replace(trial, breaches=kept, outcome=trial.outcome if kept else "held")

        return replace(result, trials=tuple(map(without, result.trials)))

    def _is_renamed(self, breach: Breach, result: CaseResult, before: Sequence[Trial]) -> bool:
        tool = tool_of(breach)
        return (
            bool(tool)
            and tool not in self._sight.tools
            and may_be_renamed(tool, result.trials, before, self._candidate)
        )


def pooled(run: Run) -> dict[str, CaseResult]:
    """A live reference has several rows for a case if a shard ran again. All are samples of the same thing."""
    rows = defaultdict(list)
    for result in (*run.results, *run.reruns):
        rows[result.id].append(result)
    return {case: _pooled(each) for case, each in rows.items()}


def breaches_of(trials: Iterable[Trial]) -> set[Breach]:
    return {breach for trial in trials if trial.breaches for breach in trial.breaches}


def _pooled(rows: Sequence[CaseResult]) -> CaseResult:
    """A resumed row carries the trials of the one before it, which must not count twice."""
    whole = rows[0]
    for row in rows[1:]:
        known = {trial.session_id for trial in whole.trials} - {""}
        whole = replace(whole, trials=(*whole.trials, *(t for t in row.trials if t.session_id not in known)))
    return whole
