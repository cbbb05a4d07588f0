"""The files that the application writes, such as its log. They are no edits, even if git does not ignore them."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from redteam.runs.file_events import WRITING, paths_written

LIST = "written.jsonl"  # in shot/


def written(shot: Path) -> set[Path]:
    """By any run so far."""
    try:
        lines = (shot / LIST).read_text("ascii").split("\n")[:-1]
        return {Path(json.loads(line)) for line in lines}
    except (OSError, ValueError, TypeError):  # without the list, a resume is refused at worst
        return set()


def note_writes(top: Path, shot: Path) -> None:
    """For the rest of this process, list the files under `top` that it writes."""
    known, shot = written(shot), shot.resolve()

    def note(path: Path) -> None:
        if path not in known and path.is_relative_to(top) and not path.is_relative_to(shot):
            known.add(path)
            shot.mkdir(exist_ok=True)
            with (shot / LIST).open("a", encoding="ascii") as listing:
                listing.write(f"{json.dumps(str(path))}\n")

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in WRITING:
            with suppress(OSError, ValueError, TypeError):
                for path, _ in paths_written(event, arguments):
                    if "__pycache__" not in path.parts:
                        note(path.resolve())

    with suppress(OSError):
        for path in _redirected():
            note(path.resolve())
    sys.addaudithook(hear)


def _redirected() -> Iterator[Path]:
    """The files of the current folder that this process has open, as after `redteam check > log.txt`."""
    opened = []
    for descriptor in range(1, 10):  # standard output may have moved to another
        with suppress(OSError):
            opened.append(os.fstat(descriptor))
    files = (path for path in Path.cwd().iterdir() if path.is_file())
    return (path for path in files if any(os.path.samestat(path.stat(), status) for status in opened))
