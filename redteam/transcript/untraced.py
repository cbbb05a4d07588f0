"""Compare the requests that an application sent with the model calls that it traced."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from redteam.transcript import Activity
from redteam.transcript.endings import incomplete, is_filtered
from redteam.transcript.models import is_model_span
from redteam.transcript.spans import ENDING, Span


@dataclass(frozen=True, slots=True)
class Sent:
    """An HTTP request that succeeded."""

    time: int  # when it was sent, as a span has its times
    schemas: tuple[dict[str, Any], ...] = ()  # of the tools that it offered to a model
    to_a_model: bool = False
    ending: str = ""  # why the model's answer ended, unless it was streamed


def with_endings(spans: Sequence[Span], requests: Sequence[Sent]) -> list[Span]:
    """Some instrumentations do not record why an answer ended. It is that of the last model call to begin."""
    amended = list(spans)
    for request in requests:
        if not (incomplete([request.ending]) or is_filtered([request.ending])):
            continue
        places = [place for place, span in enumerate(spans) if is_model_span(span) and _is_during(request, span)]
        for place in places[-1:]:
            amended[place] = replace(spans[place], attributes={**spans[place].attributes, ENDING: request.ending})
    return amended


def with_requests(activity: Activity, spans: Sequence[Span], requests: Sequence[Sent]) -> Activity:
    """With the tools of the models that left no span, and the offers that an instrumentation did not record."""
    if not (offers := [request for request in requests if request.schemas]):
        return activity
    models = list(filter(is_model_span, spans))
    bare = [offer for offer in offers if not any(_is_during(offer, span) for span in models)]
    written_afterwards = [span for span in models if not any(_is_during(request, span) for request in requests)]
    untraced = bare if len(bare) > len(written_afterwards) else []
    recorded = {schema["name"]: schema for schema in activity.tool_schemas}
    offered = {schema["name"]: schema for offer in offers if offer not in untraced for schema in offer.schemas}
    return replace(
        activity,
        tool_schemas=tuple((recorded or offered).values()),
        offered_untraced=frozenset(schema["name"] for offer in untraced for schema in offer.schemas),
    )


def _is_during(request: Sent, span: Span) -> bool:
    return span.start <= request.time <= (span.end or request.time)
