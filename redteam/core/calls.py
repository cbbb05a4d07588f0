"""Calls to something that is paid for and can fail: a pace, bounded retries, a budget, and an early stop."""

import math
import random
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from redteam.core.failures import in_brief
from redteam.core.usage import Usage
from redteam.errors import InconclusiveError

T = TypeVar("T")

LONGEST_WAIT = 120.0  # a longer Retry-After is a quota that ran out, which no retry fixes
RATE_WINDOW = 60.0  # most rate limits are by the minute
HOPELESS_CALLS = 8  # in a row
FRUITLESS_CALLS = 32  # that time out or find the endpoint overloaded, before any has succeeded
SUBJECTS = 3  # failures for fewer may be the fault of those cases, not of the endpoint


class StoppedError(InconclusiveError):
    """No more calls will be made: the budget is spent, the key is wrong or the endpoint is dead."""


@dataclass(frozen=True, slots=True)
class Retried:
    """How much patience a call has had so far."""

    times: int = 0
    seconds: float = 0.0


class StartOverError(Exception):
    """The wait for a retry is over, but the call cannot be repeated as it is."""

    def __init__(self, retried: Retried) -> None:
        super().__init__()
        self.retried = retried


class Allowance:
    """The budget and the pace of the calls to one endpoint."""

    def __init__(
        self, *, per_minute: float | None = None, budget: int | None = None, within: "Allowance | None" = None
    ) -> None:
        """Its calls also come out of the budget that it is `within`."""
        self.is_limited = bool(per_minute or budget)
        self._budget, self._reserved = budget, 0
        self._within, self._promised = within, 0
        self._gap, self._next_slot = 60 / per_minute if per_minute else 0.0, 0.0
        self._lock = threading.Condition()

    def reserve(self, calls: int) -> None:
        """Take calls from the budget before making them: a whole conversation's, since half of one is wasted."""
        if self._within:
            self._within.reserve(calls)
        with self._lock:
            if not self._has_left(calls):
                raise StoppedError(f"the budget of {self._budget} calls (--max-calls) is spent")
            self._reserved += calls

    @contextmanager
    def room_for(self, calls: int) -> Iterator[None]:
        """For a conversation that reserves up to so many calls as it goes.

        Near the end of the budget they start one at a time, so that it cuts off only one of them.
        """
        with self._lock:
            self._lock.wait_for(lambda: not self._promised or self._has_left(self._promised + calls))
            self._promised += calls
        try:
            yield
        finally:
            with self._lock:
                self._promised -= calls
                self._lock.notify_all()

    def _has_left(self, calls: int) -> bool:
        return self._budget is None or self._reserved + calls <= self._budget

    def keep_pace(self) -> None:
        """Wait until the next call may be made."""
        with self._lock:
            now = time.monotonic()
            slot = max(now, self._next_slot)
            self._next_slot = slot + self._gap
        if slot > now:
            time.sleep(slot - now)


