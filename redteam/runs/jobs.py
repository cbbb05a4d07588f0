"""Run a function of a project in a fresh process, and get its typed result back."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from redteam.config.load import load_config
from redteam.config.settings import Config
from redteam.errors import RedteamError
from redteam.runs.project import Project
from redteam.runs.worker import Worker
from redteam.scoring.redaction import Redactor

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ConfigFile:
    """A configuration for the worker to load, so that its .env stays out of the caller's environment."""

    path: Path
    target: str | None = None  # in place of its own
    import_from: Path | None = None  # the folder in which that target's package is

    def load(self) -> Config:
        config = load_config(self.path)
        return config.model_copy(update={"target": self.target}) if self.target else config


def in_worker(job: Callable[[Project], T], config: Config | ConfigFile, *, show: bool = False) -> T:
    """With `show`, the job's progress goes to our standard error. Raises only a RedteamError."""
    env = {}
    if isinstance(config, ConfigFile) and config.import_from:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(config.import_from), os.environ.get("PYTHONPATH")]))
    with Worker(show=show, env=env) as worker:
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
