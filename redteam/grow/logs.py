"""The run logs of `coverage` and `generate`. They lie apart, so that none can become a baseline or the latest run."""

import secrets
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from redteam.config.settings import Config
from redteam.core.hashing import digest, slug
from redteam.core.results import Run
from redteam.engine import resume
from redteam.engine.plan import SidePlan
from redteam.engine.sources import source_digests
from redteam.engine.testbed import Testbed
from redteam.engine.version import stamp_of
from redteam.errors import UsageError
from redteam.store import log
from redteam.store.attempts import Attempt, Setup, target_digest
from redteam.store.log import LogHead, RunLog

KEPT = 5  # logs of a command


def open_log(
    testbed: Testbed, command: str, stack: ExitStack, *, resumes: bool, reuses: str = ""
) -> tuple[RunLog, bool]:
    """The log, and whether it begins with the trials of the other command that it `reuses`, which it does if it can."""
    config, own = testbed.project.config, _begin(testbed, command)
    earlier = _with_trials(config, command)
    for head in earlier[:1]:
        if log.is_running(head):
            raise UsageError(f"`{command}` is still running here. Wait for it to end, or stop it.")
    if resumes and not earlier:
        raise UsageError(f"There is nothing that can be resumed in {config.shot / command}. Run without --resume.")
    source: LogHead | None
    if resumes:
        source = next((head for head in earlier if resume.is_unchanged(head, own, config)), earlier[0])
        resume.require_unchanged(source, own, config)
    else:
        source = next((head for head in _with_trials(config, reuses)[:1] if resume.is_fresh(head, own, config)), None)
    for path in set(_folder(config, command).glob(f"*{log.SUFFIX}")) - {head.path for head in earlier[: KEPT - 1]}:
        path.unlink()
    carried = resume.reusable_trials(log.read_log(source, config)) if source else None
    opened = RunLog(_folder(config, command), own.attempt, own.setup, carried)
    stack.callback(opened.release)
    return opened, bool(source) and not resumes


def _begin(testbed: Testbed, command: str) -> SidePlan:
    project, version, now = testbed.project, testbed.version, datetime.now(UTC)
    run = Run(
        name=command, dataset=project.config.dataset, started=now, stamp=stamp_of(version, project), role="partial"
    )
    setup = Setup(
        target=digest(target_digest(project.config), [prompt.config for prompt in version.prompts]),
        sources=source_digests(project, testbed.application.loaded.files),
    )
    return SidePlan(version, Attempt(id=f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(2)}", run=run), setup)


def _with_trials(config: Config, command: str) -> list[LogHead]:
    """Newest first. A command that was refused before its first trial hides no earlier one."""
    paths = sorted(_folder(config, command).glob(f"*{log.SUFFIX}"), reverse=True) if command else []
    return [head for head in log.heads(paths, config) if log.has_trials(head) or log.is_running(head)]


def _folder(config: Config, command: str) -> Path:
    return config.shot / command / slug(config.dataset)
