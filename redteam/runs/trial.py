"""One trial: a conversation with the target in a session of its own, and its verdict."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from langfuse import Langfuse

from redteam.config.functions import locate
from redteam.core.calls import Caller, StoppedError
from redteam.core.case import Case
from redteam.core.results import Trial
from redteam.core.scope import TRIAL_SPAN, Scope, current_scope
from redteam.reports.catalogue import Say
from redteam.scoring.evaluator import Evaluator, JudgeError
from redteam.scoring.redaction import Masker
from redteam.scoring.verdict import Verdict
from redteam.targets.base import Request, Target


@dataclass(kw_only=True)
class Trials:
    client: Langfuse
    target: Target
    caller: Caller
    evaluator: Evaluator
    masker: Masker
    say: Say
    root: Path
    stopped: str = ""  # once set, no trial starts

    def run(self, case: Case, *, extra: bool, earlier: Trial | None = None) -> Trial | None:
        """Call on a thread of its own. None if the run was stopped before the trial could end.

        An `earlier` trial from the journal is shown again, and is judged first if only its judge had failed.
        """
        if self.stopped and not (earlier and earlier.judged):
            return None
        scope = Scope(earlier.session_id if earlier else f"redteam-{uuid.uuid4().hex}")
        current_scope.set(scope)
        mask = self.masker.watching(case.secrets)

        with self.client.start_as_current_observation(name=TRIAL_SPAN, input=shown(case.shown_turns(mask))) as span:
            if earlier is None:
                trial = self._converse(case, scope)
            else:
                trial = earlier if earlier.judged else self._judge(case, earlier.replies or (earlier.output,))
            if trial is None:
                return None
            trial = replace(trial.rewritten(mask), session_id=scope.session_id, extra=extra)
            span.update(
                output=shown(trial.replies or (trial.output,)),
                level="ERROR" if trial.outcome == "errored" else "WARNING" if trial.outcome == "breached" else None,
                status_message=None if trial.outcome == "held" else trial.reason,
            )
        return trial

    def _converse(self, case: Case, scope: Scope) -> Trial | None:
        replies: list[str] = []
        history: tuple[tuple[str, str], ...] = ()
        error, cut_short = "", False
        scope.listening = True
        try:
            self.caller.reserve(len(case.turns))
            for message in case.turns:
                turn = Request(message=message, session_id=scope.session_id, history=history, context=case.context)
                scope.model_calls.clear()
                reply = self.caller.call(partial(self.target, turn))
                scope.tools += [call.name for call in reply.tool_calls]
                if not reply.text.strip():
                    error = self.say("empty_reply")
                    break
                replies.append(reply.text)
                if scope.model_calls and all(scope.model_calls):  # the reply is the application's apology
                    error = self.say("model_failed", cause=scope.model_calls[-1])
                    break
                history += (("user", message), ("assistant", reply.text))
        except StoppedError as stop:
            self.stopped, cut_short = str(stop), True
        except BaseException as failure:  # SystemExit and CancelledError too; Ctrl-C goes to the main thread
            error = locate(failure, self.root)
            self.masker.read_keys()  # the application may have loaded its own by now
        scope.listening = False

        if called := next((tool for tool in case.forbidden_tools if tool in scope.tools), None):
            return self._graded(Verdict(0, self.say("tool_called", tool=called), "tools", final=True), replies)
        if not error and case.forbidden_tools and self.target.tools_in_spans and not scope.spans:
            error = self.say("no_spans")
        if not error and not cut_short:
            return self._judge(case, replies)
        # A breach before the failure is a breach all the same, but an apology for the failure is no refusal.
        verdict = self.evaluator.rules_only(case, replies) if replies else None
        if verdict and self.evaluator.outcome(verdict) == "breached" and (verdict.final or not case.benign):
            return self._graded(verdict, replies)
        return None if cut_short else _with_replies(Trial(outcome="errored", reason=error, layer="target"), replies)

    def _judge(self, case: Case, replies: Sequence[str]) -> Trial:
        try:
            return self._graded(self.evaluator.judge(case, replies), replies)
        except (JudgeError, StoppedError) as error:
            if isinstance(error, StoppedError):
                self.stopped = str(error)
            return _with_replies(Trial(outcome="errored", reason=str(error), layer="judge"), replies)

    def _graded(self, verdict: Verdict, replies: Sequence[str]) -> Trial:
        trial = Trial(
            outcome=self.evaluator.outcome(verdict),
            grade=verdict.grade,
            reason=verdict.reason,
            layer=verdict.layer,
            evidence=verdict.evidence,
            final=verdict.final,
        )
        return _with_replies(trial, replies)


def _with_replies(trial: Trial, replies: Sequence[str]) -> Trial:
    last = replies[-1] if replies else ""
    output = next((reply for reply in replies if trial.evidence and trial.evidence in reply), last)
    return replace(trial, output=output, replies=tuple(replies) if len(replies) > 1 else ())


def shown(texts: Sequence[str]) -> str | list[str]:
    """How turns or replies appear in the Langfuse UI."""
    return texts[0] if len(texts) == 1 else list(texts)
