"""What a run failed to measure. Any gap keeps it from passing and from becoming a baseline."""

from collections.abc import Iterable, Iterator, Mapping

from redteam.core.results import Run
from redteam.core.tally import Tally, summary
from redteam.gate.findings import useless
from redteam.reports.catalogue import Say

LISTED = 10


def listing(say: Say, key: str, ids: Iterable[str]) -> Iterator[str]:
    """One sentence that names the cases, or the first few of many. Nothing if there are none."""
    names = list(ids)
    if names:
        shown = ", ".join(names[:LISTED])
        rest = len(names) - LISTED
        yield say(key, ids=say("and_more", ids=shown, count=rest) if rest > 0 else shown)


def _judged(run: Run) -> set[str]:
    return {result.id for result in (*run.results, *run.reruns) if any(trial.judged for trial in result.trials)}


def with_cause(run: Run, case_id: str) -> str:
    return f"{case_id} ({run.skipped[case_id]})" if case_id in run.skipped else case_id


def missing(run: Run) -> list[str]:
    arrived = {result.id for result in run.results}
    return [id_ for id_ in run.expected if id_ not in arrived]


def own_gaps(run: Run, max_error_rate: float, say: Say) -> Iterator[str]:
    yield from run.problems
    yield from listing(say, "missing", missing(run))
    judged = _judged(run)
    yield from listing(say, "unjudged", (r.id for r in run.results if r.id not in judged and not useless(r)))
    trials = [trial for result in run.results for trial in result.trials]
    tally = Tally.of(trials)
    sent = tally.judged + tally.errored
    if sent and tally.errored / sent > max_error_rate:
        cause = next(trial.reason for trial in trials if trial.outcome == "errored")
        yield say("errors", errored=tally.errored, sent=sent, limit=max_error_rate * 100, cause=cause)
    if not summary(run.results).judged:
        yield say("nothing_judged")


def coverage_gaps(run: Run, baseline: Run | None, files: Mapping[str, str], say: Say) -> Iterator[str]:
    """Cases of the files that the run left out. Those that `own_gaps` names are not named again."""
    results = {result.id: result for result in run.results}
    absent = set(missing(run))
    covered = _judged(baseline) if baseline else set()
    dropped, stale = [], []
    for id_, hash_ in files.items():
        result = results.get(id_)
        if id_ in absent:
            continue
        if id_ in covered and (result is None or useless(result)):
            dropped.append(with_cause(run, id_))
        elif result.hash != hash_ if result else id_ not in run.skipped:
            stale.append(id_)
    yield from listing(say, "dropped", dropped)
    yield from listing(say, "stale", stale)
