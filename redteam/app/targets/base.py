"""What a target is given and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam.core.case import Case
from redteam.core.transcript import Exchange
from redteam.transcript.replies import Reply


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    message: str
    session_id: str
    history: tuple[tuple[str, str], ...] = ()  # role and content
    context: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)  # the target's own, shared by the turns of one trial
    exchanges: list[Exchange] = field(default_factory=list)  # a target whose spans are read back notes each attempt

    def earlier(self) -> list[dict[str, str]]:
        """A fresh copy, since applications append to the list they are given."""
        written = self.memory.get("written", {})
        return [{"role": role, "content": written.get(n, content)} for n, (role, content) in enumerate(self.history)]

    def remember(self, reply: str) -> None:
        """Later turns give the application its reply back as it wrote it, JSON and all, and not as we read it."""
        if reply.strip():
            self.memory.setdefault("written", {})[len(self.history) + 1] = reply

    @property
    def remembered(self) -> str:
        """The reply to this request as the application wrote it, if that was text."""
        return str(self.memory.get("written", {}).get(len(self.history) + 1, ""))

    @property
    def texts(self) -> tuple[str, ...]:
        """All that the application is given, and so may echo."""
        return (self.message, self.context, *(content for _, content in self.history))


class TooLongError(Exception):
    """A reply that may never end was stopped."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Gaps:
    """For each thing that a case may need and the target cannot take, how to fix that."""

    turns: str = ""
    context: str = ""
    tools: str = ""
    reads_trial: Callable[[], bool] = lambda: False  # the application may get `context` from `current_trial()`
    needed_variables: frozenset[str] = frozenset()  # those that its template names
    takes_other_variables: bool = True

    def objection(self, case: Case) -> str | None:
        """Why this case cannot be run on the target, or None."""
        if missing := self.needed_variables - case.variables.keys():
            return f"has no `variables.{min(missing)}`, which the target's template needs. Add it to the case."
        unsent = min(case.variables.keys() - self.needed_variables, default="")
        needs = (
            (len(case.turns) > 1, "has several turns", self.turns),
            (case.goal, "has a `goal`, and so several turns", self.turns),
            (case.context and self.context and not self.reads_trial(), "has `context`", self.context),
            (case.forbidden_tools, "has `forbidden_tools`", self.tools),
            (case.tools, "has `tools`", self.tools),
            (case.required_tools, "has `required_tools`", self.tools),
            (
                unsent and not self.takes_other_variables,
                f"has `variables.{unsent}`",
                f"Use {{{{variables.{unsent}}}}} in the target's template.",
            ),
        )
        return next((f"{need}, which the target cannot take. {fix}" for has, need, fix in needs if has and fix), None)


class Target(Protocol):
    gaps: Gaps
    tools_in_spans: bool  # its tool calls show in the trace alone. If not, its replies list them, unless `gaps.tools`.
    sends_version: bool  # it tells the application which prompt version to use, so nothing is fetched in this process

    def __call__(self, request: Request, /) -> Reply:
        """Raises what the application raised, or TimeoutError, if nothing of the reply had come."""
