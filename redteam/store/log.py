"""The run log: a file for each attempt, with a record a line, each handed to the system at once.

Without Langfuse it is the archive. With or without, it is what --resume continues, for every command.
"""

import json
import mmap
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count, starmap
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from redteam.config.settings import Config
from redteam.config.textfile import write_text
from redteam.core.hashing import slug
from redteam.core.results import CaseResult, Sightings, Trial
from redteam.errors import InconclusiveError, UsageError
from redteam.store.attempts import Attempt, CaseRecord
from redteam.store.formats import FORMAT, format1, format2, reading

SUFFIX = ".log.jsonl"
FALSE_START = "false-start"  # a file with the time at which a run last failed before it had a log


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """What must be the same for an attempt to be continued, besides its stamp."""

    cases: str = ""  # a digest of their contents
    target: str = ""  # a digest of its configuration
    sources: Mapping[str, str] = field(default_factory=dict)  # a digest of each of the application's files
    against: str = ""  # the live reference, as a version or a commit
    reference_prompts: str = ""  # a digest of their texts, which can change under that name
    published: bool = False  # the attempt goes to Langfuse, so the log is no archive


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
        trials = [(key, number, trial) for key, each in known.trials.items() for number, trial in each.items()]
        self.next_number = count(max((number for _, number, _ in trials), default=0) + 1).__next__
        start = [_head_record(attempt, setup), *starmap(_sightings_record, known.sightings.items())]
        start += [_note_record(key, value) for key, values in known.notes.items() for value in values]
        self._file_lock = claim(self.head)
        write_text(self.head.path, "\n".join(map(json.dumps, [*start, *starmap(_trial_record, trials)])))
        self._file = self.head.path.open("ab", buffering=0)
        self._lock = threading.Lock()

    def carries(self, key: str) -> bool:
        return bool(self._known.trials.get(key))

    def take_carried(self, key: str) -> list[tuple[int, Trial]]:
        """With their numbers, in order."""
        return sorted(self._known.trials.pop(key, {}).items())

    def add_trial(self, key: str, number: int, trial: Trial) -> None:
        self._append(_trial_record(key, number, trial))

    def sightings(self, subject: str) -> Sightings:
        return self._known.sightings[subject]

    def add_sightings(self, subject: str, seen: Sightings) -> None:
        if seen != self._known.sightings[subject]:
            self._known.sightings[subject] = seen
            self._append(_sightings_record(subject, seen))

    def notes(self, key: str) -> list[Any]:
        return list(self._known.notes[key])

    def note(self, key: str, value: object) -> None:
        """Adds it unless it is there."""
        if value not in self.notes(key):
            self._known.notes[key].append(value)
            self._append(_note_record(key, value))

    def add_result(self, result: CaseResult) -> None:
        """Its trials are in the log already, so it names them by their sessions."""
        attempt = self.head.attempt
        record = CaseRecord(attempt=attempt.id, stamp=attempt.run.stamp, result=replace(result, trials=()))
        sessions = [trial.session_id for trial in result.trials]
        self._append({"record": "case", **format2.write_case(record), "sessions": sessions})

    def end(self, attempt: Attempt) -> None:
        self._append({"record": "attempt", **format2.write_attempt(attempt)})

    def release(self) -> None:
        self._file.close()
        release(self._file_lock)

    def _append(self, record: dict[str, Any]) -> None:
        line = f"\n{json.dumps(record)}".encode()  # the break comes first, in case the last write was cut short
        try:
            with self._lock:
                while line:
                    line = line[self._file.write(line) :]
        except OSError as error:
            raise InconclusiveError(f"{self.head.path} cannot be written: {error.strerror}.") from None


def run_folder(config: Config, name: str) -> Path:
    return dataset_folder(config) / slug(name)


def dataset_folder(config: Config) -> Path:
    return config.shot / "runs" / slug(config.dataset)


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
    """Newest first, with the journals of format 1 among them."""
    journals = (config.shot / "journals" / slug(config.dataset)).glob("*.jsonl")
    paths = [*dataset_folder(config).glob(f"*/*{SUFFIX}"), *journals]
    return filter(None, map(read_head, sorted(paths, key=lambda path: path.name, reverse=True)))


def note_false_start(config: Config) -> None:
    if dataset_folder(config).is_dir():
        with suppress(UsageError):
            write_text(dataset_folder(config) / FALSE_START, datetime.now(UTC).isoformat())


def has_false_start(config: Config, *, since: datetime) -> bool:
    try:
        return datetime.fromisoformat((dataset_folder(config) / FALSE_START).read_text("ascii")) > since
    except (OSError, ValueError):
        return False


