"""Runs kept in the shot/ folder, when there is no Langfuse."""

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from redteam.config.settings import Config
from redteam.config.textfile import read_text, write_text
from redteam.core.results import CaseResult, Run, TrendPoint
from redteam.core.transcript import Rewrite
from redteam.errors import InconclusiveError
from redteam.gate.measured import listed_rate
from redteam.store import formats, log
from redteam.store.acceptance import Acceptance, read_acceptance, write_acceptance
from redteam.store.attempts import WHOLE, Attempt, BaselineMark, CaseRecord, merge
from redteam.store.base import Source, Synced
from redteam.store.formats.format1 import with_sampling

DECISION = "decided.txt"  # in a run's folder: the decision, and below it the comment


class FolderStore:
    """A folder a run, with a log for each attempt. Format 1 had a `.json` file, and its cases in a `.jsonl` file."""

    def __init__(self, config: Config) -> None:
        self._config, self._folder = config, log.dataset_folder(config)

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced:
        return Synced(unchanged=[case.id for case in source.cases])

    def publisher(self, attempt: Attempt, mask: Rewrite) -> None:
        return None

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        folder = log.run_folder(self._config, name)
        attempts: list[Attempt] = []
        records: list[CaseRecord] = []
        for path in sorted(folder.glob("*.json")):
            attempts.append(formats.read_attempt(_read(path), str(path)))
            records += _records(path.with_suffix(".jsonl"))
        for head in map(log.read_head, sorted(folder.glob(f"*{log.SUFFIX}"))):
            if head and not head.setup.published:
                logged = log.read_log(head)
                attempts.append(logged.attempt)
                records += logged.records
        return with_sampling(merge(attempts, records)[0]) if attempts else None

    def recent(self, limit: int, *, wait: bool = True) -> list[TrendPoint]:
        points: dict[str, TrendPoint] = {}
        for attempt in self._attempts():
            run = attempt.run
            if run.role == "candidate" and run.name not in points:
                whole = self.load(run.name) if attempt.shard != WHOLE else None
                rate = listed_rate(whole) if whole else attempt.defense_rate
                points[run.name] = TrendPoint(
                    run=run.name, started=run.started, prompt_version=run.stamp.prompt_version, defense_rate=rate
                )
            if len(points) == limit:
                break
        return list(points.values())

    def decision(self, name: str) -> str | None:
        path = log.run_folder(self._config, name) / DECISION
        return read_text(path).partition("\n")[0] if path.exists() else None

    def record_decision(self, name: str, decision: str, comment: str) -> None:
        write_text(log.run_folder(self._config, name) / DECISION, f"{decision}\n{comment}\n")

    def baseline(self) -> str | None:
        path = self._folder / "baseline.json"
        return formats.read_mark(_read(path), str(path)).run if path.exists() else None

    def make_baseline(self, name: str) -> None:
        write_text(self._folder / "baseline.json", json.dumps(formats.write_mark(BaselineMark(run=name))))

    def acceptances(self) -> list[Acceptance]:
        return [read_acceptance(_read(path), str(path)) for path in sorted(self._folder.glob("accepted-*.json"))]

    def accept(self, acceptance: Acceptance) -> None:
        write_text(self._folder / f"accepted-{_unique_name()}.json", json.dumps(write_acceptance(acceptance)))

    def regraded(self, run: Run, fingerprint: str) -> dict[str, CaseResult]:
        newest_first = sorted(self._regraded_folder(run, fingerprint).glob("*.jsonl"), reverse=True)
        return {record.result.id: record.result for path in newest_first for record in _records(path)}  # the first wins

    def keep_regraded(self, run: Run, fingerprint: str, results: Sequence[CaseResult], mask: Rewrite) -> None:
        stamp = replace(run.stamp, fingerprint=fingerprint)
        records = (CaseRecord(attempt="regraded", stamp=stamp, result=result) for result in results)
        path = self._regraded_folder(run, fingerprint) / f"{_unique_name()}.jsonl"
        write_text(path, "\n".join(json.dumps(formats.write_case(record)) for record in records))

    def experiment_id(self, name: str) -> None:
        return None

    def link(self, name: str, reference: str | None = None) -> None:
        return None

    def breaches_link(self, name: str) -> None:
        return None

    def trace_link(self, trace_id: str) -> None:
        return None

    def _regraded_folder(self, run: Run, fingerprint: str) -> Path:
        return log.run_folder(self._config, run.name) / f"regraded-{fingerprint}"

    def _attempts(self) -> Iterator[Attempt]:
        """Newest first."""
        paths = [*self._folder.glob("*/*.json"), *self._folder.glob(f"*/*{log.SUFFIX}")]
        for path in sorted(paths, key=lambda path: path.name, reverse=True):
            if path.suffix == ".json":
                yield formats.read_attempt(_read(path), str(path))
            elif (head := log.read_head(path)) and not head.setup.published:
                yield log.last_attempt(head)


def _unique_name() -> str:
    """These sort by age."""
    return f"{time.time_ns()}-{secrets.token_hex(2)}"


def _records(path: Path) -> list[CaseRecord]:
    return [formats.read_case(record, str(path)) for record in log.read_lines(path)]


def _read(path: Path) -> object:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InconclusiveError(f"{path} is damaged: {error}. Restore it, or remove it and run again.") from None
