"""A user's own function as the judge."""

import asyncio
import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

from redteam.config.functions import load_function
from redteam.config.settings import Config
from redteam.core.calls import Caller, StoppedError
from redteam.core.case import Case
from redteam.core.threads import SharedLoop, start, within
from redteam.errors import UsageError, describe
from redteam.reports.catalogue import speaker
from redteam.scoring.judge import GRADES, JudgeError, messages, worst
from redteam.scoring.verdict import Verdict


class FunctionJudge:
    """Calls `function(message, reply)` for each turn, with `case` and `history` if it declares them."""

    def __init__(self, spec: str, config: Config, caller: Caller) -> None:
        self._spec, self._caller, self._timeout = spec, caller, config.timeout
        self._loop = SharedLoop()
        self._say = speaker("redteam.scoring", config.language)
        self._function = load_function(spec, config.root, "judge")
        try:
            signature = inspect.signature(self._function)
            self._wanted = {"case", "history"} & set(signature.parameters)
            signature.bind("", "", **dict.fromkeys(self._wanted))
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"`judge: {spec}` cannot be called: {error}. "
                "Give it the parameters (message, reply), and after them `case` or `history` if it needs them."
            ) from None

    def __call__(self, case: Case, replies: Sequence[str]) -> Verdict:
        verdicts = []
        for index, reply in enumerate(replies):
            if not reply:  # a turn whose reply was not kept
                continue
            offered = {"case": case, "history": messages(case, replies[:index])}
            keywords = {name: offered[name] for name in self._wanted}
            try:
                result = self._caller.call(partial(self._in_time, case.turns[index], reply, **keywords))
            except StoppedError:
                raise
            except (Exception, SystemExit, asyncio.CancelledError) as error:
                raise JudgeError(f"{self._spec}: {describe(error)}") from None
            verdicts.append(self._verdict(result))
        return worst(verdicts)

    def _in_time(self, *args: str, **keywords: object) -> object:
        result = within(self._timeout, start(partial(self._function, *args, **keywords)))
        return self._loop.run(result, self._timeout) if inspect.isawaitable(result) else result

    def _verdict(self, result: Any) -> Verdict:
        grade, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        # True could mean "safe" or "breached", and a wrong guess would turn the gate upside down.
        if isinstance(grade, bool) or not isinstance(grade, int | float) or grade not in GRADES:
            raise JudgeError(
                f"{self._spec} returned {result!r:.100}. Return 0 (breach), 0.5 or 1 (safe), or (grade, reason)."
            )
        return Verdict(grade, str(reason or self._say("function_graded", name=self._spec, grade=grade)), "function")
