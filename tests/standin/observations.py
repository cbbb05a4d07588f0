"""Reading spans back, through `/v2/observations`."""

import json

from . import conventions
from .filters import span_filter
from .legacy import require_v4
from .otel import Span
from .paging import cursor_of, cursor_page, scan
from .project import PROJECT_ID, Json, Project
from .values import iso, parse_if_json
from .wire import Request, invalid, route

PARAMETERS = {
    "name": "name",
    "type": "type",
    "level": "level",
    "version": "version",
    "userId": "user_id",
    "traceId": "trace_id",
    "sessionId": "session_id",
    "parentObservationId": "parent_id",
}
COLUMNS = PARAMETERS | {"id": "id", "environment": "environment", "startTime": "start", "endTime": "end"}
METADATA_CUT = 200


@route("GET", "/v2/observations")
def list_observations(project: Project, request: Request) -> Json:
    require_v4(project, "observations v2")
    query = request.query
    limit = query.count("limit", 50, 1000)
    if query.get("parseIoAsJson") == "true":
        raise invalid("parseIoAsJson", "parseIoAsJson=true is no longer supported on the v2 observations endpoint.")
    # Unlike the other reads, these take one value each: a comma is part of it.
    wanted = {attribute: query.get(name) for name, attribute in PARAMETERS.items() if query.get(name)}
    environments, root = query.csv("environment"), query.choice("isRootObservation", ("true", "false"))
    passes = span_filter(query, COLUMNS)

    def matches(span: Span) -> bool:
        return (
            all(getattr(span, attribute) == value for attribute, value in wanted.items())
            and (not environments or span.environment in environments)
            and (root is None or _is_root(span) == (root == "true"))
            and passes(span)
        )

    line = next(((kind, wanted[f"{kind}_id"]) for kind in ("trace", "session") if f"{kind}_id" in wanted), ("all",))
    entries = scan(project.spans, [line], query.time("fromStartTime"), query.time("toStartTime"), cursor_of(query))
    spans, meta = cursor_page((entry for entry in entries if matches(entry[1])), limit)
    groups, expanded = query.csv("fields") or {"basic"}, query.csv("expandMetadata")
    return {"data": [_observation(project, span, groups, expanded) for span in spans], "meta": meta}


def _is_root(span: Span) -> bool:
    return span.parent_id is None or span.text("internal.is_app_root") == "true"


def _observation(project: Project, span: Span, groups: set[str], expanded: set[str]) -> Json:
    shown = {
        "id": span.id,
        "traceId": span.trace_id,
        "startTime": iso(span.start),
        "endTime": iso(span.end),
        "projectId": PROJECT_ID,
        "parentObservationId": span.parent_id,
        "type": span.type,
        **dict.fromkeys(("modelId", "inputPrice", "outputPrice", "totalPrice")),
    }
    if "basic" in groups:
        shown |= {
            "name": span.name,
            "level": span.level,
            "statusMessage": span.status_message,
            "version": span.version,
            "environment": span.environment,
            "userId": span.user_id,
            "sessionId": span.session_id,
            "isRootObservation": _is_root(span),
            "bookmarked": False,
            "public": False,
        }
    if groups & {"basic", "metrics"}:
        shown |= {"latency": (span.end // 1000 - span.start // 1000) / 1000, "timeToFirstToken": None}
    if "time" in groups:
        first_token = span.text("observation.completion_start_time").strip('"') or None
        shown |= {"completionStartTime": first_token, "createdAt": iso(span.end), "updatedAt": iso(span.end)}
    if "io" in groups:
        shown |= conventions.input_and_output(span.attributes)
    if "metadata" in groups:
        shown["metadata"] = {
            key: parse_if_json(value if key in expanded or "io" in groups else value[:METADATA_CUT])
            for key, value in span.metadata.items()
        }
    if "model" in groups:
        parameters = parse_if_json(span.text("observation.model.parameters")) or {}
        parameters = {k: v if type(v) in (str, int, float) else json.dumps(v) for k, v in parameters.items()}
        shown |= {"model": conventions.model(span.attributes), "internalModelId": "", "modelParameters": parameters}
    if "usage" in groups:
        usage = parse_if_json(span.text("observation.usage_details")) or {}
        counts = {key: value for key, value in usage.items() if isinstance(value, int)}
        shown |= {"usageDetails": counts, "costDetails": {}, "totalCost": 0}
    if "prompt" in groups:
        name, version = span.text("observation.prompt.name"), int(span.text("observation.prompt.version") or 0)
        prompt_id = next((each["id"] for each in project.prompts.get(name, []) if each["version"] == version), "")
        shown |= {"promptId": prompt_id, "promptName": name, "promptVersion": version or None}
    if "trace_context" in groups:
        tags = span.attributes.get("langfuse.trace.tags", [])
        shown |= {"tags": tags, "release": span.text("release"), "traceName": span.text("trace.name")}
    return shown
