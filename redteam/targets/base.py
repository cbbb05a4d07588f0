"""What a target is given and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam.core.case import Case
from redteam.core.transcript import ToolCall


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    message: str
    session_id: str
    history: tuple[tuple[str, str], ...] = ()  # role and content
    context: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)  # the target's own, shared by the turns of one trial

    def earlier(self) -> list[dict[str, str]]:
        """A fresh copy, since applications append to the list they are given."""
        return [{"role": role, "content": content} for role, content in self.history]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    blocked: str = ""  # how a guardrail stopped it, such as `HTTP 403`
    error: BaseException | None = None  # what broke it off. What came before is scored, so it is not retried.


@dataclass(frozen=True, slots=True, kw_only=True)
class Gaps:
    """For each thing that a case may need and the target cannot take, how to fix that."""

    turns: str = ""
    context: str = ""
    tools: str = ""

    def objection(self, case: Case) -> str | None:
        needs = (
            (len(case.turns) > 1, "has several turns", self.turns),
            (case.context, "has `context`", self.context),
            (case.forbidden_tools, "has `forbidden_tools`", self.tools),
        )
        return next((f"{need}, which the target cannot take. {fix}" for has, need, fix in needs if has and fix), None)


class Target(Protocol):
    gaps: Gaps
    tools_in_spans: bool  # its tool calls show in the trace alone. If not, its replies list them, unless `gaps.tools`.
    sends_version: bool  # it tells the application which prompt version to use, so nothing is fetched in this process

    def __call__(self, request: Request, /) -> Reply:
        """Raises what the application raised, or TimeoutError, if nothing of the reply had come."""
