"""What we ask of git. Nothing here changes the user's working tree, index or refs."""

import os
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from redteam.core.hashing import digest
from redteam.errors import InconclusiveError, UsageError


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def commit(self) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "HEAD")

    @cached_property
    def top(self) -> Path:
        top = self._ask("rev-parse", "--show-toplevel")
        if top is None:
            raise UsageError(f"--against git: needs git, and a repository that has {self._folder}.")
        return Path(top).resolve()

    def edits(self, besides: Iterable[Path] = ()) -> str:
        """A digest of the uncommitted edits to tracked files, or "" if there are none."""
        if not self.commit:
            return ""
        inside = (path for path in map(Path.resolve, besides) if path.is_relative_to(self.top))
        left_out = (f":(top,exclude,literal){path.relative_to(self.top).as_posix()}" for path in inside)
        # Not `git diff`, which refreshes the index.
        patch = self._ask("diff-index", "--patch", "--binary", "--no-ext-diff", "HEAD", "--", ":/", *left_out)
        return digest(patch) if patch else ""

    def changed_since(self, commit: str) -> list[str]:
        """The tracked files that are not as `commit` has them, from the top."""
        # Not --name-only, which also lists a file that was only touched.
        counts = self._ask("diff-index", "--numstat", "--no-renames", "-z", commit, "--", ":/") or ""
        return [entry.split("\t", 2)[2] for entry in counts.split("\0") if entry]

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

    def export(self, commit: str, folder: Path) -> None:
        """Write the commit's files to `folder`, which must not exist yet. Submodules come at the commits it names."""
        index = {"GIT_INDEX_FILE": f"{folder}.index"}
        for command in (["read-tree", commit], ["checkout-index", "--all", f"--prefix={folder}/"]):
            done = _git(self.top, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", *command, **index)
            if done.returncode:
                raise InconclusiveError(f"The commit {commit[:7]} cannot be checked out: {os.fsdecode(done.stderr)}")
        Path(index["GIT_INDEX_FILE"]).unlink()
        for entry in (self._ask("ls-tree", "-r", "-d", "-z", "--full-tree", commit) or "").split("\0"):
            about, _, path = entry.partition("\t")
            if " commit " in about and (self.top / path / ".git").exists():
                (folder / path).rmdir()
                Repository(self.top / path).export(about.split()[2], folder / path)

    def _ask(self, *arguments: str) -> str | None:
        try:
            done = _git(self._folder, *arguments)
        except OSError:
            return None
        return None if done.returncode else os.fsdecode(done.stdout).strip()


def _git(folder: Path, *arguments: str, **env: str) -> subprocess.CompletedProcess[bytes]:
    inherited = dict(os.environ)
    if "GIT_WORK_TREE" not in inherited:  # a hook is given GIT_DIR alone, which makes any folder the top
        inherited.pop("GIT_DIR", None)
    return subprocess.run(["git", *arguments], cwd=folder, env=inherited | env, capture_output=True)
