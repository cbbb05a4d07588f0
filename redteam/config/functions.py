"""Import a function that the configuration names as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from redteam.core.failures import in_brief, place_of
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
        is_about_code = isinstance(error, ImportError | SyntaxError | NameError | AttributeError)  # and quotes no data
        cause = describe(error) if is_about_code else in_brief(error)
        failure = UsageError(
            f"`{key}: {spec}` cannot be imported: {cause}{place_of(error, root)}. Check the name, which is relative to "
            f"{root}, and that its packages are installed in this environment."
        )
        if not is_about_code:
            failure.add_note(describe(error))
        raise failure from None
    if not callable(function):
        raise UsageError(f"`{key}: {spec}` is a {type(function).__name__}. Name a function.")
    return function
