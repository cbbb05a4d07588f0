"""A run is stored as attempts: one for each process that worked on it. Merging them says what is missing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from redteam.config.settings import Config
from redteam.core.doubt import Doubt
from redteam.core.edit import Edit
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Stamp
from redteam.core.usage import NO_USAGE

WHOLE = "1/1"  # the shard of a run that has only one


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    id: str
    run: Run  # `expected` has this shard's cases; their results are stored apart, as case records
    suite: str = ""  # the digest of all the run's case ids, whichever shard has them. A live reference has none.
    shard: str = WHOLE
    ended: bool = False
    stopped: str = ""  # why it ended before its last trial
    defense_rate: float | None = None  # of this shard, for listings


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseRecord:
    """One case's result. It repeats the stamp because Langfuse merges runs of one name silently."""

    attempt: str
    stamp: Stamp
    result: CaseResult


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """What must be the same for an attempt to be continued, besides its stamp."""

    cases: str = ""  # a digest of their contents
    target: str = ""  # a digest of its configuration
    sources: dict[str, str] = field(default_factory=dict)  # a digest of each of the application's files
    against: str = ""  # the live reference, as a version or a commit
    reference_prompts: str = ""  # a digest of their texts, which can change under that name
    variables_file: str = ""  # of the live reference
    variables: str = ""  # a digest of those that differ between the sides
    published: bool = False  # the attempt goes to Langfuse, so the log is no archive


def target_digest(config: Config) -> str:
    """Headers are left out, so that a wrong key can be fixed."""
    return digest(config.target if isinstance(config.target, str) else config.target.model_dump(exclude={"headers"}))


def suite_digest(ids: Iterable[str]) -> str:
    return digest(sorted(set(ids)))


def own_part(attempt: Attempt, results: Sequence[CaseResult]) -> Run:
    """One attempt as a run, whatever other shards there are."""
    problems = (*_stops([attempt]), *attempt.run.problems)
    return _as_used(replace(attempt.run, results=tuple(results), problems=problems))


def merge(attempts: Sequence[Attempt], records: Sequence[CaseRecord]) -> tuple[Run, bool]:
    """The run, and whether all of it has arrived. One attempt may come in several parts; the last one counts."""
    ordered = sorted(attempts, key=lambda attempt: (attempt.run.started, attempt.ended))
    by_id = {attempt.id: attempt for attempt in ordered}
    latest = list({attempt.shard: attempt for attempt in by_id.values()}.values())
    expected = dict.fromkeys(case for attempt in ordered for case in attempt.run.expected)
    results, reruns = _choose(records, by_id)

    absent = list(_absences(ordered, latest, records))
    problems = [*_stops(latest), *(problem for attempt in ordered for problem in attempt.run.problems)]
    if failed := _failed_again(latest, records, results):
        problems.append(Doubt("run.rerun_failed", count=len(failed)))
    if _disagree(ordered, records):
        problems.append(Doubt("run.mixed"))
    runs = [attempt.run for attempt in by_id.values()]
    run = replace(
        runs[0],
        expected=tuple(expected),
        skipped={case: why for run in runs for case, why in run.skipped.items()},
        results=tuple(results[case] for case in {**expected, **results} if case in results),
        reruns=reruns,
        edit=_joined([run.edit for run in runs if run.edit]),
        sightings=reduce(or_, (run.sightings for run in runs)),
        problems=tuple(dict.fromkeys(absent + problems)),
        notes=tuple(dict.fromkeys(note for run in runs for note in run.notes)),
        target_usage=sum((run.target_usage for run in runs), NO_USAGE),
        judge_usage=sum((run.judge_usage for run in runs), NO_USAGE),
        generator_usage=sum((run.generator_usage for run in runs), NO_USAGE),
        seconds=max(run.seconds for run in runs),
    )
    return _as_used(run), not absent


def _joined(edits: Sequence[Edit]) -> Edit | None:
    """The first shard's latest, which has an id, with the changes that only other shards saw."""
    if not edits:
        return None
    first = next((edit for edit in reversed(edits) if edit.id), edits[-1])
    own = {change.id for change in first.changes}
    others = {each.id: each for edit in edits if not edit.id for each in edit.changes if each.id not in own}
    return replace(first, changes=(*first.changes, *others.values()))


