"""A user's code shares our processes. These keep it from taking our standard output or our exit code."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

GRACE = 3  # seconds for the application's threads and exit handlers, once we are done
LAST_CHANCE = 6  # seconds for interrupted trials to end before their teardown. A cancelled CI job is killed after 10.

_real_exit = os._exit
_clean_ups: list[Callable[[], object]] = []
_before_exit: list[Callable[[], object]] = []
_code = 3
_owner = os.getpid()


def take_descriptor(number: int, replacement: int) -> int:
    """A private copy of a standard stream. The stream itself moves, so child processes and C libraries follow."""
    ours = os.dup(number)
    os.dup2(replacement, number)
    if hasattr(os, "register_at_fork"):  # a forked child that hangs must not keep our reader waiting
        os.register_at_fork(after_in_child=lambda: os.dup2(number, ours))
    return ours


def guard_exit() -> None:
    """From now on the application's `os._exit(0)`, which would be a pass, exits with 3."""
    global _owner
    _owner = os.getpid()
    os._exit = _exit_now


def at_exit(clean_up: Callable[[], object]) -> None:
    """Like `atexit`, but also when the process has to be ended by force, and never in a forked child."""
    _clean_ups.append(clean_up)


def before_exit(work: Callable[[], object]) -> None:
    """For work that needs the application whole, and may take longer than GRACE. It may be called twice."""
    _before_exit.append(work)


def wind_down() -> None:
    for work in _before_exit:
        work()


def leave(code: int) -> NoReturn:
    global _code
    _code = code
    # A hung call, in a thread pool of the application's own, would keep the process alive for ever.
    watchdog = threading.Timer(GRACE, _exit_now, [code])
    watchdog.daemon = True
    watchdog.start()
    gc.freeze()  # or the exit spends a third of a second collecting what it is about to drop
    sys.exit(code)


@atexit.register
def clean_up() -> None:
    while _clean_ups and os.getpid() == _owner:
        _clean_ups.pop()()


def _exit_now(status: int) -> NoReturn:
    if os.getpid() != _owner:
        _real_exit(status)
    try:
        wind_down()
        if multiprocessing := sys.modules.get("multiprocessing"):
            for child in multiprocessing.active_children():
                child.kill()
        clean_up()
    finally:
        _real_exit(_code)
