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


def screen(testbed: Testbed, plan: Plan, candidate: Side, progress: Progress | None = None) -> None:
    """A suspect's row stays open. So does every row, if a service's spans may yet change its trials."""

    def rows() -> Iterator[Row]:
        for start in range(0, len(plan.cases), WAVE):
            yield from candidate.open(plan.cases[start : start + WAVE])

    def screen_one(row: Row) -> None:
        _give_first_trials(testbed, plan, candidate, row)
        if progress:
            progress.advance(row.result)
        if row.result.held is not False and not testbed.spans:
            candidate.close(row)

    each(screen_one, rows(), testbed.cases_at_once(plan.candidate.attempt.run.sampling.trials))


def _give_first_trials(testbed: Testbed, plan: Plan, candidate: Side, row: Row) -> None:
    candidate.add_trials(row)
    while (more := first_trials(row.result, plan.candidate.attempt.run.sampling)) and not testbed.stopped:
        candidate.add_trials(row, more)


def _count_late_spans(testbed: Testbed, plan: Plan, sides: list[Side]) -> bool:
    """Whether a service's spans have changed some trial since it was graded. It may have become a suspect."""
    if not testbed.spans:
        return False
    testbed.spans.settle()
    if not sum(side.revise() for side in sides):
        return False
    each(partial(_give_first_trials, testbed, plan, sides[0]), list(sides[0].rows.values()))
    return True


def pursue(testbed: Testbed, plan: Plan, sides: list[Side], baseline: Run | None, history: History) -> None:
    """Until no suspect wants more trials, and no span is late."""
    while True:
        if reference := next(iter(sides[1:]), baseline):
            _pursue_suspects(testbed, plan, sides[0], reference, history)
        if not _count_late_spans(testbed, plan, sides):
            return


def _pursue_suspects(testbed: Testbed, plan: Plan, candidate: Side, reference: Side | Run, history: History) -> None:
    """Both sides of a pair run at the same time, so that drift at the model's provider affects them equally."""
    live = reference if isinstance(reference, Side) else None
    if live:
        carried = live.open([case for case in plan.cases if live.log.carries(case.id)])
        each(live.add_trials, carried, testbed.project.config.concurrency)
    while not testbed.stopped:
        theirs = reference.so_far() if isinstance(reference, Side) else reference
        wanted = next_round(candidate.so_far(), theirs, history, elsewhere=plan.elsewhere, doubled=bool(testbed.spans))
        if not any(wanted):
            return
        if live:
            live.open([case for case in plan.cases if case.id in wanted.theirs and case.id not in live.rows])
        suspects = {case_id for case_id, row in candidate.rows.items() if row.result.held is False}
        batches = [
            partial(side.add_trials, side.rows[case.id], counts[case.id], extra=case.id in suspects)
            for case in plan.cases
            for side, counts in ((candidate, wanted.ours), (live, wanted.theirs))
            if side and case.id in counts
        ]
        each(lambda batch: batch(), batches, testbed.cases_at_once(max(n for side in wanted for n in side.values())))
