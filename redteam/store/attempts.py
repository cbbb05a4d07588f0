"""A run is stored as attempts: one for each process that worked on it. Merging them says what is missing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from redteam.core.hashing import digest
from redteam.core.results import CaseResult, Run, Stamp, Usage
from redteam.reports.catalogue import Say


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    id: str
    run: Run  # `expected` has this shard's cases; results are stored apart, as entries
    suite: str  # the digest of all the run's case ids, whichever shard has them
    shard: str = "1/1"
    ended: bool = False
    stopped: str = ""  # why it ended before its last trial
    defense_rate: float | None = None  # of this shard, for listings


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One case's result. It repeats the stamp because Langfuse merges runs of one name silently."""

    attempt: str
    stamp: Stamp
    result: CaseResult


@dataclass(frozen=True, slots=True, kw_only=True)
class Accepted:
    """The mark of a baseline."""

    run: str
    dataset_id: str = ""


def suite_digest(ids: Iterable[str]) -> str:
    return digest(sorted(set(ids)))


def merge(attempts: Sequence[Attempt], entries: Sequence[Entry], say: Say) -> tuple[Run, bool]:
    """The run, and whether all of it has arrived. One attempt may come in several records; the last one counts."""
    ordered = sorted(attempts, key=lambda attempt: (attempt.run.started, attempt.ended))
    by_id = {attempt.id: attempt for attempt in ordered}
    current = {attempt.shard: attempt for attempt in by_id.values()}
    expected = dict.fromkeys(case for attempt in ordered for case in attempt.run.expected)
    results, reruns = _choose(entries, by_id)

    absent = [say("unfinished", shard=_shard(a, say)) for a in current.values() if not a.ended]
    if len({attempt.suite for attempt in ordered}) == 1 and suite_digest(expected) != ordered[0].suite:
        absent.append(say("shards_missing", shards=", ".join(sorted(current))))
    arrived = {(entry.attempt, entry.result.id) for entry in entries}
    counted = [a for a in ordered if a.ended and a.id == current[a.shard].id]
    if late := sum((a.id, case) not in arrived for a in counted for case in a.run.expected):
        absent.append(say("scores_missing", count=late))

    problems = [say("stopped", shard=_shard(a, say), why=a.stopped) for a in current.values() if a.stopped]
    problems += [problem for attempt in ordered for problem in attempt.run.problems]
    # An earlier attempt's results must not pass for an application that now fails.
    latest = {attempt.id for attempt in current.values()}
    if failed := {
        e.result.id for e in entries if e.attempt in latest and e.result.held is None and results[e.result.id].held
    }:
        problems.append(say("rerun_failed", count=len(failed)))
    stamps = {entry.stamp for entry in entries} | {attempt.run.stamp for attempt in ordered}
    if len(stamps) > 1 or len({(a.suite, a.run.baseline, a.run.repeats) for a in ordered}) > 1:
        problems.append(say("mixed"))
    runs = [attempt.run for attempt in by_id.values()]
    run = replace(
        runs[0],
        expected=tuple(expected),
        skipped={case: why for run in runs for case, why in run.skipped.items()},
        results=tuple(results[case] for case in {**expected, **results} if case in results),
        reruns=reruns,
        problems=tuple(dict.fromkeys(absent + problems)),
        notes=tuple(dict.fromkeys(note for run in runs for note in run.notes)),
        usage=Usage(*map(sum, zip(*(astuple(run.usage) for run in runs), strict=True))),
    )
    return run, not absent


def _shard(attempt: Attempt, say: Say) -> str:
    return say("the_run") if attempt.shard == "1/1" else say("the_shard", shard=attempt.shard)


def _choose(
    entries: Sequence[Entry], attempts: dict[str, Attempt]
) -> tuple[dict[str, CaseResult], tuple[CaseResult, ...]]:
    """For each case the attempt that stands, and all the others.

    The first sound attempt stands, so running a shard again mends errors but is no second throw of the dice.
    """
    age = {attempt: index for index, attempt in enumerate(attempts)}
    tries: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: age.get(entry.attempt, len(age))):
        # A resumed attempt carries the trials of the one it resumed, which must not count twice.
        earlier = [other for other in tries[entry.result.id] if not _judged(other.result) <= _judged(entry.result)]
        tries[entry.result.id] = [*earlier, entry]
    whole = {attempt.id for attempt in attempts.values() if attempt.ended and not attempt.stopped}

    def sound(entry: Entry) -> bool:
        result = entry.result
        return result.held is False or (entry.attempt in whole and all(trial.judged for trial in result.trials))

    standing = {case: next(filter(sound, found), found[-1]).result for case, found in tries.items()}
    return standing, tuple(e.result for case, found in tries.items() for e in found if e.result is not standing[case])


def _judged(result: CaseResult) -> set[str]:
    return {trial.session_id for trial in result.trials if trial.judged}
