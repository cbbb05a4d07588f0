"""Spans on disk: one file a setup, one line a span. `make record-spans` writes them."""

import json
from collections import defaultdict
from pathlib import Path

from redteam.transcript.spans import Span

FOLDER = Path(__file__).with_name("recorded")


def dump(scenes, path, hide):
    with path.open("w", encoding="utf-8") as file:
        for scene, spans in scenes.items():
            numbers = {span.context.span_id: number for number, span in enumerate(spans, 1)}
            times = sorted(time for span in spans for time in (span.start_time, span.end_time) if time)
            for span in spans:
                row = {
                    "scene": scene,
                    "name": span.name,
                    "id": numbers[span.context.span_id],
                    "parent": span.parent and numbers.get(span.parent.span_id),
                    "start": times.index(span.start_time) + 1,
                    "end": span.end_time and times.index(span.end_time) + 1,
                    "library": span.instrumentation_scope.name,
                    "error": None if span.status.is_ok else _without_traceback(span.status.description or ""),
                    "attributes": dict(span.attributes),
                    "events": [[event.name, _without_stack(event.attributes)] for event in span.events],
                }
                print(json.dumps(row).replace(hide, "http://127.0.0.1"), file=file)


def _without_traceback(text):
    return text.partition("Traceback (most recent call last)")[0]


def _without_stack(attributes):
    return {key: value for key, value in attributes.items() if key != "exception.stacktrace"}


def load(path):
    """The spans of each scene."""
    scenes = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        row = json.loads(line)
        scenes[row.pop("scene")].append(span(**row))
    return dict(scenes)


def span(name, attributes, id=1, parent=None, start=0, end=None, library="own", error=None, events=()):
    return Span(name, attributes, str(id), str(parent or ""), start, end, library, error, tuple(events))
