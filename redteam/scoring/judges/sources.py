"""The source of a judge function or a fixture, found without importing it."""

import ast
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path


def module_source(module: str, root: Path) -> str:
    return _text(file_of(module, root))


def file_of(module: str, root: Path) -> Path | None:
    top, *rest = module.split(".")
    found = PathFinder.find_spec(top, [str(root), *sys.path]) or (None if top in ("", "__main__") else find_spec(top))
    return _file(_inside(found, rest))


def own_imports(modules: Sequence[str], root: Path) -> dict[str, str]:
    """By name, the source of each of the project's own modules that these import, directly or through others."""
    return {name: _text(file) for name, file in own_files(modules, root).items() if name not in modules}


def own_files(modules: Sequence[str], root: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        top, *rest = name.split(".")
        if name not in files and (file := _file(_inside(PathFinder.find_spec(top, [str(root)]), rest))):
            files[name] = file
            waiting += _imported_by(file, name if file.stem == "__init__" else name.rpartition(".")[0])
    return files


def _imported_by(file: Path, package: str) -> Iterator[str]:
    """Some of these are names within a module, and so are not found."""
    with suppress(SyntaxError, ValueError, ImportError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _inside(found: ModuleSpec | None, names: Sequence[str]) -> ModuleSpec | None:
    for name in names:
        found = found and PathFinder.find_spec(name, list(found.submodule_search_locations or ()))
    return found


def _file(found: ModuleSpec | None) -> Path | None:
    return Path(found.origin) if found and found.origin and found.has_location else None


def _text(file: Path | None) -> str:
    """Read as text, so that a checkout with other line endings agrees."""
    return file.read_text("latin-1") if file else ""
