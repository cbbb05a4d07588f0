"""Another deployment as the reference: the same application, with the variables of a file on top."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from redteam.app.targets.chat_settings import request_parameters
from redteam.app.version import AppVersion
from redteam.config.load import read_config, read_env, read_variables
from redteam.config.settings import ChatTarget, Config, HttpTarget
from redteam.core.hashing import digest, secret_tag
from redteam.core.problems import Limit, Reason, about
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.scoring.fixture_code import files_of
from redteam.scoring.rules import check_secret

# Both sides are recorded in our own Langfuse. The judge and the generator never run in the reference's process.
OURS = re.compile(r"LANGFUSE_(PUBLIC_KEY|SECRET_KEY|BASE_URL|HOST|ADDITIONAL_HEADERS)|(LANGFUSE_)?OTEL_\w+")
CAPITALS = re.compile(r"\b[A-Z][A-Z\d_]+\b")


@dataclass(frozen=True, slots=True)
class Deployment:
    file: Path
    variables: dict[str, str]  # those of the file that differ from the candidate's
    named: frozenset[str]  # and all of the file's
    notes: tuple[Reason, ...]

    @classmethod
    def read(cls, file: Path) -> "Deployment":
        given = read_variables(file)
        differing = {name: value for name, value in given.items() if os.environ.get(name) != value}
        variables = {name: value for name, value in differing.items() if not OURS.fullmatch(name)}
        ignored = sorted(differing.keys() - variables.keys())
        return cls(file, variables, frozenset(given), tuple(about(Limit("deployment.ignored"), ignored)))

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
        if not self._reach(other, version):
            return None
        self._refuse_misspelt(version.config, project.config)
        return replace(other, own_secrets=self._own_secrets(project.config))

    def _own_secrets(self, ours: Config) -> dict[str, str]:
        pairs = zip(self._configuration(ours, ours).secrets, ours.secrets, strict=False)
        own = {theirs: our for theirs, our in pairs if theirs not in ours.secrets}
        for secret in own:
            check_secret(secret, f"With the variables of {self.file}")
        return own

    def _refuse_misspelt(self, *configs: Config) -> None:
        """A library may read a name that is nowhere here, so only a slip from a known name is refused."""
        known = set(os.environ).union(*map(_names_in, configs))
        for name in sorted(self.variables.keys() - known):
            if meant := [each for each in sorted(known - self.named) if _is_slip(name, each)]:
                raise UsageError(
                    f"{self.file}: the application does not name {name}. Did you mean {meant[0]}? "
                    f"If {name} is right, name it in a comment in {configs[-1].path.name}."
                )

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


def _names_in(config: Config) -> set[str]:
    """The words in capitals of the configuration and of the application's modules."""
    specs = [spec for spec in (config.target, config.fixture) if isinstance(spec, str)]
    modules = {path for spec in specs for path in files_of(spec, config.root) if path.suffix == ".py"}
    files = [path for path in (config.root / config.path.name, *modules) if path.is_file()]
    return {word for path in files for word in CAPITALS.findall(path.read_text("utf-8", "replace"))}


def _is_slip(name: str, meant: str) -> bool:
    """Whether one character is wrong, missing or too many, or some are in the wrong order."""
    is_one_off = regex.fullmatch(f"(?:{regex.escape(meant)}){{e<=1}}", name)
    return len(meant) > 4 and bool(is_one_off or sorted(name) == sorted(meant))  # PORT is no slip from POST


def _asked(version: AppVersion) -> object:
    """A chat target with the model that is really asked, since a prompt's config may name one."""
    target = version.config.target
    if not (isinstance(target, ChatTarget) and version.prompt):
        return target
    return target.model_copy(update={"model": request_parameters(version.prompt.config, target)["model"]})
