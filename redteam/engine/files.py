"""Which files a change touched."""

from redteam.app import footprint
from redteam.core.problems import Difference, Reason
from redteam.engine.project import Project
from redteam.errors import InconclusiveError, UsageError

NAMED = 6  # files


def changed_files(project: Project, commit: str | None) -> list[Difference]:
    """Those of the working tree that differ from the reference's `commit`, if this clone has it."""
    repository, shot = project.repository, project.config.shot
    if not commit or not repository.commit:
        return []
    try:
        change = repository.change_since(repository.resolve(commit), [shot])
    except (InconclusiveError, UsageError):
        return []
    written = footprint.files(shot, "written")  # by the application, in an earlier run
    names = sorted(change.edited | {name for name in change.untracked if repository.top / name not in written})
    named = tuple(map(project.redactor, names[:NAMED]))
    files = Reason("and_more", ids=named, count=len(names) - NAMED) if names[NAMED:] else named
    return [Difference("differs.files", commit=commit[:7], files=files)] if names else []