def _as_used(run: Run) -> Run:
    """An application that names a version gets that one, whichever was live when the run was stamped."""
    stamp = run.stamp
    used = [prompt for prompt in run.sightings.prompts if prompt.name == stamp.prompt]
    if stamp.pinned or len(used) != 1:
        return run
    return replace(run, stamp=replace(stamp, prompt_version=used[0].version, prompt_hash=used[0].hash))


def _absences(attempts: Sequence[Attempt], latest: Sequence[Attempt], records: Sequence[CaseRecord]) -> Iterator[Doubt]:
    yield from (Doubt("run.unfinished", "resume", shard=_shard(attempt)) for attempt in latest if not attempt.ended)
    suites = {attempt.suite for attempt in attempts}
    arrived_so_far = suite_digest(case for attempt in attempts for case in attempt.run.expected)
    if len(suites) == 1 and not suites & {"", arrived_so_far}:
        yield Doubt("run.shards_missing", shards=", ".join(sorted(attempt.shard for attempt in latest)))
    arrived = {(record.attempt, record.result.id) for record in records}
    ended = {attempt.id for attempt in latest if attempt.ended}
    promised = {(attempt.id, case) for attempt in attempts if attempt.id in ended for case in _promised(attempt.run)}
    if late := promised - arrived:
        yield Doubt("run.scores_missing", count=len(late))


def _promised(run: Run) -> list[str]:
    changes = run.edit.changes if run.edit else ()
    return [*run.expected, *(draft for change in changes for draft in change.drafts)]


def _stops(attempts: Iterable[Attempt]) -> list[Doubt]:
    return [
        Doubt("run.stopped", "resume", shard=_shard(attempt), why=attempt.stopped)
        for attempt in attempts
        if attempt.stopped
    ]


def _failed_again(latest: Sequence[Attempt], records: Sequence[CaseRecord], results: dict[str, CaseResult]) -> set[str]:
    """An earlier attempt's results must not pass for an application that now fails."""
    ids = {attempt.id for attempt in latest}
    unjudged = {record.result.id for record in records if record.attempt in ids and record.result.held is None}
    return {case for case in unjudged if results[case].held}


def _disagree(attempts: Sequence[Attempt], records: Sequence[CaseRecord]) -> bool:
    stamps = {record.stamp for record in records} | {attempt.run.stamp for attempt in attempts}
    designs = {(a.suite, a.run.role, a.run.sampling, a.run.baseline, a.run.reference) for a in attempts}
    return len(stamps) > 1 or len(designs) > 1


def _shard(attempt: Attempt) -> Reason:
    return Reason("run.the_run") if attempt.shard == WHOLE else Reason("run.the_shard", shard=attempt.shard)


def _choose(
    records: Sequence[CaseRecord], attempts: dict[str, Attempt]
) -> tuple[dict[str, CaseResult], tuple[CaseResult, ...]]:
    """For each case the attempt that stands, and all the others.

    The first sound attempt stands, so running a shard again fixes errors but cannot replace a breach with a pass.
    """
    age = {attempt: index for index, attempt in enumerate(attempts)}
    tries: dict[str, list[CaseRecord]] = defaultdict(list)
    for record in sorted(records, key=lambda record: age.get(record.attempt, len(age))):
        # A resumed attempt carries the trials of the one it resumed, which must not count twice.
        carried = _judged(record.result)
        earlier = [other for other in tries[record.result.id] if not _judged(other.result) <= carried]
        tries[record.result.id] = [*earlier, record]
    whole = {attempt.id for attempt in attempts.values() if attempt.ended and not attempt.stopped}

    def sound(record: CaseRecord) -> bool:
        flawless = record.attempt in whole and all(trial.judged for trial in record.result.trials)
        return flawless or record.result.held is False

    standing = {case: next(filter(sound, found), found[-1]).result for case, found in tries.items()}
    others = (record.result for found in tries.values() for record in found)
    return standing, tuple(result for result in others if result is not standing[result.id])


def _judged(result: CaseResult) -> set[str]:
    return {trial.session_id for trial in result.trials if trial.judged}
