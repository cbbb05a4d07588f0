"""The working tree with a change undone, run from a temporary folder in the same Python environment."""

import filecmp
import json
import os
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution, distributions
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from urllib.parse import urlsplit
from urllib.request import url2pathname

from redteam.app.checkout import overlay
from redteam.app.checkout.guard import Guard
from redteam.app.checkout.links import Links
from redteam.app.checkout.mirror import Mirror
from redteam.app.git import Repository, TreeChange
from redteam.core.json_lines import append_line, read_lines
from redteam.core.problems import Reason
from redteam.errors import InconclusiveError, UsageError, describe

OUR_PACKAGE = Path(__file__).resolve().parents[2]
INHERITED = "REDTEAM_CHECKOUT"  # the variable by which `host/startup/sitecustomize.py` finds the checkout
PATH_SETTING = re.compile(r"(?P<scheme>[\w+]+:///?)??(?P<path>/[^/?][^?]*)(?P<query>\?.*)?")  # or sqlite:////a/b.db


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkout:
    commit: str  # or a digest of the edits
    is_edited: bool = False  # it is no commit, but the working tree with a weakened prompt
    top: Path  # of the user's working tree
    folder: Path  # alone in a temporary folder
    made: int  # when, in the nanoseconds of a file's time. A copy keeps the time of its original
    sources: frozenset[Path] = frozenset()  # the files of the change, in the working tree
    ignored: frozenset[Path] = frozenset()  # files and folders that are the same on both sides, from the top
    unavailable: frozenset[Path] = frozenset()  # in `folder`, what this clone could not supply
    changed: frozenset[Path] = frozenset()  # outside `folder`, what the reference must not read in place of its own
    copies: frozenset[Path] = frozenset()  # modules that `pip install .` took from the working tree
    secrets: tuple[str, ...] = ()  # that only the commit watches. They may be the live ones, so they are masked
    is_covered: bool = False  # by an overlay, so that no write reaches the working tree

    @property
    def links(self) -> Links:
        return Links(self.top, self.folder)

    def twin(self, path: Path) -> Path | None:
        """Where a path of the working tree is in the checkout. A virtual environment inside it is no part of it."""
        path = path.resolve()
        if path.is_relative_to(self.folder):  # the temporary folder may be inside the working tree
            return path
        installed = "site-packages" in path.parts or path.is_relative_to(Path(sys.base_prefix).resolve() / "lib")
        return self.folder / path.relative_to(self.top) if path.is_relative_to(self.top) and not installed else None

    def name_of(self, path: Path) -> Path:
        """From the top, for a path of the checkout or of the working tree."""
        return path.relative_to(self.folder if path.is_relative_to(self.folder) else self.top)

    def is_ignored_code(self, path: Path) -> bool:
        """Installed packages are left out: they were not built from the repository's files."""
        twin = None if "site-packages" in path.parts else self.twin(path)
        if twin is None or path.resolve().is_relative_to(Path(sys.prefix).resolve()):
            return False
        name = self.name_of(twin)
        is_ignored = "node_modules" not in name.parts and not self.ignored.isdisjoint([name, *name.parents])
        return is_ignored and path.is_file() and not (self.top / name).is_relative_to(OUR_PACKAGE)

    def cover(self) -> None:
        """The first thing that the reference's process does."""
        overlay.cover(self.top, self.folder.parent)

    def take_over(self) -> None:
        """In the reference's process: whatever would come from the working tree comes from the checkout."""
        copies: set[Path] = set()
        for distribution, source in self._installed_from_the_tree():
            sys.path += [str(source), str(source / "src")]
            copies.update(Path(str(file.locate())) for file in distribution.files or () if file.suffix == ".py")
        twins = [str(twin) for entry in sys.path if (twin := self.twin(Path(entry)))]
        sys.path[:0] = dict.fromkeys(twins)
        os.environ.update({name: self._moved(value) for name, value in os.environ.items() if name[:4] != "GIT_"})
        # For the application's own child processes.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*twins, os.environ.get("PYTHONPATH")]))
        checkout = replace(self, copies=frozenset(copies), is_covered=overlay.covered)
        bequest = Path(f"{self.folder}.pickle")
        bequest.write_bytes(pickle.dumps(checkout))
        os.environ[INHERITED] = str(bequest)
        checkout.guard()

    def guard(self) -> None:
        """For the rest of this process."""
        sys.meta_path.insert(0, _CheckoutFinder(self))
        sys.addaudithook(Guard(self))

    def note(self, doubt: Reason) -> None:
        append_line(self._notes, [doubt.code, dict(doubt.values)])

    def doubt(self) -> Reason | None:
        """The first thing that the reference did which makes the comparison unsound."""
        return next((Reason(code, **values) for code, values in read_lines(self._notes)), None)

    def require_own(self, module: str) -> None:
        """A target from elsewhere, such as an installed wheel, is the same code on both sides."""
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and not Path(file).resolve().is_relative_to(self.folder):
            raise UsageError(
                f"its target is imported from {file}, which is outside the repository, so it would be the candidate "
                "itself. Install the application with `pip install -e`, or use a baseline."
            )

    def installed_copies(self, name: Path) -> Iterator[Path]:
        """A wheel that was built from the candidate has src/shop/bot.py as shop/bot.py."""
        if (self.top / name).is_file() and (self.folder / name).is_file():
            paths = (Path(entry, *name.parts[start:]) for entry in sys.path for start in range(len(name.parts)))
            yield from (path.resolve() for path in paths if path.is_file() and filecmp.cmp(path, self.top / name))

    @property
    def _notes(self) -> Path:
        """A file, so that the application's child processes can write to it too."""
        return Path(f"{self.folder}.doubts")

    def _moved(self, value: str) -> str:
        """A variable that names a file of the working tree gets the checkout's."""
        found = PATH_SETTING.fullmatch(value)
        if not found or not os.path.isdir(Path(found["path"]).parent):  # noqa: PTH112, which never raises
            return value
        path = Path(found["path"])
        twin = self.twin(path) if len(path.parts) > 2 else None  # /app may as well be the start of an address
        if twin is None or path.is_relative_to(sys.prefix) or os.path.lexists(path) != os.path.lexists(twin):
            return value
        return f"{found['scheme'] or ''}{twin}{'/' * found['path'].endswith('/')}{found['query'] or ''}"

    def _installed_from_the_tree(self) -> Iterator[tuple[Distribution, Path]]:
        for distribution in distributions():
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
            source = Path(url2pathname(urlsplit(origin.get("url", "")).path))
            if "dir_info" in origin and self.twin(source) and distribution.name != "langfuse-redteam":
                yield distribution, source


def check_out(repository: Repository, commit: str, change: TreeChange, scratch: Path, shot: Path) -> Checkout:
    """In the empty folder `scratch`. The runs in `shot` are left out."""
    top = repository.top
    links = Links(top, scratch / (top.name or "top"))
    mirror = Mirror(links, change, left_out=[scratch, shot.resolve()])
    try:
        mirror.make()
    except OSError as error:
        raise InconclusiveError(
            f"The working tree cannot be copied for the reference: {describe(error)}. Check its files and TMPDIR."
        ) from None
    checkout = Checkout(
        commit=commit,
        top=top,
        folder=links.folder,
        made=links.folder.stat().st_mtime_ns,
        sources=frozenset(top / name for name in change.names),
        ignored=frozenset(map(Path, mirror.ignored)),
        unavailable=frozenset(links.folder / name for name in mirror.unavailable),
    )
    trees = {top, *repository.worktrees()}  # an install may point to any of them
    changed = {tree / name for tree in trees for name in change.names}
    changed.update(copy for name in change.edited for copy in checkout.installed_copies(Path(name)))
    return replace(checkout, changed=frozenset(path for path in changed if not path.is_relative_to(OUR_PACKAGE)))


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
