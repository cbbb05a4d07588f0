"""Span ingestion. Experiments have no request of their own: they exist only as attributes of spans."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from . import conventions
from .project import Json, Project
from .values import as_text, environment_name, flatten, parse_if_json
from .wire import RefusalError, Reply, Request, route


@dataclass(frozen=True, slots=True)
class Span:
    """Text that was not sent is the empty string, as in Langfuse's own table."""

    id: str
    trace_id: str
    parent_id: str | None
    name: str
    start: int
    end: int
    type: str
    level: str
    status_message: str
    environment: str
    session_id: str
    user_id: str
    version: str
    experiment_id: str
    experiment_name: str
    dataset_id: str
    item_id: str
    attributes: Json
    origin: Json
    """The exporter's resource and scope, which Langfuse adds to every span's metadata."""

    @property
    def is_row(self) -> bool:
        """Whether this is the task span, the one that stands for an experiment's item."""
        root = self.text("experiment.item.root_observation_id")
        return bool(self.experiment_id and self.item_id) and root == self.id

    @property
    def metadata(self) -> dict[str, str]:
        is_of_sdk = self.origin["scope"]["name"].startswith("langfuse-sdk")
        others = {} if is_of_sdk else flatten({"attributes": conventions.unread(self.attributes)})
        return others | self.flat("trace.metadata") | self.flat("observation.metadata") | flatten(self.origin)

    def text(self, name: str) -> str:
        return as_text(self.attributes.get(f"langfuse.{name}", ""))

    def flat(self, name: str) -> dict[str, str]:
        """Metadata, which SDK 5 sends as one JSON attribute and SDK 4 as an attribute for each key."""
        whole, prefix = parse_if_json(self.text(name)), f"langfuse.{name}."
        parts = {key.removeprefix(prefix): value for key, value in self.attributes.items() if key.startswith(prefix)}
        return flatten((whole if isinstance(whole, dict) else {}) | parts)


def decode(body: bytes, *, is_json: bool) -> list[Span]:
    """The Python SDK sends Protobuf, and the JS SDK sends JSON."""
    try:
        if is_json:
            fields = json.loads(body, object_hook=_with_base64_ids)
            export = ParseDict(fields, ExportTraceServiceRequest(), ignore_unknown_fields=True)
        else:
            export = ExportTraceServiceRequest.FromString(body)
    except (ValueError, ParseError):
        raise RefusalError(400, {"error": "Failed to parse OTel JSON Trace"}) from None
    except DecodeError:
        raise RefusalError(400, {"error": "Failed to parse OTel Protobuf Trace"}) from None
    spans = []
    for batch in export.resource_spans:
        resource = _attributes(batch.resource.attributes)
        for scoped in batch.scope_spans:
            scope = {"name": scoped.scope.name, "version": scoped.scope.version}
            scope["attributes"] = _attributes(scoped.scope.attributes)
            origin = {"scope": scope, "resourceAttributes": resource}
            spans += [_span(span, origin) for span in scoped.spans]
    return spans


def _with_base64_ids(fields: Json) -> Json:
    ids = fields.keys() & {"traceId", "spanId", "parentSpanId"}
    return fields | {key: base64.b64encode(bytes.fromhex(fields[key])).decode() for key in ids}


@route("POST", "/otel/v1/traces")
def export_spans(project: Project, request: Request) -> Json:
    if not project.knobs.drop_spans:
        for span in request.payload:
            project.later(project.knobs.row_delay, span.trace_id, partial(_store, project, span))
    return {}


@route("POST", "/media")
def announce_media(project: Project, request: Request) -> Reply:
    """The SDK swaps a data URI for a reference by itself. With no upload URL it takes the file as already there."""
    digest = request.body.text("sha256Hash", required=True)
    return Reply(201, {"mediaId": digest.replace("+", "-").replace("/", "_")[:22], "uploadUrl": None})


def _store(project: Project, span: Span) -> None:
    lines: list[tuple] = [("all",), ("trace", span.trace_id)]
    if span.session_id:
        lines.append(("session", span.session_id))
    if span.experiment_id:
        lines.append(("experiment", span.experiment_id))
        project.experiments.setdefault(span.experiment_id, span)
    if span.is_row:
        lines += [("rows",), ("rows", span.experiment_id)]
    key = (span.start, span.trace_id + span.id)
    copy = project.copies[key] = project.copies.get(key, -1) + 1
    for line in lines:
        is_copy = copy and line[0] in ("all", "trace", "session")  # observations that are sent twice are listed twice
        project.spans[line].put((key[0], f"{key[1]}-{copy}") if is_copy else key, span)


def _span(span: Any, origin: Json) -> Span:
    attributes = _attributes(span.attributes)

    def text(name: str) -> str:
        return as_text(attributes.get(name, ""))

    environment = text("langfuse.environment") or origin["resourceAttributes"].get("langfuse.environment")
    failed = span.status.code == Status.STATUS_CODE_ERROR
    return Span(
        id=span.span_id.hex(),
        trace_id=span.trace_id.hex(),
        parent_id=span.parent_span_id.hex() or None,
        name=text("gen_ai.tool.name") or span.name,
        start=span.start_time_unix_nano // 1000,
        end=span.end_time_unix_nano // 1000,
        type=conventions.kind(attributes),
        level=text("langfuse.observation.level") or ("ERROR" if failed else "DEFAULT"),
        status_message=text("langfuse.observation.status_message") or span.status.message,
        environment=environment_name(environment),
        session_id=text("langfuse.session.id") or text("session.id") or text("gen_ai.conversation.id"),
        user_id=text("langfuse.user.id") or text("user.id"),
        version=text("langfuse.version"),
        experiment_id=text("langfuse.experiment.id"),
        experiment_name=text("langfuse.experiment.name"),
        dataset_id=text("langfuse.experiment.dataset.id"),
        item_id=text("langfuse.experiment.item.id"),
        attributes=attributes,
        origin=origin,
    )


def _attributes(pairs: Iterable[Any]) -> Json:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: Any) -> Any:
    match value.WhichOneof("value"):
        case None:
            return ""
        case "array_value":
            return [_value(each) for each in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.hex()
        case kind:
            return getattr(value, kind)
