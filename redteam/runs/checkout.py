"""Another commit of the application, run from a temporary folder in the same Python environment."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution, distributions
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from urllib.parse import urlsplit
from urllib.request import url2pathname

from redteam.errors import UsageError

OUR_PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True, slots=True)
class Checkout:
    commit: str
    top: Path  # of the user's working tree
    folder: Path

    def twin(self, path: Path) -> Path | None:
        """Where a path of the working tree is in the checkout. A virtual environment inside it is no part of it."""
        path = path.resolve()
        installed = "site-packages" in path.parts or path.is_relative_to(Path(sys.base_prefix).resolve() / "lib")
        return self.folder / path.relative_to(self.top) if path.is_relative_to(self.top) and not installed else None

    def take_over_imports(self) -> None:
        """In the reference's process: whatever would be imported from the working tree comes from the checkout."""
        copies: set[Path] = set()
        for distribution, source in self._installed_from_the_tree():
            sys.path += [str(source), str(source / "src")]
            copies.update(Path(str(file.locate())) for file in distribution.files or () if file.suffix == ".py")
        twins = [str(twin) for entry in sys.path if (twin := self.twin(Path(entry)))]
        sys.path[:0] = dict.fromkeys(twins)
        # For the application's own child processes.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*twins, os.environ.get("PYTHONPATH")]))
        sys.meta_path.insert(0, _CheckoutFinder(self, copies))

    def require_own(self, module: str) -> None:
        """A target from elsewhere, such as an installed wheel, is the same code on both sides."""
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and not Path(file).resolve().is_relative_to(self.folder):
            raise UsageError(
                f"its target is imported from {file}, which is outside the repository, so it would be the candidate "
                "itself. Install the application with `pip install -e`, or use a baseline."
            )

    def _installed_from_the_tree(self) -> Iterator[tuple[Distribution, Path]]:
        for distribution in distributions():
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
            source = Path(url2pathname(urlsplit(origin.get("url", "")).path))
            if "dir_info" in origin and self.twin(source) and distribution.name != "langfuse-redteam":
                yield distribution, source


class _CheckoutFinder:
    """An editable install may find the candidate's modules by a table of its own, whatever `sys.path` says."""

    def __init__(self, checkout: Checkout, copies: set[Path]) -> None:
        self._checkout, self._copies = checkout, copies

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not spec.origin or not spec.has_location or name.partition(".")[0] == OUR_PACKAGE:
            return spec
        twin = self._checkout.twin(Path(spec.origin))
        if twin and twin.is_file():
            return spec_from_file_location(name, twin)
        if twin or Path(spec.origin) in self._copies:
            raise ModuleNotFoundError(f"{name} is not in the commit {self._checkout.commit[:7]}", name=name)
        return spec
