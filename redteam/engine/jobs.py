"""Run a function of a project in a fresh process, and get its typed result back."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Self, TypeVar

from redteam.app.worker import Worker
from redteam.config.load import load_config
from redteam.config.settings import Config
from redteam.engine.project import Project
from redteam.errors import RedteamError, UsageError
from redteam.scoring.redaction import Redactor

T = TypeVar("T")

TEARDOWN = 600  # seconds for which an interrupted job may wait for its fixtures. With none, it ends at once.


@dataclass(frozen=True, slots=True)
class ConfigFile:
    """A configuration for the worker to load, so that its .env stays out of the caller's environment."""

    path: Path
    target: str | None = None  # in place of its own
    import_from: Path | None = None  # the folder in which that target's package is

    @classmethod
    def of(cls, path: str | Path, target: Callable[..., object] | str | None) -> Self:
        """A function is named to the worker, which imports it afresh."""
        if target is None or isinstance(target, str):
            return cls(Path(path), target)
        module_name, name = getattr(target, "__module__", ""), getattr(target, "__qualname__", "")
        module = sys.modules.get(module_name)
        file = getattr(module, "__file__", None)
        if module_name == "__main__" or not file or _attribute(module, name) != target:
            raise UsageError(
                f"The target {name or type(target).__name__} cannot be imported by a fresh process. "
                "Define it at the top level of a module, and import it from there."
            )
        depth = module_name.count(".") + (Path(file).stem == "__init__")
        return cls(Path(path), f"{module_name}:{name}", Path(file).absolute().parents[depth])

    def load(self) -> Config:
        config = load_config(self.path)
        return config.with_target(self.target) if self.target else config


def in_worker(job: Callable[[Project], T], config: Config | ConfigFile, *, show: bool = False) -> T:
    """With `show`, the job's progress goes to our standard error. Raises only a RedteamError."""
    env = {}
    if isinstance(config, ConfigFile) and config.import_from:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(config.import_from), os.environ.get("PYTHONPATH")]))
    with Worker(show=show, env=env) as worker:
        worker.patience = TEARDOWN
        return worker.submit(partial(do_job, job, config), on_main_thread=True).result()


def do_job(job: Callable[[Project], T], source: Config | ConfigFile) -> T:
    config = source.load() if isinstance(source, ConfigFile) else source
    redact = Redactor(config)
    try:
        project = Project(config)
        redact = project.redactor
        return job(project)
    except RedteamError as error:
        raise type(error)(redact(str(error))) from None


def _attribute(module: object, path: str) -> object:
    return reduce(lambda holder, name: getattr(holder, name, None), path.split("."), module)
