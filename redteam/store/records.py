"""Results as versioned JSON, for both stores and the journal."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from redteam.core.results import FORMAT
from redteam.errors import InconclusiveError

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(value: object) -> dict[str, Any]:
    kind: type = type(value)
    return {"format": FORMAT, **_adapter(kind).dump_python(value, mode="json", exclude_defaults=True)}


def decode(kind: type[T], record: object, place: str) -> T:
    version = record.get("format") if isinstance(record, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InconclusiveError(f"{place} is in format {version}, from a newer release. Upgrade langfuse-redteam.")
    try:
        key: type = kind
        value: T = _adapter(key).validate_python(record)
    except ValidationError as error:
        detail = error.errors()[0]
        raise InconclusiveError(f"{place} is damaged: {detail['loc']} {detail['msg']}. Run again.") from None
    return value


class RecordLog:
    """A file of a record a line, each handed to the system at once, so that `kill -9` loses none."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a", encoding="ascii")
        self._lock = threading.Lock()

    def append(self, value: object) -> None:
        line = json.dumps(encode(value))
        with self._lock:
            self._file.write(f"\n{line}")  # the break comes first, in case the last writer died in mid-line
            self._file.flush()

    def close(self) -> None:
        self._file.close()


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    """The whole lines. What a torn one held shows up as missing."""
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                yield json.loads(line)
