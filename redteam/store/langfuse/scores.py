"""The one writer of our scores. A write counts once it has been read back.

The SDK's queue is no use here: it reports no failure, and SDK 5 loses every score on a server before 4.59.
"""

import json
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

from redteam.core.hashing import digest
from redteam.core.threads import each
from redteam.errors import InconclusiveError, RedteamError
from redteam.store.langfuse.api import ARRAYS_OF_SCORES, PAGE, Api

Score = dict[str, Any]
Row = tuple[str, str]  # of an experiment: its trace id and observation id

BATCH, BATCH_BYTES = 100, 950_000  # the server takes 1 MB
LINGER = 0.25  # seconds for which a score waits for others to share its request
CONNECTIONS = 4
LONGEST_COMMENT = 4000  # characters. A record has the whole reason.


class ScoreWriter:
    def __init__(self, api: Api, experiment_id: str, wait: float, configs: Mapping[str, str]) -> None:
        """`configs` has the id of a score config for some of the names."""
        self._api, self._experiment_id, self._wait, self._configs = api, experiment_id, wait, configs
        self._pool = ThreadPoolExecutor(CONNECTIONS)
        self._lock, self._hurry = threading.Lock(), threading.Event()
        self._queued: list[Score] = []
        self._sending: list[Future[None]] = []
        self._unconfirmed: dict[str, Score] = {}  # oldest first
        self._failure: RedteamError | None = None
        self.rows: set[str] = set()  # the trace ids that were scored
        self.read_back: dict[str, Any] = {}  # by trace id, the record of each row as the server returned it

    def write(
        self,
        name: str,
        value: float | str,
        *,
        comment: str = "",
        record: dict[str, Any] | None = None,
        row: Row | None = None,
        key: object = None,
        timestamp: str | None = None,
    ) -> None:
        """Score a row, or else the run. `key` tells scores of one name apart. An update needs the old `timestamp`."""
        if self._failure:
            raise self._failure
        subject = _subject(row) if row else {"datasetRunId": self._experiment_id}
        score = {
            "id": _score_id(name, subject, key),
            "name": name,
            "value": value,
            "dataType": "CATEGORICAL" if isinstance(value, str) else "NUMERIC",
            "configId": self._configs.get(name),
            "comment": comment[:LONGEST_COMMENT] or None,
            # Nested, since Langfuse parses metadata strings at the top level: `007` would not come back.
            "metadata": {"redteam": record} if record else None,
            "environment": "sdk-experiment",
            "timestamp": timestamp or self._api.now(),
            **subject,
        }
        self.rows.update(row[:1] if row else ())
        self._enqueue(score)

    def flush(self) -> None:
        """Return once the server has acknowledged every score."""
        self._hurry.set()
        while self._sending:
            self._sending.pop().result()
        self._hurry.clear()
        if self._failure:
            raise self._failure

    def confirm(self) -> None:
        """Return once every score is readable. Langfuse may acknowledge one and drop it, so each gets a second try."""
        for last_try in (False, True):
            self.flush()
            if wait_for(self._missing, self._wait / 2):
                return
            if not last_try:
                for score in list(self._unconfirmed.values()):
                    self._enqueue(score | {"configId": None})  # a config that someone archived drops its scores
        raise InconclusiveError(
            f"Langfuse accepted {len(self._unconfirmed)} scores but did not show them within {self._wait:g} s. "
            "Check its worker, or raise `wait`."
        )

    def _enqueue(self, score: Score) -> None:
        with self._lock:
            self._unconfirmed[score["id"]] = score
            self._queued.append(score)
            if len(self._queued) == 1:
                self._sending.append(self._pool.submit(self._send_queued))

    def _send_queued(self) -> None:
        self._hurry.wait(LINGER)
        with self._lock:
            scores, self._queued = self._queued, []
        try:
            for batch in _batches(scores):
                if not self._failure:
                    post_scores(self._api, batch)
        except RedteamError as error:
            self._failure = error

    def _missing(self) -> int:
        """Scores show in about the order of their sending, so a poll asks for more only if the oldest have come."""
        count = PAGE
        while asked := list(islice(self._unconfirmed, count)):
            for score in read_scores(self._api, "id", asked, fields="details"):
                self._take(score)
            if not self._unconfirmed.keys().isdisjoint(asked):
                break
            count = PAGE * CONNECTIONS
        return len(self._unconfirmed)

    def _take(self, score: Score) -> None:
        sent = self._unconfirmed.get(score["id"])
        is_outdated = sent and sent["dataType"] == "CATEGORICAL" and sent["value"] != score["value"]
        if sent and not is_outdated:
            del self._unconfirmed[score["id"]]
            if "traceId" in sent and (record := _record(score)):
                self.read_back[sent["traceId"]] = record


def post_scores(api: Api, scores: Sequence[Score]) -> None:
    """In one request, as this server takes them."""
    if api.is_at_least(ARRAYS_OF_SCORES):
        answer = api.post("/scores", scores)
    else:
        # The server skips an event id that it has seen, and lets the latest event win.
        events = ({"id": uuid.uuid4().hex, "type": "score-create", "timestamp": api.now(), "body": s} for s in scores)
        answer = api.post("/ingestion", {"batch": list(events)})
    if errors := answer.get("errors"):
        raise InconclusiveError(f"Langfuse rejected {len(errors)} scores: {json.dumps(errors[0])[:300]}")


def read_scores(api: Api, key: str, values: Collection[str], **params: str) -> Iterator[Score]:
    """Scores whose `key` is one of `values`. No values, no request: an empty filter would match every score."""
    ordered = list(values)
    chunks = [",".join(ordered[start : start + PAGE]) for start in range(0, len(ordered), PAGE)]
    return chain(*each(lambda chunk: list(api.pages("/v3/scores", **{key: chunk}, **params)), chunks, CONNECTIONS))


def read_records(api: Api, key: str, values: Collection[str], **params: str) -> list[Any]:
    """Our records in those scores, oldest first."""
    scores = sorted(read_scores(api, key, values, fields="details", **params), key=lambda score: score["timestamp"])
    return list(filter(None, map(_record, scores)))


def row_score_id(name: str, row: Row, key: object) -> str:
    return _score_id(name, _subject(row), key)


def wait_for(missing: Callable[[], int], patience: float) -> bool:
    """Poll until `missing()` is 0, or has not changed for `patience` seconds. The longer nothing comes, the slower."""
    last, since = None, 0.0
    while count := missing():
        if count != last:
            last, since = count, time.monotonic()
        waited = time.monotonic() - since
        if waited >= patience:
            return False
        time.sleep(min(0.2 + waited / 30, 3))
    return True


def _record(score: Score) -> Any:
    """Other people's scores, such as a reviewer's, have none."""
    metadata = score.get("metadata")
    record = metadata.get("redteam") if score.get("source") == "API" and isinstance(metadata, dict) else None
    return record if isinstance(record, dict) else None


def _batches(scores: Iterable[Score]) -> Iterator[list[Score]]:
    batch: list[Score] = []
    filled = 0
    for score in scores:
        size = len(json.dumps(score))
        if batch and (len(batch) == BATCH or filled + size > BATCH_BYTES):
            yield batch
            batch, filled = [], 0
        batch.append(score)
        filled += size
    if batch:
        yield batch


def _score_id(name: str, subject: dict[str, str], key: object) -> str:
    return f"{name}-{digest(subject, key)}"


def _subject(row: Row) -> dict[str, str]:
    return {"traceId": row[0], "observationId": row[1]}
