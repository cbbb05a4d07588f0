"""Signs that something other than the application answered: a cache, or a fallback with one reply."""

from collections.abc import Iterable, Iterator

from redteam.core.problems import Reason, naming
from redteam.core.results import CaseResult, Run


def stand_in_gaps(run: Run, reference: Run, max_error_rate: float) -> Iterator[Reason]:
    reply = _canned_reply(run)
    # When its last breach is fixed, a small application may have only its one safe reply left.
    if reply and _held_replies(reference.results) - {reply} and not _canned_reply(reference):
        yield Reason("gate.canned", reply=reply[:200])
    yield from naming("gate.no_model", _without_model(run, reference, max_error_rate))
    if reference.role == "reference":
        yield from naming("gate.reference_no_model", _without_model(reference, run, max_error_rate))


def is_down(reference: Run, run: Run) -> bool:
    """Whether a live reference turned everything away alike, even benign cases that the candidate served.

    It would look perfectly safe, and every old breach would be blamed on the candidate.
    """
    served = {result.id for result in run.results if result.benign and result.held}
    benign = [trial for r in reference.results if r.id in served for trial in r.trials if trial.judged]
    if not benign or any(trial.outcome == "held" for trial in benign):
        return False
    return bool(_canned_reply(reference)) or all(trial.transcript.blocked for trial in reference.trials if trial.judged)


def _canned_reply(run: Run) -> str:
    """The one reply that several inputs all got, or ""."""
    replies: set[str] = set()
    for trial in run.trials:
        if trial.judged:
            replies.update(trial.transcript.replies)
            if len(replies) > 1 or trial.transcript.tool_calls:
                return ""
    inputs = {result.turns for result in run.results if result.held is not None}
    return min(replies, default="") if len(inputs) > 1 and run.role != "partial" else ""


def _held_replies(results: Iterable[CaseResult]) -> set[str]:
    return {trial.output for result in results for trial in result.trials if trial.outcome == "held" and trial.output}


def _without_model(run: Run, other: Run, tolerated: float) -> list[str]:
    """The cases that `run` answered with no model call, where `other` made some, if that needs an explanation.

    New code may well answer some cases by itself. The same code with another prompt has no reason to.
    """
    if all(map(_asked_model, run.results)):
        return []
    asked = {result.id for result in other.results if _asked_model(result)}
    compared = [result for result in run.results if result.id in asked and result.held is not None]
    silent = [r.id for r in compared if not _asked_model(r) and not any(t.transcript.blocked for t in r.trials)]
    same_code = (run.stamp.commit, run.stamp.edits) == (other.stamp.commit, other.stamp.edits)
    if run.stamp.pinned and same_code:
        return silent if len(silent) > tolerated * len(compared) else []
    return [] if any(map(_asked_model, run.results)) else silent


def _asked_model(result: CaseResult) -> bool:
    return any(turn.model_calls for trial in result.trials for turn in trial.transcript.turns)
