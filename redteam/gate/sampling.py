"""How many trials a case gets: few for every case, more for suspects."""

from redteam.core.results import CaseResult, Run
from redteam.core.tally import Tally
from redteam.gate.evidence import CONFIRM_TRIALS, Evidence

BASELINE_TRIALS = 10
SCREEN_TRIALS = 2
BATCH = 5  # fresh trials run together, between two looks at a suspect


def _affordable(wanted: int, planned: int, so_far: Tally) -> int:
    """Errored trials are replaced, but only a few, so that a crashing target ends the case."""
    spare = max(2, planned // 3)
    return 0 if so_far.errored > spare else max(0, min(wanted, planned + spare - so_far.judged - so_far.errored))


class Sampler:
    """Sees one case at a time, so tasks and shards need no coordination, and keeps no state, so a run can resume.

    `cases` is the size of the whole suite, not of one shard.
    """

    def __init__(self, baseline: Run | None, *, cases: int, repeats: int | None = None, deep: bool = False) -> None:
        self._baseline = {result.id: result for result in baseline.results} if baseline and not deep else None
        self._cases = max(1, cases)
        self._repeats = repeats
        self._planned = BASELINE_TRIALS if deep else SCREEN_TRIALS

    def wanted(self, result: CaseResult) -> tuple[int, bool]:
        """How many more trials to run now, and whether they are extra. 0 means done."""
        if self._repeats is not None:
            return max(0, self._repeats - len(result.trials)), False
        first = Tally.of(trial for trial in result.trials if not trial.extra)
        more = _affordable(self._planned - first.judged, self._planned, first)
        if more or not first.breached or self._baseline is None:
            return more, False
        case = Evidence.of(result, self._baseline.get(result.id))
        # At worst every case is a suspect, so what is confirmed here stays so whatever the others do.
        if case.fatal or (case.old and case.confirmed(self._cases)):
            return 0, False
        more = _affordable(min(case.remaining, BATCH - case.fresh.judged % BATCH), CONFIRM_TRIALS, case.fresh)
        return more, more > 0
