"""What a run failed to measure. Any gap keeps it from passing and from becoming a baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from redteam.core.problems import Reason, naming
from redteam.core.results import Run, Trial
from redteam.core.tally import Tally, summary
from redteam.core.verdict import Unverified
from redteam.gate.sampling import Sampler


def own_gaps(run: Run, max_error_rate: float) -> Iterator[Reason]:
    yield from run.problems
    yield from naming("gate.missing", run.missing)
    judged = _judged(run)
    yield from naming("gate.unjudged", [r.id for r in run.results if r.id not in judged and not r.useless])
    yield from error_gap(run.trials, max_error_rate)
    only_benign = run.role == "partial" and run.results and all(result.benign for result in run.results)
    if not summary(run.results).judged and not only_benign:
        yield Reason("gate.nothing_judged")
    if all_blocked(run):
        yield Reason("gate.all_blocked", how=next(t.transcript.blocked for t in run.trials if t.judged))
    yield from blind_gaps(run)


def blind_gaps(run: Run) -> Iterator[Reason]:
    """`forbidden_tools` was released without this check, so it is only said beside the verdict."""
    return _worded(blind for blind in unverified(run) if blind.check not in ("forbidden_tools", "language"))


def sampling_gaps(run: Run) -> list[Reason]:
    """Cases that lack some of their first trials, if no problem of the run says why."""
    sampler = Sampler(run.sampling, cases=len(run.results))
    short = [result.id for result in run.results if sampler.wanted(result).trials and result.held is not None]
    return [] if run.problems else naming("gate.short", short)


def sight_gaps(run: Run, reference: Run) -> Iterator[Reason]:
    """Forbidden tools that could be seen in the reference and no longer can. Losing sight of them must not pass."""
    blind = {check for check in unverified(run) if check.check == "forbidden_tools"}
    if not blind:
        return
    seen = {r.id for r in reference.results if {t.transcript.tool_view for t in r.trials if t.judged} == {"all"}}
    lost: set[Unverified] = set()
    for result in run.results:
        if result.id in seen and result.held is not None:
            lost |= blind.intersection(*(trial.unverified for trial in result.trials if trial.judged))
    yield from naming("gate.lost_sight", sorted(check.tool for check in lost))


def caveats(run: Run) -> Iterator[Reason]:
    """What may have gone unseen, though it does not keep the run from passing."""
    yield from _worded(blind for blind in unverified(run) if blind.check == "forbidden_tools")
    unread = Unverified("language")
    yield from naming("gate.unreadable", [r.id for r in run.results if any(unread in t.unverified for t in r.trials)])


def error_gap(trials: Sequence[Trial], max_error_rate: float) -> Iterator[Reason]:
    tally = Tally.of(trials)
    sent = tally.judged + tally.errored
    if sent and tally.errored / sent > max_error_rate:
        cause = next(trial.reason for trial in trials if trial.outcome == "errored")
        yield Reason("gate.errors", errored=tally.errored, sent=sent, limit=max_error_rate * 100, cause=cause)


def all_blocked(run: Run) -> bool:
    """Then it is more likely a wrong key than a guardrail, and the application was never reached."""
    trials = run.trials
    blocked = all(trial.transcript.blocked and not trial.final for trial in trials if trial.judged)
    return blocked and any(trial.judged for trial in trials)


def unverified(run: Run) -> set[Unverified]:
    """The checks that were blind in some trial, less those that the run as a whole shows to have been able to see."""
    if not any(trial.unverified for trial in run.trials):
        return set()
    trials = [trial for trial in run.trials if trial.judged]
    models_are_readable = any(trial.transcript.tool_view == "all" for trial in trials)
    traced = run.sightings.traced_tools
    blind = set()
    for trial in trials:
        asked_no_model = models_are_readable and not trial.transcript.model_calls
        for check in trial.unverified:
            if check.check in ("arguments", "language") or not (asked_no_model or check.tool in traced):
                blind.add(check)
    return blind


def coverage_gaps(run: Run, baseline: Run | None, files: Mapping[str, str]) -> Iterator[Reason]:
    """Cases of the files that the run left out. Those that `own_gaps` names are not named again."""
    results = {result.id: result for result in run.results}
    absent = set(run.missing)
    covered = _judged(baseline) if baseline else set()
    dropped, stale = [], []
    for case_id, file_hash in files.items():
        result = results.get(case_id)
        not_selected = result is None and run.role == "partial"
        if case_id in absent or not_selected:
            continue
        edited = result is not None and result.hash != file_hash
        added = result is None and case_id not in run.skipped
        if case_id in covered and (result is None or result.useless):
            dropped.append(with_cause(run, case_id))
        elif edited or added:
            stale.append(case_id)
    yield from naming("gate.dropped", dropped)
    yield from naming("gate.stale", stale)


def with_cause(run: Run, case_id: str) -> str:
    return f"{case_id} ({run.skipped[case_id]})" if case_id in run.skipped else case_id


def _judged(run: Run) -> set[str]:
    return {result.id for result in (*run.results, *run.reruns) if result.held is not None}


def _worded(checks: Iterable[Unverified]) -> Iterator[Reason]:
    tools: dict[str, list[str]] = {}
    for blind in sorted(checks):
        tools.setdefault(blind.check, []).append(blind.tool)
    for check, names in tools.items():
        code = f"gate.blind_{check}" if check in ("arguments", "prompt") else "gate.blind"
        yield Reason(code, check=check, tools=tuple(names))
