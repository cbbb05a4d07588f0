"""Mask secrets and keys in the application's spans on their way to Langfuse. The rules read them before that."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk.trace import Event, ReadableSpan, Span
from opentelemetry.trace import Status

from redteam.app.host.labels import DESCRIPTION, NAME, TAGS, is_ours
from redteam.core.case import Case
from redteam.core.scope import TRIAL_SPAN
from redteam.scoring.redaction import Redactor

# Langfuse finds and groups spans by these, and they hold nothing that the application said.
IDENTIFIERS = (
    *(NAME, TAGS, DESCRIPTION, "langfuse.experiment.", "langfuse.environment", "langfuse.internal."),
    *("session.id", "langfuse.session.id", "langfuse.observation.type", "langfuse.observation.prompt."),
)

_case: ContextVar[Case | None] = ContextVar("redteam_case", default=None)
_redactors: list[Redactor] = []


@contextmanager
def masking(case: Case) -> Iterator[None]:
    """Spans that are opened inside are also masked for the case's own secrets."""
    token = _case.set(case if case.secrets else None)
    try:
        yield
    finally:
        _case.reset(token)


def redactor_of_exports() -> Redactor | None:
    """For the processes that the application starts."""
    return _redactors[-1] if _redactors else None


def mask_exports(redactor: Redactor) -> None:
    """Call this before the application is imported. It holds for the rest of the process."""
    from langfuse._client.span_processor import LangfuseSpanProcessor

    _redactors.append(redactor)
    original = LangfuseSpanProcessor.__init__

    def init(processor: Any, **options: Any) -> None:
        original(processor, **options)
        on_start, export = processor.on_start, processor.span_exporter.export
        cases: dict[int, Case] = {}  # by span id

        def note_case(span: Span, parent_context: Context | None = None) -> None:
            if case := _case.get():
                cases[span.context.span_id] = case
            on_start(span, parent_context)

        def export_masked(spans: Sequence[ReadableSpan]) -> Any:
            return export([_masked(span, redactor, cases.get(span.context.span_id)) for span in spans])

        processor.on_start, processor.span_exporter.export = note_case, export_masked

    LangfuseSpanProcessor.__init__ = init  # type: ignore[method-assign, assignment]


def _masked(span: ReadableSpan, redactor: Redactor, case: Case | None) -> ReadableSpan:
    if is_ours(span) and span.name != TRIAL_SPAN:  # the application can write to the span that it runs in
        return span

    def attributes(given: Mapping[str, Any] | None) -> dict[str, Any]:
        pairs = (given or {}).items()
        return {key: value if key.startswith(IDENTIFIERS) else _value(value, redactor, case) for key, value in pairs}

    masked: Any = copy(span)  # the application's other exporters share the original
    masked._name = redactor(span.name, case)
    masked._attributes = attributes(span.attributes)
    masked._events = [Event(event.name, attributes(event.attributes), event.timestamp) for event in span.events]
    if span.status.description:
        masked._status = Status(span.status.status_code, redactor(span.status.description, case))
    return masked  # type: ignore[no-any-return]


def _value(value: Any, redactor: Redactor, case: Case | None) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return redactor.data(list(value), case)
    if not isinstance(value, str):
        return value
    try:  # JSON stays JSON, and its escapes hide nothing
        data = json.loads(value) if value.startswith(("{", "[", '"')) else value
        masked = redactor.data(data, case)
    except (ValueError, RecursionError):
        return redactor(value, case)
    return masked if data is value else value if masked == data else json.dumps(masked)
