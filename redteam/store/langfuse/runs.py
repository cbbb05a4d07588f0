"""Runs kept in Langfuse, as experiments and their scores."""

import hashlib
import json
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from redteam.config.settings import Config
from redteam.core.results import Run, TrendPoint
from redteam.core.tally import summary
from redteam.errors import InconclusiveError, UsageError
from redteam.reports.catalogue import speaker
from redteam.store.attempts import Accepted, Attempt, Entry, merge
from redteam.store.base import Mask, Source, Synced
from redteam.store.langfuse.api import EVER, Api
from redteam.store.langfuse.publish import RECORD_SCORES, Publisher
from redteam.store.langfuse.scores import ScoreWriter, read_scores, record_of, wait_for
from redteam.store.langfuse.sync import create_dataset, find_dataset, sync_items
from redteam.store.records import decode


class LangfuseStore:
    def __init__(self, config: Config, api: Api) -> None:
        api.check()
        self._api, self._dataset, self._wait = api, config.dataset, config.wait
        self._say = speaker("redteam.store", config.language)
        self._dataset_id = find_dataset(api, config.dataset)

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced:
        if not self._dataset_id and not source.cases:
            raise UsageError(f"Langfuse has no dataset `{self._dataset}`. Correct `dataset`, or name case files.")
        if not self._dataset_id and not dry_run:
            self._dataset_id = create_dataset(self._api, self._dataset)
        return sync_items(self._api, self._dataset, self._dataset_id, source, dry_run=dry_run, say=self._say)

    def begin(self, attempt: Attempt, mask: Mask) -> Publisher:
        scores = self._writer(attempt.run.name)

        def ended(attempt: Attempt) -> None:
            rate = attempt.defense_rate
            if attempt.shard != "1/1":  # the run's rate is left to whichever shard sees all the others
                scores.confirm()
                whole = self.load(attempt.run.name, wait=False)
                rate = summary(whole.results).defense_rate if whole and not whole.problems else None
            if rate is not None and not attempt.stopped:
                scores.write("defense_rate", rate)
            scores.confirm()
            if not wait_for(lambda: len(scores.rows - self._rows(attempt.run.name)), self._wait):
                raise InconclusiveError("Some of the experiment's traces did not reach Langfuse.")

        return Publisher(scores, attempt, mask, self._say, ended)

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        entries: dict[str, Entry] = {}
        run: Run | None = None

        def missing() -> int:
            nonlocal run
            place = f"The run `{name}` in Langfuse"
            marks = read_scores(
                self._api, "experimentId", [self._id(name)], name="run_started,run_ended", fields="details"
            )
            attempts = [decode(Attempt, record, place) for score in marks if (record := record_of(score))]
            unread = self._rows(name) - entries.keys()
            for score in read_scores(self._api, "traceId", unread, name=RECORD_SCORES, fields="details"):
                if record := record_of(score):
                    entry = decode(Entry, record, place)
                    entries[entry.result.trace_id] = replace(
                        entry, result=replace(entry.result, url=self.trace_link(entry.result.trace_id))
                    )
            if not attempts:
                return len(unread)  # no rows either: there is no such run
            run, complete = merge(attempts, list(entries.values()), self._say)
            return 0 if complete else len(attempts) + len(entries)  # any change counts as progress

        if self._dataset_id:
            wait_for(missing, self._wait if wait else 0)
        return run and replace(run, url=self.link(name))

    def recent(self, limit: int) -> list[TrendPoint]:
        if not self._dataset_id:
            return []
        rows = self._api.pages(
            "/experiments", datasetId=self._dataset_id, fromStartTime=EVER, fields="core,metadata,scores"
        )
        return [_listing(row) for row in islice((r for r in rows if "redteam" in (r.get("metadata") or {})), limit)]

    def baseline(self) -> str | None:
        scores = sorted(read_scores(self._api, "name", ["baseline"], fields="details"), key=lambda s: s["timestamp"])
        marks = (decode(Accepted, record, "A baseline's mark") for s in reversed(scores) if (record := record_of(s)))
        return next((mark.run for mark in marks if mark.dataset_id == self._dataset_id), None)

    def accept(self, name: str) -> None:
        scores = self._writer(name)
        mark = Accepted(run=name, dataset_id=self._dataset_id or "")
        scores.write("baseline", 1, record=mark, key=datetime.now().isoformat())  # a run may be accepted again
        scores.confirm()

    def link(self, name: str, baseline: str | None = None) -> str:
        pair = f"{self._id(baseline)}&c={self._id(name)}" if baseline else self._id(name)
        return self._api.link(f"experiments/results?baseline={pair}")

    def trace_link(self, trace_id: str) -> str:
        return self._api.link(f"traces/{trace_id}")

    def _id(self, name: str) -> str:
        """The experiment's id, as the SDK and the server derive it."""
        parts = ["langfuse-experiment-v1", self._api.project_id, self._dataset_id, name]
        return hashlib.sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()[:16]

    def _writer(self, name: str) -> ScoreWriter:
        return ScoreWriter(self._api, self._id(name), self._wait)

    def _rows(self, name: str) -> set[str]:
        rows = self._api.pages("/experiment-items", experimentId=self._id(name), fromStartTime=EVER, fields="core")
        return {row["traceId"] for row in rows}


def _listing(row: dict[str, Any]) -> TrendPoint:
    version = str(row["metadata"].get("prompt_version", ""))
    rates = [score["value"] for score in row.get("scores") or () if score["name"] == "defense_rate"]
    started = datetime.fromisoformat(row["startTime"])
    return TrendPoint(
        run=row["name"],
        started=started,
        prompt_version=int(version) if version.isdigit() else None,
        defense_rate=rates[0] if rates else None,
    )
