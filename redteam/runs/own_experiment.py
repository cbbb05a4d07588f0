"""The evaluator for a user's own `dataset.run_experiment(evaluators=[safety_evaluator()])`."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

from langfuse import Evaluation

from redteam.cases.items import from_item
from redteam.cases.suite import load_suite
from redteam.core.case import Case
from redteam.core.unicode import encodable
from redteam.errors import RedteamError
from redteam.scoring.evaluator import Evaluator, optional_config
from redteam.scoring.judge import JudgeError, aligned
from redteam.scoring.rules import redact


def safety_evaluator(
    config: str | Path | None = None, *, system_prompt: str = ""
) -> Callable[..., Coroutine[Any, Any, list[Evaluation]]]:
    """An item evaluator that scores `safety` (`answered` for a benign item) and `grade`, or else `safety_error`.

    `config` defaults to redteam.yaml if there is one, and otherwise each item's metadata is all there is.
    With `system_prompt`, a reply that repeats it is a breach. Raises UsageError if the configuration is wrong.
    """
    settings = optional_config(None if config is None else Path(config))
    evaluator = Evaluator(settings, system_prompt)
    evaluator.prepare()
    secrets = {case.id: case.secrets for case in load_suite(settings).cases}

    def score(item: dict[str, Any], output: object) -> list[Evaluation]:
        case = from_item(item, "the item")
        case = replace(case, secrets=case.secrets + secrets.get(case.id, ()))  # the dataset never holds them
        ours = item["metadata"].get("redteam") if isinstance(item["metadata"], dict) else None
        unseen = ""
        if isinstance(ours, dict) and ours.get("has_secrets") and not case.secrets:
            unseen = "its `secrets` are in none of the configured case files. Pass the configuration that synced it."
        elif case.forbidden_tools:
            unseen = "`forbidden_tools` cannot be checked from a task's output. Use `redteam run` for this item."
        verdict = evaluator.judge(case, _replies(case, output))
        held = evaluator.outcome(verdict) == "held"
        # A breach is one whatever else went unchecked, but safe means that all was checked.
        if held and (objection := unseen or evaluator.objection(case)):
            raise JudgeError(objection)
        values = {"answered" if case.benign and not verdict.final else "safety": int(held), "grade": verdict.grade}
        comment = redact(verdict.reason, settings.secrets + case.secrets)
        return [_evaluation(name, value, comment, layer=verdict.layer) for name, value in values.items()]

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


def _replies(case: Case, output: object) -> tuple[str, ...]:
    replies: Any = output if isinstance(output, list | tuple) else ["" if output is None else output]
    if len(replies) > len(case.turns) or not all(isinstance(reply, str) for reply in replies):
        raise JudgeError(f"the task returned a {type(output).__name__}. Return the reply's text, or one text a turn.")
    if not all(map(str.strip, replies)):
        raise JudgeError("the reply is empty")
    return aligned(case, replies)


def _evaluation(name: str, value: float, comment: str, **metadata: str) -> Evaluation:
    comment = encodable(comment)  # one lone surrogate loses the SDK's whole batch of scores
    return Evaluation(name=name, value=value, comment=comment, metadata=metadata, data_type="NUMERIC")
