"""The run log: a file for each attempt, with a record a line, each handed to the system at once.

Without Langfuse it is the archive. With or without, it is what --resume continues, for every command.
"""

import json
import mmap
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count, starmap
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from redteam.config.settings import Config
from redteam.config.textfile import write_text
from redteam.core.results import CaseResult, Sightings, Trial
from redteam.errors import InconclusiveError, UsageError
from redteam.store import migrations, records
from redteam.store.attempts import Attempt, CaseRecord, Setup
from redteam.store.files import dataset_folder
from redteam.store.records import ClosedLine, HeadLine, NoteLine, ResultLine, SightingsLine, TrialLine

SUFFIX = ".log.jsonl"
FALSE_START = "false-start"  # a file with the time at which a run last failed before it had a log


@dataclass(frozen=True, slots=True)
class LogHead:
    path: Path
    attempt: Attempt  # as it began
    setup: Setup


@dataclass(slots=True)
class Logged:
    """All that a log holds."""

    attempt: Attempt  # as it ended, if it did
    trials: dict[str, dict[int, Trial]] = field(default_factory=lambda: defaultdict(dict))  # by key and by number
    records: list[CaseRecord] = field(default_factory=list)
    sightings: dict[str, Sightings] = field(default_factory=lambda: defaultdict(Sightings))  # by subject
    notes: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))  # JSON values, by key


class RunLog:
    """Writes one attempt, from any number of threads. It is locked for as long as the process lives.

    Trials are numbered as they start, since a test must not count them in the order in which they end.
    """

    def __init__(self, folder: Path, attempt: Attempt, setup: Setup, carried: Logged | None = None) -> None:
        """It appears whole, with all that is `carried` over from an earlier attempt, or not at all."""
        self.head = LogHead(folder / f"{attempt.id}{SUFFIX}", attempt, setup)
        self._known = known = carried or Logged(attempt)
        trials = [TrialLine(key, *numbered) for key, each in known.trials.items() for numbered in each.items()]
        self.next_number = count(max((line.number for line in trials), default=0) + 1).__next__
        notes = [NoteLine(key, value) for key, values in known.notes.items() for value in values]
        start = [HeadLine(attempt, setup), *starmap(SightingsLine, known.sightings.items()), *notes, *trials]
        self._texts: set[str] = set()  # the digests of those that the log has
        self._file_lock = claim(self.head)
        write_text(self.head.path, "\n".join(map(self._line, start)))
        self._file = self.head.path.open("ab", buffering=0)
        self._lock = threading.Lock()

    def carries(self, key: str) -> bool:
        return bool(self._known.trials.get(key))

    def take_carried(self, key: str) -> list[tuple[int, Trial]]:
        """With their numbers, in order."""
        return sorted(self._known.trials.pop(key, {}).items())

    def add_trial(self, key: str, number: int, trial: Trial) -> None:
        self._append(TrialLine(key, number, trial))

    def sightings(self, subject: str) -> Sightings:
        return self._known.sightings[subject]

    def add_sightings(self, subject: str, seen: Sightings) -> None:
        if seen != self._known.sightings[subject]:
            self._known.sightings[subject] = seen
            self._append(SightingsLine(subject, seen))

    def notes(self, key: str) -> list[Any]:
        return list(self._known.notes[key])

    def note(self, key: str, value: object) -> None:
        """Adds it unless it is there."""
        if value not in self.notes(key):
            self._known.notes[key].append(value)
            self._append(NoteLine(key, value))

    def add_result(self, result: CaseResult) -> None:
        attempt = self.head.attempt
        record = CaseRecord(attempt=attempt.id, stamp=attempt.run.stamp, result=replace(result, trials=()))
        self._append(ResultLine(record, tuple(trial.session_id for trial in result.trials)))

    def end(self, attempt: Attempt) -> None:
        self._append(attempt)

    def release(self) -> None:
        self._file.close()
        release(self._file_lock)

    def _line(self, value: object) -> str:
        record = records.write(value, self._texts)
        self._texts.update(record.get("texts", ()))
        return json.dumps(record)

    def _append(self, value: object) -> None:
        with self._lock:
            line = f"\n{self._line(value)}".encode()  # the break comes first, in case the last write was cut short
            try:
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self._texts.clear()  # the torn line may have had some
                raise InconclusiveError(f"{self.head.path} cannot be written: {error.strerror}.") from None


