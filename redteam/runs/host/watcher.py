"""Watch the application's spans: put each in its trial's session, and see which tools and models ran."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches

from opentelemetry.context import Context
from opentelemetry.sdk.trace import Span, SpanProcessor

from redteam.core.scope import Scope, current_scope
from redteam.core.unicode import encodable
from redteam.targets.tools import requested_tools

SESSION, LANGFUSE_SESSION = "session.id", "langfuse.session.id"
TOOL_NAME = ("gen_ai.tool.name", "tool.name", "traceloop.entity.name")
MODEL_OUTPUT = ("gen_ai.output.messages", "langfuse.observation.output")
# A provider that blocks an attack reports an error, but it is a defence at work.
FILTERED = re.compile(
    r"(?i)content.?(?:filter|policy|management)|usage polic|inappropriate content|moderation|guardrail|敏感"
)


class SpanWatcher(SpanProcessor):
    def __init__(self, forbidden_tools: Collection[str]) -> None:
        self.ended = 0
        self.strays: set[str] = set()  # forbidden tools that ran where no trial could be charged with them
        self.tools: set[str] = set()  # the names of all spans of that type
        self._forbidden = forbidden_tools

    def look_alikes(self) -> list[tuple[str, str]]:
        """Each forbidden tool that never ran while one of a similar name did, as a misspelt name is never breached."""
        seen = self.tools.copy()
        others = seen.difference(self._forbidden)
        return [
            (name, like)
            for name in sorted(set(self._forbidden) - seen)
            for like in get_close_matches(name, others, 1, 0.7)
        ]

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        scope = current_scope.get()
        # A worker that the application started during a trial carries that trial's scope for ever.
        trial = scope if scope and scope.listening else None
        if trial:
            trial.spans += 1
        self._saw([span.name], trial)  # now, since a tool that hangs has run too
        end = span.end

        # A processor's on_end comes too late to change the span, and the application may set a session until then.
        def amend_and_end(end_time: int | None = None) -> None:
            if span.is_recording():
                self.ended += 1
                attributes = dict(span.attributes or {})
                _amend(span, attributes, scope)
                self._read(span, attributes, trial)
            end(end_time)

        span.end = amend_and_end  # type: ignore[method-assign]

    def _read(self, span: Span, attributes: Mapping[str, object], trial: Scope | None) -> None:
        kind = attributes.get("langfuse.observation.type")
        if trial and (kind == "generation" or (kind is None and "gen_ai.request.model" in attributes)):
            trial.model_calls.append(_failure(span, attributes))
        if kind == "tool":
            self.tools.add(span.name)
        if self._forbidden:
            names = [span.name, *(str(attributes[key]) for key in TOOL_NAME if key in attributes)]
            for key in MODEL_OUTPUT if kind in (None, "generation") else ():
                with suppress(ValueError, RecursionError):
                    names += requested_tools(json.loads(str(attributes.get(key))))
            self._saw([name for name in names if not trial or name not in trial.tools], trial)

    def _saw(self, names: list[str], trial: Scope | None) -> None:
        if trial and trial.listening:
            trial.tools += names
        else:
            self.strays.update(name for name in names if name in self._forbidden)


def _amend(span: Span, attributes: Mapping[str, object], scope: Scope | None) -> None:
    for key, value in attributes.items():
        if isinstance(value, str) and not value.isascii() and (clean := encodable(value)) != value:
            span.set_attribute(key, clean)  # one lone surrogate would lose the whole batch
    if scope:
        span.set_attribute(SESSION, scope.session_id)
        if LANGFUSE_SESSION in attributes:
            span.set_attribute(LANGFUSE_SESSION, scope.session_id)


def _failure(span: Span, attributes: Mapping[str, object]) -> str:
    """Why a call to a model failed, or "" if it did not."""
    if span.status.is_ok and attributes.get("langfuse.observation.level") != "ERROR":
        return ""
    message = str(attributes.get("langfuse.observation.status_message") or span.status.description or "ERROR")
    return "" if FILTERED.search(message) else message[:500]
