"""Give each case the trials that the sampler wants: first the screen, and then rounds for the suspects."""

from collections.abc import Iterator
from functools import partial

from redteam.core.results import Run
from redteam.core.threads import each
from redteam.engine.experiment import Row
from redteam.engine.plan import Plan
from redteam.engine.side import Side
from redteam.engine.testbed import Testbed
from redteam.gate.history import History
from redteam.gate.sampling import first_trials, next_round
from redteam.reports.progress import Progress

WAVE = 100  # rows that are opened together


def screen(testbed: Testbed, plan: Plan, candidate: Side, progress: Progress) -> None:
    """A suspect's row stays open."""
    sampling = plan.candidate.attempt.run.sampling

    def rows() -> Iterator[Row]:
        for start in range(0, len(plan.cases), WAVE):
            yield from candidate.open(plan.cases[start : start + WAVE])

    def screen_one(row: Row) -> None:
        candidate.add_trials(row)
        while (more := first_trials(row.result, sampling)) and not testbed.stopped:
            candidate.add_trials(row, more)
        progress.advance(row.result)
        if row.result.held is not False:
            candidate.close(row)

    each(screen_one, rows(), testbed.project.config.concurrency)


def pursue_suspects(testbed: Testbed, plan: Plan, candidate: Side, reference: Side | Run, history: History) -> None:
    """Both sides of a pair run at the same time, so that drift at the model's provider affects them equally."""
    live = reference if isinstance(reference, Side) else None
    at_once = testbed.project.config.concurrency
    if live:
        each(live.add_trials, live.open([case for case in plan.cases if live.log.carries(case.id)]), at_once)
    while not testbed.stopped:
        theirs = reference.so_far() if isinstance(reference, Side) else reference
        wanted = next_round(candidate.so_far(), theirs, history, elsewhere=plan.elsewhere)
        if not any(wanted):
            return
        if live:
            live.open([case for case in plan.cases if case.id in wanted.theirs and case.id not in live.rows])
        batches = [
            partial(side.add_trials, side.rows[case.id], counts[case.id], extra=case.id in candidate.rows)
            for case in plan.cases
            for side, counts in ((candidate, wanted.ours), (live, wanted.theirs))
            if side and case.id in counts
        ]
        each(lambda batch: batch(), batches, at_once)
