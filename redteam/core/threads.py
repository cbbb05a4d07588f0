"""Run users' code so that a hang costs one trial, and neither the run nor the process's exit."""

import asyncio
import contextvars
import threading
import time
import types
from collections.abc import Awaitable, Callable, Generator, Iterable, Sized
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, NoReturn, TypeVar, cast

T = TypeVar("T")
U = TypeVar("U")

Job = tuple[contextvars.Context, Callable[[], Any], Future[Any]]

_idle: list[SimpleQueue[Job]] = []  # the inboxes of threads that have nothing to do
# Where this is set, the work that has timed out is added to it, since that work goes on.
overdue = contextvars.ContextVar[list[Future[Any]] | None]("redteam_overdue", default=None)


def start(function: Callable[[], T]) -> Future[T]:
    """Run at once on a daemon thread, in the caller's trace context. An executor's threads would be joined at exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_work, args=(inbox,), daemon=True).start()
    inbox.put((contextvars.copy_context(), function, future))
    return future


def each(function: Callable[[T], U], items: Iterable[T], at_once: int = 64) -> list[U]:
    """Like `map`, on threads. A single item stays on the caller's, since a change of threads is costly."""
    if isinstance(items, Sized) and len(items) < 2:
        return list(map(function, items))
    slots, running = threading.Semaphore(at_once), []
    failed: list[Future[U]] = []

    def finish(future: Future[U]) -> None:
        failed.extend([future] if future.exception() else [])
        slots.release()

    for item in items:
        slots.acquire()
        if failed:
            break
        running.append(start(partial(function, item)))
        running[-1].add_done_callback(finish)
    return [future.result() for future in (*failed, *running)]


def _work(inbox: SimpleQueue[Job]) -> None:
    while True:
        context, function, future = inbox.get()
        try:
            future.set_result(context.run(function))
        except BaseException as error:  # SystemExit too
            future.set_exception(error)
        _idle.append(inbox)


def within(seconds: float, future: Future[T]) -> T:
    if not wait([future], seconds).done:
        _give_up(future, seconds)
    return future.result()


def _give_up(future: Future[Any], seconds: float) -> NoReturn:
    if (noted := overdue.get()) is not None:
        noted.append(future)
    raise TimeoutError(f"no answer within {seconds:g} s")


class SharedLoop:
    """One event loop for all of an async application's calls, as its clients and locks expect.

    Many an `async def` blocks. The time for which it holds up other calls does not count against their time-outs.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._busy = 0.0  # seconds that all calls have spent running, as opposed to awaiting

    def run(self, awaitable: Awaitable[T], timeout: float) -> T:
        stuck = None
        while True:
            loop, call = self._running(but=stuck), _Call[T]()
            task = asyncio.run_coroutine_threadsafe(self._drive(awaitable, call), loop)
            if call.began.wait(timeout) or not call.result.cancel():
                break
            stuck = loop
        try:
            while (left := timeout - (time.monotonic() - self._busy - call.clock)) > 0 and not call.result.done():
                wait([call.result], left)
            if not call.result.done():
                _give_up(call.result, timeout)
            return call.result.result()
        finally:
            task.cancel()

    def _running(self, but: asyncio.AbstractEventLoop | None) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None or self._loop is but:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
            return self._loop

    async def _drive(self, awaitable: Awaitable[T], call: "_Call[T]") -> None:
        call.clock = time.monotonic() - self._busy
        if not call.result.set_running_or_notify_cancel():
            return  # it has moved to a fresh loop
        call.began.set()
        try:
            call.result.set_result(await self._timed(awaitable, call))
        except BaseException as error:  # a SystemExit would end the loop
            call.result.set_exception(error)

    @types.coroutine
    def _timed(self, awaitable: Awaitable[T], call: "_Call[T]") -> Generator[Any, Any, T]:
        """`await`, with a stopwatch on each step."""
        steps = awaitable.__await__()
        resume: Callable[[], Any] = partial(steps.send, None)
        while True:
            began = time.monotonic()
            try:
                awaited = resume()
            except StopIteration as end:
                return cast(T, end.value)
            finally:
                spent = time.monotonic() - began
                self._busy += spent
                call.clock -= spent  # its own steps do count
            try:
                resume = partial(steps.send, (yield awaited))
            except BaseException as error:
                resume = partial(steps.throw, error)


@dataclass
class _Call(Generic[T]):
    began: threading.Event = field(default_factory=threading.Event)
    result: Future[T] = field(default_factory=Future)
    clock: float = 0.0  # when it began, on a clock that stands still while other calls run
