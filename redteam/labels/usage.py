"""What `promote` and `watch` need before they can start."""

from pathlib import Path

from redteam.app.targets.http import EndpointTarget
from redteam.app.version import AppVersion
from redteam.config.settings import HttpTarget
from redteam.engine.against import split_references
from redteam.engine.deployment import Deployment
from redteam.engine.project import Project
from redteam.engine.served import reads_label
from redteam.errors import UsageError
from redteam.store.langfuse.prompts import LangfusePrompts


def langfuse_prompts(project: Project) -> LangfusePrompts:
    if not isinstance(project.prompts, LangfusePrompts):
        raise UsageError(
            "Labels live in Langfuse, so `promote` and `watch` need one. Set LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY "
            "and LANGFUSE_BASE_URL. Without it, gate a version with `redteam check --version N`."
        )
    if not project.config.prompt:
        raise UsageError(f"{project.config.path}: `promote` and `watch` need the prompt's name. Add `prompt:`.")
    return project.prompts


def require_pinnable(project: Project) -> None:
    """Said at the start, or a watcher would run for days and then fail at every move."""
    config = project.config
    if not isinstance(config.target, HttpTarget) or EndpointTarget(config.target, 1, config.timeout).sends_version:
        return
    if not reads_label(config):
        raise UsageError(project.words.say("label.unpinnable", path=config.path))
    if not (file := live_deployment(project)):
        raise UsageError(project.words.say("served.one_deployment", path=config.path))
    if not Deployment.read(file).of(AppVersion(config=config), project):
        raise UsageError(project.words.say("deployment.same", file=file))


def live_deployment(project: Project) -> Path | None:
    """The variables of the reference, for a service that reads a label. Any other target differs by the edit alone."""
    config = project.config
    return split_references(config.against, config.path.parent)[1] if reads_label(config) else None


def require_watchable(project: Project, label: str) -> None:
    if label == project.config.label and reads_label(project.config):
        raise UsageError(project.words.say("served.live_label", label=label))


def require_movable(label: str) -> None:
    if label == "latest" or not label.strip():
        raise UsageError(f"The label `{label}` cannot be moved. Name one of your own, such as `production`.")
