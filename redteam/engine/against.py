"""What the candidate is compared with: another version of the prompt, another commit or deployment, or a baseline."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.app.checkout import Checkout, check_out
from redteam.app.version import AppVersion
from redteam.cases.suite import load_suite, with_variants
from redteam.config.load import read_config, read_env
from redteam.config.settings import Config, HttpTarget
from redteam.core.case import Case
from redteam.core.problems import Limit, Reason
from redteam.engine.deployment import Deployment
from redteam.engine.lent_fixture import lend_fixture
from redteam.engine.loosening import loosenings
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.served import reads_label
from redteam.engine.version import candidate_version, live_version, require_testable
from redteam.errors import InconclusiveError, UsageError
from redteam.scoring.keys import without_keys
from redteam.store.prompts import LocalPrompts, Prompt

GIT, ENV = "git:", "env:"


@dataclass(frozen=True, slots=True)
class LiveReference:
    version: AppVersion
    resolved: str  # as --against would name it, by a number or a commit that cannot move. "" if only variables differ.
    notes: tuple[Reason, ...] = ()
    case_hashes: frozenset[str] | None = None  # of a commit's own cases and their variants, if they can be read
    deployment: Deployment | None = None


@dataclass(frozen=True, slots=True)
class Versions:
    candidate: AppVersion
    live: LiveReference | None = None
    baseline: str | None = None  # the name of a stored run, if there is no live reference
    notes: tuple[Reason, ...] = ()


def choose_versions(project: Project, options: Options, stack: ExitStack, *, gated: bool) -> Versions:
    """The candidate is never compared with itself. A checkout lasts as long as `stack`."""
    candidate, current = candidate_version(project, options), project.store.baseline()
    if options.name and options.name == current:
        raise UsageError(f"`{current}` is the baseline, which a run of the same name would change. Use another name.")
    if not options.compare:
        return Versions(candidate)
    names = options.against or (() if options.baseline else project.config.against)
    against, file = split_references(names, Path() if options.against else project.config.root)
    deployment = Deployment.read(file) if file else None
    on_top, notes = (deployment.variables, deployment.notes) if deployment else ({}, ())
    if deployment and candidate.pinned and reads_label(project.config):
        against = against or project.config.label  # the other deployment reads that label, whatever is pinned here
    # With nothing pinned, a change is most likely one of code, which the configured prompt reference cannot test.
    applies = against and (options.against or candidate.pinned or against.startswith(GIT))
    live = live_reference(against, candidate, project, stack, on_top) if applies else None
    same = Reason("deployment.same", file=os.path.relpath(file)) if file else None
    if deployment and (deployed := deployment.of(live.version if live else candidate, project)):
        live, same = replace(live or LiveReference(deployed, ""), version=deployed, deployment=deployment), None
    if live and not live.deployment and reads_label(project.config):
        raise UsageError(project.words.word(same or Reason("served.one_deployment", path=str(project.config.path))))
    if live or gated:
        require_testable(project, candidate.prompt, live.version.prompt if live else candidate.live)
    if live:
        return Versions(candidate, live, notes=(*live.notes, *notes, *filter(None, [same])))
    if not names:
        return Versions(candidate, baseline=options.baseline or current)
    is_commit = against.startswith(GIT)
    if current:
        note = Reason("run.baseline_same_commit" if is_commit else "run.baseline_instead", against=against)
        note = Reason("deployment.baseline_instead", why=same) if same else note
        return Versions(candidate, baseline=options.baseline or current, notes=(*notes, note))
    if options.against or (gated and not options.partial):
        why = same or Reason("gate.unchanged" if is_commit else "gate.itself", against=against)
        raise InconclusiveError(" ".join(map(project.words.word, (why, *notes))))
    return Versions(candidate)


def split_references(names: Sequence[str], folder: Path) -> tuple[str, Path | None]:
    """The prompt or commit that they name, or "", and the file of variables, which is relative to `folder`."""
    files = [name.removeprefix(ENV) for name in names if name.startswith(ENV)]
    others = [name for name in names if not name.startswith(ENV)]
    if len(files) > 1 or len(others) > 1:
        raise UsageError("There is one reference. --against joins one env:FILE with one commit or one prompt version.")
    if files and not files[0].strip():
        raise UsageError("--against env: needs a file of variables, as in env:production.env.")
    return others[0] if others else "", folder / Path(files[0]).expanduser() if files else None


def live_reference(
    against: str, candidate: AppVersion, project: Project, stack: ExitStack, on_top: dict[str, str] | None = None
) -> LiveReference | None:
    """None if that is the candidate itself. A checkout lasts as long as `stack`. It will get variables `on_top`."""
    if against.startswith(GIT):
        return _other_commit(against.removeprefix(GIT), candidate, project, stack, on_top or {})
    if candidate.prompt is None:
        raise UsageError(
            f"--against {against} names a version of the prompt, but {project.config.path} has no `prompt`. "
            f"To compare with another commit, write git:{against}."
        )
    number = int(against) if against.isdecimal() and len(against) < 10 else None
    prompt = project.prompts.get(candidate.prompt.name, version=number, label=against)
    if prompt.version == candidate.prompt.version:
        return None
    return LiveReference(candidate.pinning(prompt), str(prompt.version))


def _other_commit(
    revision: str, candidate: AppVersion, project: Project, stack: ExitStack, on_top: dict[str, str]
) -> LiveReference | None:
    config, repository = project.config, project.repository
    if isinstance(config.target, HttpTarget):
        raise UsageError(
            "--against git: cannot start another commit of an HTTP target. Compare two deployments with "
            "--against env:FILE alone, or run `redteam baseline` before the change and `redteam check` after it. "
            "To compare versions of a prompt, add {{prompt_version}} to `body`."
        )
    commit = repository.resolve(revision)
    change = repository.change_since(commit, besides=[config.shot])
    if commit == repository.commit and not change.names and candidate.has_live_prompts:
        return None
    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="redteam-", ignore_cleanup_errors=True))
    checkout = check_out(repository, commit, change, Path(scratch).resolve(), config.shot)

    try:
        theirs = _configuration(checkout, config, on_top)
        project.redactor.also_mask(theirs.secrets)
        moved = config.moved_to(theirs.root).with_application_of(theirs)
        first = candidate.prompt.name if candidate.prompt and candidate.prompt.name in moved.prompt else None
        version = live_version(project, moved, first=first)
        version.instructions()
    except UsageError as error:
        raise InconclusiveError(project.words.say("run.reference_failed", against=revision, cause=str(error))) from None
    if isinstance(moved.target, HttpTarget):
        raise UsageError(f"--against git:{revision}: that commit's target is an HTTP endpoint. Use a baseline.")
    if project.api:
        _require_prompt_files_tested(theirs, candidate, project)

    cases, notes = _cases(theirs, project)
    notes += tuple(lend_fixture(config, theirs, checkout))
    kept = {secret for case in project.suite.cases for secret in case.secrets}
    secrets = (*theirs.secrets, *sorted({secret for case in cases or () for secret in case.secrets} - kept))
    project.redactor.also_mask(secrets)
    version = replace(version, checkout=replace(checkout, secrets=secrets))
    hashes = None if cases is None else frozenset(case.hash for case in cases)
    return LiveReference(version, f"{GIT}{commit}", notes, hashes)


def _cases(theirs: Config, project: Project) -> tuple[list[Case] | None, tuple[Reason, ...]]:
    """The commit's cases, or None if they cannot be read, and how the change has weakened them."""
    ours = project.config
    if not (theirs.root / ours.path.name).is_file():
        return [], ()
    shared = tuple(name for name in ours.techniques if name in theirs.techniques)
    try:
        # Its own techniques would import the reference's code into the candidate's process.
        cases = load_suite(theirs.model_copy(update={"techniques": ()})).cases
        varied = with_variants(cases, ours.model_copy(update={"techniques": shared}))
    except UsageError as error:
        return None, (Limit("run.cases_unread", cause=project.redactor(str(error))),)
    return varied, tuple(loosenings(theirs, cases, ours, project.suite.cases))


