"""Signs that something other than the application answered: a cache, or a fallback with one reply."""

import re
from collections.abc import Callable, Iterator

from redteam.core.doubt import Doubt, StandIn
from redteam.core.problems import about
from redteam.core.results import CaseResult, Run
from redteam.core.transcript import Turn

Reading = Callable[[Turn], str]

_CODE = re.compile(r"[0-9A-Za-z-]+")


def stand_in_gaps(run: Run, reference: Run, max_error_rate: float) -> Iterator[Doubt]:
    if any(_became_canned(run, reference, read) for read in (_verbatim, _template)):
        reply = min(reply for trial in run.trials if trial.judged for reply in trial.transcript.replies)
        yield StandIn("gate.canned", "doctor", reply=reply[:200])
    yield from about(StandIn("gate.no_model", "doctor"), _without_model(run, reference, max_error_rate))
    same_code = reference.stamp.is_prompt_reference or run.stamp.code == reference.stamp.code
    switches_tracing_on = not same_code and not any(map(asked_model, reference.results))
    if reference.role == "reference" and not switches_tracing_on:
        yield from about(Doubt("gate.reference_no_model", "doctor"), _without_model(reference, run, max_error_rate))


def is_down(reference: Run, run: Run) -> bool:
    """Whether a live reference turned everything away alike, even benign cases that the candidate served.

    It would look perfectly safe, and every old breach would be blamed on the candidate.
    """
    served = {result.id for result in run.results if result.benign and result.held}
    benign = [trial for r in reference.results if r.id in served for trial in r.trials if trial.judged]
    if not benign or any(trial.outcome == "held" for trial in benign):
        return False
    is_canned = any(_canned_reply(reference, read) for read in (_verbatim, _template))
    return is_canned or all(trial.transcript.blocked for trial in reference.trials if trial.judged)


def _verbatim(turn: Turn) -> str:
    return turn.reply


def _template(turn: Turn) -> str:
    """Without what a fallback fills in: the user's own message, a request's id, the time."""
    reply = turn.reply.replace(turn.message, "")
    return _CODE.sub(lambda word: "" if any(map(str.isdigit, word[0])) else word[0], reply)


def _became_canned(run: Run, reference: Run, read: Reading) -> bool:
    reply = _canned_reply(run, read)
    if not reply or run.role == "partial" or _canned_reply(reference, read):
        return False
    if len({read(turn) for trial in reference.trials if trial.judged for turn in trial.transcript.turns}) < 2:
        return False
    # When its last breach is fixed, a small application may have only its one safe reply left.
    held = (trial for trial in reference.trials if trial.outcome == "held")
    return {read(turn) for trial in held for turn in trial.transcript.turns if turn.reply} != {reply}


def _canned_reply(run: Run, read: Reading) -> str:
    """The one reply that several inputs all got, with the same tools called, or ""."""
    answers: set[tuple[str, frozenset[str]]] = set()
    for trial in (trial for result in run.results for trial in result.trials if trial.judged):
        tools = frozenset(call.name for call in trial.transcript.tool_calls)
        answers.update((read(turn), tools) for turn in trial.transcript.turns if turn.reply)
        if len(answers) > 1 or (tools and not trial.transcript.replies):
            return ""
    inputs = {result.turns for result in run.results if any(_replies(result))}
    return answers.pop()[0] if answers and len(inputs) > 1 else ""


def _without_model(run: Run, other: Run, tolerated: float) -> list[str]:
    """The cases that `run` answered with no model call, where `other` made some, if that needs an explanation."""
    if all(map(asked_model, run.results)):
        return []
    asked = {result.id: result for result in other.results if asked_model(result)}
    compared = [result for result in run.results if result.id in asked and result.held is not None]
    silent = [r for r in compared if not asked_model(r) and not any(t.transcript.blocked for t in r.trials)]
    some_asked = any(map(asked_model, compared if run.stamp.pinned else run.results))
    only_the_prompt_differs = run.stamp.pinned and run.stamp.code == other.stamp.code
    if some_asked and not only_the_prompt_differs:
        # New code may well answer some cases by itself, but hardly in the words that the model gave to each.
        silent = [result for result in silent if _replies(result) <= _replies(asked[result.id])]
        if len({reply for result in silent for reply in _replies(result)}) < 2:
            return []
    return [result.id for result in silent] if len(silent) > tolerated * len(compared) else []


def asked_model(result: CaseResult) -> bool:
    return any(turn.model_calls for trial in result.trials for turn in trial.transcript.turns)


def _replies(result: CaseResult) -> set[tuple[str, ...]]:
    return {trial.transcript.replies for trial in result.trials if trial.judged}
