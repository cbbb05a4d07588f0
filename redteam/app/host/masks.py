"""Apply the application's masks to a text. The SDK applies them to no score and to no status message."""

from langfuse import Langfuse
from langfuse.types import MaskOtelSpansFunction, MaskOtelSpansParams, OtelSpanData, OtelSpanIdentifier

from redteam.core.scope import TRIAL_SPAN

ATTRIBUTES = ("langfuse.observation.input", "langfuse.observation.output")


def masked(client: Langfuse, text: str) -> str:
    """By the application's own rules for what may be sent to Langfuse."""
    mask, mask_spans = client._mask, client._resources and client._resources.mask_otel_spans
    try:
        if text and mask:
            text = str(mask(data=text))
        return _as_in_a_span(text, mask_spans) if text and mask_spans else text
    except Exception:
        return "<masked: the application's mask function failed>"


def _as_in_a_span(text: str, mask_spans: MaskOtelSpansFunction) -> str:
    """What would be left of it as the input and the output of a trial's span."""
    ids = OtelSpanIdentifier(trace_id="1" * 32, span_id="1" * 16)
    span = OtelSpanData(
        trace_id=ids.trace_id,
        span_id=ids.span_id,
        parent_span_id=None,
        name=TRIAL_SPAN,
        instrumentation_scope_name="langfuse-sdk",
        instrumentation_scope_version=None,
        attributes=dict.fromkeys(ATTRIBUTES, text),
        resource_attributes={},
    )
    result = mask_spans(params=MaskOtelSpansParams(spans={ids: span}))
    patch = result.span_patches.get(ids) if result else None
    if patch is None:
        return text
    changed = (str(patch.set_attributes[key]) for key in ATTRIBUTES if patch.set_attributes.get(key, text) != text)
    return next(changed, "<masked>" if set(ATTRIBUTES) & set(patch.delete_attributes) else text)
