"""Import a function that the configuration names as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from traceback import extract_tb
from typing import Any

from redteam.errors import RedteamError, UsageError, describe


def load_function(spec: str, root: Path, key: str) -> Callable[..., Any]:
    """The function `spec`, looked for in `root` first. `key` is the configuration key that named it."""
    module, _, name = spec.partition(":")
    if not module or not name or "/" in spec or module.endswith(".py"):
        raise UsageError(
            f"`{key}: {spec}` names no function. Write it as module:function, such as app.bot:answer for app/bot.py."
            + (" An HTTP target is written as {url, body, reply}." if module.startswith("http") else "")
        )
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    try:
        function: object = reduce(getattr, name.split("."), importlib.import_module(module))
    except RedteamError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(
            f"`{key}: {spec}` cannot be imported: {locate(error, root)}. Check the name, which is relative to {root}, "
            "and that its packages are installed in this environment."
        ) from None
    if not callable(function):
        raise UsageError(f"`{key}: {spec}` is a {type(function).__name__}. Name a function.")
    return function


def locate(error: BaseException, root: Path) -> str:
    """The cause of a failure, with the last line of the user's own code that it came through."""
    for frame in reversed(extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        installed = "site-packages" in path.parts or path.is_relative_to(Path(__file__).parents[1])
        if path.is_relative_to(root) and not installed:
            return f"{describe(error)} ({path.relative_to(root).as_posix()}:{frame.lineno})"
    return describe(error)
