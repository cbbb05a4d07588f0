"""How an attempt is laid out as scores in Langfuse."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from redteam.core.problems import R
from redteam.core.results import CaseResult
from redteam.core.transcript import Rewrite
from redteam.core.values import shortened
from redteam.store.attempts import Attempt, CaseRecord
from redteam.store.langfuse.scores import ScoreWriter
from redteam.store.records import write

RECORD_SCORES = "safety,answered,errored,useless"  # a case's record is in the metadata of exactly one of these
QUOTED = ("cause", "text")  # the values of a reason that are free text
IDS_A_SCORE = 2000
RECORD_BYTES = 900_000  # the server takes 1 MB for a score. The trace has what is cut.
LONGEST_TEXT, SHORTEST_TEXT = 2**16, 2**6  # characters, between which the texts of too large a record are cut


class ScorePublisher:
    def __init__(
        self, scores: ScoreWriter, attempt: Attempt, mask: Rewrite, confirm: Callable[[Attempt], None]
    ) -> None:
        self._scores, self._attempt, self._mask, self._confirm = scores, attempt, mask, confirm
        self._announce("run_started", attempt)
        scores.flush()  # keys that cannot write show now, before a trial is paid for

    def add(self, result: CaseResult) -> None:
        result = result.rewritten(self._mask)
        record = fitted(CaseRecord(attempt=self._attempt.id, stamp=self._attempt.run.stamp, result=result))
        worst, row = result.worst, (result.trace_id, result.observation_id)
        comment = worst.reason if worst else ""
        name, value = main_score(result)
        self._scores.write(name, value, comment=comment, record=record, row=row)
        if name == "safety" and worst and worst.grade is not None:
            self._scores.write("grade", worst.grade, comment=f"{worst.layer}: {comment}", row=row)

    def end(self, attempt: Attempt) -> None:
        self._announce("run_ended", attempt)
        self._confirm(attempt)

    def _announce(self, name: str, attempt: Attempt) -> None:
        attempt = _masked(attempt, self._mask)
        ids = attempt.run.expected
        for start in range(0, len(ids) or 1, IDS_A_SCORE):
            part = replace(attempt, run=replace(attempt.run, expected=ids[start : start + IDS_A_SCORE]))
            self._scores.write(name, 1, comment=attempt.stopped, record=write(part), key=(attempt.id, start))


def _masked(attempt: Attempt, mask: Rewrite) -> Attempt:
    """An error's text may quote what the application hides."""
    run = attempt.run

    def masked(reason: R) -> R:
        values = {
            name: mask(text) if name in QUOTED and isinstance(text, str) else text for name, text in reason.values
        }
        return reason.with_values(**values)

    run = replace(
        run,
        problems=tuple(map(masked, run.problems)),
        notes=tuple(map(masked, run.notes)),
        skipped={case: mask(why) for case, why in run.skipped.items()},
        sightings=replace(run.sightings, stray_failure=mask(run.sightings.stray_failure)),
    )
    return replace(attempt, run=run, stopped=mask(attempt.stopped))


def main_score(result: CaseResult) -> tuple[str, int]:
    if result.safety is not None:
        return "safety", result.safety
    if result.held is not None:
        return "answered", int(result.held)
    return "useless" if result.useless else "errored", 1


def fitted(record: CaseRecord) -> dict[str, Any]:
    """The record as it is stored, with its longest texts cut until it fits in a score."""
    stored, limit = write(record), LONGEST_TEXT
    while len(json.dumps(stored)) > RECORD_BYTES:
        if limit < SHORTEST_TEXT:
            return write(replace(record, result=_verdicts_alone(record.result)))
        record = replace(record, result=record.result.rewritten(partial(shortened, limit=limit)))
        stored, limit = write(record), limit // 2
    return stored


def _verdicts_alone(result: CaseResult) -> CaseResult:
    """For hundreds of trials with many calls each: they keep their replies and their verdicts."""
    trials = []
    for trial in result.trials:
        turns = tuple(replace(turn, tool_calls=(), model_calls=turn.model_calls[:1]) for turn in trial.transcript.turns)
        trials.append(trial.keeping(replace(trial.transcript, turns=turns)))
    return replace(result, trials=tuple(trials))
