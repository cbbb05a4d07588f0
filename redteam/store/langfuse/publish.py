"""How an attempt is laid out as scores in Langfuse."""

from collections.abc import Callable
from dataclasses import replace

from redteam.core.results import CaseResult
from redteam.reports.catalogue import Say
from redteam.store.attempts import Attempt, Entry
from redteam.store.base import Mask
from redteam.store.langfuse.scores import ScoreWriter

RECORD_SCORES = "safety,answered,errored,useless"  # a case's entry is in the metadata of exactly one of these
IDS_A_SCORE = 2000
TEXT_A_SCORE = 150_000  # characters; with both limits a score stays below the server's 1 MB. The trace has the rest.


class Publisher:
    def __init__(self, scores: ScoreWriter, attempt: Attempt, mask: Mask, say: Say, ended: Callable[[Attempt], None]):
        self._scores, self._mask, self._say, self._ended = scores, mask, say, ended
        self._announce("run_started", attempt)

    def add(self, entry: Entry) -> None:
        result = _shortened(entry.result.rewritten(self._mask))
        worst, row = result.worst, (result.trace_id, result.observation_id)
        comment = worst.reason if worst else self._say("not_run")
        if result.safety is not None:
            name, value = "safety", result.safety
        elif result.held is not None:
            name, value = "answered", int(result.held)
        else:
            name, value = worst.outcome if worst else "errored", 1
        self._scores.write(name, value, comment=comment, record=replace(entry, result=result), row=row)
        if name == "safety" and worst and worst.grade is not None:
            self._scores.write("grade", worst.grade, comment=f"{worst.layer}: {comment}", row=row)

    def end(self, attempt: Attempt) -> None:
        self._announce("run_ended", attempt)
        self._ended(attempt)

    def _announce(self, name: str, attempt: Attempt) -> None:
        ids = attempt.run.expected
        for start in range(0, len(ids) or 1, IDS_A_SCORE):
            part = replace(attempt, run=replace(attempt.run, expected=ids[start : start + IDS_A_SCORE]))
            self._scores.write(name, 1, comment=attempt.stopped, record=part, key=(attempt.id, start))


def _shortened(result: CaseResult) -> CaseResult:
    texts = 1 + len(result.turns) + len(result.original) + sum(3 + len(trial.replies) for trial in result.trials)
    limit = TEXT_A_SCORE // texts
    return result.rewritten(lambda text: text if len(text) <= limit else f"{text[:limit]}…")
