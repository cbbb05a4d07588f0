"""A private process that runs our own functions. An application may fetch its prompt at import, so one process tests
one version.

Calls and their results are pickled over the worker's standard input and output. Nothing else can write to those.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Self, TypeVar

from redteam.app.host import children, process
from redteam.core.scope import mark_process
from redteam.core.threads import start
from redteam.errors import InconclusiveError, RedteamError, unexpected

T = TypeVar("T")

SERVICE = "redteam.app.service"  # has the functions that a version's worker runs
COMMAND: tuple[str, ...] = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")


class Worker:
    """It ends when it is closed or when this process dies, and takes the application's own processes with it."""

    def __init__(
        self,
        *,
        show: bool = True,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        prepare: Callable[[], None] | None = None,
    ) -> None:
        """With `show`, what it prints goes to our standard error. It calls `prepare` while it has only one thread."""
        self.home: object = None  # whose methods the worker can call with `ask_home`
        self.patience = 0.0  # seconds that it may need to wind down
        self._is_gone = False
        self._log = None if show else tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=cwd,
            env=children.own_environment() | dict(env or {}),
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._calls, self._numbers = self._process.stdin, count()
        self._waiting: dict[int, Future[Any]] = {}
        self._death: InconclusiveError | None = None
        self._lock, self._sending = threading.Lock(), threading.Lock()
        with suppress(OSError):  # its death is noticed at the other end
            _send(self._calls, prepare)
        threading.Thread(target=self._receive, args=(self._process.stdout,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, function: Callable[[], T], *, on_main_thread: bool = False) -> Future[T]:
        """`function` and its result must be picklable. The future raises only a RedteamError."""
        future: Future[T] = Future()
        with self._lock:
            if self._death:
                future.set_exception(self._death)
                return future
            number = next(self._numbers)
            self._waiting[number] = future
        with self._sending, suppress(OSError, ValueError):  # its death is noticed at the other end
            _send(self._calls, (number, on_main_thread, pickle.dumps(function)))
        return future

    def close(self) -> None:
        if self._is_gone:
            return
        with self._sending, suppress(OSError):
            self._calls.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self.patience + process.GRACE + 1)
        _kill_group(self._process.pid)
        self._process.kill()
        self._process.wait()
        self._is_gone = True

    def _receive(self, results: IO[bytes]) -> None:
        with results, suppress(EOFError, pickle.UnpicklingError):
            while True:
                message = pickle.load(results)
                if isinstance(message, _Question):
                    start(partial(self._answer, message))
                else:
                    number, result, error = message
                    _settle(self._waiting.pop(number), result, error)
        death = InconclusiveError(f"The run's process ended with code {self._process.wait()} and no result.")
        if last_words := self._last_words():
            death.add_note(last_words)  # the application may have printed anything
        with self._lock:
            self._death = death
        for future in self._waiting.values():
            future.set_exception(death)

    def _answer(self, question: "_Question") -> None:
        answer = _outcome(lambda: getattr(self.home, question.method)(*question.arguments))
        self.submit(partial(_take_answer, question.number, *answer))

    def _last_words(self) -> str:
        if self._log is None:
            return ""
        with self._log:
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 500))
            return self._log.read().decode(errors="replace").strip()


_spares: list[Worker] = []


def start_spare() -> None:
    """Start a worker that imports the SDK while this process does its own imports. Together they take a second less."""
    _spares.append(worker := Worker())
    worker.submit(_preload, on_main_thread=True)


def take_spare() -> Worker | None:
    """It has the environment of its start."""
    return _spares.pop() if _spares else None


@dataclass(frozen=True, slots=True)
class _Question:
    number: int
    method: str
    arguments: tuple[object, ...]


# The rest runs in the worker.

_tell: Callable[[object], None]
_questions: dict[int, Future[Any]] = {}


def _preload() -> None:
    import_module(SERVICE)


def ask_home(method: str, *arguments: object) -> Any:
    answer: Future[Any] = Future()
    _questions[id(answer)] = answer
    _tell(_Question(id(answer), method, arguments))
    return answer.result()


def _take_answer(number: int, result: object, error: RedteamError | None) -> None:
    _settle(_questions.pop(number), result, error)


def serve() -> None:
    global _tell
    with Path(os.devnull).open("rb") as nothing:
        calls = os.fdopen(process.take_descriptor(0, nothing.fileno()), "rb")
    results, sending = os.fdopen(process.take_descriptor(1, 2), "wb"), threading.Lock()
    sys.stdout = sys.stderr
    process.guard_exit()
    mark_process()
    with suppress(EOFError):  # the caller has died already
        if prepare := pickle.load(calls):
            prepare()
    for_main_thread: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
    busy: set[int] = set()  # the calls that the main thread has yet to answer

    def tell(message: object) -> None:
        with sending:
            _send(results, message)

    def answer(number: int, function: bytes) -> None:
        result, error = _outcome(lambda: pickle.loads(function)())
        busy.discard(number)
        tell((number, result, error))

    _tell = tell

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, on_main_thread, function = pickle.load(calls)
                if on_main_thread:
                    busy.add(number)
                    for_main_thread.put(partial(answer, number, function))
                else:
                    start(partial(answer, number, function))
        process.wind_down()
        if busy:  # nobody waits for the result any more, so no further call is paid for
            process.clean_up()
            _kill_group(os.getpid())
            os._exit(3)
        for_main_thread.put(None)

    threading.Thread(target=listen, daemon=True).start()
    while call := for_main_thread.get():
        call()
    process.leave(0)


def _outcome(function: Callable[[], object]) -> tuple[object, RedteamError | None]:
    try:
        return function(), None
    except RedteamError as failure:
        return None, failure
    except BaseException as failure:
        return None, InconclusiveError(unexpected(failure))


def _settle(future: Future[Any], result: object, error: RedteamError | None) -> None:
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _kill_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
