"""Runs kept in the shot/ folder, when there is no Langfuse."""

import json
from collections.abc import Iterator
from pathlib import Path

from redteam.config.settings import Config
from redteam.config.textfile import read_text, write_text
from redteam.core.hashing import slug
from redteam.core.results import Run, TrendPoint
from redteam.core.tally import summary
from redteam.errors import InconclusiveError
from redteam.reports.catalogue import speaker
from redteam.store.attempts import Accepted, Attempt, Entry, merge
from redteam.store.base import Mask, Source, Synced
from redteam.store.records import RecordLog, T, decode, encode, read_log


class FolderStore:
    """A folder a run. Each attempt has a `.json` file, and beside it a `.jsonl` file with a line a case."""

    def __init__(self, config: Config) -> None:
        self._folder = config.shot / "runs" / slug(config.dataset)
        self._say = speaker(__package__, config.language)

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced:
        return Synced(unchanged=[case.id for case in source.cases])

    def begin(self, attempt: Attempt, mask: Mask) -> "_Archive":
        return _Archive(self._folder / slug(attempt.run.name) / f"{attempt.id}.json", attempt)

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        heads = sorted((self._folder / slug(name)).glob("*.json"))
        attempts = [_read(Attempt, head) for head in heads]
        entries = [entry for head in heads for entry in _entries(head.with_suffix(".jsonl"))]
        return merge(attempts, entries, self._say)[0] if attempts else None

    def recent(self, limit: int) -> list[TrendPoint]:
        listings: dict[Path, TrendPoint] = {}
        for head in sorted(self._folder.glob("*/*.json"), key=lambda head: head.name, reverse=True):
            if head.parent not in listings and len(listings) < limit:
                attempt = _read(Attempt, head)
                run = attempt.run
                whole = self.load(run.name) if attempt.shard != "1/1" else None
                rate = summary(whole.results).defense_rate if whole else attempt.defense_rate
                listings[head.parent] = TrendPoint(
                    run=run.name, started=run.started, prompt_version=run.stamp.prompt_version, defense_rate=rate
                )
        return list(listings.values())

    def baseline(self) -> str | None:
        path = self._folder / "baseline.json"
        return _read(Accepted, path).run if path.exists() else None

    def accept(self, name: str) -> None:
        _write(self._folder / "baseline.json", Accepted(run=name))

    def link(self, name: str, baseline: str | None = None) -> None:
        return None

    def trace_link(self, trace_id: str) -> None:
        return None


class _Archive:
    def __init__(self, head: Path, attempt: Attempt) -> None:
        self._head = head
        _write(head, attempt)
        self._entries = RecordLog(head.with_suffix(".jsonl"))

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)

    def end(self, attempt: Attempt) -> None:
        self._entries.close()
        _write(self._head, attempt)


def _entries(path: Path) -> Iterator[Entry]:
    return (decode(Entry, record, str(path)) for record in read_log(path))


def _read(kind: type[T], path: Path) -> T:
    try:
        return decode(kind, json.loads(read_text(path)), str(path))
    except json.JSONDecodeError as error:
        raise InconclusiveError(f"{path} is damaged: {error}. Restore it, or remove it and run again.") from None


def _write(path: Path, value: object) -> None:
    write_text(path, json.dumps(encode(value)))
