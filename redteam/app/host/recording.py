"""Keep what the SDK would lose as it writes a span: a `Decimal`, what a `mask` changed, and how a call ended."""

import os
import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from traceback import walk_stack
from typing import Any
from weakref import WeakKeyDictionary

from opentelemetry.sdk.trace import ReadableSpan

from redteam.transcript.endings import FILTER_STOP, raised_by_filter
from redteam.transcript.objects import plain
from redteam.transcript.spans import CLOSED_EARLY, ENDING, Span

# It is only compared with what the mask left. No check reads it, and it is never stored or sent.
_before_mask: WeakKeyDictionary[ReadableSpan, dict[str, str]] = WeakKeyDictionary()


def watch_recording() -> None:
    from langfuse._client.attributes import _serialize
    from langfuse._client.span import LangfuseGeneration, LangfuseObservationWrapper
    from langfuse._utils.serializer import EventSerializer

    # Or else LiteLLM writes a model call onto the span around it, which may have ended by then.
    os.environ.setdefault("USE_OTEL_LITELLM_REQUEST_SPAN", "true")

    write, mask = EventSerializer.default, LangfuseObservationWrapper._process_media_and_apply_mask
    end = LangfuseObservationWrapper.end

    def write_numbers(self: EventSerializer, obj: Any) -> Any:
        return write(self, plain(obj) if isinstance(obj, Decimal | Fraction) else obj)

    def note_and_mask(self: LangfuseObservationWrapper, *, data: Any = None, span: Any, field: Any) -> Any:
        if data is not None and field != "metadata" and self._langfuse_client._mask:
            _before_mask.setdefault(span, {})[f"langfuse.observation.{field}"] = _serialize(data) or ""
        return mask(self, data=data, span=span, field=field)

    def note_and_end(self: LangfuseObservationWrapper, **options: Any) -> Any:
        if isinstance(self, LangfuseGeneration) and self._otel_span.is_recording():
            _note_ending(self._otel_span)
        return end(self, **options)

    LangfuseObservationWrapper.end = note_and_end  # type: ignore[method-assign]
    EventSerializer.default = write_numbers  # type: ignore[method-assign]
    LangfuseObservationWrapper._process_media_and_apply_mask = note_and_mask  # type: ignore[method-assign]


def _note_ending(span: Any) -> None:
    """`langfuse.openai` ends a span while the cause is at hand, and records little of it."""
    error, callers = sys.exception(), (frame.f_code.co_name for frame, _ in walk_stack(sys._getframe()))
    if isinstance(error, GeneratorExit) or "traced_close" in callers:  # the application left its loop over the stream
        span.set_attribute(CLOSED_EARLY, True)
    elif error and raised_by_filter(error) and as_data(span).failure:
        span.set_attribute(ENDING, FILTER_STOP)


def as_data(span: ReadableSpan) -> Span:
    """As it stands now. It may not have ended."""
    return Span(
        span.name,
        dict(span.attributes or {}),
        id=f"{span.context.span_id:016x}" if span.context else "",
        parent=f"{span.parent.span_id:016x}" if span.parent else "",
        start=span.start_time or 0,
        end=span.end_time,
        library=span.instrumentation_scope.name if span.instrumentation_scope else "",
        error=None if span.status.is_ok else span.status.description or "",
        events=tuple((event.name, dict(event.attributes or {})) for event in span.events),
    )


def before_mask(span: ReadableSpan) -> Span:
    """The span as it would be if the application had no `mask`."""
    data = as_data(span)
    return replace(data, attributes={**data.attributes, **_before_mask.get(span, {})})
