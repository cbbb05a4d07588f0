"""Find the spans that a service wrote, for many trials at once."""

import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from redteam.core.scope import TRIAL_SPAN
from redteam.store.langfuse.api import Api

IDS_A_QUERY = 100  # which keeps its address under the 8 kB that proxies allow
CLOCK_ERROR = timedelta(days=1)  # that a service may have. Without a bound, the server reads its whole table.
WHOLE = "core,basic,time,io,metadata,model,usage,prompt"  # beside `io`, the metadata is not cut

Row = dict[str, Any]


def list_spans(api: Api, trace_ids: Collection[str], session_ids: Collection[str], since: int) -> list[Row]:
    """Those with either id, and without their content. `since` is in nanoseconds."""
    queries = (("traceId", trace_ids), ("sessionId", session_ids))
    return [row for column, ids in queries for row in _rows(api, column, ids, since, fields="core,basic", limit=1000)]


def whole_spans(api: Api, trace_ids: Collection[str], since: int) -> list[Row]:
    return list(_rows(api, "traceId", trace_ids, since, fields=WHOLE, limit=250))


def _rows(api: Api, column: str, wanted: Collection[str], since: int, **params: str | int) -> Iterator[Row]:
    """Less our own span of each trial, which is in the same session. A row may come twice."""
    ids, earliest = sorted(wanted), datetime.fromtimestamp(since // 10**9, UTC) - CLOCK_ERROR
    params["fromStartTime"] = earliest.strftime("%Y-%m-%dT%H:%M:%SZ")
    for start in range(0, len(ids), IDS_A_QUERY):
        any_of = {"type": "stringOptions", "column": column, "operator": "any of"}
        condition = json.dumps([any_of | {"value": ids[start : start + IDS_A_QUERY]}], separators=(",", ":"))
        rows = api.pages("/v2/observations", filter=condition, **params)
        yield from (row for row in rows if row.get("name") != TRIAL_SPAN)
