"""Experiments and their rows, both derived from spans at the time of reading."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Mapping

from .datasets import get_item
from .filters import span_filter
from .legacy import add_to_run, require_v4
from .otel import Span
from .paging import cursor_of, cursor_page, scan
from .project import PROJECT_ID, Json, Project
from .score_reads import current_scores, show_score
from .values import compact, iso, new_record, now, parse_time
from .wire import Fields, Request, invalid, route

RUN_COLUMNS = {"id": "experiment_id", "name": "experiment_name", "datasetId": "dataset_id"}
ROW_COLUMNS = {
    "experimentId": "experiment_id",
    "experimentName": "experiment_name",
    "experimentItemId": "item_id",
    "datasetId": "dataset_id",
}
ROW_GROUPS = ("core", "dataset", "io", "metadata", "itemMetadata", "experimentMetadata", "scores")
DAY = 24 * 3600 * 10**6


@route("POST", "/dataset-run-items")
def link_item(project: Project, request: Request) -> Json:
    """In `events_only` this stores nothing: it only tells SDK 4 which experiment id to put on its spans."""
    body = request.body
    name = body.text("runName", required=True)
    if not (body.get("traceId") or body.get("observationId")):
        raise invalid("traceId", "observationId or traceId must be provided")
    item = get_item(project, request, body.text("datasetItemId", required=True))
    seed = compact(["langfuse-experiment-v1", PROJECT_ID, item["datasetId"], name])
    link = new_record(
        datasetRunId=hashlib.sha256(seed.encode()).hexdigest()[:16],
        datasetRunName=name,
        datasetItemId=item["id"],
        traceId=body.get("traceId"),
        observationId=body.get("observationId"),
    )
    is_stored = project.knobs.write_mode == "dual" or not project.knobs.at_least(4)
    return add_to_run(project, item, link, body) if is_stored else link


@route("GET", "/experiments")
def list_experiments(project: Project, request: Request) -> Json:
    require_v4(project, "experiments")
    query = request.query
    window = query.time("fromStartTime", required=True), query.time("toStartTime")
    groups, limit = query.groups(("core", "metadata", "scores")), query.count("limit", 50, 100)
    matches, before = _matcher(query, RUN_COLUMNS), cursor_of(query)
    # The window applies to spans, so a run that straddles it is shown in part.
    newest = (
        next(project.spans["experiment", run_id].newest_first(*window), None)
        for run_id, span in project.experiments.items()
        if matches(span)
    )
    entries = sorted((entry for entry in newest if entry and (not before or entry[0] < before)), key=lambda e: e[0])
    page, meta = cursor_page(reversed(entries), limit)
    runs = [_experiment(project, span.experiment_id, window, groups) for span in page]
    if "scores" in groups:
        for run in runs:
            run["scores"] = _embedded(current_scores(project, [("datasetRunId", run["id"])]), page, query)
    return {"data": runs, "meta": meta}


@route("GET", "/experiment-items")
def list_rows(project: Project, request: Request) -> Json:
    require_v4(project, "experiment items")
    query = request.query
    window = query.time("fromStartTime", required=True), query.time("toStartTime")
    groups, limit = query.groups(ROW_GROUPS, ["dataset"]), query.count("limit", 50, 100)
    matches = _matcher(query, ROW_COLUMNS)
    lines = [("rows", run_id) for run_id in query.csv("experimentId")] or [("rows",)]
    entries = scan(project.spans, lines, *window, cursor_of(query))
    page, meta = cursor_page((entry for entry in entries if matches(entry[1])), limit)
    rows = [_row(span, groups) for span in page]
    if "scores" in groups:
        # Joined by trace, so rows that share one each get the scores of all.
        subjects = {None, *(span.id for span in page)}
        for row in rows:
            scores = current_scores(project, [("traceId", row["traceId"])])
            row["scores"] = _embedded((score for score in scores if score["observationId"] in subjects), page, query)
    return {"data": rows, "meta": meta}


def _matcher(query: Fields, columns: Mapping[str, str]) -> Callable[[Span], bool]:
    wanted = {attribute: values for name, attribute in columns.items() if (values := query.csv(name))}
    passes = span_filter(query, columns)
    return lambda span: all(getattr(span, attribute) in values for attribute, values in wanted.items()) and passes(span)


def _embedded(scores: Iterable[Json], page: list[Span], query: Fields) -> list[Json]:
    """Scores as they appear inside a row: no comment, no metadata, and only those dated near the page's rows."""
    since, until = page[-1].start - DAY, min(now(), page[0].start + DAY)
    near = (score for score in scores if since <= score["timestamp"] < until)
    return [show_score(score, {"subject"}) for score in itertools.islice(near, query.count("scoreLimit", 50, 50))]


def _experiment(project: Project, run_id: str, window: tuple, groups: set[str]) -> Json:
    spans = [span for _, span in scan(project.spans, [("experiment", run_id)], *window)]
    # Langfuse takes these from any one span, and only some spans carry the description.
    some = project.experiments[run_id]
    run = {
        "id": run_id,
        "name": some.experiment_name,
        "description": some.text("experiment.description"),
        "startTime": iso(spans[-1].start),
        "endTime": iso(max(span.end for span in spans)),
        "itemCount": sum(1 for _ in scan(project.spans, [("rows", run_id)], *window)),
        "datasetId": some.dataset_id or None,
    }
    if "metadata" in groups:
        run["metadata"] = some.flat("experiment.metadata")
    return run


def _row(span: Span, groups: set[str]) -> Json:
    row = {
        "id": span.id,
        "traceId": span.trace_id,
        "startTime": iso(span.start),
        "endTime": iso(span.end),
        "level": span.level,
        "environment": span.environment,
        "experimentId": span.experiment_id,
        "experimentName": span.experiment_name,
        "experimentItemId": span.item_id,
    }
    if "dataset" in groups:
        version = span.text("experiment.item.version")
        row["experimentDatasetId"] = span.dataset_id or None
        row["experimentItemVersion"] = iso(parse_time(version)) if version else None
    if "io" in groups:
        row["input"] = span.text("observation.input")
        row["output"] = span.text("observation.output")
        row["expectedOutput"] = span.text("experiment.item.expected_output")
    if "metadata" in groups:
        row["metadata"] = span.metadata
    if "itemMetadata" in groups:
        row["experimentItemMetadata"] = span.flat("experiment.item.metadata")
    if "experimentMetadata" in groups:
        row["experimentMetadata"] = span.flat("experiment.metadata")
        row["experimentDescription"] = span.text("experiment.description")
    return row
