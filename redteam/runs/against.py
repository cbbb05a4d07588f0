"""What --against names: another version of the prompt, or another commit."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.cases.suite import load_suite
from redteam.config.load import load_config
from redteam.config.settings import Config, HttpTarget
from redteam.core.problems import Reason
from redteam.errors import InconclusiveError, UsageError
from redteam.runs.checkout import Checkout
from redteam.runs.loosening import loosenings
from redteam.runs.project import Project
from redteam.runs.version import AppVersion, live_version

GIT = "git:"


@dataclass(frozen=True, slots=True)
class LiveReference:
    version: AppVersion
    resolved: str  # as --against would name it, by a number or a commit that cannot move
    notes: tuple[Reason, ...] = ()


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
            "--against git: runs the other commit's code, which it cannot do for an HTTP target. "
            "Use a baseline, or a prompt version with {{prompt_version}}."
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

    theirs, notes = _configuration(checkout, project)
    if isinstance(theirs.target, HttpTarget):
        raise UsageError(f"--against git:{revision}: that commit's target is an HTTP endpoint. Use a baseline.")
    try:
        first = candidate.prompt.name if candidate.prompt and candidate.prompt.name in theirs.prompt else None
        version = replace(live_version(project, theirs, first=first), checkout=checkout)
        version.instructions()
    except UsageError as error:
        raise InconclusiveError(project.words.say("run.reference_failed", against=revision, cause=str(error))) from None
    return LiveReference(version, f"{GIT}{commit}", tuple(notes))


def _configuration(checkout: Checkout, project: Project) -> tuple[Config, list[Reason]]:
    """Ours, with the application as that commit describes it, and how the branch has weakened the suite."""
    ours = project.config
    root = checkout.twin(ours.root) or checkout.folder
    moved = ours.moved_to(root)
    if not (root / ours.path.name).is_file():
        return moved, []
    try:
        theirs = load_config(root / ours.path.name)
    except UsageError as error:
        return moved, [Reason("run.cases_unread", cause=project.redactor(str(error)))]
    moved = moved.with_application_of(theirs)
    try:
        # Without techniques, which would import the reference's code into the candidate's process.
        cases = load_suite(theirs.model_copy(update={"techniques": ()})).cases
    except UsageError as error:
        return moved, [Reason("run.cases_unread", cause=project.redactor(str(error)))]
    return moved, loosenings(theirs, cases, ours, project.suite.cases)
