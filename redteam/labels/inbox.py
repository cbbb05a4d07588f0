"""What the webhook's thread hands to the watcher's."""

import threading
from dataclasses import dataclass

CAPACITY = 10


@dataclass(frozen=True, slots=True)
class Trigger:
    """A request from the dataset page to gate one version. By default, that of the watched label."""

    version: int | None = None
    label: str | None = None
    prompt: str | None = None  # default: the first one watched


class Inbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._hinted = False
        self._triggers: list[Trigger] = []

    def hint(self) -> None:
        """Ask for a look at the label. Any number of hints make one look."""
        with self._changed:
            self._hinted = True
            self._changed.notify()

    def add(self, trigger: Trigger) -> bool:
        """False if there is no room. A request that is waiting already is not added again."""
        with self._changed:
            if trigger not in self._triggers and len(self._triggers) < CAPACITY:
                self._triggers.append(trigger)
                self._changed.notify()
            return trigger in self._triggers

    def take(self, timeout: float) -> Trigger | None:
        """The oldest trigger, or None after a hint or the time-out."""
        with self._changed:
            self._changed.wait_for(lambda: self._hinted or self._triggers, timeout)
            self._hinted = False
            return self._triggers.pop(0) if self._triggers else None
