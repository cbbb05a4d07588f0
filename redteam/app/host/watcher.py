"""Watch the application's spans: hand each to its trial, and put it in that trial's session."""

from collections.abc import Collection
from typing import Any
from weakref import WeakSet

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from redteam.app.host.client import switch_tracing_on
from redteam.app.host.labels import OUR_SPANS
from redteam.app.host.recording import as_data
from redteam.app.host.witness import Witness
from redteam.core.results import Sightings
from redteam.core.scope import Scope, current_scope
from redteam.core.unicode import encodable
from redteam.transcript import read_spans

SESSION, LANGFUSE_SESSION = "session.id", "langfuse.session.id"


class SpanWatcher(SpanProcessor):
    """A stray span is one that no trial can be charged with: it is in the application's own thread or process."""

    def __init__(self, tools: Collection[str], witness: Witness) -> None:
        self.ended = 0
        self.tools = set(tools)  # that some check names
        self._witness = witness
        self._providers: WeakSet[TracerProvider] = WeakSet()

    def watch_every_provider(self) -> None:
        original = TracerProvider.__init__

        def init(provider: TracerProvider, *arguments: Any, **options: Any) -> None:
            switch_tracing_on()
            original(provider, *arguments, **options)
            self.watch(provider)

        TracerProvider.__init__ = init  # type: ignore[method-assign, assignment]

    def watch(self, provider: TracerProvider) -> None:
        if provider not in self._providers:
            self._providers.add(provider)
            provider.sampler = ALWAYS_ON
            provider.add_span_processor(self)

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        scope = current_scope.get()
        # A worker that the application started during a trial carries that trial's scope for ever.
        in_trial = scope is not None and scope.listening and not self._witness.in_child
        is_stray = not in_trial and span.name not in OUR_SPANS and not (scope and scope.ours)
        if scope and in_trial:
            scope.spans.append(span)
        elif is_stray and span.name in self.tools:  # now, since a tool that hangs has run too
            self._witness.add(Sightings(stray_tools=frozenset({span.name})))
        end = span.end

        # A processor's on_end comes too late to change the span, and the application may set a session until then.
        def amend_and_end(end_time: int | None = None) -> None:
            was_open = span.is_recording()
            if was_open:
                self.ended += 1
                _amend(span, scope)
            end(end_time)
            if was_open and is_stray:
                self.read_stray(span)

        span.end = amend_and_end  # type: ignore[method-assign]

    def read_stray(self, span: ReadableSpan) -> None:
        activity = read_spans([as_data(span)], self.tools, {})
        if tools := frozenset(call.name for call in activity.tool_calls):
            self._witness.add(Sightings(stray_tools=tools))
        for call in activity.model_calls:
            self._witness.count_model_call(call.error)


def _amend(span: Span, scope: Scope | None) -> None:
    attributes = dict(span.attributes or {})
    for key, value in attributes.items():
        if isinstance(value, str) and not value.isascii() and (clean := encodable(value)) != value:
            span.set_attribute(key, clean)  # one lone surrogate would lose the whole batch
    if scope:
        inherited = {SESSION: scope.session_id, **scope.attributes}
        span.set_attributes(inherited)
        if LANGFUSE_SESSION in attributes:
            span.set_attribute(LANGFUSE_SESSION, inherited[SESSION])
