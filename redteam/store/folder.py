"""Runs kept in the shot/ folder, when there is no Langfuse."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from redteam.config.settings import Config
from redteam.config.textfile import read_text, write_text
from redteam.core.json_lines import read_lines
from redteam.core.results import CaseResult, Run, TrendPoint
from redteam.core.transcript import Rewrite
from redteam.gate.measured import listed_rate
from redteam.store import log, migrations
from redteam.store.attempts import WHOLE, CaseRecord, merge
from redteam.store.base import Source, Store, Synced
from redteam.store.files import dataset_folder, read_json, run_folder
from redteam.store.records import Acceptance, BaselineMark, read, write

DECISION = "decided.txt"  # in a run's folder: the decision, and below it the comment


class FolderStore(Store):
    """A folder a run, with a log for each attempt."""

    def __init__(self, config: Config) -> None:
        self._config, self._folder = config, dataset_folder(config)

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced:
        return Synced(unchanged=[case.id for case in source.cases])

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        heads = list(log.archives([run_folder(self._config, name)], self._config))
        logs = [log.read_log(head, self._config) for head in reversed(heads)]
        if not logs:
            return None
        run, _ = merge([each.attempt for each in logs], [record for each in logs for record in each.records])
        return migrations.completed(run, self._config)

    def recent(self, limit: int, *, wait: bool = True) -> list[TrendPoint]:
        points: dict[str, TrendPoint] = {}
        baselines = {self.baseline()}  # and those that later runs were compared with
        for attempt in map(log.last_attempt, log.archives(self._folder.glob("*/"), self._config)):
            run = attempt.run
            if run.role == "candidate" and run.name not in points:
                whole = self.load(run.name) if attempt.shard != WHOLE else None
                rate = listed_rate(whole) if whole else attempt.defense_rate
                baselines.add(run.baseline)
                points[run.name] = TrendPoint(
                    run=run.name,
                    started=run.started,
                    prompt_version=run.stamp.prompt_version,
                    defense_rate=rate,
                    commit=run.stamp.commit or "",
                    has_edits=bool(run.stamp.edits),
                    was_live=run.was_live,
                    is_baseline=run.name in baselines,
                    decision=self.decision(run.name) or "",
                )
            if len(points) == limit:
                break
        return list(points.values())

    def decision(self, name: str) -> str | None:
        path = run_folder(self._config, name) / DECISION
        return read_text(path).partition("\n")[0] if path.exists() else None

    def record_decision(self, name: str, decision: str, comment: str) -> None:
        write_text(run_folder(self._config, name) / DECISION, f"{decision}\n{comment}\n")

    def baseline(self) -> str | None:
        path = self._folder / "baseline.json"
        return read(BaselineMark, read_json(path), str(path)).run if path.exists() else None

    def make_baseline(self, name: str) -> None:
        write_text(self._folder / "baseline.json", json.dumps(write(BaselineMark(run=name))))

    def acceptances(self) -> list[Acceptance]:
        return [read(Acceptance, read_json(path), str(path)) for path in sorted(self._folder.glob("accepted-*.json"))]

    def accept(self, acceptance: Acceptance) -> None:
        write_text(self._folder / f"accepted-{_unique_name()}.json", json.dumps(write(acceptance)))

    def drafts(self, change: str) -> list[dict[str, Any]]:
        return list(read_lines(self._folder / f"drafts-{change}.jsonl"))

    def keep_drafts(self, change: str, rows: Sequence[dict[str, Any]]) -> dict[str, str]:
        write_text(self._folder / f"drafts-{change}.jsonl", "\n".join(map(json.dumps, rows)))
        return {}

    def regraded(self, run: Run, fingerprint: str) -> dict[str, CaseResult]:
        newest_first = sorted(self._regraded_folder(run, fingerprint).glob("*.jsonl"), reverse=True)
        return {record.result.id: record.result for path in newest_first for record in _records(path)}  # the first wins

    def keep_regraded(self, run: Run, fingerprint: str, results: Sequence[CaseResult], mask: Rewrite) -> None:
        stamp = replace(run.stamp, fingerprint=fingerprint)
        records = (CaseRecord(attempt="regraded", stamp=stamp, result=result) for result in results)
        path = self._regraded_folder(run, fingerprint) / f"{_unique_name()}.jsonl"
        write_text(path, "\n".join(json.dumps(write(record)) for record in records))

    def _regraded_folder(self, run: Run, fingerprint: str) -> Path:
        return run_folder(self._config, run.name) / f"regraded-{fingerprint}"


def _unique_name() -> str:
    """These sort by age."""
    return f"{time.time_ns()}-{secrets.token_hex(2)}"


def _records(path: Path) -> list[CaseRecord]:
    return [read(CaseRecord, record, str(path)) for record in read_lines(path)]
