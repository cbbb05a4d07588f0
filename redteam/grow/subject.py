"""One version of the application, whose trials are made when they are first asked for."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from langfuse import propagate_attributes

from redteam.app.application import Application, Conversation
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Sightings, Stamp, Trial
from redteam.core.tally import Tally
from redteam.core.threads import start
from redteam.core.transcript import Transcript, each_text
from redteam.engine.grading import described
from redteam.engine.observations import observed_problems
from redteam.engine.testbed import Testbed
from redteam.engine.trial import Traffic, TrialRunner
from redteam.gate.evidence import Marks
from redteam.gate.sampling import affordable
from redteam.grow.journal import Journal
from redteam.grow.proof import Purpose
from redteam.store.formats import format2

T = TypeVar("T")
U = TypeVar("U")

ENVIRONMENT = "redteam-coverage"  # of the traces, which keeps them out of production's dashboards and evaluators
SCHEMAS, CALLED = "tool schemas", "called tools"  # keys in the journal


def each(function: Callable[[T], U], items: Sequence[T], at_once: int = 64) -> list[U]:
    """Like `map`, on threads."""
    slots, running = threading.Semaphore(at_once), []
    for item in items:
        slots.acquire()
        running.append(start(partial(function, item)))
        running[-1].add_done_callback(lambda _: slots.release())
    return [future.result() for future in running]


@dataclass(frozen=True, slots=True)
class Shared:
    """What all subjects of one command have in common."""

    testbed: Testbed
    journal: Journal
    traffic: Traffic
    calls: list[int]  # to the target. Appending needs no lock.


class Subject:
    def __init__(
        self,
        shared: Shared,
        version: AppVersion,
        load: Callable[[], Application],
        before_trial: Callable[[], None] = lambda: None,
    ) -> None:
        """`load` is called for the first trial that the journal lacks. `before_trial` may stop the traffic."""
        self._before_trial = before_trial
        self._shared, self._journal, self._load, self.version = shared, shared.journal, load, version
        self._key = digest([prompt.hash for prompt in version.prompts], version.checkout and version.checkout.commit)
        self._application: Application | None = None
        self._loading = threading.Lock()
        self._locks: dict[str, threading.Lock] = {}
        self._errors: dict[str, list[Trial]] = defaultdict(list)  # not in the journal, so --resume tries again
        self._results: dict[str, CaseResult] = {}
        self._cases: dict[str, Case] = {}
        testbed = shared.testbed
        evaluator, words = testbed.evaluator_for(version), testbed.project.words
        self._runner = TrialRunner(self, evaluator, words, shared.traffic, testbed.client.get())

    def draw(self, case: Case, purpose: Purpose, count: int) -> Marks:
        return tuple(trial.outcome == "breached" for trial in self.trials(case, purpose, count))

    def trials(self, case: Case, purpose: Purpose, count: int) -> list[Trial]:
        """The first `count` that were judged. Fewer after too many errors, or once the traffic has stopped."""
        key = f"{self._key} {case.hash} {purpose}"
        with self._locks.setdefault(key, threading.Lock()):
            while not self._shared.traffic.stopped:
                so_far = Tally(held=len(self._journal.get(key)), errored=len(self._errors[key]))
                if not (more := affordable(count - so_far.judged, count, so_far)):
                    break
                each(lambda _: self._try(case, key), range(more))
        trials = [format2.read_trial(stored, []) for stored in self._journal.get(key)[:count]]
        self._cases[key] = case
        result = self._results[key] = described(case, self._shared.testbed.project.redactor).adding(trials)
        return list(result.trials)

    def breach(self, case: Case, purpose: Purpose) -> Trial | None:
        """An example, of the trials that were asked for."""
        result = self._results.get(f"{self._key} {case.hash} {purpose}")
        return result.worst if result and result.held is False else None

    def error(self, case: Case) -> str:
        """Why some trial of the case was not judged."""
        errors = (trials for key, trials in list(self._errors.items()) if case.hash in key and trials)
        return next((trials[-1].reason for trials in errors), self._shared.traffic.stopped)

    def system_prompts(self) -> list[str]:
        """Those that the trace showed in its first trial with any."""
        return list(next(iter(self._journal.get(f"{self._key} system prompts")), []))

    def problems(self) -> list[Reason]:
        """Why its trials may not have been of this version."""
        run = Run(
            name="",
            dataset="",
            started=datetime.now(UTC),
            stamp=Stamp(),
            results=tuple(result for result in list(self._results.values()) if result.trials),
            sightings=self.sightings(),
        )
        cases, stopped = list(self._cases.values()), bool(self._shared.traffic.stopped)
        return list(observed_problems(run, self.version, cases, stopped=stopped))

    # As the `Application` of its own trials, it notes what they show of the real one.

    def converse(self, case: Case, session_id: str) -> Conversation:
        self._before_trial()
        if stopped := self._shared.traffic.stopped:
            return Conversation(Transcript(error=stopped), stopped=stopped)
        with self._loading:
            application = self._application = self._application or self._load()
        conversation = application.converse(case, session_id)
        self._shared.calls.append(conversation.calls)
        redact, transcript = self._shared.testbed.project.redactor.of(case), conversation.transcript
        seen = application.sightings()
        seen = replace(seen, stray_failure=redact(seen.stray_failure))
        self._journal.note(f"{self._key} sightings", format2.write_sightings(seen))
        for schema in conversation.tool_schemas:
            self._journal.note(SCHEMAS, each_text(schema, redact))
        for call in transcript.tool_calls:
            self._journal.note(CALLED, redact(call.name))
        prompts = dict.fromkeys(call.system_prompt for call in transcript.model_calls if call.system_prompt)
        if prompts and not self.system_prompts():
            self._journal.note(f"{self._key} system prompts", list(map(redact, prompts)))
        return conversation

    def sightings(self) -> Sightings:
        seen = Sightings()
        for stored in self._journal.get(f"{self._key} sightings"):
            seen |= format2.read_sightings(stored)
        return seen

    def flush(self) -> bool:
        return self._application is None or self._application.flush()

    def _try(self, case: Case, key: str) -> None:
        with propagate_attributes(environment=ENVIRONMENT):
            trial = self._runner.run(case)
        if trial and trial.judged:
            turns = tuple(replace(turn, model_calls=()) for turn in trial.transcript.turns)
            brief = replace(trial, transcript=Transcript(turns, trial.transcript.tool_view))
            self._journal.add(key, format2.write_trial(brief, []))
        elif trial:
            self._errors[key].append(trial)
