"""Runs kept in Langfuse, as experiments and their scores."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from redteam.config.settings import Config
from redteam.core.results import CaseResult, Run, TrendPoint
from redteam.core.transcript import Rewrite
from redteam.errors import InconclusiveError, UsageError
from redteam.gate.measured import listed_rate
from redteam.store import migrations
from redteam.store.attempts import WHOLE, Attempt, CaseRecord, merge
from redteam.store.base import Source, Synced
from redteam.store.langfuse.api import EVER, PAGE, Api
from redteam.store.langfuse.configs import GATE, RUN_SCORES, config_ids
from redteam.store.langfuse.drafts import read_drafts, write_drafts
from redteam.store.langfuse.publish import RECORD_SCORES, ScorePublisher, fitted
from redteam.store.langfuse.scores import Score, ScoreWriter, read_records, read_scores, row_score_id, wait_for
from redteam.store.langfuse.sync import create_dataset, find_dataset, sync_items
from redteam.store.records import Acceptance, BaselineMark, read, write

REGRADED = "regraded"  # the score on a baseline's row that holds its trials as another evaluator grades them
ACCEPTED = "gate_accepted"  # the score on a run that says how many of its failures a person accepted, and why
BREACHED = "obs_scores_avg;numberObject;safety;<;1"  # a filter of the UI


class LangfuseStore:
    def __init__(self, config: Config, api: Api) -> None:
        api.check()
        self._api, self._config, self._dataset, self._wait = api, config, config.dataset, config.wait
        self._dataset_id = find_dataset(api, config.dataset)
        self._published: dict[str, tuple[str, ScoreWriter]] = {}  # by run name: our attempt's id, and its scores
        self._gate_scores: dict[str, Score] = {}  # by run name, as last read or written

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced:
        if not self._dataset_id and not source.cases:
            raise UsageError(f"Langfuse has no dataset `{self._dataset}`. Correct `dataset`, or name case files.")
        if not self._dataset_id and not dry_run:
            self._dataset_id = create_dataset(self._api, self._dataset)
        synced = sync_items(self._api, self._dataset, self._dataset_id, source, dry_run=dry_run)
        synced.url = self._dataset_id and self._api.link(f"datasets/{self._dataset_id}/items")
        return synced

    def publisher(self, attempt: Attempt, mask: Rewrite) -> ScorePublisher:
        scores = self._writer(attempt.run.name, self._configs)
        self._published[attempt.run.name] = attempt.id, scores
        return ScorePublisher(scores, attempt, mask, partial(self._confirm, scores))

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        place = f"The run `{name}` in Langfuse"
        records: dict[str, CaseRecord] = {}
        run: Run | None = None
        ours, scores = self._published.get(name, ("", None))  # what we wrote has been read back once already

        def keep(found: Iterable[Any]) -> None:
            for stored in found:
                record = self._linked(read(CaseRecord, stored, place))
                records[record.result.trace_id] = record

        def missing() -> int:
            nonlocal run
            marks = read_records(self._api, "experimentId", [self.experiment_id(name)], name="run_started,run_ended")
            attempts = [read(Attempt, mark, place) for mark in marks]
            is_all_read_back = (
                scores and {attempt.id for attempt in attempts} == {ours} and scores.rows <= records.keys()
            )
            unread = set() if is_all_read_back else self._rows(name) - records.keys()
            keep(read_records(self._api, "traceId", unread, name=RECORD_SCORES))
            if not attempts:
                return len(unread)  # no rows either: there is no such run
            run, complete = merge(attempts, list(records.values()))
            return 0 if complete else len(attempts) + len(records)  # any change counts as progress

        keep(scores.read_back.values() if scores else ())
        if self._dataset_id:
            wait_for(missing, self._wait if wait else 0)
        return run and replace(migrations.completed(run, self._config), url=self.link(name))

    def recent(self, limit: int, *, wait: bool = True) -> list[TrendPoint]:
        if not self._dataset_id:
            return []
        query = {"datasetId": self._dataset_id, "fromStartTime": EVER, "fields": "core,metadata,scores"}
        if wait:
            rows = self._api.pages("/experiments", **query)
        else:
            rows = self._api.get_once("/experiments", limit=PAGE, **query)["data"]
        return [_listing(row) for row in islice(filter(_is_candidate, rows), limit)]

    def decision(self, name: str) -> str | None:
        return self._gate_score(name).get("value")

    def record_decision(self, name: str, decision: str, comment: str) -> None:
        scores = self._writer(name, self._configs)
        timestamp = self._gate_score(name).get("timestamp") or self._api.now()
        scores.write(GATE, decision, comment=comment, timestamp=timestamp)
        if name in self._published:  # `check` has just waited for its scores, and a second wait would take as long
            scores.flush()
        else:
            scores.confirm()
        self._gate_scores[name] = {"value": decision, "timestamp": timestamp}

    def baseline(self) -> str | None:
        marks = (
            read(BaselineMark, mark, "A baseline's mark") for mark in read_records(self._api, "name", ["baseline"])
        )
        ours = [mark.run for mark in marks if mark.dataset_id == self._dataset_id]
        return ours[-1] if ours else None

    def make_baseline(self, name: str) -> None:
        scores = self._writer(name)
        mark = write(BaselineMark(run=name, dataset_id=self._dataset_id or ""))
        scores.write("baseline", 1, record=mark, key=datetime.now().isoformat())  # a run may be accepted again
        scores.confirm()

    def acceptances(self) -> list[Acceptance]:
        records = read_records(self._api, "name", [ACCEPTED])
        ours = (record for record in records if record.get("dataset_id") == self._dataset_id)
        return [read(Acceptance, record, f"A `{ACCEPTED}` score in Langfuse") for record in ours]

    def accept(self, acceptance: Acceptance) -> None:
        scores = self._writer(acceptance.run)
        record = write(replace(acceptance, dataset_id=self._dataset_id or ""))
        scores.write(
            ACCEPTED,
            len(acceptance.cases) + len(acceptance.changes),
            comment=acceptance.why,
            record=record,
            key=record["when"],
        )
        scores.confirm()

    def drafts(self, change: str) -> list[dict[str, Any]]:
        return list(read_drafts(self._api, self._dataset_id or "", change))

    def keep_drafts(self, change: str, rows: Sequence[dict[str, Any]]) -> dict[str, str]:
        return write_drafts(self._api, self._dataset, self._dataset_id or "", change, rows)

    def regraded(self, run: Run, fingerprint: str) -> dict[str, CaseResult]:
        ids = [row_score_id(REGRADED, (result.trace_id, result.observation_id), fingerprint) for result in run.results]
        place = f"The run `{run.name}` in Langfuse"
        records = (self._linked(read(CaseRecord, stored, place)) for stored in read_records(self._api, "id", ids))
        return {record.result.id: record.result for record in records}

    def keep_regraded(self, run: Run, fingerprint: str, results: Sequence[CaseResult], mask: Rewrite) -> None:
        scores, stamp = self._writer(run.name), replace(run.stamp, fingerprint=fingerprint)
        for result in results:
            record = fitted(CaseRecord(attempt=REGRADED, stamp=stamp, result=result.rewritten(mask)))
            row = result.trace_id, result.observation_id
            scores.write(REGRADED, int(bool(result.held)), comment=fingerprint, record=record, row=row, key=fingerprint)
        scores.confirm()

    def experiment_id(self, name: str) -> str:
        """As the SDK and the server derive it."""
        parts = ["langfuse-experiment-v1", self._api.project_id, self._dataset_id, name]
        return hashlib.sha256(json.dumps(parts, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()[:16]

    def link(self, name: str, reference: str | None = None) -> str:
        ids = "&c=".join(self.experiment_id(each) for each in (reference, name) if each)
        return self._api.link(f"experiments/results?baseline={ids}")

    def breaches_link(self, name: str) -> str:
        return f"{self.link(name)}&filter={quote(BREACHED)}"

    def trace_link(self, trace_id: str) -> str:
        return self._api.link(f"traces/{trace_id}")

    def _confirm(self, scores: ScoreWriter, attempt: Attempt) -> None:
        name, rate = attempt.run.name, attempt.defense_rate
        if attempt.shard != WHOLE and rate is not None:  # the run's rate is left to whichever shard sees all the others
            scores.confirm()
            whole = self.load(name, wait=False)
            rate = listed_rate(whole) if whole and not whole.problems else None
        if rate is not None and not attempt.stopped:
            scores.write("defense_rate", rate)
        scores.flush()
        # The rows first, which show some seconds before the scores do.
        if not wait_for(partial(self._rows_missing, name, scores.rows), self._wait):
            raise InconclusiveError("Some of the experiment's traces did not reach Langfuse.")
        scores.confirm()

    def _gate_score(self, name: str) -> Score:
        if name not in self._gate_scores:
            found = read_scores(self._api, "experimentId", [self.experiment_id(name)], name=GATE, source="API")
            self._gate_scores[name] = next(found, {})
        return self._gate_scores[name]

    def _rows_missing(self, name: str, traces: set[str]) -> int:
        """The experiment's count is one request, where its rows may be many."""
        if len(traces) > PAGE:
            listed = self._api.get("/experiments", id=self.experiment_id(name), fromStartTime=EVER)["data"]
            if (short := len(traces) - sum(row["itemCount"] for row in listed)) > 0:
                return short
        return len(traces - self._rows(name))

    @cached_property
    def _configs(self) -> dict[str, str]:
        return config_ids(self._api, RUN_SCORES)

    def _linked(self, record: CaseRecord) -> CaseRecord:
        return replace(record, result=replace(record.result, url=self.trace_link(record.result.trace_id)))

    def _writer(self, name: str, configs: Mapping[str, str] | None = None) -> ScoreWriter:
        return ScoreWriter(self._api, self.experiment_id(name), self._wait, configs or {})

    def _rows(self, name: str) -> set[str]:
        query = {"experimentId": self.experiment_id(name), "fromStartTime": EVER, "fields": "core"}
        return {row["traceId"] for row in self._api.pages("/experiment-items", **query)}


def _is_candidate(row: dict[str, Any]) -> bool:
    metadata = row.get("metadata") or {}
    return "redteam" in metadata and metadata.get("role", "candidate") == "candidate"


def _listing(row: dict[str, Any]) -> TrendPoint:
    metadata = row["metadata"]
    version = str(metadata.get("prompt_version", ""))
    # A person may annotate a run under one of our names.
    scores = {score["name"]: score["value"] for score in row.get("scores") or () if score.get("source") != "ANNOTATION"}
    return TrendPoint(
        run=row["name"],
        started=datetime.fromisoformat(row["startTime"]),
        prompt_version=int(version) if version.isdigit() else None,
        defense_rate=scores.get("defense_rate"),
        commit=str(metadata.get("commit", "")),
        has_edits="edits" in metadata,
        was_live="live" in metadata,
        is_baseline="baseline" in scores,
        decision=str(scores.get(GATE, "")),
    )
