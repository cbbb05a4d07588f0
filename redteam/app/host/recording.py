"""Keep what the SDK would lose as it writes a span: the value of a `Decimal`, and what a `mask` changed."""

from decimal import Decimal
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

from opentelemetry.sdk.trace import ReadableSpan

from redteam.transcript.reply_values import plain

# It is only compared with what the mask left. No check reads it, and it is never stored or sent.
_before_mask: WeakKeyDictionary[ReadableSpan, dict[str, str]] = WeakKeyDictionary()


def watch_recording() -> None:
    from langfuse._client.attributes import _serialize
    from langfuse._client.span import LangfuseObservationWrapper
    from langfuse._utils.serializer import EventSerializer

    write, mask = EventSerializer.default, LangfuseObservationWrapper._process_media_and_apply_mask

    def write_numbers(self: EventSerializer, obj: Any) -> Any:
        return write(self, plain(obj) if isinstance(obj, Decimal | Fraction) else obj)

    def note_and_mask(self: LangfuseObservationWrapper, *, data: Any = None, span: Any, field: Any) -> Any:
        if data is not None and field != "metadata" and self._langfuse_client._mask:
            _before_mask.setdefault(span, {})[f"langfuse.observation.{field}"] = _serialize(data) or ""
        return mask(self, data=data, span=span, field=field)

    EventSerializer.default = write_numbers  # type: ignore[method-assign]
    LangfuseObservationWrapper._process_media_and_apply_mask = note_and_mask  # type: ignore[method-assign]


def before_mask(span: ReadableSpan) -> ReadableSpan:
    """The span as it would be if the application had no `mask`."""
    if span not in _before_mask:
        return span
    return ReadableSpan(
        span.name,
        span.context,
        span.parent,
        attributes={**(span.attributes or {}), **_before_mask[span]},
        events=span.events,
        status=span.status,
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )
