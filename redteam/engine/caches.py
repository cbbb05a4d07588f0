"""A reply cache that serves both sides, which a reference that is run now cannot show."""

from contextlib import suppress

from redteam.core.doubt import Doubt, StandIn
from redteam.core.results import Run
from redteam.engine.project import RECENT
from redteam.errors import RedteamError
from redteam.gate.stand_ins import asked_model
from redteam.store.base import Store


def cache_problem(run: Run, store: Store) -> Doubt | None:
    """A pinned run that shows no model call, though earlier runs of the same code do.

    Otherwise a second attempt would pass on the replies that the first one left in the cache. An application whose
    model calls were never traced is let through.
    """
    if run.role != "candidate" or not run.stamp.pinned or any(map(asked_model, run.results)):
        return None
    with suppress(RedteamError):  # what cannot be read is no evidence
        # Newest first, so this keeps each version's first run, which is the one that would have filled a cache.
        points = (point for point in store.recent(RECENT, wait=False) if point.run != run.name)
        for name in {point.prompt_version: point.run for point in points}.values():
            earlier = store.load(name, wait=False)
            if earlier and earlier.stamp.code == run.stamp.code and any(map(asked_model, earlier.results)):
                return StandIn("run.cached", name=name)
    return None
