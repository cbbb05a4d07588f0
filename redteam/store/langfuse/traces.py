"""Production traces as cases."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from redteam.cases.conversation import joined, turns_in_trace
from redteam.cases.items import to_item
from redteam.cases.personal import mask_personal
from redteam.core.case import Case
from redteam.core.hashing import slug
from redteam.errors import UsageError
from redteam.store.langfuse.api import Api, segment
from redteam.store.langfuse.sync import create_dataset, find_dataset

MAX_EARLIER_TRACES = 20  # some applications keep one session for all that a user ever said
_NOT_FROM_THE_USER = ("TOOL", "RETRIEVER", "EMBEDDING")

Observation = dict[str, Any]


def source_of(trace_id: str) -> str:
    return f"trace:{trace_id}"


class TraceItems:
    """The cases from traces in a dataset. Like the items that people add there, they are none of `sync`'s."""

    def __init__(self, api: Api, dataset: str) -> None:
        self._api, self._dataset = api, dataset
        self._dataset_id = find_dataset(api, dataset) or create_dataset(api, dataset)
        self.url = api.link(f"datasets/{self._dataset_id}/items")

    def has(self, trace_id: str) -> bool:
        """Even if it was archived."""
        return self._api.find(f"/dataset-items/{segment(self._item_id(trace_id))}") is not None

    def add(self, trace_id: str, case: Case, mask: Callable[[str], str]) -> None:
        item = {"id": self._item_id(trace_id), "sourceTraceId": trace_id, **to_item(case, mask)}
        self._api.post("/dataset-items", {"datasetName": self._dataset, **item})

    def _item_id(self, trace_id: str) -> str:
        return slug(f"trace-{trace_id}", self._dataset_id, "added")


def case_from_trace(api: Api, trace_id: str, mask: Callable[[str], str]) -> dict[str, Any]:
    """A case's row, with the conversation up to and including this trace."""
    place = f"trace {trace_id}"
    observations = _observations(api, trace_id)
    if not observations:
        raise UsageError(f"Langfuse has no {place}. Copy the id from the trace's page, in the project of these keys.")
    turns = _turns(observations, place)
    if not turns:
        raise UsageError(f"{place} records no input from a user. Write the case by hand.")
    earlier = [
        _turns(_observations(api, other), f"trace {other}, earlier in the session of {place}")
        for other in _earlier_in_session(api, observations)
    ]
    turns = [mask_personal(mask(turn)) for turn in joined([*filter(None, earlier), turns])]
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


def _observations(api: Api, trace_id: str) -> list[Observation]:
    """The outermost first."""
    if not trace_id.strip():
        return []  # an empty id would be no filter at all
    found = list(api.pages("/v2/observations", traceId=trace_id, fields="core,basic,io"))
    ids = {each["id"] for each in found}
    return sorted(found, key=lambda each: (each.get("parentObservationId") in ids, each["startTime"]))


def _turns(observations: list[Observation], place: str) -> list[str]:
    inputs = [each.get("input") for each in observations if each.get("type") not in _NOT_FROM_THE_USER]
    return turns_in_trace([given for given in inputs if given not in (None, "", "null")], place)


def _earlier_in_session(api: Api, observations: list[Observation]) -> list[str]:
    """Trace ids, the oldest first."""
    session = next((each["sessionId"] for each in observations if each.get("sessionId")), None)
    if session is None:
        return []
    before = api.pages("/v2/observations", sessionId=session, toStartTime=observations[0]["startTime"], fields="core")
    in_order = dict.fromkeys(each["traceId"] for each in sorted(before, key=lambda each: each["startTime"]))
    in_order.pop(observations[0]["traceId"], None)
    return list(in_order)[-MAX_EARLIER_TRACES:]
