"""Which files a call is about to change, from the audit event that Python raises for it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

# By event, the arguments that name a path: those whose content changes, and those that only come or go.
_CONTENT = dict.fromkeys(("os.truncate", "os.chmod", "os.chown", "os.utime", "os.setxattr", "shutil.rmtree"), (0,))
_ENTRY = {"os.mkdir": (0,), "os.remove": (0,), "os.rmdir": (0,), "os.rename": (0, 1), "os.symlink": (1,)}
SQLITE_FILES = ("", "-wal", "-journal", "-shm")
WRITING = frozenset({"open", "sqlite3.connect", "os.link", *_CONTENT, *_ENTRY})


def paths_written(event: str, arguments: tuple[Any, ...]) -> Iterator[tuple[Path, bool]]:
    """Each absolute path, and whether the call follows a link there. Descriptors are left out."""
    named: list[tuple[Any, bool]] = []
    if event == "open":
        named = [(arguments[0], True)] if arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else []
    elif event == "sqlite3.connect":
        database = None if "mode=ro" in str(arguments[0]) else database_of(arguments[0])
        named = [(f"{database}{suffix}", True) for suffix in SQLITE_FILES if database]
    elif event == "os.link":
        named = [(arguments[0], True), (arguments[1], False)]
    elif event in _CONTENT:
        named = [(arguments[place], True) for place in _CONTENT[event]]
    elif event in _ENTRY and arguments[-1] in (-1, None):  # or the name is relative to a descriptor
        named = [(arguments[place], False) for place in _ENTRY[event]]
    for name, follows in named:
        if isinstance(name, str | bytes | os.PathLike):
            path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100, which leaves links as they are
            if event != "os.mkdir" or not path.exists():
                yield path, follows


def database_of(name: Any) -> Path | None:
    """The file of an SQLite database, if it has one."""
    text = os.fsdecode(name)
    if text.startswith("file:"):
        text = "" if "mode=memory" in text else unquote(urlsplit(text).path)
    return None if text in ("", ":memory:") else Path(text)
