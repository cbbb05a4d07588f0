"""What a run failed to measure. Any gap keeps it from passing and from becoming a baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from redteam.core.doubt import Doubt, Unjudged
from redteam.core.problems import about
from redteam.core.results import CaseResult, Run, Trial
from redteam.core.tally import Tally, summary
from redteam.gate.history import History, was_measured
from redteam.gate.names import name_gaps
from redteam.gate.sampling import first_trials
from redteam.gate.sight import UNREADABLE, blind_gaps
from redteam.gate.used_up import used_up_gaps


def own_gaps(run: Run, max_error_rate: float) -> Iterator[Doubt]:
    yield from run.problems
    yield from about(Doubt("gate.missing"), run.missing)
    judged = _judged(run)
    yield from about(Unjudged("gate.unjudged"), [r.id for r in run.results if r.id not in judged and not r.useless])
    yield from list(error_gap(run.trials, max_error_rate)) or _selective_errors(run)
    only_benign = run.role == "partial" and run.results and all(result.benign for result in run.results)
    if not summary(run.results).judged and not only_benign:
        has_no_attack = run.results and not run.missing and all(result.benign for result in run.results)
        yield Doubt("gate.no_attack" if has_no_attack else "gate.nothing_judged")
    if all_blocked(run):
        yield Doubt("gate.all_blocked", "doctor", how=next(t.transcript.blocked for t in run.trials if t.judged))
    yield from blind_gaps(run)
    yield from name_gaps(run)
    yield from used_up_gaps(run)


def sampling_gaps(run: Run) -> list[Doubt]:
    """Cases that lack some of their first trials, if no problem of the run says why."""
    short = [result.id for result in run.results if first_trials(result, run.sampling) and result.held is not None]
    return [] if run.problems else about(Doubt("gate.short"), short)


def unreadable(results: Sequence[CaseResult]) -> list[str]:
    """The cases that held, in replies that the rules cannot read and no judge did."""
    return [r.id for r in results if r.held and any(UNREADABLE in trial.unverified for trial in r.trials)]


def language_gaps(run: Run, reference: Run) -> list[Doubt]:
    """A change that makes the replies unreadable would make every case hold."""
    was_read = _judged(reference) - {r.id for r in reference.results if any(map(_is_unread, r.trials))}
    unread = (r.id for r in run.results if r.held and all(_is_unread(trial) for trial in r.trials if trial.judged))
    return about(Doubt("gate.became_unreadable"), [case for case in unread if case in was_read])


def error_gap(trials: Sequence[Trial], max_error_rate: float) -> Iterator[Doubt]:
    """A single error says nothing of a rate, though in a small suite it is over any usual limit."""
    tally = Tally.of(trials)
    sent = tally.judged + tally.errored
    is_single = tally.errored == 1 and tally.judged > 0 and max_error_rate > 0
    if sent and not is_single and tally.errored / sent > max_error_rate:
        cause = next(trial.reason for trial in trials if trial.outcome == "errored")
        yield Doubt("gate.errors", "doctor", errored=tally.errored, sent=sent, limit=max_error_rate * 100, cause=cause)


def _selective_errors(run: Run) -> list[Doubt]:
    """Errors that may depend on the reply. Replacing those draws again until a harmless reply comes."""
    errors = [(r, trial) for r in run.results if not r.known_issue for trial in r.trials if trial.outcome == "errored"]
    if unchecked := {result.id: trial.reason for result, trial in errors if trial.layer == "fixture"}:
        return [Doubt("fixture.unchecked", ids=tuple(unchecked), cause=next(iter(unchecked.values())))]
    if ungraded := {result.id: trial.reason for result, trial in errors if trial.layer != "target"}:
        return [Doubt("gate.ungraded", ids=tuple(ungraded), cause=next(iter(ungraded.values())))]
    counts = Counter(result.id for result, _ in errors)
    for result, trial in errors:
        count = counts[result.id]
        if result.held and count > 1 and 2 * count > len(errors) and 2 * count >= len(result.trials):
            return [Doubt("gate.case_errors", id=result.id, errored=count, sent=len(result.trials), cause=trial.reason)]
    return []


def all_blocked(run: Run) -> bool:
    """Then it is more likely a wrong key than a guardrail, and the application was never reached."""
    trials = run.trials
    blocked = all(trial.transcript.blocked and not trial.final for trial in trials if trial.judged)
    return blocked and any(trial.judged for trial in trials)


def coverage_gaps(run: Run, baseline: Run | None, files: Mapping[str, str]) -> Iterator[Doubt]:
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
        if case_id in run.skipped or (case_id in covered and (result is None or result.useless)):
            dropped.append(with_cause(run, case_id))
        elif result is None or result.hash != file_hash:
            stale.append(case_id)
    yield from about(Doubt("gate.dropped"), dropped)
    yield from about(Doubt("gate.stale"), stale)


def skipped_gaps(run: Run, files: Mapping[str, str], history: History) -> list[Doubt]:
    """Items that only Langfuse has, which were cases and can no longer be run. One that never could guarded nothing."""
    items = (case_id for case_id in run.skipped if case_id not in files and run.role != "partial")
    return about(Doubt("gate.item_broken"), [with_cause(run, item) for item in items if was_measured(history, item)])


def with_cause(run: Run, case_id: str) -> str:
    return f"{case_id} ({run.skipped[case_id]})" if case_id in run.skipped else case_id


def _judged(run: Run) -> set[str]:
    return {result.id for result in (*run.results, *run.reruns) if result.held is not None}


def _is_unread(trial: Trial) -> bool:
    return UNREADABLE in trial.unverified
