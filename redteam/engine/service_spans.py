"""Wait for the spans that an HTTP service writes to Langfuse, for all trials together.

Nothing marks a trace as complete. So a trial is graded once its spans lack nothing that we can tell, and before the
decision the spans of every trial are read again, until no new one has come for a while.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field

from redteam.app.protocol import Conversation
from redteam.app.traced import Traced
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.threads import start
from redteam.engine.project import Project
from redteam.errors import RedteamError, UsageError
from redteam.scoring.tools import named_tools
from redteam.store.langfuse.spans import Row, list_spans, whole_spans
from redteam.transcript.observations import read_observation

POLL = 1.0  # seconds, as often as the server writes
QUIET = 8.0  # seconds. An SDK exports every 5, and the server takes up to 3 more.

Key = tuple[str, str]  # the ids of a span's trace and of the span


@dataclass(eq=False)
class Followed:
    """A conversation whose spans are looked for."""

    traced: Traced
    conversation: Conversation  # with the spans that have come
    sessions: set[str]
    taken: int  # how many had come when it was last graded
    found: set[Key] = field(default_factory=set)
    news: float = field(default_factory=time.monotonic)  # when it ended, or a span of it last came

    @property
    def has_news(self) -> bool:
        return len(self.found) > self.taken

    def take(self) -> Conversation:
        self.taken = len(self.found)
        return self.conversation


class ServiceSpans:
    def __init__(self, project: Project, stop: Callable[[str], None]) -> None:
        """`stop` is told if Langfuse fails."""
        config = project.config
        if not project.api:
            raise UsageError(f"{config.path}: `target.traces` reads spans from Langfuse. Set its address and keys.")
        self._api, self._patience, self._stop = project.api, config.wait, stop
        self._named = named_tools(config, project.suite.cases)
        self._followed: list[Followed] = []
        self._owners: dict[str, Followed] = {}  # by the id of each trace and session
        self._waiting: dict[Followed, Future[None]] = {}
        self._lock = threading.Lock()
        self._longest_delay = 0.0  # of a trial's first spans

    def follow(self, case: Case, version: AppVersion, answered: Conversation) -> Followed:
        traced = Traced(answered, case, version, self._named | named_tools(version.config, [case]))
        followed = Followed(
            traced, traced.with_spans([]), traced.sessions_of(traced.requests), answered.transcript.spans
        )
        if traced.requests:
            self._followed.append(followed)
        ids = {request.trace_id for request in traced.requests} | followed.sessions
        self._owners.update(dict.fromkeys(ids, followed))
        return followed

    def wait(self, followed: Followed) -> Conversation:
        """Until it lacks no span, or none has come for `wait` seconds."""
        if followed.conversation.transcript.lacks_spans:
            done = Future[None]()
            with self._lock:
                if not self._waiting:
                    start(self._poll)
                self._waiting[followed] = done
            done.result()
        return followed.take()

    def settle(self, only: Collection[Followed] | None = None) -> None:
        """Brings every conversation up to date, or `only` some. Call it while no trial waits for one of those."""
        followed = self._followed if only is None else [each for each in only if each.traced.requests]
        quiet = min(max(QUIET, self._longest_delay), self._patience)
        deadline = time.monotonic() + quiet + self._patience
        while followed:
            time.sleep(max(0, max(each.news for each in followed) + quiet - time.monotonic()))
            is_last = time.monotonic() > deadline
            try:
                if not self._read(followed, Reason("traces.still_coming") if is_last else None) or is_last:
                    return
            except RedteamError as error:
                self._stop(str(error))
                return

    def _poll(self) -> None:
        """For as long as some trial waits."""
        while True:
            time.sleep(POLL)
            with self._lock:
                waiting, began, failure = dict(self._waiting), time.monotonic(), None
            try:
                ended = {each: each.news for each in waiting if not each.found}
                self._read(waiting)
                delays = (began - at for each, at in ended.items() if each.found)
                self._longest_delay = max(self._longest_delay, max(delays, default=0))
            except Exception as error:
                failure = error
            with self._lock:
                for each, done in waiting.items():
                    if failure or not each.conversation.transcript.lacks_spans or began - each.news >= self._patience:
                        del self._waiting[each]
                        self._release(done, failure)
                if not self._waiting:
                    return

    def _release(self, done: Future[None], failure: Exception | None) -> None:
        if isinstance(failure, RedteamError):
            self._stop(str(failure))
        elif failure:
            return done.set_exception(failure)
        return done.set_result(None)

    def _read(self, trials: Collection[Followed], fault: Reason | None = None) -> bool:
        """Whether any has a new span. Only for those is the content fetched."""
        requests = [request for each in trials for request in each.traced.requests]
        since = min(request.sent for request in requests)
        trace_ids = {request.trace_id for request in requests}
        rows = list_spans(self._api, trace_ids, set().union(*(each.sessions for each in trials)), since)
        # A session may be set on one span of a trace alone.
        others = {row["traceId"] for row in rows} - trace_ids
        owners = self._owners_of(rows + list_spans(self._api, others, (), since))
        listed, now = defaultdict[Followed, set[Key]](set), time.monotonic()
        for key, claimants in owners.items():
            for each in claimants:
                listed[each].add(key)

        changed = [each for each in trials if listed[each] - each.found]
        traces = {trace_id for each in changed for trace_id, _ in listed[each]}
        whole = {_key(row): row for row in whole_spans(self._api, traces, since)}
        for each in changed:
            keys = listed[each] & whole.keys()
            own = [read_observation(whole[key]) for key in sorted(keys) if len(owners[key]) == 1]
            crossed = Reason("traces.crossed") if len(own) < len(keys) else None
            each.conversation = each.traced.with_spans(own, crossed or fault)
            each.found, each.news = keys, now
        return bool(changed)

    def _owners_of(self, rows: list[Row]) -> dict[Key, set[Followed]]:
        """The trials whose ids each span has. One that has none belongs with the rest of its trace."""
        owners, of_trace = dict[Key, set[Followed]](), defaultdict[str, set[Followed]](set)
        for row in rows:
            ids = (row["traceId"], row.get("sessionId"))
            owners[_key(row)] = {self._owners[each] for each in ids if each in self._owners}
            of_trace[row["traceId"]] |= owners[_key(row)]
        return {key: own or of_trace[key[0]] for key, own in owners.items()}


def _key(row: Row) -> Key:
    return row["traceId"], row["id"]
