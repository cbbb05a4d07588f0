"""What we ask of git. Nothing here changes the user's working tree, index or refs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import file_digest
from pathlib import Path, PurePosixPath

from redteam.core.hashing import digest
from redteam.errors import InconclusiveError, UsageError

ABSENT, SUBMODULE = "000000", "160000"  # git's modes
# What installers and Python leave in the tree is no part of a change, even if .gitignore forgot it.
INSTALLED = ("__pycache__", "*.egg-info", "node_modules")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta/history")
LARGEST_HASHED = 16 << 20  # bytes. A larger file is known by its size and time


@dataclass(frozen=True, slots=True)
class EarlierFiles:
    """Files that differ from one commit of the repository, or of a submodule."""

    repository: "Repository"
    commit: str
    prefix: str  # the submodule's folder, with a slash
    names: Sequence[str]  # that the commit has, without the prefix


@dataclass(slots=True)
class TreeChange:
    """How the working tree differs from a commit, in submodules too. Names are from the top."""

    edited: set[str] = field(default_factory=set)  # edited, added to git or removed
    untracked: set[str] = field(default_factory=set)  # and not ignored
    tracked: set[str] = field(default_factory=set)  # changed or not
    earlier: list[EarlierFiles] = field(default_factory=list)
    lost: set[str] = field(default_factory=set)  # the commit's submodules that this clone no longer has

    @property
    def names(self) -> set[str]:
        return self.edited | self.untracked


class Repository:
    def __init__(self, folder: Path, env: dict[str, str] | None = None) -> None:
        """`env` is for a repository inside the user's, to which the variables of a git hook do not apply."""
        self._folder, self._env = folder, dict(os.environ)
        if env is not None:
            ours = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
            self._env = {name: value for name, value in self._env.items() if name not in ours} | env
        elif "GIT_WORK_TREE" not in self._env:  # a hook is given GIT_DIR alone, which makes any folder the top
            self._env.pop("GIT_DIR", None)

    @cached_property
    def commit(self) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "HEAD")

    @cached_property
    def top(self) -> Path:
        top = self._ask("rev-parse", "--show-toplevel")
        if top is None:
            raise UsageError(f"--against git: needs git, and a repository that has {self._folder}.")
        return Path(top).resolve()

    def edits(self, besides: Iterable[Path] = (), written: Iterable[Path] = ()) -> str:
        """A digest of all that is `uncommitted`, or "" if there is nothing."""
        files = self.uncommitted(besides, written)
        return digest({path.relative_to(self.top).as_posix(): state for path, state in files.items()}) if files else ""

    def uncommitted(self, besides: Iterable[Path] = (), written: Iterable[Path] = ()) -> dict[Path, str]:
        """A digest of each file that is edited or new. One that a run has `written` counts only if it is tracked."""
        if not self.commit:
            return {}
        try:
            change = self.change_since(self.commit, besides)
        except InconclusiveError:  # a filter is not installed, say. Only a git reference cannot do without
            return {self.top: "unknown"}
        untracked = {self.top / name for name in change.untracked}.difference(written)
        return {path: state_of(path) for path in sorted(untracked.union(self.top / name for name in change.edited))}

    def change_since(self, commit: str, besides: Iterable[Path] = ()) -> TreeChange:
        change = TreeChange()
        self._compare(commit, "", change)
        inside = (path for path in map(Path.resolve, besides) if path.is_relative_to(self.top))
        left_out = tuple(f"{path.relative_to(self.top).as_posix()}/" for path in inside)
        for names in (change.edited, change.untracked):
            names -= {name for name in names if f"{name}/".startswith(left_out)}
        return change

    def worktrees(self) -> list[Path]:
        lines = (self._ask("worktree", "list", "--porcelain") or "").splitlines()
        return [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]

    def resolve(self, revision: str) -> str:
        _ = self.top
        # CI checks a branch out alone, so `main` is often there only as `origin/main`.
        for name in (revision, f"origin/{revision}"):
            if commit := self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
                return commit
        fix = "Check the name, or fetch it."
        if self._ask("rev-parse", "--is-shallow-repository") == "true":
            fix = (
                "The clone is shallow. Fetch all of it with `git fetch --unshallow origin "
                "'+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` in GitHub Actions "
                "or `GIT_DEPTH: 0` in GitLab."
            )
        raise UsageError(f"--against git:{revision}: the repository has no such revision. {fix}")

    def export(self, commit: str, names: Sequence[str], folder: Path) -> None:
        """Write these files of the commit to `folder`."""
        whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
        listed = b"".join(os.fsencode(name) + b"\0" for name in names)
        with tempfile.TemporaryDirectory(prefix="redteam-") as scratch:
            index = Path(scratch, "index")
            self._list(*whole, "read-tree", commit, index=index)
            self._list(*whole, "checkout-index", "-fz", "--stdin", f"--prefix={folder}/", index=index, given=listed)

    def own_file(self, name: str) -> Path:
        """Where git keeps a file of its own, such as `index`."""
        return self._folder / (self._ask("rev-parse", "--git-path", name) or name)

    def _compare(self, commit: str, prefix: str, change: TreeChange) -> None:
        staged = (entry.split("\t", 1) for entry in self._list("ls-files", "-z", "--stage"))
        modes = {name: about.split()[0] for about, name in staged}
        differing = dict(self._differing(commit))
        for name in (name for name, mode in modes.items() if mode == SUBMODULE):
            inner = Repository(self.top / name, {})
            mode, then = differing.get(name, (SUBMODULE, ""))
            if mode == SUBMODULE and (self.top / name / ".git").exists() and inner.commit:
                differing.pop(name, None)
                inner._compare(then or inner.commit, f"{prefix}{name}/", change)
        change.tracked.update(prefix + name for name in modes)
        change.edited.update(prefix + name for name in differing)
        change.untracked.update(prefix + name for name in self._untracked())
        if files := [name for name, (mode, _) in differing.items() if mode not in (ABSENT, SUBMODULE)]:
            change.earlier.append(EarlierFiles(self, commit, prefix, files))
        for name, (mode, then) in differing.items():
            if mode == SUBMODULE and modes.get(name) != SUBMODULE:
                self._recall_submodule(name, then, prefix, change)

    def _recall_submodule(self, name: str, commit: str, prefix: str, change: TreeChange) -> None:
        """Git keeps the commits of a submodule that was removed, if this clone ever had it."""
        kept = Repository(self.top, {"GIT_DIR": str(self.own_file(f"modules/{name}")), "GIT_WORK_TREE": str(self.top)})
        if files := kept._ask("ls-tree", "-rz", "--name-only", commit):
            change.earlier.append(EarlierFiles(kept, commit, f"{prefix}{name}/", files.split("\0")[:-1]))
        else:
            change.lost.add(prefix + name)

    def _differing(self, commit: str) -> Iterator[tuple[str, tuple[str, str]]]:
        """Each tracked name that differs from the commit, with the mode and the id that it has there."""
        # Only `git diff` leaves out a file that was merely touched, and it rewrites the index as it does so.
        options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")
        with tempfile.TemporaryDirectory(prefix="redteam-") as scratch:
            index = Path(scratch, "index")
            if (own := self.own_file("index")).exists():
                shutil.copy2(own, index)
            settings = ("-c", "diff.autoRefreshIndex=true", "-c", "core.splitIndex=false")
            entries = self._list(*settings, "diff", *options, commit, "--", index=index)
        for about, name in zip(entries[::2], entries[1::2], strict=True):
            mode, _, then, *_ = about.removeprefix(":").split()
            yield name, (mode, then)

    def _untracked(self) -> list[str]:
        """A repository inside this one is a single name."""
        names = self._list("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={p}" for p in INSTALLED))
        marks = ((name, mark) for name in names for mark in ENVIRONMENT_MARKS if name.endswith(f"/{mark}"))
        environments = tuple(name.removesuffix(mark) for name, mark in marks)
        return [str(PurePosixPath(name)) for name in names if not name.startswith(environments)]

    def _list(self, *arguments: str, index: Path | None = None, given: bytes = b"") -> list[str]:
        """For a command that must not fail, or a change would look like none."""
        env = self._env | ({"GIT_INDEX_FILE": str(index)} if index else {})
        done = subprocess.run(["git", *arguments], cwd=self.top, env=env, input=given, capture_output=True)
        if done.returncode:
            raise InconclusiveError(
                f"git cannot compare {self.top} with the commit: {os.fsdecode(done.stderr).strip()} "
                "If it lacks a commit, fetch that, in the submodules too."
            )
        return os.fsdecode(done.stdout).split("\0")[:-1]

    def is_ancestor(self, commit: str, later: str) -> bool:
        """False if this clone lacks either. `commit` may come from a stored run, so it is never read as an option."""
        return self._ask("merge-base", "--end-of-options", commit, later) == commit

    def _ask(self, *arguments: str) -> str | None:
        try:
            done = subprocess.run(["git", *arguments], cwd=self._folder, env=self._env, capture_output=True)
        except OSError:
            return None
        return None if done.returncode else os.fsdecode(done.stdout).strip()


def state_of(path: Path) -> str:
    """A text that changes when the file does."""
    try:
        if path.is_symlink():
            return digest(ascii(path.readlink()))
        if (path / ".git").exists():
            inner = Repository(path, {})
            return digest(inner.commit, inner.edits())
        status = path.stat()
        if not path.is_file() or status.st_size > LARGEST_HASHED:
            return digest(status.st_size, status.st_mtime_ns)
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return "absent"
