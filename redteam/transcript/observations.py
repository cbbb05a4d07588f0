"""A span as Langfuse gives it back, put under the names that it had in the application."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from redteam.transcript.spans import Span
from redteam.transcript.values import as_dict, as_text, decoded

FIELDS = {
    "input": "input",
    "output": "output",
    "model": "model.name",
    "modelParameters": "model.parameters",
    "usageDetails": "usage_details",
    "completionStartTime": "completion_start_time",
    "promptName": "prompt.name",
    "promptVersion": "prompt.version",
}
OWN_KINDS = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type")
ATTRIBUTES = "attributes."  # under this, the metadata keeps those of a span that no Langfuse SDK wrote


@dataclass(frozen=True, slots=True)
class Observation:
    span: Span
    trace_id: str
    session_id: str
    is_root: bool  # nothing above it is exported


def read_observation(row: dict[str, Any]) -> Observation:
    metadata = dict(as_dict(row.get("metadata")))
    for group in ("attributes", "scope"):
        metadata |= {f"{group}.{key}": value for key, value in as_dict(metadata.get(group)).items()}
    attributes = {key.removeprefix(ATTRIBUTES): value for key, value in metadata.items() if key.startswith(ATTRIBUTES)}
    own = {name: row[field] for field, name in FIELDS.items() if row.get(field) not in (None, "")}
    own |= {f"metadata.{key}": value for key, value in metadata.items()}
    if not attributes.keys() & OWN_KINDS:  # the server calls any span that names a model a generation
        own["type"] = as_text(row.get("type")).lower()
    # Of OpenAI's Responses, the instructions may be kept only where the answer repeats them.
    for answer in (as_dict(decoded(row.get("output"))), metadata):
        if "status" in answer and answer.get("instructions"):
            attributes.setdefault("gen_ai.system_instructions", answer["instructions"])
    span = Span(
        as_text(row.get("name")),
        attributes | {f"langfuse.observation.{name}": value for name, value in own.items()},
        id=row["id"],
        parent=row.get("parentObservationId") or "",
        start=_nanoseconds(row["startTime"]),
        end=_nanoseconds(row["endTime"]) if row.get("endTime") else None,
        library=as_text(metadata.get("scope.name")),
        error=as_text(row.get("statusMessage")) if row.get("level") == "ERROR" else None,
    )
    is_root = not span.parent or bool(row.get("isRootObservation"))
    return Observation(span, row["traceId"], row.get("sessionId") or "", is_root)


def _nanoseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1000) * 1_000_000
