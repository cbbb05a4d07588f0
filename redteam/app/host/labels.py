"""Name and tag the traces of an experiment, which the SDK calls `experiment-item-run` one and all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opentelemetry.baggage.propagation import W3CBaggagePropagator
from opentelemetry.context import Context
from opentelemetry.propagators.composite import CompositePropagator
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import get_current_span
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from redteam.core.scope import PROMPT_SPAN, TRIAL_SPAN

PROPAGATOR = CompositePropagator([TraceContextTextMapPropagator(), W3CBaggagePropagator()])
ROOT_SPAN, ROW_SPAN = "experiment-item-run", "experiment-item-task"
OUR_SPANS = {ROOT_SPAN, ROW_SPAN, TRIAL_SPAN, PROMPT_SPAN}
NAME, TAGS, DESCRIPTION = "langfuse.trace.name", "langfuse.trace.tags", "langfuse.experiment.description"
OUR_TAG = "redteam"


class RowLabels(SpanProcessor):
    """Every span of a row gets them: the experiment list takes its description from whichever span it meets first."""

    def __init__(self) -> None:
        self._roots: dict[int, Span] = {}  # these two by trace id, while the row is open
        self._labels: dict[int, dict[str, str | Sequence[str]]] = {}

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        trace_id = span.context.trace_id
        if labels := self._labels.get(trace_id):
            span.set_attributes(labels)
        elif span.name == ROOT_SPAN:
            self._roots[trace_id] = span

    @contextmanager
    def row(self, name: str, description: str, tags: Sequence[str]) -> Iterator[list[str]]:
        """Enter this in the row's span. Tags that are added to the list go on the row alone."""
        row = get_current_span()
        trace_id = row.get_span_context().trace_id
        root, all_tags = self._roots.pop(trace_id, None), [OUR_TAG, *tags]
        if root is None:  # an SDK that names its spans otherwise loses the labels, and no more
            yield all_tags
            return
        self._labels[trace_id] = labels = {NAME: name, DESCRIPTION: description, TAGS: tuple(all_tags)}
        try:
            yield all_tags
        finally:
            del self._labels[trace_id]
            for span in (root, row):
                span.set_attributes({**labels, TAGS: all_tags})
            root.update_name(name)


def is_ours(span: ReadableSpan) -> bool:
    """Once it has ended, when a root has the name of its case."""
    is_our_root = span.parent is None and OUR_TAG in str((span.attributes or {}).get(TAGS))
    return span.name in OUR_SPANS or is_our_root
