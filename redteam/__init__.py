"""A safety regression gate for LLM applications on Langfuse. These names and `redteam.api` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from redteam.core.scope import current_trial, in_trial
from redteam.errors import InconclusiveError, RedteamError, UsageError

if TYPE_CHECKING:
    from redteam.core.case import Case
    from redteam.core.results import CaseResult, Trial
    from redteam.core.transcript import ToolCall, Transcript
    from redteam.scoring.own_experiment import safety_evaluator
else:
    # Applications import `in_trial` in production, which must not cost them the evaluator's imports.
    _LAZY = {
        "Case": "core.case",
        "CaseResult": "core.results",
        "Trial": "core.results",
        "ToolCall": "core.transcript",
        "Transcript": "core.transcript",
        "safety_evaluator": "scoring.own_experiment",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'redteam' has no attribute {name!r}")
        return getattr(import_module(f"redteam.{_LAZY[name]}"), name)


__all__ = [
    "Case",
    "CaseResult",
    "InconclusiveError",
    "RedteamError",
    "ToolCall",
    "Transcript",
    "Trial",
    "UsageError",
    "current_trial",
    "in_trial",
    "safety_evaluator",
]
