"""The target that the configuration describes."""

from redteam.app.targets.base import Target
from redteam.app.targets.function import FunctionTarget
from redteam.app.targets.http import EndpointTarget
from redteam.config.functions import load_function
from redteam.config.settings import ChatTarget, Config, HttpTarget
from redteam.errors import UsageError


def load_target(config: Config, prompt_version: int | None) -> Target:
    """Imports the application, so the prompt pin must be in place."""
    target = config.target
    if isinstance(target, HttpTarget):
        return EndpointTarget(target, prompt_version, config.timeout)
    if isinstance(target, ChatTarget):
        from redteam.app.targets.chat import ModelTarget  # openai takes a second to import

        if not config.prompt:
            raise UsageError(f"{config.path}: a chat model as `target` needs its instructions. Add `prompt:`.")
        return ModelTarget(target, config.prompt[0], config.timeout)
    return FunctionTarget(load_function(target, config.root, "target"), target, config.timeout, config.root)
