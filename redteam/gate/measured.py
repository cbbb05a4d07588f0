"""Whether a rate would mean anything. What was mostly not measured gets none, in a report or in a list of runs."""

from collections import Counter
from collections.abc import Iterable, Sequence

from redteam.core.doubt import Doubt, StandIn
from redteam.core.results import CaseResult, Run
from redteam.core.tally import Tally, summary
from redteam.core.verdict import Unverified
from redteam.gate.gaps import all_blocked
from redteam.gate.sight import Sight


class Measured:
    def __init__(self, run: Run, doubts: Iterable[Doubt] = ()) -> None:
        stood_in = any(isinstance(doubt, StandIn) for doubt in (*run.problems, *doubts))
        self.reached = not all_blocked(run) and not stood_in
        self._blind = Sight(run).blind

    def blind_checks(self, result: CaseResult) -> frozenset[Unverified]:
        """Those that could see their subject in none of the case's trials. A breach needs no more proof."""
        if not result.held or not self._blind:
            return frozenset()
        return self._blind.intersection(*(trial.unverified for trial in result.trials if trial.judged))

    def mostly(self, results: Sequence[CaseResult], tally: Tally, missing: int = 0) -> bool:
        """Whether at least half of the trials in `tally` were judged, and half of these cases."""
        sent = (result for result in results if not result.useless)
        seen = Counter(result.held is not None and not self.blind_checks(result) for result in sent)
        enough_trials = tally.judged > 0 and tally.judged >= tally.errored
        return self.reached and enough_trials and seen[True] >= seen[False] + missing


def listed_rate(run: Run) -> float | None:
    """The defense rate that stands for a run among others, or None if it would mislead."""
    attacks, tally = [result for result in run.results if not result.benign], summary(run.results)
    has_rate = run.role == "candidate" and Measured(run).mostly(attacks, tally, len(run.missing))
    return tally.defense_rate if has_rate else None
