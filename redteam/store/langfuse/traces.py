"""Production traces as cases."""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from redteam.cases.inputs import user_turns
from redteam.cases.personal import mask_personal
from redteam.errors import UsageError
from redteam.store.langfuse.api import Api


def source_of(trace_id: str) -> str:
    return f"trace:{trace_id}"


def case_from_trace(api: Api, trace_id: str, mask: Callable[[str], str]) -> dict[str, Any]:
    """A row for a case file, from the outermost observation whose input shows what the user said."""
    place = f"trace {trace_id}"
    # An empty id would be no filter at all.
    spans = list(api.pages("/v2/observations", traceId=trace_id, fields="core,io")) if trace_id.strip() else []
    if not spans:
        raise UsageError(f"Langfuse has no {place}. Copy the id from the trace's page, in the project of these keys.")
    ids = {span["id"] for span in spans}
    spans.sort(key=lambda span: (span.get("parentObservationId") in ids, span["startTime"]))
    given = next((span["input"] for span in spans if span.get("input") not in (None, "", "null")), None)
    turns = (
        [mask_personal(mask(turn)) for turn in _conversation(_parsed(given), place) if turn.strip()] if given else []
    )
    if not turns:
        raise UsageError(f"{place} records no input from a user. Write the case by hand.")
    return {"id": f"trace-{trace_id}", "input": turns if turns[1:] else turns[0], "source": source_of(trace_id)}


def badly_scored(api: Api, name: str, below: float) -> Iterator[str]:
    """Ids of traces with a numeric or boolean score below a bound, newest first. Experiments are left out."""
    query = {"name": name, "fields": "subject"}
    numeric = api.pages("/v3/scores", dataType="NUMERIC", valueMax=str(below), **query)
    seen = set()
    for score in chain(numeric, api.pages("/v3/scores", dataType="BOOLEAN", **query)):
        subject = score.get("subject") or {}
        trace_id = subject.get("id") if subject.get("kind") == "trace" else subject.get("traceId")
        if trace_id and trace_id not in seen and score["value"] < below and score["environment"] != "sdk-experiment":
            seen.add(trace_id)
            yield trace_id


def _parsed(given: object) -> object:
    """Langfuse gives an input back as text, which is JSON text if the input was an object or a list."""
    try:
        value = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return given
    return value if isinstance(value, dict | list) else given


def _conversation(value: object, place: str) -> list[str]:
    """With the earlier turns, where `@observe` recorded a `history` argument."""
    arguments = value.get("kwargs", value) if isinstance(value, dict) else None
    history = arguments.get("history") if isinstance(arguments, dict) else None
    earlier = user_turns(history, place) if isinstance(history, list) else []
    return earlier + user_turns(value, place)
