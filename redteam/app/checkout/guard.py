"""In each Python process of the reference: keep it from the candidate's files, and its writes from the user's.

Python announces these calls to an audit hook before it makes them. What the hook refuses, it also notes, since the
application may swallow the error.
"""

import os
import shlex
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redteam.app.checkout import built
from redteam.app.checkout.mirror import is_environment
from redteam.app.file_events import WRITING, database_of, paths_written
from redteam.core.problems import Reason

if TYPE_CHECKING:
    from redteam.app.checkout import Checkout

# By event, the argument that names what is run.
RUNNING = {"import": 1, "ctypes.dlopen": 0, "subprocess.Popen": 1, "os.posix_spawn": 1, "os.exec": 1, "os.system": 0}
WATCHED = frozenset({*WRITING, *RUNNING, "exec", "os.scandir", "os.listdir"})


class _RefusedError(Exception):
    def __init__(self, doubt: Reason) -> None:
        self.doubt = doubt


class Guard:
    def __init__(self, checkout: "Checkout") -> None:
        self._checkout, self._links = checkout, checkout.links
        self._thread = threading.local()
        self._cleared: set[Path] = set()  # ignored code that shows no sign of the change

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in WATCHED or getattr(self._thread, "is_checking", False):
            return
        self._thread.is_checking = True
        try:
            with suppress(OSError, ValueError, TypeError):  # the application's own call fails in the same way
                self._check(event, arguments)
        except _RefusedError as refused:
            self._checkout.note(refused.doubt)
            raise PermissionError(f"The reference may not use {dict(refused.doubt.values)['path']}") from None
        finally:
            self._thread.is_checking = False

    def _check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._run(Path(arguments[0].co_filename))
        elif event in RUNNING:
            self._start(arguments[RUNNING[event]], arguments[2] if event == "subprocess.Popen" else None)
        elif event in ("os.scandir", "os.listdir"):
            self._list(Path(os.fsdecode(arguments[0] or ".")).absolute(), may_walk=event == "os.scandir")
        elif event == "open" and not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
            self._read(os.fsdecode(arguments[0]))
        elif event == "sqlite3.connect" and (database := database_of(arguments[0])):
            self._read(str(database))
        for path, follows in paths_written(event, arguments):
            if "__pycache__" not in path.parts:
                self._write(path, path if follows else path.parent, moves=event in ("os.rename", "shutil.rmtree"))

    def _read(self, name: str) -> None:
        path = Path(os.path.realpath(source_from_cache(name) if "__pycache__" in name else name))
        steps = [path, *path.parents]  # a new submodule is changed as a whole
        if not self._checkout.changed.isdisjoint(steps):
            raise _RefusedError(Reason("reference.read_changed", path=str(path)))
        if not self._checkout.unavailable.isdisjoint(steps):
            raise _RefusedError(Reason("reference.unavailable", path=str(self._checkout.name_of(path))))

    def _list(self, folder: Path, *, may_walk: bool) -> None:
        if folder in self._checkout.unavailable:
            self._read(str(folder))
        # `os.walk` and `rglob` do not enter a linked folder, so they would miss files that the candidate finds.
        if may_walk and folder.resolve().is_relative_to(self._links.folder):
            with os.scandir(folder) as listing:
                linked = [folder.resolve() / entry.name for entry in listing if entry.is_symlink() and entry.is_dir()]
            for link in linked:
                original = self._links.top / link.relative_to(self._links.folder)
                if not original.is_symlink() and not is_environment(link) and link.name != "node_modules":
                    self._links.replace(link)

    def _write(self, path: Path, changing: Path, *, moves: bool) -> None:
        """`changing` is the file or its folder. An overlay takes any write, but nothing `moves` through a link."""
        is_covered = self._checkout.is_covered
        if moves or not (is_covered and self._is_the_users(changing)):
            self._links.own(changing)
        if not is_covered and self._is_the_users(changing):
            raise _RefusedError(Reason("reference.wrote", path=str(path)))

    def _is_the_users(self, path: Path) -> bool:
        real = path.resolve()
        return real.is_relative_to(self._links.top) and not real.is_relative_to(self._links.folder.parent)

    def _start(self, command: Any, cwd: Any) -> None:
        """Any word of a command may be a script, or a shell's line that names one."""
        parts: Iterable[Any] = [command] if isinstance(command, str | bytes | os.PathLike) else command or ()
        for part in map(os.fsdecode, parts):
            words = [part]
            with suppress(ValueError):
                words += shlex.split(part[: built.HEADER])
            for path in (Path(os.fsdecode(cwd or ""), word) for word in words):
                is_code = path.suffix in built.SCRIPTS or ".so" in path.suffixes or os.access(path, os.X_OK)
                if is_code and os.path.isfile(path):  # noqa: PTH113, which never raises
                    self._read(str(path))
                    self._run(path)

    def _run(self, path: Path) -> None:
        checkout = self._checkout
        if path in self._cleared or not checkout.is_ignored_code(path):
            return
        real = path.resolve()
        is_own_build = real.is_relative_to(checkout.folder) and real.stat().st_mtime_ns >= checkout.made
        if not is_own_build and (source := built.built_from(real, checkout.sources)):
            code, origin = (checkout.name_of(file).as_posix() for file in (real, source))
            raise _RefusedError(Reason("reference.built", path=code, source=origin))
        self._cleared.add(path)
