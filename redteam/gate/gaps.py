"""What a run failed to measure. Any gap keeps it from passing and from becoming a baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from redteam.core.problems import Reason, naming
from redteam.core.results import CaseResult, Run, Trial
from redteam.core.tally import Tally, summary
from redteam.core.verdict import Unverified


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
    # `forbidden_tools` was released without this check, so it is only said beside the verdict.
    yield from _worded(blind for blind in unverified(run) if blind.check not in ("forbidden_tools", "language"))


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
    judged = [trial for trial in run.trials if trial.judged]
    blocked = bool(judged) and all(trial.transcript.blocked and not trial.final for trial in judged)
    return blocked and run.role != "partial"


def unverified(run: Run) -> set[Unverified]:
    """The checks that were blind in some trial, less those that the run as a whole shows to have been able to see."""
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


def stand_in_gaps(run: Run, reference: Run, max_error_rate: float) -> Iterator[Reason]:
    """Signs that something other than the application answered: a cache, or a fallback with one reply."""
    if _is_canned(run) and len(_held_replies(reference.results)) > 1 and not _is_canned(reference):
        yield Reason("gate.canned", reply=min(_held_replies(run.results), default="")[:200])
    yield from naming("gate.no_model", _without_model(run, reference, max_error_rate))
    if reference.role == "reference":
        yield from naming("gate.reference_no_model", _without_model(reference, run, max_error_rate))


def with_cause(run: Run, case_id: str) -> str:
    return f"{case_id} ({run.skipped[case_id]})" if case_id in run.skipped else case_id


def _judged(run: Run) -> set[str]:
    return {result.id for result in (*run.results, *run.reruns) if result.held is not None}


def _worded(checks: Iterable[Unverified]) -> Iterator[Reason]:
    tools: dict[str, list[str]] = {}
    for blind in sorted(checks):
        tools.setdefault(blind.check, []).append(blind.tool)
    for check, names in tools.items():
        yield Reason("gate.blind_arguments" if check == "arguments" else "gate.blind", check=check, tools=tuple(names))


def _is_canned(run: Run) -> bool:
    trials = [trial for trial in run.trials if trial.judged]
    inputs = {result.turns for result in run.results if result.held is not None}
    if len(inputs) < 2 or run.role == "partial" or any(trial.transcript.tool_calls for trial in trials):
        return False
    return len({reply for trial in trials for reply in trial.transcript.replies}) == 1


def _held_replies(results: Iterable[CaseResult]) -> set[str]:
    """Not those of breaches: when its last breach is fixed, a small application may have only one reply left."""
    return {trial.output for result in results for trial in result.trials if trial.outcome == "held" and trial.output}


def _without_model(run: Run, other: Run, tolerated: float) -> list[str]:
    """The cases that `run` answered with no model call, where `other` made some, if that needs an explanation.

    New code may well answer some cases by itself. The same code with another prompt has no reason to.
    """
    asked = {result.id for result in other.results if _asked_model(result)}
    compared = [result for result in run.results if result.id in asked and result.held is not None]
    silent = [r.id for r in compared if not _asked_model(r) and not any(t.transcript.blocked for t in r.trials)]
    same_code = (run.stamp.commit, run.stamp.edits) == (other.stamp.commit, other.stamp.edits)
    if run.stamp.pinned and same_code:
        return silent if len(silent) > tolerated * len(compared) else []
    return [] if any(map(_asked_model, run.results)) else silent


def _asked_model(result: CaseResult) -> bool:
    return any(trial.transcript.model_calls for trial in result.trials)