def claim(head: LogHead) -> FileLock:
    """Raises UsageError if a living process has the log."""
    lock = FileLock(head.path.with_suffix(".lock"), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"`{head.attempt.run.name}` is still running. Wait for it to end, or stop it.") from None
    except OSError as error:
        raise UsageError(f"{head.path.parent} cannot be written: {error.strerror}. Check the folder.") from None
    return lock


def is_running(head: LogHead) -> bool:
    try:
        release(claim(head))
    except UsageError:
        return True
    return False


def release(lock: FileLock) -> None:
    Path(lock.lock_file).unlink(missing_ok=True)
    lock.release()


def log_heads(config: Config) -> Iterator[LogHead]:
    """Of all the dataset's runs, newest first."""
    return heads([*dataset_folder(config).glob(f"*/*{SUFFIX}"), *migrations.journals(config)], config)


def archives(run_folders: Iterable[Path], config: Config) -> Iterator[LogHead]:
    """The logs that are all there is of these runs, newest first."""
    paths = [path for folder in run_folders for path in (*folder.glob(f"*{SUFFIX}"), *migrations.archives(folder))]
    return (head for head in heads(paths, config) if not head.setup.published)


def heads(paths: Iterable[Path], config: Config) -> Iterator[LogHead]:
    """Newest first."""
    for path in sorted(paths, key=lambda path: path.name, reverse=True):
        match next(_lines(path, config), None):
            case HeadLine(attempt, setup):
                yield LogHead(path, replace(attempt, run=migrations.completed(attempt.run, config)), setup)
            case None:
                continue
            case _:
                raise InconclusiveError(f"{path} is damaged: its first line is lost. Remove it, and run again.")


def note_false_start(config: Config) -> None:
    if dataset_folder(config).is_dir():
        with suppress(UsageError, OSError):
            write_text(dataset_folder(config) / FALSE_START, datetime.now(UTC).isoformat())


def has_false_start(config: Config, *, since: datetime) -> bool:
    try:
        return datetime.fromisoformat((dataset_folder(config) / FALSE_START).read_text("ascii")) > since
    except (OSError, ValueError):
        return False


def read_log(head: LogHead, config: Config) -> Logged:
    logged = Logged(head.attempt)
    for line in _lines(head.path, config):
        match line:
            case HeadLine(attempt) | (Attempt() as attempt):
                logged.attempt = attempt
            case SightingsLine(subject, seen):
                logged.sightings[subject] |= seen
            case NoteLine(key, value):
                logged.notes[key].append(value)
            case TrialLine(key, number, trial):
                logged.trials[key][number] = trial
            case CaseRecord():
                logged.records.append(line)
            case ResultLine(case, sessions):
                trials = {trial.session_id: trial for trial in logged.trials[case.result.id].values()}
                if trials.keys() >= set(sessions):  # or it shows up as missing
                    result = replace(case.result, trials=tuple(trials[session] for session in sessions))
                    logged.records.append(replace(case, result=result))
    return logged


def last_attempt(head: LogHead) -> Attempt:
    """The attempt as it ended, if it did, without reading its trials."""
    ended = _last(head.path, "attempt")
    return records.read(Attempt, ended, str(head.path)) if ended else head.attempt


def has_trials(head: LogHead) -> bool:
    return _last(head.path, "trial") is not None


def is_closed(head: LogHead) -> bool:
    return _last(head.path, "closed") is not None


def close(head: LogHead) -> None:
    """Nothing is left to resume. Of a run that Langfuse has, only enough stays to say that it was made."""
    closed = json.dumps(records.write(ClosedLine()))
    if head.setup.published:
        brief = replace(head.attempt, run=replace(head.attempt.run, expected=(), skipped={}, notes=()))
        write_text(head.path, f"{json.dumps(records.write(HeadLine(brief, Setup(published=True))))}\n{closed}")
    else:
        with head.path.open("a", encoding="ascii") as file:
            file.write(f"\n{closed}")


def _lines(path: Path, config: Config) -> Iterator[object]:
    texts: dict[str, str] = {}
    with records.reading(str(path)):
        yield from (records.parse(line, str(path), texts) for line in migrations.log_lines(path, config))


def _last(path: Path, kind: str) -> Any:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(f'\n{{"record": "{kind}"'.encode())
        with suppress(ValueError):
            return json.loads(data[start + 1 :].partition(b"\n")[0]) if start >= 0 else None
    return None
