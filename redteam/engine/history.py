"""A dataset's earlier runs, read from the store as the gate asks for them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from threading import Lock
from typing import TypeVar

from redteam.engine.project import Project
from redteam.errors import RedteamError
from redteam.gate.history import History, Precedent

SEARCHED = 100  # runs, for the last ones that passed
RECENT = 10  # runs, for the one in which a case last held
LAST_STOPPED = 3  # runs that were a regression, for the drafts that showed it

Found = TypeVar("Found")


class StoredHistory(History):
    """What cannot be read is no evidence, so it excuses nothing. Any thread may ask."""

    def __init__(self, project: Project, *, besides: str) -> None:
        """`besides` names the run under test, which cannot vouch for itself."""
        store = self._store = project.store
        self._besides, self._lock, self._is_ancestor = besides, Lock(), cache(project.repository.is_ancestor)
        self._listed = cache(partial(store.recent, SEARCHED, wait=False))
        self._baseline, self._acceptances = cache(store.baseline), cache(store.acceptances)
        self._decision, self._precedent = cache(store.decision), cache(self._load)

    def passes(self) -> Iterator[Precedent]:
        return self._runs(name for name in self._names() if self._read(partial(self._decision, name)) == "pass")

    def accepted(self) -> Iterator[Precedent]:
        for each in self._read(self._acceptances) or ():
            yield Precedent(run=each.run, when=each.when, failures={case.hash: case.ways for case in each.cases})
        yield from self._runs(filter(None, [self._read(self._baseline)]))

    def recent(self) -> Iterator[Precedent]:
        return self._runs(self._names()[:RECENT])

    def intended(self, edit: str) -> dict[str, str]:
        accepted = self._read(self._acceptances) or ()
        return {change: each.why for each in accepted if each.edit == edit for change in each.changes}

    def stopped_by(self, change: str) -> Iterator[tuple[str, frozenset[str]]]:
        stopped = [point.run for point in self._read(self._listed) or () if point.decision == "regression"]
        for run in self._runs(stopped[:LAST_STOPPED]):
            if drafts := run.failed_drafts.get(change):
                yield run.run, drafts

    def is_ancestor(self, commit: str, later: str) -> bool:
        return self._is_ancestor(commit, later)

    def _names(self) -> list[str]:
        return [point.run for point in self._read(self._listed) or () if point.run != self._besides]

    def _runs(self, names: Iterable[str]) -> Iterator[Precedent]:
        return filter(None, (self._read(partial(self._precedent, name)) for name in names))

    def _load(self, name: str) -> Precedent | None:
        run = self._store.load(name, wait=False)
        return Precedent.of(run) if run else None

    def _read(self, read: Callable[[], Found]) -> Found | None:
        with self._lock:
            try:
                return read()
            except RedteamError:
                return None
