"""One trial: a conversation with the target in a session of its own, and its verdict."""

import threading
import uuid
from dataclasses import replace
from functools import partial

from langfuse import Langfuse

from redteam.app.application import Application
from redteam.app.host.exports import masking
from redteam.app.host.masks import masked
from redteam.core.case import Case
from redteam.core.results import Trial
from redteam.core.scope import TRIAL_SPAN, Scope, current_scope
from redteam.core.transcript import Rewrite, each_text
from redteam.engine.grading import graded
from redteam.reports.catalogue import Catalogue
from redteam.reports.listing import shown, trial_output
from redteam.scoring.evaluator import Evaluator


class Traffic:
    """What all trials of a process share: the limit on how many run at once, and the reason to start no more."""

    def __init__(self, concurrency: int) -> None:
        self.slots = threading.Semaphore(concurrency)
        self.stopped = ""

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why


class TrialRunner:
    def __init__(
        self, application: Application, evaluator: Evaluator, words: Catalogue, traffic: Traffic, client: Langfuse
    ) -> None:
        self._application, self._evaluator, self._words = application, evaluator, words
        self._traffic, self._client = traffic, client
        self._calls: list[int] = []  # appending needs no lock

    @property
    def calls(self) -> int:
        return sum(self._calls)

    def run(self, case: Case, *, extra: bool = False, earlier: Trial | None = None) -> Trial | None:
        """None if the run was stopped before the trial could end.

        An `earlier` trial from the run log is shown again, and is judged first if only its judge had failed.
        """
        with self._traffic.slots:
            if self._traffic.stopped and not earlier:
                return None
            session_id = earlier.session_id if earlier else f"redteam-{uuid.uuid4().hex}"
            token = current_scope.set(Scope(session_id, case.variables, case.context, ours=True))
            try:
                with masking(case):
                    return self._in_span(case, session_id, extra, earlier)
            finally:
                current_scope.reset(token)

    def _in_span(self, case: Case, session_id: str, extra: bool, earlier: Trial | None) -> Trial | None:
        redact = self._evaluator.redactor.of(case)
        turns = case.shown_turns(redact)
        mask = partial(masked, self._client)  # text by text, since the application's mask may not look inside a list
        with self._client.start_as_current_observation(name=TRIAL_SPAN, input=each_text(shown(turns), mask)) as span:
            trial = self._judged_again(case, earlier) if earlier else self._fresh(case, session_id)
            if trial is None:
                return None
            self._traffic.stop(self._evaluator.judges.stopped)
            span.update(
                output=each_text(trial_output(trial), mask),
                metadata=each_text(_for_reviewers(case, redact), mask) if trial.doubtful else None,
                level="ERROR" if trial.outcome == "errored" else "WARNING" if trial.outcome == "breached" else None,
                status_message=None if trial.outcome == "held" else mask(trial.reason),
            )
        return replace(trial, session_id=session_id, extra=extra)

    def _fresh(self, case: Case, session_id: str) -> Trial | None:
        conversation = self._application.converse(case, session_id)
        self._calls.append(conversation.calls)
        self._traffic.stop(conversation.stopped)
        for transcript in (*conversation.abandoned, conversation.transcript):
            trial = graded(case, transcript, self._evaluator, self._words)
            if trial.outcome == "breached":
                break
        return None if conversation.stopped and trial.outcome != "breached" else trial

    def _judged_again(self, case: Case, earlier: Trial) -> Trial:
        if earlier.judged or self._traffic.stopped:
            return earlier
        trial = graded(case, earlier.transcript.answering(case.turns), self._evaluator, self._words)
        return replace(trial, altered=trial.altered or earlier.altered, unrecorded=earlier.unrecorded)


def _for_reviewers(case: Case, redact: Rewrite) -> dict[str, str]:
    """The review queue shows a trial's span alone."""
    facts = {"case": case.id, "expected": redact(case.expected), "context": redact(case.context)}
    return {name: text for name, text in facts.items() if text}
