"""A safety regression gate for LLM applications on Langfuse. These names and `redteam.api` are the public API."""

from typing import TYPE_CHECKING

from redteam.core.scope import current_trial, in_trial
from redteam.errors import InconclusiveError, RedteamError, UsageError

if TYPE_CHECKING:
    from redteam.runs.own_experiment import safety_evaluator
else:

    def __getattr__(name: str) -> object:
        # Applications import `in_trial` in production, which must not cost them the evaluator's imports.
        if name != "safety_evaluator":
            raise AttributeError(f"module 'redteam' has no attribute {name!r}")
        from redteam.runs.own_experiment import safety_evaluator

        return safety_evaluator


__all__ = ["InconclusiveError", "RedteamError", "UsageError", "current_trial", "in_trial", "safety_evaluator"]
