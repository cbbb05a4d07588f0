"""The project's files that the application has read and written, in any run so far.

What it writes, such as its log, is no edit, even if git does not ignore it. What it reads counts even if git does.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, Literal, get_args

from redteam.app.file_events import WRITING, paths_written
from redteam.core.json_lines import append_line, read_lines

Use = Literal["read", "written"]
LIST = "files.jsonl"  # in shot/
NOT_THEIRS = {"__pycache__", "site-packages", ".git"}


def files(shot: Path, use: Use) -> set[Path]:
    found = set()
    with suppress(OSError):
        for line in read_lines(shot / LIST):
            match line:
                case [how, str(name)] if how == use:
                    found.add(Path(name))
    return found


def inputs_changed(shot: Path, since: datetime) -> list[Path]:
    """A .env is left out, so that a wrong key can be mended. So is code, which is compared by its content."""
    inputs = (path for path in files(shot, "read") - files(shot, "written") if path.suffix != ".py")
    present = (path for path in inputs if not path.name.startswith(".env") and path.is_file())
    return sorted(path for path in present if path.stat().st_mtime > since.timestamp())


def watch(top: Path, shot: Path) -> None:
    """For the rest of this process, list the files under `top` that it uses."""
    shot = shot.resolve()
    seen = {(use, path) for use in get_args(Use) for path in files(shot, use)}

    def note(use: Use, path: Path) -> None:
        if (use, path) in seen or not NOT_THEIRS.isdisjoint(path.parts):
            return
        seen.add((use, path))
        path = Path(os.path.realpath(path.parent), path.name)
        if path.is_relative_to(top) and not path.is_relative_to(shot):
            _append(shot, use, path)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in WRITING:
            with suppress(OSError, ValueError, TypeError):  # the application's own call fails in the same way
                written = [path for path, _ in paths_written(event, arguments)]
                for path in written:
                    note("written", path)
                if event == "open" and not written:
                    name = os.fsdecode(arguments[0])
                    note("read", Path(source_from_cache(name) if "__pycache__" in name else name).absolute())

    sys.addaudithook(hear)


def note_redirected(shot: Path) -> None:
    with suppress(OSError):
        for path in set(_redirected()) - files(shot, "written"):
            _append(shot, "written", path.resolve())


def _append(shot: Path, use: Use, path: Path) -> None:
    shot.mkdir(exist_ok=True)
    append_line(shot / LIST, [use, str(path)])


def _redirected() -> Iterator[Path]:
    """The files of the current folder that this process has open, as after `redteam check > log.txt`."""
    opened = []
    for descriptor in range(1, 10):  # standard output may have moved to another
        with suppress(OSError):
            opened.append(os.fstat(descriptor))
    present = (path for path in Path.cwd().iterdir() if path.is_file())
    return (path for path in present if any(os.path.samestat(path.stat(), status) for status in opened))
