"""What --against names: another version of the prompt, or another commit."""

import os
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.cases.suite import load_suite
from redteam.config.load import read_config, read_env
from redteam.config.settings import Config, HttpTarget
from redteam.core.problems import Reason
from redteam.errors import InconclusiveError, UsageError
from redteam.runs.checkout import Checkout
from redteam.runs.loosening import loosenings
from redteam.runs.project import Project
from redteam.runs.version import AppVersion, live_version
from redteam.scoring.keys import without_keys

GIT = "git:"


@dataclass(frozen=True, slots=True)
class LiveReference:
    version: AppVersion
    resolved: str  # as --against would name it, by a number or a commit that cannot move
    notes: tuple[Reason, ...] = ()
    case_hashes: frozenset[str] | None = None  # of the cases in a commit's own files, if they can be read


def live_reference(against: str, candidate: AppVersion, project: Project, stack: ExitStack) -> LiveReference | None:
    """None if that is the candidate itself. A checkout lasts as long as `stack`."""
    if against.startswith(GIT):
        return _other_commit(against.removeprefix(GIT), candidate, project, stack)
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


def _other_commit(revision: str, candidate: AppVersion, project: Project, stack: ExitStack) -> LiveReference | None:
    config, repository = project.config, project.repository
    if isinstance(config.target, HttpTarget):
        raise UsageError(
            "--against git: cannot start another commit of an HTTP target. Run `redteam baseline` before the change, "
            "and `redteam check` after it. To compare versions of a prompt, add {{prompt_version}} to `body`."
        )
    commit = repository.resolve(revision)
    same_code = commit == repository.commit and not repository.edits(besides=[config.shot])
    same_prompt = not candidate.pinned or candidate.live == candidate.prompt
    if same_code and same_prompt:
        return None
    temporary = stack.enter_context(tempfile.TemporaryDirectory(prefix="redteam-", ignore_cleanup_errors=True))
    checkout = Checkout(commit, repository.top, Path(temporary).resolve() / repository.top.name)
    repository.export(commit, checkout.folder)
    checkout = checkout.avoiding(repository.changed_since(commit), repository.worktrees())

    try:
        theirs = _configuration(checkout, config)
        moved = config.moved_to(theirs.root).with_application_of(theirs)
        first = candidate.prompt.name if candidate.prompt and candidate.prompt.name in moved.prompt else None
        version = replace(live_version(project, moved, first=first), checkout=checkout)
        version.instructions()
    except UsageError as error:
        raise InconclusiveError(project.words.say("run.reference_failed", against=revision, cause=str(error))) from None
    if isinstance(moved.target, HttpTarget):
        raise UsageError(f"--against git:{revision}: that commit's target is an HTTP endpoint. Use a baseline.")
    reference = LiveReference(version, f"{GIT}{commit}")
    if not (theirs.root / config.path.name).is_file():
        return replace(reference, case_hashes=frozenset())
    try:
        # Without techniques, which would import the reference's code into the candidate's process.
        cases = load_suite(theirs.model_copy(update={"techniques": ()})).cases
    except UsageError as error:
        return replace(reference, notes=(Reason("run.cases_unread", cause=project.redactor(str(error))),))
    notes = tuple(loosenings(theirs, cases, config, project.suite.cases))
    return replace(reference, notes=notes, case_hashes=frozenset(case.hash for case in cases))


def _configuration(checkout: Checkout, ours: Config) -> Config:
    """That commit's, or ours if it has none yet."""
    root = checkout.twin(ours.root) or checkout.folder
    variables = read_env(root)
    _require_same_variables(variables, read_env(ours.root))
    path = root / ours.path.name
    return read_config(path, variables | dict(os.environ)) if path.is_file() else ours.moved_to(root)


def _require_same_variables(theirs: dict[str, str], ours: dict[str, str]) -> None:
    """The reference inherits our variables. Its own committed ones might send its calls to another server."""
    in_use = {name: value for name, value in ours.items() if os.environ.get(name) == value}
    settings = {name: value for name, value in without_keys(in_use).items() if value and "LANGFUSE_" not in name}
    if edited := [name for name, value in settings.items() if theirs.get(name, value) != value]:
        raise UsageError(
            f"its .env has another value for {', '.join(edited)}. Both sides get your variables, so that change "
            "would not be tested. Use a baseline, or stop committing .env."
        )
