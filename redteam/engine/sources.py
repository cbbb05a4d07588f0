"""Digests of the application's settings and files, by which a resumed run knows that they have not changed."""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path

from redteam.app import footprint
from redteam.engine.project import Project

MOST_FILES = 5000


def source_digests(project: Project, imported: Iterable[Path]) -> dict[str, str]:
    """Of the application's files: those that it has imported or may import later, and all that is uncommitted."""
    config = project.config
    if not isinstance(config.target, str):
        return {}
    files = {*imported, *islice(_python_files(config.root), MOST_FILES)}
    if config.system_prompt:
        files.add(config.root / config.system_prompt)
    names = {path: path.relative_to(config.root) if path.is_relative_to(config.root) else path for path in files}
    digests = {str(name): sha256(path.read_bytes()).hexdigest()[:16] for path, name in names.items() if path.is_file()}
    own = [config.shot, config.root / config.path.name, *config.case_files]
    uncommitted = project.repository.uncommitted(own, footprint.files(config.shot, "written"))
    return digests | {os.path.relpath(path, config.root.resolve()): state for path, state in uncommitted.items()}


def _python_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in subfolders
        others = (name for name in subfolders if not name.startswith(".") and name not in ("node_modules", "shot"))
        subfolders[:] = [] if is_environment else sorted(others)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
