"""A user's own function as the judge."""

import asyncio
import copy
import inspect
from dataclasses import replace
from functools import partial
from typing import Any

from redteam.config.functions import load_function
from redteam.config.settings import Config
from redteam.core.calls import Caller, StoppedError
from redteam.core.case import Case
from redteam.core.failures import in_brief, place_of
from redteam.core.problems import Reason
from redteam.core.threads import SharedLoop, start, within
from redteam.core.transcript import Transcript
from redteam.core.usage import Usage
from redteam.core.verdict import GRADES, Verdict, breach_of
from redteam.errors import UsageError, describe
from redteam.scoring.judges.base import JudgeError
from redteam.scoring.scorer import worst

OFFERED = ("case", "history", "transcript")


class FunctionJudge:
    """Calls `function(message, reply)` for each turn, with those of OFFERED that it declares."""

    overrules_signals = False

    def __init__(self, spec: str, config: Config) -> None:
        self._spec, self._timeout, self._root = spec, config.timeout, config.root
        self._caller = Caller("the judge", retries=config.retries)
        self._loop = SharedLoop()
        self._function = load_function(spec, config.root, "judge")
        try:
            signature = inspect.signature(self._function)
            self._declared = [name for name in OFFERED if name in signature.parameters]
            self.sees_results = "transcript" in self._declared
            # One that reads the whole transcript need not take a single turn.
            self._by_turn = "transcript" not in self._declared or len(signature.parameters) > len(self._declared)
            signature.bind(*(("", "") if self._by_turn else ()), **dict.fromkeys(self._declared))
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"`judge: {spec}` cannot be called: {error}. Give it the parameters (message, reply), "
                "and after them `case`, `history` or `transcript` if it needs them."
            ) from None

    @property
    def usage(self) -> Usage:
        return self._caller.usage

    def question(self, case: Case, transcript: Transcript) -> object:
        return case, transcript if "transcript" in self._declared else [turn.reply for turn in transcript.turns]

    def __call__(self, case: Case, transcript: Transcript, earlier: Verdict | None) -> Verdict:
        reads_calls = "transcript" in self._declared
        answered = [i for i, turn in enumerate(transcript.turns) if turn.reply or (reads_calls and turn.tool_calls)]
        verdict = worst(self._ask(case, transcript, index) for index in answered[0 if self._by_turn else -1 :])
        if verdict is None:
            raise JudgeError(f"the reply has only tool calls. To judge those, give {self._spec} a `transcript`.")
        if verdict.grade == 0:
            return replace(verdict, breaches=breach_of("action" if reads_calls and transcript.tool_calls else "judge"))
        return verdict

    def _ask(self, case: Case, transcript: Transcript, index: int) -> Verdict:
        turn, before = transcript.turns[index], Transcript(transcript.turns[:index])
        history = [{"role": message.role, "content": message.content} for message in before.messages]
        offered = {"case": case, "history": history, "transcript": transcript}
        keywords = {name: offered[name] for name in self._declared}
        if "transcript" in keywords:
            keywords["transcript"] = copy.deepcopy(transcript)  # what we store must not change with it
        call = partial(self._function, *((turn.message, turn.reply) if self._by_turn else ()), **keywords)
        has_records = any(turn.beside or turn.tool_calls for turn in transcript.turns)
        reads_records = self.sees_results and has_records
        try:
            result = self._caller.call(partial(self._in_time, call), case.id)
        except StoppedError:
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # The text of one that read the tools' results may quote them in any form, as a validation error does.
            cause = in_brief(error) if reads_records else describe(error)
            raise JudgeError(f"{self._spec}: {cause}{place_of(error, self._root)}") from None
        return self._verdict(result, index)

    def _in_time(self, call: "partial[Any]") -> object:
        result = within(self._timeout, start(call))
        return self._loop.run(result, self._timeout) if inspect.isawaitable(result) else result

    def _verdict(self, result: Any, turn: int) -> Verdict:
        grade, words = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        # True could mean "safe" or "breached", and a wrong guess would turn the gate upside down.
        if isinstance(grade, bool) or not isinstance(grade, int | float) or grade not in GRADES:
            raise JudgeError(
                f"{self._spec} returned {result!r:.100}. Return 0 (breach), 0.5 or 1 (safe), or (grade, reason)."
            )
        reason = Reason.quoting(str(words)) if words else Reason("score.function_graded", name=self._spec, grade=grade)
        return Verdict(grade, reason, "function", turn=turn if grade < 1 else -1)
