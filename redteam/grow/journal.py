"""What `coverage` or `generate` has paid for so far, a record a line, for --resume."""

import json
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from redteam.config.settings import Config
from redteam.config.textfile import write_text
from redteam.core.hashing import slug
from redteam.engine.resume import FRESH
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.store.log import read_lines

FORMAT = 1


def journal_path(config: Config, command: str) -> Path:
    """Not among the runs, so that nothing here can become a baseline or the latest run."""
    return config.shot / command / f"{slug(config.dataset)}.jsonl"


class Journal:
    """Lists of JSON values by key. `setup` has a digest of each thing that they depend on."""

    def __init__(self, path: Path, setup: dict[str, str], stack: ExitStack, *, resume: bool) -> None:
        self._path, self._head = path, {"format": FORMAT, "setup": setup}
        self._values: dict[str, list[Any]] = defaultdict(list)
        self._lock = threading.Lock()
        self._paid = 0  # records of this command
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock"), blocking=False))
        except Timeout:
            raise UsageError(f"`{path.parent.name}` is still running here. Wait for it to end, or stop it.") from None
        except OSError as error:
            raise UsageError(f"{path.parent} cannot be written: {error.strerror}. Check the folder.") from None
        if resume:
            self._resume(setup)
        else:
            self._begin(stack)

    def get(self, key: str) -> list[Any]:
        with self._lock:
            return list(self._values[key])

    def add(self, key: str, value: object) -> None:
        """A trial or an answer that was paid for."""
        self._write(key, value)
        self._paid += 1

    def _write(self, key: str, value: object) -> None:
        line = json.dumps({"key": key, "value": value})
        try:
            with self._lock, self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{line}")  # the break comes first, in case the last write was cut short
                self._values[key].append(value)
        except OSError as error:
            raise InconclusiveError(f"{self._path} cannot be written: {error.strerror}.") from None

    def note(self, key: str, value: object) -> None:
        """Adds it unless it is there."""
        if value not in self.get(key):
            self._write(key, value)

    def take_over(self, path: Path) -> bool:
        """All of another journal, if that is recent and was made with the same setup."""
        records = read_lines(path)
        if next(records, None) != self._head or time.time() - path.stat().st_mtime > FRESH.total_seconds():
            return False
        for record in records:
            self._write(record["key"], record["value"])
        return True

    def _begin(self, stack: ExitStack) -> None:
        """The earlier journal comes back if this command is refused, or ends with nothing to show."""
        earlier = self._path.with_suffix(".earlier")

        def settle(kind: type[BaseException] | None, *_: object) -> None:
            is_refused = kind is not None and issubclass(kind, RedteamError)
            if not self._paid or (is_refused and earlier.stat().st_size > self._path.stat().st_size):
                earlier.replace(self._path)
            earlier.unlink(missing_ok=True)

        if self._path.exists():
            self._path.replace(earlier)
            stack.push(settle)
        write_text(self._path, json.dumps(self._head))

    def _resume(self, setup: dict[str, str]) -> None:
        records = read_lines(self._path)
        head = next(records, None)
        if not isinstance(head, dict) or head.get("format") != FORMAT:
            raise UsageError(f"There is nothing that can be resumed in {self._path.parent}. Run without --resume.")
        if changed := [name for name, now in setup.items() if head["setup"].get(name) != now]:
            raise UsageError(
                f"It cannot be resumed: the {' and the '.join(changed)} changed since it began. "
                "Undo that, or run without --resume."
            )
        for record in records:
            self._values[record["key"]].append(record["value"])
