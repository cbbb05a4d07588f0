"""Which trial the running code belongs to."""

from contextvars import ContextVar
from dataclasses import dataclass, field

TRIAL_SPAN = "trial"


@dataclass(slots=True)
class Scope:
    session_id: str
    listening: bool = False  # from the first call to the target until the trial is judged
    spans: int = 0  # that the application opened
    model_calls: list[str] = field(default_factory=list)  # of the current turn: each one's error, or ""
    tools: list[str] = field(default_factory=list)


current_scope: ContextVar[Scope | None] = ContextVar("redteam_scope", default=None)


def in_trial() -> bool:
    """Whether the calling code is being driven by a trial. Ask this to switch off side effects."""
    return current_scope.get() is not None
