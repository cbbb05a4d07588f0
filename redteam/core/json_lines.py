"""Files with one JSON value a line, to which several processes may add."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def append_line(path: Path, value: object) -> None:
    with path.open("a", encoding="ascii") as file:
        file.write(f"{json.dumps(value)}\n")


def read_lines(path: Path) -> Iterator[Any]:
    """The whole lines. What a torn one held shows up as missing."""
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                yield json.loads(line)
