"""What `promote` and `watch` need before they can start."""

from redteam.app.targets.http import EndpointTarget
from redteam.config.settings import HttpTarget
from redteam.engine.project import Project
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
    target = project.config.target
    if isinstance(target, HttpTarget) and not EndpointTarget(target, 1, project.config.timeout).sends_version:
        raise UsageError(project.words.say("label.unpinnable", path=project.config.path))


def require_movable(label: str) -> None:
    if label == "latest" or not label.strip():
        raise UsageError(f"The label `{label}` cannot be moved. Name one of your own, such as `production`.")
