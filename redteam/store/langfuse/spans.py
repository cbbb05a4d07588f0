"""Find the spans that a service wrote, for many trials at once."""

import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from redteam.core.scope import TRIAL_SPAN
from redteam.core.threads import each
from redteam.store.langfuse.api import WORKERS, Api

IDS_A_QUERY = 100  # which keeps its address under the 8 kB that proxies allow
CLOCK_ERROR = timedelta(days=1)  # that a service may have. Without a bound, the server reads its whole table.
WHOLE = "core,basic,time,io,metadata,model,usage,prompt"  # beside `io`, the metadata is not cut

Row = dict[str, Any]


def list_spans(api: Api, trace_ids: Collection[str], session_ids: Collection[str], since: int) -> list[Row]:
    """Those with either id, and without their content. `since` is in nanoseconds."""
    filters = [*_filters("traceId", trace_ids), *_filters("sessionId", session_ids)]
    return _rows(api, filters, since, fields="core,basic", limit=1000)


def whole_spans(api: Api, trace_ids: Collection[str], since: int) -> list[Row]:
    return _rows(api, list(_filters("traceId", trace_ids)), since, fields=WHOLE, limit=250)


def _filters(column: str, wanted: Collection[str]) -> Iterator[str]:
    ids, any_of = sorted(wanted), {"type": "stringOptions", "column": column, "operator": "any of"}
    for start in range(0, len(ids), IDS_A_QUERY):
        yield json.dumps([any_of | {"value": ids[start : start + IDS_A_QUERY]}], separators=(",", ":"))


def _rows(api: Api, filters: list[str], since: int, **params: str | int) -> list[Row]:
    """Less our own span of each trial, which is in the same session. A row may come twice."""
    earliest = datetime.fromtimestamp(since // 10**9, UTC) - CLOCK_ERROR
    params["fromStartTime"] = earliest.strftime("%Y-%m-%dT%H:%M:%SZ")
    found = each(lambda one: list(api.pages("/v2/observations", filter=one, **params)), filters, WORKERS)
    return [row for rows in found for row in rows if row.get("name") != TRIAL_SPAN]
