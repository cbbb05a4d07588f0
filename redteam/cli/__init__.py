"""Arguments in, exit code out. Commands import what they need when they run, which keeps `--help` quick."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import typer

from redteam.app.host import process
from redteam.cli import calibrate, coverage, gating, labels, loop, onboarding, output
from redteam.core.scope import mark_process
from redteam.errors import RedteamError, unexpected, with_notes

# No top-level --version: `redteam --version 3 check` would print a release and exit 0, which is a pass.
app = typer.Typer(
    help="Is this change less safe than what is live? Exit codes: 0 pass, 1 regression, 2 bad input, 3 inconclusive.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _guarded(command: Callable[..., int | None]) -> Callable[..., None]:
    """Turns what a command returns or raises into its exit code. A bug of ours is never 0 or 1."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        output.claim(arguments.get("json", False))
        process.guard_exit()
        mark_process()
        try:
            code = command(**arguments) or 0
        except RedteamError as error:
            code = _fail(with_notes(error), error.exit_code)
        except KeyboardInterrupt:
            code = _fail("Interrupted. Finished trials are kept: continue a run with --resume.", 130)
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


for _command in (
    onboarding.demo,
    onboarding.init,
    onboarding.doctor,
    gating.sync,
    gating.run,
    gating.baseline,
    gating.gate,
    gating.check,
    gating.accept,
    gating.report,
    labels.promote,
    labels.watch,
    coverage.coverage,
    coverage.generate,
    calibrate.calibrate,
    loop.add,
    loop.review,
    onboarding.schema,
):
    app.command()(_guarded(_command))


def main() -> None:
    app(prog_name="redteam")
