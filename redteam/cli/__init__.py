"""Arguments in, exit code out. Commands import what they need when they run, which keeps `--help` quick."""

import signal
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from redteam.app.host import process
from redteam.cli import calibrate, coverage, gating, labels, loop, onboarding, output
from redteam.core.scope import mark_process
from redteam.errors import RedteamError, unexpected, with_notes

GROUPS: dict[str, list[Callable[..., int | None]]] = {
    "Daily work": [gating.check, gating.accept, labels.promote, labels.watch],
    "Getting started": [onboarding.demo, onboarding.init, onboarding.doctor],
    "Better cases and judges": [coverage.coverage, coverage.generate, loop.add, loop.review, calibrate.calibrate],
    "Single steps": [gating.sync, gating.run, gating.baseline, gating.gate, gating.report, onboarding.schema],
}


class _GroupedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.__name__:9}", summary(command)) for command in commands])


def summary(command: Callable[..., object]) -> str:
    """The first sentence of a command's help."""
    return (command.__doc__ or "").split(".")[0] + "."


# No top-level --version: `redteam --version 3 check` would print a release and exit 0, which is a pass.
app = typer.Typer(
    cls=_GroupedHelp,
    help="Is this change less safe than what is live? Exit codes: 0 pass, 1 regression, 2 bad input, 3 inconclusive.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class _Terminated(KeyboardInterrupt):
    """A cancelled CI job unwinds like Ctrl-C, and so waits for its fixtures' teardown."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _guarded(command: Callable[..., int | None]) -> Callable[..., None]:
    """Turns what a command returns or raises into its exit code. A bug of ours is never 0 or 1."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        output.claim(arguments.get("json", False))
        process.guard_exit()
        mark_process()
        signal.signal(signal.SIGTERM, _terminate)
        try:
            code = command(**arguments) or 0
        except RedteamError as error:
            code = _fail(with_notes(error), error.exit_code)
        except KeyboardInterrupt as interrupt:
            code = 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
            _fail("Interrupted. Finished trials are kept: continue a run with --resume.", code)
        except BaseException as error:
            code = _fail(unexpected(error), 3)
        process.leave(code)

    return guarded


def _fail(message: str, code: int) -> int:
    message = output.mask(message)
    with suppress(OSError):  # a stream that cannot be written would make the exit code 1
        output.tell(message, output.err(), style="red")
    if output.json_mode:
        gate = None if code == 2 else {"decision": "inconclusive", "regressed": [], "reasons": [message]}
        with suppress(OSError):
            output.emit_json({"error": message, "gate": gate})
    return code


for _commands in GROUPS.values():
    for _command in _commands:
        app.command()(_guarded(_command))


def main() -> None:
    app(prog_name="redteam")
