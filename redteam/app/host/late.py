"""LiteLLM writes the span of a model call in the background, after the call has returned."""

import sys
import threading
import time
from collections.abc import Sequence

from opentelemetry.sdk.trace import ReadableSpan

from redteam.app.host.recording import as_data
from redteam.transcript.models import is_model_span
from redteam.transcript.untraced import Sent

PATIENCE = 5.0  # seconds

_came, _waited_in_vain = threading.Event(), threading.Event()


def wait_for_spans(spans: Sequence[ReadableSpan], requests: Sequence[Sent]) -> None:
    """Until `spans` has one for each answer of a model. If none ever comes, LiteLLM is not traced, and we stop."""
    answers = sum(request.to_a_model for request in requests)
    if "litellm" not in sys.modules or _answers_in(spans) >= answers:
        return
    deadline = time.monotonic() + PATIENCE
    while _came.is_set() or not _waited_in_vain.is_set():
        time.sleep(0.01)
        if _answers_in(spans) >= answers:
            _came.set()
            return
        if time.monotonic() > deadline:
            _waited_in_vain.set()
            return


def _answers_in(spans: Sequence[ReadableSpan]) -> int:
    return sum(is_model_span(span) and span.end is not None and not span.failure for span in map(as_data, spans))
