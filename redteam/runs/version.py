"""One version of the application: its code, and one version of each of its prompts."""

import re
from dataclasses import dataclass, replace

from redteam.config.settings import ChatTarget, Config
from redteam.config.textfile import read_text
from redteam.core.problems import Reason
from redteam.core.results import Stamp
from redteam.errors import InconclusiveError, UsageError
from redteam.runs.checkout import Checkout
from redteam.runs.options import Options
from redteam.runs.project import Project
from redteam.scoring.fingerprint import fingerprint, settings_digest
from redteam.store.prompts import LocalPrompts, Prompt
from redteam.targets.chat_settings import untested_changes

_VARIABLE = re.compile(r"\{\{[^{}]*\}\}")
_DISTINCTIVE = 20  # characters of a prompt, from which finding them in a model call is no chance


@dataclass(frozen=True, slots=True, kw_only=True)
class AppVersion:
    config: Config
    prompts: tuple[Prompt, ...] = ()  # the one under test first
    pinned: bool = False  # the first was asked for by its version or by a label
    live: Prompt | None = None  # the first one's live version, if that is another
    checkout: Checkout | None = None  # None for the code in the working tree

    @property
    def prompt(self) -> Prompt | None:
        return self.prompts[0] if self.prompts else None

    def named(self, name: str) -> Prompt:
        return next(prompt for prompt in self.prompts if prompt.name == name)

    def instructions(self) -> str:
        """All that a reply must not give away, besides the system prompts that the trace shows."""
        in_code = [read_text(self.config.root / self.config.system_prompt)] if self.config.system_prompt else []
        return "\n\n".join([*(prompt.instructions for prompt in self.prompts), *in_code])

    def pinning(self, prompt: Prompt) -> "AppVersion":
        """With another text in place of the prompt of that name."""
        old = self.named(prompt.name)
        live = self.live if self.live and self.live.name == prompt.name else old
        others = (other for other in self.prompts if other is not old)
        return replace(self, prompts=(replace(prompt, pinned=True), *others), pinned=True, live=live)

    def is_live_text(self, sent: str) -> bool:
        """Whether a model was sent the live version in spite of the pin, say from the application's own cache."""
        if not self.prompt or not self.live:
            return False
        return _matched(self.live, sent) > _matched(self.prompt, sent)


def candidate_version(project: Project, options: Options) -> AppVersion:
    config = project.config
    if (options.pinned or options.prompt) and not config.prompt:
        raise UsageError(f"{config.path}: --version, --label and --prompt need the prompt's name. Add `prompt:`.")
    if project.api:
        project.api.check()
    if not options.pinned:
        return live_version(project, config, first=options.prompt)
    name, *others = prompt_names(config, options.prompt)
    pinned = project.prompts.get(name, version=options.version, label=options.label or config.label)
    live = project.prompts.find(name, label=config.label)
    rest = (project.prompts.get(other, label=config.label) for other in others)
    return AppVersion(config=config, prompts=(replace(pinned, pinned=True), *rest), pinned=True, live=live)


def live_version(project: Project, config: Config, *, first: str | None = None) -> AppVersion:
    """Each prompt is resolved once, so that a move during the run cannot mix two versions."""
    source = project.prompts if project.api else LocalPrompts(config)
    prompts = (source.get(name, label=config.label) for name in prompt_names(config, first))
    return AppVersion(config=config, prompts=tuple(prompts))


def require_testable(project: Project, candidate: Prompt | None, reference: Prompt | None) -> None:
    """A chat model is sent only part of a prompt's config, and a change to the rest would pass unseen."""
    target = project.config.target
    if not (isinstance(target, ChatTarget) and candidate and reference and candidate.name == reference.name):
        return
    if keys := tuple(untested_changes(candidate.config, reference.config, target)):
        why = Reason("label.untested_config", version=candidate.version, against=reference.version, keys=keys)
        raise InconclusiveError(project.redactor(project.words.word(why)))


def prompt_names(config: Config, first: str | None) -> list[str]:
    if first and first not in config.prompt:
        raise UsageError(f"--prompt {first}: `prompt` in {config.path} has only {', '.join(config.prompt)}. Add it.")
    return list(dict.fromkeys([first, *config.prompt] if first else config.prompt))


def stamp_of(version: AppVersion, project: Project) -> Stamp:
    prompt, target, checkout = version.prompt, version.config.target, version.checkout
    return Stamp(
        prompt=prompt.name if prompt else None,
        prompt_version=prompt.version if prompt else None,
        prompt_hash=prompt.hash if prompt else None,
        other_prompts=tuple(other.identity for other in version.prompts[1:]),
        pinned=version.pinned,
        # Not an endpoint's address, which may hold a key.
        target=target if isinstance(target, str) else target.model if isinstance(target, ChatTarget) else "",
        commit=checkout.commit if checkout else project.repository.commit,
        edits="" if checkout else project.edits(),
        fingerprint=fingerprint(project.config),
        settings=settings_digest(project.config),
    )


def _matched(prompt: Prompt, sent: str) -> int:
    """The length of the prompt's system text, if all of that was sent. Otherwise 0."""
    content = prompt.content
    texts = [content] if isinstance(content, str) else [m["content"] for m in content if m.get("role") == "system"]
    pieces = [piece.strip() for text in texts for piece in _VARIABLE.split(str(text))]
    length = sum(map(len, pieces))
    return length if length >= _DISTINCTIVE and all(piece in sent for piece in pieces) else 0
