"""What the stand-in holds: its knobs, its one project's data, and the writes that are not yet readable."""

import heapq
import itertools
import ssl
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from typing import TYPE_CHECKING, Any, Literal

from .paging import Timeline

if TYPE_CHECKING:
    from .wire import Reply

PROJECT_ID = "standin-project"

Json = dict[str, Any]


@dataclass(kw_only=True, eq=False)
class Knobs:
    """How the server behaves. Each may be changed while it runs; a delay holds for writes made afterwards."""

    version: str = "4.16.0"
    """From 4.59 it takes arrays of scores; any 3.x has the experiment and observation reads switched off."""
    score_delay: float = 0.3
    """Scores become readable in parts, between half of this many seconds and all of it."""
    row_delay: float = 0.05
    """The same for spans, and so for experiments and their rows."""
    otel_delay: float = 0.0
    """Seconds that each span export takes."""
    down: bool = False
    """Answer 503 to everything and close the connection."""
    gateway: Callable[[str, str, Message], "Reply | None"] | None = None
    """Gets a request's method, path with query, and headers. Its reply, if any, is sent in place of the server's."""
    write_mode: Literal["events_only", "dual"] = "events_only"
    """In `dual`, linking an item to a run gives that run a random id."""
    clock: float = 0.0
    """Seconds by which the `Date` of its answers is ahead."""
    tls: ssl.SSLContext | None = None
    """Serve HTTPS. Set it before the server starts."""
    drop_score: Callable[[Json], bool] | None = None
    """Scores whose body this accepts are acknowledged and never stored."""
    drop_spans: bool = False
    """Spans are acknowledged and never stored."""

    def at_least(self, major: int, minor: int = 0) -> bool:
        """Whether the version is this one or newer. An `x` stands for the newest."""
        parts = [int(part) if part.isdigit() else 9999 for part in self.version.lstrip("v").split(".")]
        return [*parts, 0][:2] >= [major, minor]


class Project:
    """All stored data, with an index for each read that must stay fast on a large run."""

    def __init__(self, knobs: Knobs) -> None:
        self.knobs = knobs
        self.datasets: dict[str, Json] = {}
        self.item_versions: dict[str, list[tuple[int, Json | None]]] = {}
        self.item_listings: dict[tuple, list[Json]] = {}
        self.legacy_runs: dict[tuple[str, str], Json] = {}
        self.spans: defaultdict[tuple, Timeline] = defaultdict(Timeline)
        self.copies: dict[tuple, int] = {}
        self.experiments: dict[str, Any] = {}
        self.scores: dict[str, Json] = {}
        self.score_index: defaultdict[tuple, Timeline] = defaultdict(Timeline)
        self.score_configs: dict[str, Json] = {}
        self.prompts: dict[str, list[Json]] = {}
        self.models: list[Json] = []
        self.comments: dict[str, Json] = {}
        self.queues: dict[str, Json] = {}
        self.queue_items: dict[str, dict[str, Json]] = {}
        self._pending: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def later(self, delay: float, key: str, write: Callable[[], None]) -> None:
        """Applies a write within `delay` seconds. The key picks the part, so writes to one key keep their order."""
        share = (3 + zlib.crc32(key.encode(errors="replace")) % 4) / 6
        heapq.heappush(self._pending, (time.monotonic() + delay * share, next(self._order), write))

    def catch_up(self) -> None:
        """Applies the writes that are due."""
        now = time.monotonic()
        while self._pending and self._pending[0][0] <= now:
            heapq.heappop(self._pending)[2]()
