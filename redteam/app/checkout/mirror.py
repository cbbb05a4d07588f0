"""Make a folder that is the working tree with a change undone."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from hashlib import file_digest
from pathlib import Path

from redteam.app.checkout.links import Links
from redteam.app.git import ENVIRONMENT_MARKS, EarlierFiles, TreeChange

# How much is copied of what git ignores and of large tracked files, smallest first. The rest is linked.
MOST_BYTES, MOST_FILES = 256 << 20, 2_000
LARGE_FILE = 16 << 20
CROWDED = 200  # ignored entries in one folder, from which it is taken as a whole, even if it has a tracked file
LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n.*?oid sha256:([\da-f]{64})", re.DOTALL)
LONGEST_POINTER = 1024


class Mirror:
    def __init__(self, links: Links, change: TreeChange, left_out: Collection[Path]) -> None:
        self._links, self._change, self._left_out = links, change, frozenset(map(str, left_out))
        self._top, self._folder = links.top, links.folder
        self._changed = change.names
        self._with_changes, self._with_tracked = _folders(self._changed), _folders(change.tracked)
        self._optional: list[str] = []  # to be copied if there is room
        self.ignored: set[str] = set()  # files, and whole folders
        self.unavailable = set(change.lost)  # what the commit has and this clone lacks

    def make(self) -> None:
        self._copy_folder("")
        self._copy_or_link(self._optional)
        (self._folder / ".git").mkdir()  # by which an application may find its top folder
        for earlier in self._change.earlier:
            self._restore(earlier)
        for name in self._change.lost:
            (self._folder / name).mkdir(parents=True, exist_ok=True)

    def _copy_folder(self, prefix: str) -> None:
        place, waiting = self._folder / prefix, len(self._optional)
        place.mkdir()
        with os.scandir(self._top / prefix) as listing:
            entries = [entry for entry in listing if entry.name not in (".git", "__pycache__")]
        for entry in entries:
            name = prefix + entry.name
            if name in self._changed or entry.path in self._left_out:
                continue
            if entry.is_dir(follow_symlinks=False) and self._is_taken_apart(name):
                self._copy_folder(f"{name}/")
            elif name not in self._change.tracked:
                self.ignored.add(name)
                self._optional.append(name)
            elif entry.is_dir(follow_symlinks=False) or entry.stat(follow_symlinks=False).st_size > LARGE_FILE:
                self._optional.append(name)
            else:
                self._copy(Path(entry.path), place / entry.name)
        if prefix[:-1] in self._with_changes and len(self._optional) == waiting and not any(place.iterdir()):
            place.rmdir()  # the change made it

    def _is_taken_apart(self, name: str) -> bool:
        if name in self._with_changes or any(path.startswith(f"{self._top / name}{os.sep}") for path in self._left_out):
            return True
        if name not in self._with_tracked:
            return False
        with os.scandir(self._top / name) as listing:
            names = [f"{name}/{entry.name}" for entry in listing]
        return sum(name not in self._change.tracked and name not in self._with_tracked for name in names) <= CROWDED

    def _copy_or_link(self, names: list[str]) -> None:
        """Each whole or not at all, since a database's files must agree with each other."""
        share = max(CROWDED, min(MOST_FILES, 10 * MOST_FILES // (len(names) or 1)))
        sizes = {name: _size(self._top / name, share) for name in names}
        bytes_left, files_left = float(MOST_BYTES), MOST_FILES
        for name in sorted(names, key=lambda name: max(sizes[name][0] / MOST_BYTES, sizes[name][1] / MOST_FILES)):
            source, place, (size, files) = self._top / name, self._folder / name, sizes[name]
            if size <= bytes_left and files <= files_left:
                bytes_left, files_left = bytes_left - size, files_left - files
                self._copy(source, place)
            else:
                self._links.link(source, place)
                if source.name == "node_modules":
                    self._redirect_workspaces(source, place)

    def _copy(self, source: Path, place: Path) -> None:
        if source.is_symlink() or not os.access(source, os.R_OK):
            self._links.link(source, place)
        elif source.is_file():
            shutil.copy2(source, place)
        elif source.is_dir():
            place.mkdir()
            for entry in source.iterdir():
                if entry.name != "__pycache__" and str(entry) not in self._left_out:
                    self._copy(entry, place / entry.name)
        elif source.exists():  # a socket or a pipe
            self._links.link(source, place)

    def _redirect_workspaces(self, source: Path, place: Path) -> None:
        """A package of the repository's own is a link from node_modules to the candidate's code."""
        groups = [source, *source.glob("@*"), *source.glob(".bin")]
        for group in (group for group in groups if group.is_dir()):
            with os.scandir(group) as listing:
                targets = [Path(entry.path).resolve() for entry in listing if entry.is_symlink()]
            if any(target.is_relative_to(self._top) and not target.is_relative_to(source) for target in targets):
                self._links.own(place / group.relative_to(source))

    def _restore(self, earlier: EarlierFiles) -> None:
        folder = self._folder / earlier.prefix
        earlier.repository.export(earlier.commit, earlier.names, folder)
        for name in earlier.names:
            place, current = folder / name, self._top / earlier.prefix / name
            if place.is_symlink():
                target = self._links.moved(current.parent, place.readlink())
                place.unlink()
                place.symlink_to(target)
            elif (oid := _lfs_object(place)) and not _lfs_object(current):
                stored = earlier.repository.own_file("objects").with_name("lfs") / "objects" / oid[:2] / oid[2:4] / oid
                if content := next((path for path in (stored, current) if _has_hash(path, oid)), None):
                    shutil.copyfile(content, place)
                else:
                    self.unavailable.add(earlier.prefix + name)


def is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in ENVIRONMENT_MARKS)


def _folders(names: Collection[str]) -> set[str]:
    """All that hold one of these, at any depth."""
    folders: set[str] = set()
    for name in names:
        while (name := name.rpartition("/")[0]) and name not in folders:
            folders.add(name)
    return folders


def _size(path: Path, most_files: int) -> tuple[float, int]:
    """Bytes and files. Counting stops at `most_files`, so a large folder costs no more than a small one."""
    size = count = 0
    if is_environment(path):  # whose programs name their own folder
        return float("inf"), 1
    for count, file_size in enumerate(_file_sizes(path), 1):
        size += file_size
        if count > most_files:
            return float("inf"), count
    return size, count


def _file_sizes(path: Path) -> Iterator[int]:
    try:
        yield path.lstat().st_size
        if path.is_dir() and not path.is_symlink():
            with os.scandir(path) as listing:
                for entry in listing:
                    yield from _file_sizes(Path(entry.path))
    except OSError:  # it is unreadable, or has just gone
        return


def _lfs_object(path: Path) -> str | None:
    """The content's hash, if this is the pointer that git holds in place of an LFS file."""
    found = path.is_file() and path.stat().st_size <= LONGEST_POINTER and LFS_POINTER.match(path.read_bytes())
    return found[1].decode() if found else None


def _has_hash(path: Path, oid: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest() == oid
