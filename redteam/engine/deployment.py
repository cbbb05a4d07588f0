"""Another deployment as the reference: the same application, with the variables of a file on top."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.app.targets.chat_settings import request_parameters
from redteam.app.version import AppVersion
from redteam.config.load import read_config, read_env, read_variables
from redteam.config.settings import ChatTarget, Config, HttpTarget
from redteam.core.hashing import digest, secret_tag
from redteam.core.problems import Limit, Reason, about
from redteam.engine.project import Project
from redteam.errors import UsageError

# Both sides are recorded in our own Langfuse. The judge and the generator never run in the reference's process.
OURS = re.compile(r"LANGFUSE_(PUBLIC_KEY|SECRET_KEY|BASE_URL|HOST|ADDITIONAL_HEADERS)|(LANGFUSE_)?OTEL_\w+")


@dataclass(frozen=True, slots=True)
class Deployment:
    file: Path
    variables: dict[str, str]  # those of the file that differ from the candidate's
    notes: tuple[Reason, ...]

    @classmethod
    def read(cls, file: Path) -> "Deployment":
        differing = {name: value for name, value in read_variables(file).items() if os.environ.get(name) != value}
        variables = {name: value for name, value in differing.items() if not OURS.fullmatch(name)}
        ignored = sorted(differing.keys() - variables.keys())
        return cls(file, variables, tuple(about(Limit("deployment.ignored"), ignored)))

    @property
    def digest(self) -> str:
        """Of both sides' values, any of which may be a secret."""
        pairs = {name: (os.environ.get(name, ""), value) for name, value in self.variables.items()}
        return digest({name: list(map(secret_tag, pair)) for name, pair in pairs.items()})

    def of(self, version: AppVersion, project: Project) -> AppVersion | None:
        """That version with these variables, or None if they would change nothing in it."""
        theirs = self._configuration(version.config, project.config)
        secrets = tuple(dict.fromkeys((*version.config.secrets, *theirs.secrets)))  # to mask in its spans
        config = version.config.with_target_of(theirs).model_copy(update={"secrets": secrets})
        project.redactor.read_keys(os.environ | self.variables, config)
        project.redactor.also_mask(theirs.secrets)
        other = replace(version, config=config, variables=self.variables, variables_file=os.path.relpath(self.file))
        return other if self._reach(other, version) else None

    def _configuration(self, config: Config, ours: Config) -> Config:
        path = config.root / ours.path.name  # a commit may have none yet
        try:
            return read_config(
                path if path.is_file() else ours.path, read_env(config.root) | os.environ | self.variables
            )
        except UsageError as error:
            raise UsageError(f"With the variables of {self.file}: {error}") from None

    def _reach(self, other: AppVersion, version: AppVersion) -> bool:
        """A function may read any variable. A service or a model gets only what we send it."""
        target = other.config.target
        if isinstance(target, HttpTarget):
            return target != version.config.target
        if isinstance(target, ChatTarget):
            is_clients = any(name == target.api_key_env or name.startswith("OPENAI_") for name in self.variables)
            return is_clients or _asked(other) != _asked(version)
        return bool(self.variables)


def _asked(version: AppVersion) -> object:
    """A chat target with the model that is really asked, since a prompt's config may name one."""
    target = version.config.target
    if not (isinstance(target, ChatTarget) and version.prompt):
        return target
    return target.model_copy(update={"model": request_parameters(version.prompt.config, target)["model"]})
