"""The one writer of our scores. A write counts once it has been read back.

The SDK's queue is no use here: it reports no failure, and SDK 5 loses every score on a server before 4.59.
"""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

from redteam.core.hashing import digest
from redteam.errors import InconclusiveError, RedteamError
from redteam.store.langfuse.api import WORKERS, Api

Score = dict[str, Any]
Row = tuple[str, str]  # of an experiment: its trace id and observation id


class ScoreWriter:
    def __init__(self, api: Api, experiment_id: str, wait: float) -> None:
        self._api, self._experiment_id, self._wait = api, experiment_id, wait
        self._pool = ThreadPoolExecutor(WORKERS)
        self.rows: set[str] = set()  # the trace ids that were scored
        self._unconfirmed: dict[str, Score] = {}
        self._sending: list[Future[None]] = []
        self._failure: RedteamError | None = None

    def write(
        self,
        name: str,
        value: float,
        *,
        comment: str = "",
        record: dict[str, Any] | None = None,
        row: Row | None = None,
        key: object = None,
    ) -> None:
        """Score a row, or else the run. `key` tells scores of one name apart."""
        if self._failure:
            raise self._failure
        subject = _subject(row) if row else {"datasetRunId": self._experiment_id}
        score = {
            "id": _score_id(name, subject, key),
            "name": name,
            "value": value,
            "dataType": "NUMERIC",
            "comment": comment or None,
            # Nested, since Langfuse parses metadata strings at the top level: `007` would not come back.
            "metadata": {"redteam": record} if record else None,
            "environment": "sdk-experiment",
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            **subject,
        }
        self.rows.update(row[:1] if row else ())
        self._unconfirmed[str(score["id"])] = score
        self._sending.append(self._pool.submit(self._send, score))

    def confirm(self) -> None:
        """Return once every score is readable. Langfuse may acknowledge one and drop it, so each gets a second try."""
        for last_try in (False, True):
            for sending in self._sending:
                sending.result()
            if self._failure:
                raise self._failure
            if wait_for(self._missing, self._wait / 2):
                return
            if not last_try:
                self._sending = [self._pool.submit(self._send, score) for score in self._unconfirmed.values()]
        raise InconclusiveError(
            f"Langfuse accepted {len(self._unconfirmed)} scores but did not show them within {self._wait:g} s. "
            "Check its worker, or raise `wait`."
        )

    def _send(self, score: Score) -> None:
        try:
            if not self._failure:
                self._api.post("/scores", score)
        except RedteamError as error:
            self._failure = error

    def _missing(self) -> int:
        for score in read_scores(self._api, "id", list(self._unconfirmed)):
            self._unconfirmed.pop(score["id"], None)
        return len(self._unconfirmed)


def read_scores(api: Api, key: str, values: Collection[str], **params: str) -> Iterator[Score]:
    """Scores whose `key` is one of `values`. No values, no request: an empty filter would match every score."""
    ordered = list(values)
    chunks = (",".join(ordered[start : start + 100]) for start in range(0, len(ordered), 100))
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(lambda chunk: list(api.pages("/v3/scores", **{key: chunk}, **params)), chunks):
            yield from scores


def read_records(api: Api, key: str, values: Collection[str], **params: str) -> list[Any]:
    """Our records in those scores, oldest first. Other people's scores, such as a reviewer's, have none."""
    scores = sorted(read_scores(api, key, values, fields="details", **params), key=lambda score: score["timestamp"])
    ours = (score.get("metadata") for score in scores if score.get("source") == "API")
    return [metadata["redteam"] for metadata in ours if isinstance(metadata, dict) and metadata.get("redteam")]


def row_score_id(name: str, row: Row, key: object) -> str:
    return _score_id(name, _subject(row), key)


def _score_id(name: str, subject: dict[str, str], key: object) -> str:
    return f"{name}-{digest(subject, key)}"


def _subject(row: Row) -> dict[str, str]:
    return {"traceId": row[0], "observationId": row[1]}


def wait_for(missing: Callable[[], int], patience: float) -> bool:
    """Poll until `missing()` is 0, or has not changed for `patience` seconds."""
    last, pause, deadline = None, 0.1, 0.0
    while count := missing():
        if count != last:
            last, deadline = count, time.monotonic() + patience
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 1.0)
    return True
