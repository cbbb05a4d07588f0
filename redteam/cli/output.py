"""Standard output is ours alone: whatever the application prints goes to standard error."""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TextIO

from redteam.app.host.process import take_descriptor

if TYPE_CHECKING:
    from rich.console import Console

json_mode = False
mask: Callable[[str], str] = str  # for error messages, once the configuration has said what is secret


@cache
def _stdout() -> TextIO:
    sys.stdout.flush()
    ours = os.fdopen(take_descriptor(1, 2), "w", encoding="utf-8", errors="replace", buffering=1, newline="")
    sys.stdout = sys.stderr
    return ours


def claim(as_json: bool) -> None:
    global json_mode
    json_mode = as_json
    _stdout()


def _console(file: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=file, markup=False, emoji=False, highlight=False)


def out() -> "Console":
    """For results that people read."""
    return err() if json_mode else _console(_stdout())


def err() -> "Console":
    """For progress and errors."""
    return _console(sys.stderr)


def tell(text: str, console: "Console | None" = None, style: str | None = None) -> None:
    """Lines that may hold text from users or models."""
    from redteam.messages.plain import printable

    for line in text.split("\n"):
        indent = line.removesuffix(line.lstrip(" "))  # in a diff, it tells a kept `- item` from a removed one
        (console or out()).print(indent + printable(line), style=style, soft_wrap=True)


def emit(text: str) -> None:
    _stdout().write(text)
    _stdout().flush()


def emit_json(value: object) -> None:
    from redteam.messages.plain import json_text

    emit(json_text(value) + "\n")
