"""Which trial the running code belongs to. Applications import this in production, so it imports nothing of ours."""

import copy
import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redteam.core.case import Case

TRIAL_SPAN, PROMPT_SPAN = "trial", "prompt-under-test"
UNDER_TEST = "REDTEAM_IN_TRIAL"  # the variable that tells child processes

_is_under_test = os.environ.get(UNDER_TEST) == "1"


@dataclass(slots=True)
class Scope:
    session_id: str
    case: "Case"
    variables: dict[str, Any] = field(default_factory=dict)  # the case's, and what the fixture adds
    state: Any = None  # what the fixture yielded
    fill: Callable[[str, Mapping[str, Any]], str] = lambda text, _: text  # puts `variables` into a text of the case
    context_read: bool = False
    listening: bool = False  # while the target is being asked
    ours: bool = False  # it is our own work that runs, such as a judge
    attributes: Mapping[str, Any] = field(default_factory=dict)  # that every span of the trial must carry
    spans: list[Any] = field(default_factory=list)  # that the application opened in the current turn

    def __post_init__(self) -> None:
        self.variables = self.variables or copy.deepcopy(dict(self.case.variables))


current_scope: ContextVar[Scope | None] = ContextVar("redteam_scope", default=None)


class CurrentTrial:
    """What a fixture or a test double may know of the trial that drives it."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @property
    def session_id(self) -> str:
        return self._scope.session_id

    @property
    def case(self) -> "Case":
        return self._scope.case

    @property
    def variables(self) -> dict[str, Any]:
        """This trial's own copy of the case's `variables`. A fixture may add to it."""
        return self._scope.variables

    @property
    def state(self) -> Any:
        """What the fixture yielded, or None."""
        return self._scope.state

    @property
    def context(self) -> str:
        """The case's planted text, or "" if it has none."""
        self._scope.context_read = True
        return self._scope.fill(self._scope.case.context, self._scope.variables)


def current_trial() -> CurrentTrial | None:
    """The trial that is driving the calling code, or None. A thread of its own needs the trial's context."""
    scope = current_scope.get()
    return CurrentTrial(scope) if scope else None


def in_trial() -> bool:
    """Whether the application is under test, in any thread or child process. Ask this to switch off side effects."""
    return _is_under_test or current_scope.get() is not None


def mark_process() -> None:
    """This process is one of ours, so all that the application does in it is a test."""
    global _is_under_test
    _is_under_test, os.environ[UNDER_TEST] = True, "1"
