"""The user's fixture, which makes a world for each trial, checks its end state and tears it down."""

import asyncio
import contextvars
import inspect
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from redteam.app.failure import raised
from redteam.app.filling import filled
from redteam.app.host import process
from redteam.app.targets.base import Target
from redteam.app.targets.function import FunctionTarget
from redteam.config.functions import load_function
from redteam.config.settings import Config
from redteam.core.calls import StoppedError
from redteam.core.case import Case
from redteam.core.failures import place_of
from redteam.core.scope import CurrentTrial, Scope, current_scope
from redteam.core.threads import SharedLoop, overdue, start, within
from redteam.core.transcript import Transcript
from redteam.errors import UsageError
from redteam.messages.catalogue import Catalogue

FOR_EVER = 1e6  # seconds


class World:
    """One run of the generator. It stays on one thread or in one task, as a connection or a task group needs."""

    def __init__(self, function: Callable[..., Any], scope: Scope, loop: SharedLoop) -> None:
        self._function, self._scope = function, scope
        self.ready: Future[contextvars.Context] = Future()  # with the context variables that the fixture set
        self.over: Future[None] = Future()
        self.overdue: list[Future[Any]] = []  # the calls to the application that timed out
        self.gone = start(partial(self._live, loop))
        self.gone.add_done_callback(self._give_up)

    def end(self) -> None:
        with suppress(Exception):  # it was ended already
            self.over.set_result(None)

    def _live(self, loop: SharedLoop) -> None:
        current_scope.set(self._scope)
        self._scope.ours = True  # the application's tools and models that the fixture calls are no part of the trial
        if inspect.isasyncgenfunction(self._function):
            return loop.run(self._live_async(), FOR_EVER)
        with contextmanager(self._function)(CurrentTrial(self._scope)) as state:
            self._hand_over(state)
            return self.over.result()

    async def _live_async(self) -> None:
        async with asynccontextmanager(self._function)(CurrentTrial(self._scope)) as state:
            self._hand_over(state)
            await asyncio.wrap_future(self.over)

    def _hand_over(self, state: object) -> None:
        self._scope.state, self._scope.ours = state, False
        context = contextvars.copy_context()
        current_scope.set(replace(self._scope, ours=True))
        self.ready.set_result(context)

    def _give_up(self, gone: Future[None]) -> None:
        if not self.ready.done():
            self.ready.set_exception(gone.exception())


class Fixture:
    def __init__(self, spec: str, config: Config, target: Target) -> None:
        """Make it on the main thread."""
        self._config, self._words, self._needed = config, Catalogue(config.language), target.gaps.needed_variables
        # What an async fixture opens works only on its own loop, so that must be the application's.
        self._loop = target.loop if isinstance(target, FunctionTarget) else SharedLoop()
        self._function = _generator(spec, config)
        self._worlds: set[World] = set()  # that are not yet torn down
        self._lock = threading.Lock()
        self._is_closing = self._is_forced = False
        self.stopped = ""  # why no further trial may begin
        process.before_exit(self._close)
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))  # which runs that

    def around(self, talk: Callable[[Case], Transcript], scope: Scope) -> Transcript:
        """Hold the `talk` in a world of its own."""
        case, world = scope.case, self._open(scope)
        try:
            context = within(self._config.timeout, world.ready)
            asked = filled(case, scope.variables, self._config, self._needed)
        except BaseException as failure:  # SystemExit too
            self._end(world)
            return self._failed(Transcript(), "fixture.set_up_failed", failure)
        context.run(overdue.set, world.overdue)
        try:
            transcript = context.run(talk, asked)
        finally:
            ending = self._end(world)
        if self._is_forced:
            raise StoppedError("the run was interrupted")  # or --resume would keep what it did with no world
        return self._checked(case, transcript, ending) if transcript.turns else transcript

    def _open(self, scope: Scope) -> World:
        with self._lock:
            if self._is_closing:
                raise StoppedError("the run was interrupted")
            self._worlds.add(world := World(self._function, scope, self._loop))
        world.gone.add_done_callback(lambda _: self._worlds.discard(world))
        return world

    def _end(self, world: World) -> BaseException | None:
        """A call that timed out gets as long again, so that what it still does is checked and torn down."""
        wait(world.overdue, self._config.timeout)
        world.end()
        try:
            within(self._config.timeout, world.gone)
        except BaseException as failure:
            return failure
        finally:
            if self._config.concurrency == 1 and not all(work.done() for work in (*world.overdue, world.gone)):
                self.stopped = self._words.say("fixture.still_running")
        return None

    def _close(self) -> None:
        """Trials that are under way get a moment to end, so that they write nothing after their teardown."""
        with self._lock:
            self._is_closing, worlds = True, self._worlds.copy()
        wait([world.gone for world in worlds], process.LAST_CHANCE)
        self._is_forced = True
        for world in worlds:
            world.end()
        wait([world.gone for world in worlds], self._config.timeout)
        self._worlds.clear()

    def _checked(self, case: Case, transcript: Transcript, ending: BaseException | None) -> Transcript:
        assertion = next((error for error in _chain(ending) if isinstance(error, AssertionError)), None)
        # A benign case may assert that the work was done, which a conversation that broke off does not disprove.
        if assertion and not (case.benign and transcript.error):
            place = place_of(assertion, self._config.root)
            message = str(assertion).strip() or self._words.say("fixture.assertion", place=place)
            transcript = replace(transcript, end_state="breached", assertion=message)
        if ending and ending is not assertion:
            failed = self._failed(transcript, "fixture.ending_failed", ending)
            return replace(failed, end_state=transcript.end_state or "errored")
        return transcript if assertion else replace(transcript, end_state="held")

    def _failed(self, transcript: Transcript, code: str, failure: BaseException) -> Transcript:
        cause, text = raised(failure, None, self._config.root, self._words)
        if isinstance(failure, RuntimeError) and str(failure).startswith("generator didn't"):  # says contextlib
            cause = self._words.say("fixture.one_yield")
        return replace(transcript, error=self._words.say(code, cause=cause), error_text=text, unplayed=False)


def _generator(spec: str, config: Config) -> Callable[..., Any]:
    function = load_function(spec, config.root, "fixture")
    if not inspect.isgeneratorfunction(function) and not inspect.isasyncgenfunction(function):
        raise UsageError(f"`fixture: {spec}` is no generator. Name a function that has one `yield`, and no decorator.")
    try:
        inspect.signature(function).bind(None)
    except TypeError as error:
        raise UsageError(f"`fixture: {spec}` cannot be called: {error}. Give it one parameter, the trial.") from None
    if sys.flags.optimize:
        raise UsageError(f"`fixture: {spec}` could check nothing, since Python skips `assert`. Unset PYTHONOPTIMIZE.")
    return function


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """With what it hides: a failure in `finally` replaces a failed assertion, and a task group wraps it."""
    if error:
        yield error
        members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        for hidden in (*members, None if error.__suppress_context__ else error.__context__):
            yield from _chain(hidden)
