"""Python runs this at the start of a process that the application started. See `children.py`."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType


class _AfterLangfuse:
    """Waits for the import of the SDK, so that a process that never uses it pays nothing."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "langfuse":
            return None
        sys.meta_path.remove(self)
        spec = find_spec(name)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: ModuleType) -> None:
                load(module)
                from redteam.app.host.install import install_in_child

                install_in_child()

            spec.loader.exec_module = load_and_patch  # type: ignore[method-assign]
        return spec


def _run_the_one_that_this_hides() -> None:
    others = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    if (spec := PathFinder.find_spec("sitecustomize", others)) and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


# Another environment may not. A git reference reaches this one through a link.
_has_our_package = Path(os.environ.get("REDTEAM_HOST_PREFIX", os.devnull)).resolve() == Path(sys.prefix).resolve()
if _has_our_package:
    sys.meta_path.insert(0, _AfterLangfuse())
_run_the_one_that_this_hides()
if _has_our_package and "REDTEAM_CHECKOUT" in os.environ:  # last, so that its finder comes first
    from redteam.app.checkout import guard_child

    guard_child()