class Caller:
    """Makes the calls to one endpoint, from any number of threads."""

    def __init__(self, name: str, allowance: Allowance | None = None, *, retries: int = 2) -> None:
        self.calls, self._seconds = 0, 0.0
        self.allowance = allowance or Allowance()
        self._name, self._retries = name, retries
        self._lock = threading.Lock()
        self._hopeless: list[Hashable] = []  # the subject of each such call
        self._fruitless: list[Hashable] = []
        self._worked = False
        self._waiting_helps = True  # false from when a rate limit outlasts its window until a call succeeds
        self._dead = ""

    @property
    def usage(self) -> Usage:
        return Usage(calls=self.calls, seconds=self._seconds)

    def call(
        self,
        function: Callable[[], T],
        subject: Hashable = None,
        *,
        may_repeat: Callable[[], bool] = lambda: True,
        retried: Retried | None = None,
    ) -> T:
        """What `function` returns. Raises its last exception, or StoppedError.

        `subject` says which case the call is for, so that one broken case cannot stop the calls for the others.
        Unless `may_repeat()`, a retry raises StartOverError, whose `retried` the next call must be given.
        """
        earlier = retried or Retried()

        def so_far(state: RetryCallState) -> Retried:
            return Retried(earlier.times + state.attempt_number - 1, earlier.seconds + state.idle_for)

        def gives_up(state: RetryCallState) -> bool:
            error = _error_of(state)
            if state.upcoming_sleep <= LONGEST_WAIT and self._may_retry(error, so_far(state)):
                return False
            self._failed(error, object() if subject is None else subject)
            return True

        def prepare(state: RetryCallState) -> None:
            if not may_repeat():
                time.sleep(state.upcoming_sleep)
                spent = so_far(state)  # with that wait
                raise StartOverError(Retried(spent.times + 1, spent.seconds)) from _error_of(state)
            self.allowance.reserve(1)

        result = Retrying(
            before=lambda _: self._take_slot(),
            retry=retry_if_exception_type(Exception),
            wait=lambda state: _pause(_error_of(state), so_far(state).times),
            stop=gives_up,
            before_sleep=prepare,
            sleep=time.sleep,
            reraise=True,
        )(partial(self._timed, function))
        with self._lock:
            self._hopeless, self._fruitless = [], []
            self._worked = self._waiting_helps = True
        return result

    def _timed(self, function: Callable[[], T]) -> T:
        started = time.monotonic()
        try:
            return function()
        finally:
            with self._lock:
                self._seconds += time.monotonic() - started

    def _may_retry(self, error: Exception, retried: Retried) -> bool:
        if retried.times < self._retries:
            return True
        limited_for_unknown_time = status_of(error) == 429 and _retry_after(error) is None
        if not self._retries or not limited_for_unknown_time:
            return False
        if retried.seconds >= RATE_WINDOW:
            self._waiting_helps = False
        return self._waiting_helps

    def _take_slot(self) -> None:
        with self._lock:
            if self._dead:
                raise StoppedError(self._dead)
            self.calls += 1
        self.allowance.keep_pace()

    def _failed(self, error: Exception, subject: Hashable) -> None:
        status = status_of(error)
        with self._lock:
            # Once a call has worked, a 404 is about an order or a customer, not about the address.
            wrong_address = status == 404 and not self._worked
            # Not 403: a firewall in front of the target may answer so to some attacks and not to others.
            if status in (401, 402, 502, 503) or wrong_address or _unreachable(error) or _out_of_credit(error):
                self._hopeless.append(subject)
            else:
                self._hopeless.clear()
            if not self._worked and (status in (408, 429, 500, 504) or _timed_out(error)):
                self._fruitless.append(subject)
            for streak, limit in ((self._hopeless, HOPELESS_CALLS), (self._fruitless, FRUITLESS_CALLS)):
                if len(streak) >= limit and len(set(streak)) >= SUBJECTS:
                    last = in_brief(error, status)
                    self._dead = f"{len(streak)} calls in a row to {self._name} failed, the last with {last}"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those it was raised from, since applications wrap their client's errors."""
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def status_of(error: BaseException) -> int | None:
    """The HTTP status in an error of openai, httpx, requests, urllib or their like."""
    for cause in causes(error):
        for holder in (cause, getattr(cause, "response", None)):
            if isinstance(status := getattr(holder, "status_code", None) or getattr(holder, "status", None), int):
                return status
    return None


def _unreachable(error: Exception) -> bool:
    """Every HTTP client has a class of its own for this, and they share nothing but the word."""
    return any(isinstance(c, ConnectionError) or "Connect" in type(c).__name__ for c in causes(error))


def _out_of_credit(error: Exception) -> bool:
    """OpenAI says so with a 429, like a rate limit."""
    return any(getattr(cause, "code", None) == "insufficient_quota" for cause in causes(error))


def _timed_out(error: Exception) -> bool:
    return any("Timeout" in type(cause).__name__ for cause in causes(error))


def _pause(error: Exception, retries: int) -> float:
    """Seconds to wait before another attempt: without end if another would fail alike."""
    status = status_of(error) or 0
    may_pass = status in (408, 429) or status >= 500 or _unreachable(error)
    if not may_pass or _out_of_credit(error):
        return math.inf
    return max(_retry_after(error) or 0, 0.25 * 2.0**retries * random.uniform(1, 1.5))


def _error_of(state: RetryCallState) -> Exception:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Exception)
    return error


def _retry_after(error: Exception) -> float | None:
    for cause in causes(error):
        headers = getattr(getattr(cause, "response", cause), "headers", None) or {}
        with suppress(ValueError):
            return float(headers.get("retry-after-ms", "")) / 1000
        if value := headers.get("Retry-After"):
            with suppress(ValueError):
                return float(value)
            with suppress(ValueError):
                return parsedate_to_datetime(value).timestamp() - time.time()
    return None
