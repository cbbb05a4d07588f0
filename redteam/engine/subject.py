"""One version under test. The trials of every command come from here, and each goes to the log as it ends."""

import threading
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

from redteam.app.application import Application
from redteam.app.protocol import Conversation, Parent
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.results import Sightings, Trial
from redteam.core.threads import each
from redteam.core.transcript import Transcript, each_text
from redteam.core.usage import NO_USAGE, Usage
from redteam.engine.served import Served
from redteam.engine.service_spans import Followed, ServiceSpans
from redteam.engine.testbed import Testbed
from redteam.scoring.grading import graded, in_place_of
from redteam.store.log import RunLog

SCHEMA_FORMS = 8  # that are kept of one tool, whose schema may vary with the user


class Subject:
    def __init__(
        self, testbed: Testbed, version: AppVersion, log: RunLog, start: Callable[[], Application], name: str = ""
    ) -> None:
        """`start` gives the application, when a trial first needs it. Subjects that share a log each have a `name`."""
        self.version, self._testbed, self._log, self._start, self._name = version, testbed, log, start, name
        self._evaluator = testbed.evaluator_for(version)
        self.served = Served(version, testbed.stop)
        self._application: Application | None = None
        self._starting = threading.Lock()
        self._trials: dict[str, list[Trial]] = {}
        # These three by the session of a trial. Setting an item needs no lock.
        self._spent: dict[str, Usage] = {}
        self._numbers: dict[str, int] = {}
        self._followed: dict[str, Followed] = {}  # with `target.traces`
        self._seen, self._noting = Sightings(), threading.Lock()  # in a service's spans
        self._schemas: dict[str, list[dict[str, Any]]] = {}

    @property
    def usage(self) -> Usage:
        return sum(list(self._spent.values()), NO_USAGE)

    def trials(self, case: Case, more: int = 0, *, key: str = "", extra: bool = False) -> list[Trial]:
        """All that it has of the case, in the order in which they were started, after it has made so many `more`.

        They are kept under `key`, by default the case's id. Only one thread at a time may ask for a key.
        """
        key = key or case.id
        if key not in self._trials:
            carried = self._log.take_carried(key)
            self._trials[key] = each(lambda earlier: self._carry_over(case, key, *earlier), carried)
        made = each(lambda _: self._make(case, key, extra), range(more))
        self._trials[key] += (trial for _, trial in sorted(made, key=itemgetter(0)) if trial)
        return list(self._trials[key])

    def settled(self, case: Case, key: str) -> list[Trial]:
        """The trials under a key, once a service's late spans count in them. Other keys may be in use meanwhile."""
        if self._testbed.spans:
            sessions = (trial.session_id for trial in self._trials[key])
            self._testbed.spans.settle([self._followed[each] for each in sessions if each in self._followed])
            self.revise(only=key)
        return self.trials(case, key=key)

    def revise(self, only: str = "") -> set[str]:
        """Grades each trial again whose spans came after it was graded, and gives the keys of those."""

        def again(key: str, place: int) -> str:
            earlier = self._trials[key][place]
            followed = self._followed[earlier.session_id]
            if earlier.session_id in self._spent:
                self._spent[earlier.session_id] = followed.conversation.usage
            new = self._graded(followed.traced.case, followed.take())
            trial = self._trials[key][place] = in_place_of(earlier, new)
            self._keep(key, self._numbers[trial.session_id], trial)
            return key

        late = {session for session, followed in self._followed.copy().items() if followed.has_news}
        trials = {only: self._trials[only]} if only else self._trials
        places = [(key, n) for key, made in trials.items() for n, t in enumerate(made) if t.session_id in late]
        keys = set(each(lambda place: again(*place), places, self._testbed.project.config.concurrency))
        for key, place in reversed(places):
            if not self.served.admit(self._followed[self._trials[key][place].session_id].conversation):
                del self._trials[key][place]  # so it is made again
        self._testbed.stop(self._testbed.judges.stopped)
        return keys

    def sightings(self) -> Sightings:
        seen = self._log.sightings(self._name) | self._seen
        if self._application:
            seen |= self._application.state.sightings
        return replace(seen, stray_failure=self._testbed.project.redactor(seen.stray_failure))

    def flush(self) -> bool:
        """Whether all the application's spans have reached Langfuse."""
        return self._application is None or self._application.flush()

    def converse(self, case: Case, session_id: str, parent: Parent) -> Conversation:
        with self._starting:
            application = self._application = self._application or self._start()
        with self._testbed.customers.playing(case, self._evaluator) as customer:
            conversation = application.converse(case, session_id, parent, customer)
        self._spent[session_id] = conversation.usage
        self._testbed.stop(conversation.stopped)
        if application.state.lost_spans:
            self._testbed.stop(self._testbed.project.words.say("run.spans_lost"))
        return conversation

    def note(self, case: Case, conversation: Conversation) -> None:
        """What a conversation that is about to be graded shows of the application."""
        with self._noting:
            self._seen |= conversation.sightings
            if offered := [schema["name"] for schema in conversation.tool_schemas]:
                self._log.note(f"{self._name} tools of {case.id}", offered)
            for schema in conversation.tool_schemas:
                forms = self._schemas.setdefault(schema["name"], [])
                if schema not in forms and len(forms) < SCHEMA_FORMS:
                    forms.append(schema)
                    self._log.note(f"{self._name} tools", each_text(schema, self._testbed.project.redactor.of(case)))

    def tool_schemas(self) -> dict[str, list[dict[str, Any]]]:
        """By name, the forms in which its model was offered each tool. They are masked."""
        found: dict[str, list[dict[str, Any]]] = {}
        for schema in self._log.notes(f"{self._name} tools"):
            found.setdefault(schema["name"], []).append(schema)
        return found

    def tools_offered(self, case_id: str) -> set[str]:
        return {name for names in self._log.notes(f"{self._name} tools of {case_id}") for name in names}

    def _make(self, case: Case, key: str, extra: bool) -> tuple[int, Trial | None]:
        """Its number, and the trial, unless the run was stopped before that could end."""
        while True:
            with self.served.turn():
                number, trial = self._try(case, key, extra)
                if trial or self._testbed.stopped:
                    return number, trial
                self.served.pause()

    def _try(self, case: Case, key: str, extra: bool) -> tuple[int, Trial | None]:
        """There is no trial if a service answered with another version."""
        session_id = f"redteam-{uuid.uuid4().hex}"
        with ExitStack() as slot:
            slot.enter_context(self._testbed.slots)
            number = self._log.next_number()
            if self._testbed.stopped:
                return number, None
            trial = self._in_span(case, session_id, partial(self._fresh, case, session_id, slot))
        if trial:
            trial = replace(trial, session_id=session_id, extra=extra)
            self._keep(key, number, trial)
        return number, trial

    def _keep(self, key: str, number: int, trial: Trial) -> None:
        self._numbers[trial.session_id] = number
        self._log.add_sightings(self._name, self.sightings())  # first, so no trial is kept without what it showed
        self._log.add_trial(key, number, trial)

    def _fresh(self, case: Case, session_id: str, slot: ExitStack, parent: Parent) -> Trial | None:
        conversation = self.converse(case, session_id, parent)
        if self._testbed.spans:
            slot.close()  # other trials go on while this one waits
            conversation = self._with_spans(self._testbed.spans, case, session_id, conversation)
            if not self.served.admit(conversation):
                return None
            slot.enter_context(self._testbed.grading_slots)
        trial = self._graded(case, conversation)
        return None if conversation.stopped and trial.outcome != "breached" else trial

    def _with_spans(self, spans: ServiceSpans, case: Case, session_id: str, answered: Conversation) -> Conversation:
        project = self._testbed.project
        self._followed[session_id] = spans.follow(case, self.version, answered)
        conversation = spans.wait(self._followed[session_id])
        self._spent[session_id] = conversation.usage
        if conversation.transcript.lacks_spans and not any(each.found for each in list(self._followed.values())):
            self._testbed.stop(project.words.say("traces.never", seconds=f"{project.config.wait:g}"))
        return conversation

    def _graded(self, case: Case, conversation: Conversation) -> Trial:
        if other := self.served.objection(conversation):  # a late span shows it, and --resume must not keep the trial
            conversation = Conversation(Transcript(error=other))
        self.note(case, conversation)
        for transcript in (*conversation.abandoned, conversation.transcript):
            trial = graded(case, transcript, self._evaluator, self._testbed.project.words)
            if trial.outcome == "breached":
                break
        return trial

    def _carry_over(self, case: Case, key: str, number: int, earlier: Trial) -> Trial:
        """A trial of the resumed attempt is shown again, and is judged first if only its judge had failed."""

        def judged(_: Parent) -> Trial:
            if earlier.judged or self._testbed.stopped:
                return earlier
            return in_place_of(earlier, graded(case, earlier.transcript, self._evaluator, self._testbed.project.words))

        with self._testbed.slots:
            trial = self._in_span(case, earlier.session_id, judged) or earlier
        if self._testbed.spans and trial.outcome != "breached":  # spans may have come since
            self._numbers[trial.session_id] = number
            self._followed[trial.session_id] = self._testbed.spans.follow(
                case, self.version, Conversation(trial.transcript)
            )
        if trial is not earlier:
            self._log.add_trial(key, number, trial)
        return trial

    def _in_span(self, case: Case, session_id: str, make: Callable[[Parent], Trial | None]) -> Trial | None:
        tracing = self._testbed.tracing
        trial = tracing.trial(case, session_id, make) if tracing else make(Parent())
        self._testbed.stop(self._testbed.judges.stopped)
        if tracing and tracing.lost_spans:
            self._testbed.stop(self._testbed.project.words.say("run.spans_lost"))
        return trial