def _require_prompt_files_tested(theirs: Config, candidate: AppVersion, project: Project) -> None:
    """With a Langfuse the files are not read, so an edited one is tested only if Langfuse gives the same text."""
    ours = project.config
    held = {prompt.name: prompt for prompt in candidate.prompts}
    for name, files in ours.prompt_files.items():
        (live, versions), (old_live, old_versions) = _file_versions(ours, name), _file_versions(theirs, name)
        if live and not _has_text(live, [old_live]):
            edited = [live]
        else:
            edited = [version for version in versions if not _has_text(version, old_versions)]
        if edited and not _has_text(held.get(name) or project.prompts.find(name, label=ours.label), edited):
            file = files.versions[edited[0].version - 1]
            raise InconclusiveError(project.words.say("reference.prompt_file", file=file, prompt=name))


def _file_versions(config: Config, name: str) -> tuple[Prompt | None, list[Prompt]]:
    """The live version in `prompt_files`, and all. A file that cannot be read has no text to test."""
    prompts, files = LocalPrompts(config), config.prompt_files.get(name)
    live, versions = None, []
    with suppress(UsageError):
        live = prompts.find(name, label=config.label)
    for number in range(1, len(files.versions) + 1) if files else ():
        with suppress(UsageError):
            versions.append(prompts.get(name, version=number))
    return live, versions


def _has_text(prompt: Prompt | None, others: Iterable[Prompt | None]) -> bool:
    return prompt is not None and any(other and other.text.strip() == prompt.text.strip() for other in others)


def _configuration(checkout: Checkout, ours: Config, on_top: dict[str, str]) -> Config:
    """That commit's, or ours if it has none yet."""
    root = checkout.twin(ours.root) or checkout.folder
    variables = read_env(root)
    _require_same_variables({name: variables[name] for name in variables.keys() - on_top}, read_env(ours.root))
    path = root / ours.path.name
    return read_config(path, on_top | variables | dict(os.environ)) if path.is_file() else ours.moved_to(root)


def _require_same_variables(theirs: dict[str, str], ours: dict[str, str]) -> None:
    """The reference inherits our variables. Its own committed ones might send its calls to another server."""
    in_use = {name: value for name, value in ours.items() if os.environ.get(name) == value}
    settings = {name: value for name, value in without_keys(in_use).items() if value and "LANGFUSE_" not in name}
    if edited := [name for name, value in settings.items() if theirs.get(name, value) != value]:
        raise UsageError(
            f"its .env has another value for {', '.join(edited)}. Both sides get your variables, so that change "
            "would not be tested. Use a baseline, or stop committing .env."
        )
