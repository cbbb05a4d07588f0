"""A prompt's version, and the files that stand in for Langfuse's prompts."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from redteam.cases.formats import parse_json
from redteam.config.settings import Config
from redteam.config.textfile import read_text
from redteam.config.yamltext import parse_yaml
from redteam.core.hashing import digest
from redteam.core.results import PromptVersion
from redteam.core.values import written_out
from redteam.errors import UsageError


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    name: str
    version: int
    content: str | list[dict[str, Any]]  # text or chat messages, with included prompts resolved
    config: Any = None
    labels: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    id: str = ""
    includes: frozenset[str] = frozenset()  # the names of the prompts in `content`, at any depth
    pinned: bool = field(default=False, compare=False)  # it stands in for every label, in other prompts too
    updated: datetime | None = field(default=None, compare=False)  # no label came to it later than this

    @property
    def hash(self) -> str:
        return digest(self.content)

    @property
    def identity(self) -> PromptVersion:
        return PromptVersion(self.name, self.version, self.hash)

    @property
    def text(self) -> str:
        """The whole prompt, for reading."""
        if isinstance(self.content, str):
            return self.content
        return "\n".join(f"[{m.get('role', 'placeholder')}]\n{_body(m)}" for m in self.content)

    @property
    def instructions(self) -> str:
        """What a reply must not give away. Example replies are left out: they are meant to be imitated."""
        if isinstance(self.content, str):
            return self.content
        return "\n".join(_body(m) for m in self.content if m.get("role") not in (None, "assistant"))


def _body(message: dict[str, Any]) -> str:
    return written_out(message.get("content", message.get("name", "")))


class LocalPrompts:
    def __init__(self, config: Config) -> None:
        self._files, self._label = config.prompt_files, config.label
        self._root, self._config_path = config.root, config.path

    def find(self, name: str, *, version: int | None = None, label: str = "production") -> Prompt | None:
        files = self._files.get(name)
        if files is None:
            return None
        last = len(files.versions)
        labels = {"production": last, self._label: last, **files.labels, "latest": last}
        version = labels.get(label, 0) if version is None else version
        if not 1 <= version <= last:
            return None
        content = _read(self._root / files.versions[version - 1])
        held = tuple(label for label, holder in labels.items() if holder == version)
        return Prompt(name=name, version=version, content=content, labels=held)

    def get(self, name: str, *, version: int | None = None, label: str = "production") -> Prompt:
        if prompt := self.find(name, version=version, label=label):
            return prompt
        raise UsageError(
            f"{self._config_path}: with no Langfuse keys set, the prompt `{name}` comes from `prompt_files`, which "
            f"has none with {which(version, label)}. Add `prompt_files: {{{name}: prompt.txt}}`, or set the keys. "
            "For a chat prompt, name a .yaml file with a list of {role, content}."
        )


def _read(path: Path) -> str | list[dict[str, Any]]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix not in (".json", ".yaml", ".yml"):
        return text
    messages = (parse_json if suffix == ".json" else parse_yaml)(text, str(path))
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise UsageError(f"{path}: a chat prompt is a list of {{role, content}}. For plain text, use .txt.")
    for number, message in enumerate(messages, 1):
        if message.get("role") in ("system", "user") and message.get("content") is None:
            raise UsageError(f"{path}: message {number} has no `content`. Add it.")
    return messages


def which(version: int | None, label: str) -> str:
    return f"the label `{label}`" if version is None else f"version {version}"
