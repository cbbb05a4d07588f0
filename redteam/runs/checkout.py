"""Another commit of the application, run from a temporary folder in the same Python environment."""

import filecmp
import json
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution, distributions
from importlib.util import source_from_cache, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from redteam.errors import UsageError

OUR_PACKAGE = Path(__file__).resolve().parents[1]
INHERITED = "REDTEAM_CHECKOUT"  # the variable by which `host/startup/sitecustomize.py` finds the checkout


@dataclass(frozen=True, slots=True)
class Checkout:
    commit: str
    top: Path  # of the user's working tree
    folder: Path
    changed: frozenset[Path] = (
        frozenset()
    )  # files outside `folder` that the reference must not read in place of its own
    copies: frozenset[Path] = frozenset()  # modules that `pip install .` took from the working tree

    def twin(self, path: Path) -> Path | None:
        """Where a path of the working tree is in the checkout. A virtual environment inside it is no part of it."""
        path = path.resolve()
        if path.is_relative_to(self.folder):  # the temporary folder may be inside the working tree
            return path
        installed = "site-packages" in path.parts or path.is_relative_to(Path(sys.base_prefix).resolve() / "lib")
        return self.folder / path.relative_to(self.top) if path.is_relative_to(self.top) and not installed else None

    def avoiding(self, names: Iterable[str], worktrees: Sequence[Path]) -> "Checkout":
        """`names` are the files that the candidate has changed. An install may point to any of the `worktrees`."""
        changed: set[Path] = set()
        for name in map(Path, names):
            changed.update(tree / name for tree in (self.top, *worktrees))
            changed.update(self._installed_copies(name))
        return replace(self, changed=frozenset(path for path in changed if not path.is_relative_to(OUR_PACKAGE)))

    def take_over(self) -> None:
        """In the reference's process: whatever would be imported from the working tree comes from the checkout."""
        copies: set[Path] = set()
        for distribution, source in self._installed_from_the_tree():
            sys.path += [str(source), str(source / "src")]
            copies.update(Path(str(file.locate())) for file in distribution.files or () if file.suffix == ".py")
        twins = [str(twin) for entry in sys.path if (twin := self.twin(Path(entry)))]
        sys.path[:0] = dict.fromkeys(twins)
        # For the application's own child processes.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*twins, os.environ.get("PYTHONPATH")]))
        checkout, bequest = replace(self, copies=frozenset(copies)), Path(f"{self.folder}.pickle")
        bequest.write_bytes(pickle.dumps(checkout))
        os.environ[INHERITED] = str(bequest)
        checkout.guard()

    def guard(self) -> None:
        """For the rest of this process."""
        sys.meta_path.insert(0, _CheckoutFinder(self))
        sys.addaudithook(self._note_reading)

    def require_unmixed(self) -> None:
        """A file that is opened by its absolute path cannot be exchanged, so the comparison is off."""
        if self._notes.exists() and (paths := self._notes.read_text("utf-8").splitlines()):
            raise UsageError(
                f"it read {paths[0]} in place of that commit's own file, so both "
                "sides would be alike. Find files from `__file__`, and run `pip install -e` in this working tree. "
                "Or use a baseline."
            )

    def require_own(self, module: str) -> None:
        """A target from elsewhere, such as an installed wheel, is the same code on both sides."""
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and not Path(file).resolve().is_relative_to(self.folder):
            raise UsageError(
                f"its target is imported from {file}, which is outside the repository, so it would be the candidate "
                "itself. Install the application with `pip install -e`, or use a baseline."
            )

    @property
    def _notes(self) -> Path:
        """A file, so that the application's child processes can write to it too."""
        return Path(f"{self.folder}.read")

    def _note_reading(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_WRONLY:
            return
        with suppress(OSError, ValueError):  # the application's own call fails in the same way
            name = os.fsdecode(arguments[0])
            path = Path(os.path.realpath(source_from_cache(name) if "__pycache__" in name else name))
            if not self.changed.isdisjoint([path, *path.parents]):  # a submodule is changed as a whole
                with self._notes.open("a", encoding="utf-8", errors="replace") as notes:
                    notes.write(f"{path}\n")

    def _installed_copies(self, name: Path) -> Iterator[Path]:
        """A wheel that was built from the candidate has src/shop/bot.py as shop/bot.py."""
        if (self.top / name).is_file() and (self.folder / name).is_file():
            paths = (Path(entry, *name.parts[start:]) for entry in sys.path for start in range(len(name.parts)))
            yield from (path.resolve() for path in paths if path.is_file() and filecmp.cmp(path, self.top / name))

    def _installed_from_the_tree(self) -> Iterator[tuple[Distribution, Path]]:
        for distribution in distributions():
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
            source = Path(url2pathname(urlsplit(origin.get("url", "")).path))
            if "dir_info" in origin and self.twin(source) and distribution.name != "langfuse-redteam":
                yield distribution, source


def guard_child() -> None:
    pickle.loads(Path(os.environ[INHERITED]).read_bytes()).guard()


class _CheckoutFinder:
    """An editable install may find the candidate's modules by a table of its own, whatever `sys.path` says."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not spec.origin or not spec.has_location or name.partition(".")[0] == OUR_PACKAGE.name:
            return spec
        twin = self._checkout.twin(Path(spec.origin))
        if twin and twin.is_file():
            return spec_from_file_location(name, twin)
        if twin or Path(spec.origin) in self._checkout.copies:
            raise ModuleNotFoundError(f"{name} is not in the commit {self._checkout.commit[:7]}", name=name)
        return spec