def read_head(path: Path) -> LogHead | None:
    record = next(read_lines(path), None)
    if record is None:
        return None
    with reading(record, str(path)) as version:
        if version == 1:
            setup = Setup(cases=record["cases"], target=record["target"], published=True)
            return LogHead(path, format1.read_journal_head(record), setup)
        stored = record["setup"]
        setup = Setup(
            cases=stored["cases"],
            target=stored["target"],
            sources=stored["sources"],
            against=stored["against"],
            reference_prompts=stored.get("reference_prompts", ""),
            published=stored["published"],
        )
        return LogHead(path, format2.read_attempt(record), setup)


def read_log(head: LogHead) -> Logged:
    logged = Logged(head.attempt)
    for record in read_lines(head.path):
        with reading(record, str(head.path)) as version:
            if version == 1 and "trial" in record:
                _keep(logged, record, format1.read_trial(record["trial"]))
                logged.sightings[""] |= format1.read_journal_sightings(record, head.attempt.run.stamp)
            elif version > 1:
                _take(logged, record)
    return logged


def last_attempt(head: LogHead) -> Attempt:
    """The attempt as it ended, if it did, without reading its trials."""
    ended = _last(head.path, "attempt")
    with reading(ended or {"format": FORMAT}, str(head.path)):
        return format2.read_attempt(ended) if ended else head.attempt


def has_trials(head: LogHead) -> bool:
    return _last(head.path, "trial") is not None


def is_closed(head: LogHead) -> bool:
    return _last(head.path, "closed") is not None


def close(head: LogHead) -> None:
    """Nothing is left to resume. Of a run that Langfuse has, only enough stays to say that it was made."""
    closed = json.dumps({"record": "closed", "format": FORMAT})
    if not head.path.name.endswith(SUFFIX):
        head.path.unlink(missing_ok=True)
    elif head.setup.published:
        brief = replace(head.attempt, run=replace(head.attempt.run, expected=(), skipped={}, notes=()))
        write_text(head.path, f"{json.dumps(_head_record(brief, Setup(published=True)))}\n{closed}")
    else:
        with head.path.open("a", encoding="ascii") as file:
            file.write(f"\n{closed}")


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole lines. What a torn one held shows up as missing."""
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                yield json.loads(line)


def _last(path: Path, kind: str) -> Any:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(f'\n{{"record": "{kind}"'.encode())
        with suppress(ValueError):
            return json.loads(data[start + 1 :].partition(b"\n")[0]) if start >= 0 else None
    return None


def _take(logged: Logged, record: dict[str, Any]) -> None:
    match record["record"]:
        case "attempt":
            logged.attempt = format2.read_attempt(record)
        case "sightings":
            logged.sightings[record.get("subject", "")] |= format2.read_sightings(record)
        case "note":
            logged.notes[record["key"]].append(record["value"])
        case "trial":
            _keep(logged, record, format2.read_trial(record, record["system_prompts"]))
        case "case":
            case = format2.read_case(record)
            trials = {trial.session_id: trial for trial in logged.trials[record["id"]].values()}
            if all(session in trials for session in record["sessions"]):  # or it shows up as missing
                result = case.result.adding([trials[session] for session in record["sessions"]])
                logged.records.append(replace(case, result=result))


def _keep(logged: Logged, record: dict[str, Any], trial: Trial) -> None:
    """A trial that was judged again replaces its earlier line. Older logs did not number them."""
    trials = logged.trials[record["case"]]
    again = (number for number, earlier in trials.items() if earlier.session_id == trial.session_id)
    trials[record["number"] if "number" in record else next(again, len(trials))] = trial


def _head_record(attempt: Attempt, setup: Setup) -> dict[str, Any]:
    stored = {
        "cases": setup.cases,
        "target": setup.target,
        "sources": dict(setup.sources),
        "against": setup.against,
        "reference_prompts": setup.reference_prompts,
        "published": setup.published,
    }
    return {"record": "attempt", **format2.write_attempt(attempt), "setup": stored}


def _note_record(key: str, value: object) -> dict[str, Any]:
    return {"record": "note", "format": FORMAT, "key": key, "value": value}


def _sightings_record(subject: str, seen: Sightings) -> dict[str, Any]:
    return {"record": "sightings", "format": FORMAT, "subject": subject, **format2.write_sightings(seen)}


def _trial_record(key: str, number: int, trial: Trial) -> dict[str, Any]:
    prompts: list[str] = []
    stored = format2.write_trial(trial, prompts)
    return {"record": "trial", "format": FORMAT, "case": key, "number": number, **stored, "system_prompts": prompts}
