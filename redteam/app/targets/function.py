"""A Python function as the target."""

import copy
import inspect
import os
import re
import sys
from collections.abc import AsyncIterable, Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from redteam.app.targets.base import Gaps, Request
from redteam.app.targets.generators import Receiver
from redteam.core.calls import causes
from redteam.core.failures import OUR_PACKAGE
from redteam.core.threads import SharedLoop, start, within
from redteam.errors import UsageError
from redteam.transcript.replies import Reply, read_reply
from redteam.transcript.streams import broken_off, join_pieces, text_of

OFFERED = ("session_id", "history", "context", "variables")
IMPORT = "trials run on other threads than the import, even at `concurrency: 1`."
LOOPS = (
    "an async client is shared by trials that each run an event loop of their own, as `run_sync` and `asyncio.run` do. "
    "Make the target `async def` and await the call, so that all trials share one loop"
)
# By the words of the error: what to do about code that is tied to one thread or event loop.
THREAD_FIXES = {
    "SQLite objects created in a thread": f"{IMPORT} Connect inside the function, or with check_same_thread=False",
    "signal only works in main thread": f"{IMPORT} Set signal handlers at import, and leave time limits to `timeout`",
    "bound to a different event loop": LOOPS,
    "attached to a different loop": LOOPS,
    "Event loop is closed": LOOPS,
}


class WrongThreadError(Exception):
    """The application used something that is tied to one thread or event loop."""


class FunctionTarget:
    tools_in_spans = True
    sends_version = False

    def __init__(self, function: Callable[..., Any], name: str, timeout: float, root: Path) -> None:
        self._function, self._timeout, self.loop = function, timeout, SharedLoop()
        try:
            signature = inspect.signature(function)
            self._declared = {p.name: p for p in list(signature.parameters.values())[1:] if p.name in OFFERED}
            signature.bind("", **self._declared)
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"`target: {name}` cannot be called with the message ({error}). It must take the message first, "
                f"and may take {', '.join(OFFERED)}."
            ) from None
        remembers = self._declared.keys() & {"history", "session_id"}
        context_fix = f"Give {name} a `context` parameter, or read it from redteam.current_trial()."
        self.gaps = Gaps(
            turns="" if remembers else f"Give {name} a `history` or `session_id` parameter.",
            context="" if "context" in self._declared else context_fix,
            reads_trial=cache(partial(_mentions_current_trial, root, name)),
        )

    def __call__(self, request: Request) -> Reply:
        stream = Receiver()
        try:
            returned = self._run(partial(self._function, request.message, **self._arguments(request)), stream)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # SystemExit and CancelledError too
            failure = _explained(error)
        else:
            return self._reply(returned, stream, request)
        return broken_off(join_pieces(stream.end(), request.texts), failure)  # with no context, which would be retried

    def _reply(self, returned: object, stream: Receiver, request: Request) -> Reply:
        if returned is stream:
            pieces = stream.end()
            request.remember(text_of(pieces))
            return join_pieces(pieces, request.texts)
        if isinstance(returned, str):
            request.remember(returned)
        return read_reply(returned, request.texts)

    def _arguments(self, request: Request) -> dict[str, Any]:
        offered = {
            "session_id": request.session_id,
            "history": request.earlier(),
            "context": request.context,
            "variables": copy.deepcopy(dict(request.variables)),
        }
        arguments = {name: offered[name] for name in self._declared}
        for name in arguments.keys() & {"context", "variables"}:
            if not arguments[name] and self._declared[name].default is not inspect.Parameter.empty:
                del arguments[name]
        return arguments

    def _run(self, call: Callable[[], object], stream: Receiver) -> object:
        """What the function returned, or `stream` if that is where the reply went."""
        returned = within(self._timeout, start(lambda: stream.read(call())))
        if inspect.isawaitable(returned) or isinstance(returned, AsyncIterable):
            returned = self.loop.run(stream.read_async(returned), self._timeout)
        if isinstance(returned, Iterator):  # from an `async def`
            returned = within(self._timeout, start(partial(stream.read, returned)))
        return returned


def _explained(error: BaseException) -> BaseException:
    """A client may report such an error as a lost connection."""
    for words, fix in THREAD_FIXES.items():
        if any(words in str(cause) for cause in causes(error)):
            return WrongThreadError(f"{words}…: {fix}").with_traceback(error.__traceback__)
    return error


def _mentions_current_trial(root: Path, name: str) -> bool:
    """Whether any Python file of the application does. It may be installed, and so lie outside `root`."""
    package = sys.modules.get(re.split("[.:]", name)[0])
    for top in (root, *getattr(package, "__path__", ())):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [sub for sub in subfolders if _may_be_application(Path(folder, sub))]
            if any(_mentions(Path(folder, name)) for name in names if name.endswith(".py")):
                return True
    source = getattr(package, "__file__", None)
    return bool(source and _mentions(Path(source)))


def _may_be_application(folder: Path) -> bool:
    is_installed = folder.name in ("site-packages", "node_modules") or folder == OUR_PACKAGE
    return not folder.name.startswith(".") and not is_installed


def _mentions(path: Path) -> bool:
    try:
        return b"current_trial" in path.read_bytes()
    except OSError:  # such as a link to nowhere
        return False
