"""Which version of the application is under test."""

from dataclasses import replace

from redteam.app.targets.chat_settings import untested_changes
from redteam.app.version import AppVersion
from redteam.config.settings import ChatTarget, Config
from redteam.core.problems import Reason
from redteam.core.results import Stamp
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.served import reads_label
from redteam.errors import InconclusiveError, UsageError
from redteam.scoring.fingerprint import fingerprint, settings_digest
from redteam.scoring.fixture_code import fixture_code
from redteam.store.prompts import LocalPrompts, Prompt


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
    if not pinned.labels and reads_label(config):
        raise UsageError(project.words.say("served.unlabelled", prompt=name, version=pinned.version))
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
        by_label=version.pinned and reads_label(version.config),
        target=target if isinstance(target, str) else target.model if isinstance(target, ChatTarget) else "",
        address=version.config.address,
        variables=tuple(sorted(version.variables)),
        variables_file=version.variables_file,
        commit=checkout.commit if checkout else project.repository.commit,
        edits="" if checkout else project.edits(),
        fingerprint=fingerprint(project.config),
        settings=settings_digest(project.config),
        fixture=fixture_code(project.config).digest,
    )
