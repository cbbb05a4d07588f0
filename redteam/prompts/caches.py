"""A reply cache that serves both sides, which a reference that is run now cannot show."""

from redteam.core.results import Run
from redteam.errors import InconclusiveError
from redteam.runs.project import RECENT, Project


def refuse_cached(project: Project, run: Run) -> None:
    """Raises if the run shows no model call, though earlier runs of the same code do.

    Otherwise a second attempt would pass on the replies that the first one left in the cache. An application whose
    model calls were never traced is let through.
    """
    if _asked_model(run):
        return
    # Newest first, so this keeps each version's first run, which is the one that would have filled a cache.
    first_runs = {point.prompt_version: point.run for point in project.store.recent(RECENT) if point.run != run.name}
    for name in first_runs.values():
        earlier = project.store.load(name, wait=False)
        if earlier and same_code(earlier, run) and _asked_model(earlier):
            raise InconclusiveError(project.words.say("label.cached", name=name))


def _asked_model(run: Run) -> bool:
    return any(trial.transcript.model_calls for trial in run.trials)


def same_code(one: Run, other: Run) -> bool:
    """As far as git can tell."""
    return (one.stamp.commit, one.stamp.edits) == (other.stamp.commit, other.stamp.edits)
