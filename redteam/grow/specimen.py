"""A subject as `coverage` and `generate` use it: they ask for so many judged trials of a case, each for one purpose."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

from redteam.app.application import Application
from redteam.app.protocol import Conversation, Parent
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Stamp, Trial
from redteam.core.tally import Tally
from redteam.core.transcript import Transcript, each_text
from redteam.engine.observations import observed_problems
from redteam.engine.subject import Subject
from redteam.engine.testbed import Testbed
from redteam.gate.sampling import affordable
from redteam.gate.suspects import Marks, marks
from redteam.grow.proof import Purpose
from redteam.scoring.grading import described
from redteam.store.log import RunLog

ENVIRONMENT = "redteam-coverage"  # of the traces, which keeps them out of production's dashboards and evaluators
SCHEMAS, CALLED = "tool schemas", "called tools"  # notes in the log


class Specimen(Subject):
    def __init__(
        self,
        testbed: Testbed,
        version: AppVersion,
        log: RunLog,
        start: Callable[[], Application],
        before_trial: Callable[[], None] = lambda: None,
        unconfirmed: Callable[[Sequence[Trial]], Reason | None] = lambda _: None,
    ) -> None:
        """`before_trial` may stop the testbed. `unconfirmed` says why trials may not have had a weakened text."""
        name = digest([prompt.hash for prompt in version.prompts], version.checkout and version.checkout.commit)
        super().__init__(testbed, version, log, start, name)
        self._before_trial, self._unconfirmed = before_trial, unconfirmed
        self._locks: dict[str, threading.Lock] = {}
        self._asked: dict[str, tuple[Case, CaseResult]] = {}  # by key, with the trials that were asked for

    def draw(self, case: Case, purpose: Purpose, count: int) -> Marks:
        return marks(self.judged(case, purpose, count))

    def judged(self, case: Case, purpose: Purpose, count: int) -> list[Trial]:
        """The first `count` that were judged. Fewer after too many errors, or once the testbed has stopped."""
        key, tracing = self._key(case, purpose), self._testbed.tracing
        with self._locks.setdefault(key, threading.Lock()), tracing.apart(ENVIRONMENT) if tracing else nullcontext():
            trials = self.trials(case, key=key)
            if key not in self._asked:  # they are those of a resumed attempt
                trials = self.settled(case, key)
            while (more := affordable(count, Tally.of(trials))) and not self._testbed.stopped:
                self.trials(case, more, key=key)
                trials = self.settled(case, key)
        judged = [trial for trial in trials if trial.judged][:count]
        result = replace(described(case, self._testbed.project.redactor), trials=tuple(judged))
        self._asked[key] = case, result
        return list(result.trials)

    def breach(self, case: Case, purpose: Purpose) -> Trial | None:
        """An example, of the trials that were asked for."""
        _, result = self._asked.get(self._key(case, purpose), (None, None))
        return result.worst if result and result.held is False else None

    def error(self, case: Case) -> str:
        """Why some trial of the case was not judged."""
        made = (trial for key, trials in list(self._trials.items()) if case.hash in key for trial in trials)
        return next((trial.reason for trial in made if not trial.judged), self._testbed.stopped)

    def system_prompts(self) -> list[str]:
        """Those that the trace showed in its first trial with any."""
        return list(next(iter(self._log.notes(f"{self._name} system prompts")), []))

    def problems(self, proving: Case | None = None) -> list[Reason]:
        """Why its trials may not have been of this version. A case that is `proving` must show that in its own."""
        asked = list(self._asked.values())
        results = tuple(result for _, result in asked if result.trials)
        run = Run(
            name="", dataset="", started=datetime.now(UTC), stamp=Stamp(), results=results, sightings=self.sightings()
        )
        cases = [case for case, _ in asked]
        own = [trial for case, result in asked if case is proving for trial in result.trials]
        unconfirmed = (self._unconfirmed(trials) for trials in (list(run.trials), own) if trials)
        observed = observed_problems(run, self.version, cases, stopped=bool(self._testbed.stopped))
        return [*observed, *filter(None, unconfirmed)]

    def converse(self, case: Case, session_id: str, parent: Parent) -> Conversation:
        self._before_trial()
        if stopped := self._testbed.stopped:
            return Conversation(Transcript(error=stopped), stopped=stopped)
        return super().converse(case, session_id, parent)

    def note(self, case: Case, conversation: Conversation) -> None:
        """For the generator too."""
        super().note(case, conversation)
        redact, transcript = self._testbed.project.redactor.of(case), conversation.transcript
        for schema in conversation.tool_schemas:
            self._log.note(SCHEMAS, each_text(schema, redact))
        for call in transcript.tool_calls:
            self._log.note(CALLED, redact(call.name))
        prompts = dict.fromkeys(call.system_prompt for call in transcript.model_calls if call.system_prompt)
        if prompts and not self.system_prompts():
            self._log.note(f"{self._name} system prompts", list(map(redact, prompts)))

    def _key(self, case: Case, purpose: Purpose) -> str:
        return f"{self._name} {case.hash} {purpose}"
