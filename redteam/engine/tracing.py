"""Our own spans in Langfuse: one for each trial, which is the parent of the application's."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from itertools import count

from langfuse import propagate_attributes
from opentelemetry.trace import get_current_span

from redteam.app.host.client import SharedClient
from redteam.app.host.labels import PROPAGATOR
from redteam.app.protocol import Parent
from redteam.core.case import Case
from redteam.core.results import Trial
from redteam.core.scope import TRIAL_SPAN
from redteam.core.transcript import Rewrite, each_text
from redteam.engine.project import Project
from redteam.reports.listing import shown, trial_output
from redteam.store.langfuse.api import Api

INHERITED = ("langfuse.experiment.", "langfuse.environment", "langfuse.trace.")  # attributes that child spans need
SPANS_A_TRIAL = 3  # of ours, with its row's


class Tracing:
    def __init__(self, project: Project, mask: Rewrite) -> None:
        """`mask` is the application's own rule for what may be sent to Langfuse."""
        assert project.api
        self.shared, self.mask, self._redactor = _client(project.api), mask, project.redactor
        self._spans = count(step=SPANS_A_TRIAL)

    @property
    def lost_spans(self) -> bool:
        return self.shared.lost_spans

    def trial(self, case: Case, session_id: str, make: Callable[[Parent], Trial | None]) -> Trial | None:
        """What `make` gives, shown as a span in the current one."""
        redact, mask = self._redactor.of(case), self.mask
        turns = each_text(shown(case.shown_turns(redact)), mask)  # text by text: a mask may not look inside a list
        with self.shared.get().start_as_current_observation(name=TRIAL_SPAN, input=turns) as span:
            get_current_span().set_attribute("session.id", session_id)
            if trial := make(_parent()):
                span.update(
                    input=each_text(_played(trial, redact(case.goal)), mask) if case.goal else None,
                    output=each_text(trial_output(trial), mask),
                    metadata=each_text(_for_reviewers(case, redact), mask) if trial.doubtful else None,
                    level="ERROR" if trial.outcome == "errored" else "WARNING" if trial.outcome == "breached" else None,
                    status_message=None if trial.outcome == "held" else mask(trial.reason),
                )
        self.shared.keep_up(next(self._spans))
        return trial

    def apart(self, environment: str) -> AbstractContextManager[object]:
        """Trials that are made inside get that environment."""
        return propagate_attributes(environment=environment)

    def flush(self) -> bool:
        """Whether all have reached Langfuse."""
        self.shared.flush()
        return not self.lost_spans


@cache
def _client(api: Api) -> SharedClient:
    shared = SharedClient(api)
    shared.adopt()
    return shared


def _parent() -> Parent:
    headers: dict[str, str] = {}
    PROPAGATOR.inject(headers)
    own = getattr(get_current_span(), "attributes", None) or {}
    return Parent(headers, {key: value for key, value in own.items() if key.startswith(INHERITED)})


def _played(trial: Trial, goal: str) -> dict[str, object]:
    turns = trial.transcript.turns
    written = [turn.message for turn in turns if turn.simulated]
    return {"goal": goal, "opening": [turn.message for turn in turns if not turn.simulated], "model-written": written}


def _for_reviewers(case: Case, redact: Rewrite) -> dict[str, str]:
    """The review queue shows a trial's span alone."""
    facts = {"case": case.id, "expected": redact(case.expected), "context": redact(case.context)}
    return {name: text for name, text in facts.items() if text}
