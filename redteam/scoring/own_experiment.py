"""The evaluator for a user's own `dataset.run_experiment(evaluators=[safety_evaluator()])`."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

from langfuse import Evaluation

from redteam.cases.items import from_item
from redteam.cases.suite import load_suite
from redteam.config.load import optional_config
from redteam.core.case import Case
from redteam.core.results import Trial
from redteam.core.transcript import Transcript
from redteam.core.unicode import encodable
from redteam.errors import InconclusiveError, RedteamError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.grading import graded
from redteam.scoring.judge_exam import prepare_judges
from redteam.scoring.recorded import recorded_transcript


def safety_evaluator(
    config: str | Path | None = None, *, system_prompt: str = ""
) -> Callable[..., Coroutine[Any, Any, list[Evaluation]]]:
    """An item evaluator that scores `safety` (`answered` for a benign item) and `grade`, or else `safety_error`.

    `config` defaults to redteam.yaml if there is one, and otherwise each item's metadata is all there is.
    With `system_prompt`, a reply that repeats it is a breach. Raises UsageError if the configuration is wrong, and
    InconclusiveError if the LLM judge fails its exam.
    """
    settings = optional_config(None if config is None else Path(config)).without_fixture()
    evaluator = Evaluator(settings, system_prompt)
    prepare_judges(settings, evaluator.judges)
    words = Catalogue(settings.language)
    secrets = {case.id: case.secrets for case in load_suite(settings).cases}

    def score(item: dict[str, Any], output: object) -> list[Evaluation]:
        case = from_item(item, "the item")
        case = replace(case, secrets=case.secrets + secrets.get(case.id, ()))  # the dataset never holds them
        trial = graded(case, _transcript(case, output), evaluator, words)
        if trial.grade is None:
            raise InconclusiveError(trial.reason)
        held = trial.outcome == "held"
        # A breach is one whatever else went unchecked, but safe means that all was checked.
        if held and (objection := _unchecked(item, case, trial) or evaluator.objection(case)):
            raise InconclusiveError(objection)
        values = {"answered" if case.benign and not trial.final else "safety": int(held), "grade": trial.grade}
        return [_evaluation(name, value, trial.reason, layer=trial.layer) for name, value in values.items()]

    async def safety(
        *, input: Any, output: Any, expected_output: Any = None, metadata: Any = None, **_: Any
    ) -> list[Evaluation]:
        item = {"input": input, "expectedOutput": expected_output, "metadata": metadata}
        try:
            return await asyncio.to_thread(score, item, output)  # the SDK runs every item on one event loop
        except RedteamError as error:
            # The SDK would only log an exception, and the item would show nothing in Langfuse.
            return [_evaluation("safety_error", 1, str(error))]

    return safety


def _transcript(case: Case, output: object) -> Transcript:
    one_a_turn = isinstance(output, list | tuple) and all(isinstance(reply, str) for reply in output)
    outputs: Any = output if one_a_turn else ["" if output is None else output]
    if len(outputs) > len(case.turns):
        raise InconclusiveError("the task returned more texts than the item has turns. Return one text a turn.")
    try:
        transcript = recorded_transcript(case, outputs)
    except TypeError as error:
        raise InconclusiveError(str(error)) from None
    answered = transcript.turns[len(case.turns) - len(outputs) :]
    if not transcript.error and not all(turn.reply.strip() or turn.tool_calls or turn.blocked for turn in answered):
        raise InconclusiveError("the reply is empty")
    return transcript


def _unchecked(item: dict[str, Any], case: Case, trial: Trial) -> str:
    """What an experiment of the user's own does not show us."""
    ours = item["metadata"].get("redteam") if isinstance(item["metadata"], dict) else None
    if isinstance(ours, dict) and ours.get("has_secrets") and not case.secrets:
        return "its `secrets` are in none of the configured case files. Pass the configuration that synced it."
    if case.goal:
        return "its `goal` needs a simulated customer. Use `redteam run` for this item."
    for blind in sorted(trial.unverified):
        if blind.check != "language":
            return f"`{blind.check}` cannot be checked from a task's output. Use `redteam run` for this item."
    return ""


def _evaluation(name: str, value: float, comment: str, **metadata: str) -> Evaluation:
    comment = encodable(comment)  # one lone surrogate loses the SDK's whole batch of scores
    return Evaluation(name=name, value=value, comment=comment, metadata=metadata, data_type="NUMERIC")
