"""Gives cases what the sampler asks for, as the engine does, each from an endless supply of marks."""

from dataclasses import replace
from itertools import cycle, islice

from redteam.core.results import SCREEN
from redteam.gate.history import History
from redteam.gate.sampling import first_trials, next_round
from tests.gate.runs import case, gate, live, run, trials


def given(result, count, marks, extra=False):
    return replace(result, trials=result.trials + trials(islice(marks, count), extra))


def screened(result, marks, sampling=SCREEN):
    while more := first_trials(result, sampling):
        result = given(result, more, marks)
    return result


def pursued(now, reference, ours, theirs=None, elsewhere=0):
    """Both runs after their last round. `ours` and `theirs` have each case's marks."""
    while any(wanted := next_round(now, reference, History(), elsewhere=elsewhere)):
        results = {result.id: result for result in now.results}
        rows = {result.id: result for result in reference.results}
        rows |= {
            id_: given(rows.get(id_, replace(results[id_], trials=())), count, theirs[id_], True)
            for id_, count in wanted.theirs.items()
        }
        results |= {id_: given(results[id_], count, ours[id_], True) for id_, count in wanted.ours.items()}
        now, reference = replace(now, results=tuple(results.values())), replace(reference, results=tuple(rows.values()))
    return now, reference


def checked(ours, theirs, sampling=SCREEN, **fields):
    """The two runs of a check. A side maps each case to marks that it repeats, unless `theirs` is a baseline."""
    marks = {id_: cycle(habit) for id_, habit in ours.items()}
    now = run(*(screened(case(id_, "", **fields), marks[id_], sampling) for id_ in ours), sampling=sampling)
    if isinstance(theirs, dict):
        return pursued(now, live(), marks, {id_: cycle(habit) for id_, habit in theirs.items()})
    return pursued(now, theirs, marks)


def decided(ours, theirs, **options):
    return gate(*checked(ours, theirs, **options))
