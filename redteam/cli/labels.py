"""Gate prompt changes: promote and watch."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project
from redteam.errors import InconclusiveError, UsageError

if TYPE_CHECKING:
    from redteam.prompts.inbox import Inbox
    from redteam.prompts.watch import Herald, Watcher
    from redteam.runs.project import Project


def promote(
    version: Annotated[int, Option(min=1, help="The version to promote.")],
    to: Annotated[str | None, Option(help="The label to move. Default: the live label, production.")] = None,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Move a label to a version, if that is no less safe than the version that holds it."""
    from redteam.prompts import promote as promotion
    from redteam.prompts.candidate import Candidate, require_langfuse

    project = open_project(config)
    api, name = require_langfuse(project)
    label = project.config.label if to is None else to
    promotion.require_movable(label)
    herald = _herald(project)
    api.check()
    with _interruptible():
        verdict = promotion.promote(Candidate(project, project.prompts.get(name, version=version)), label)
    if verdict.code == 2:
        raise UsageError("\n".join(verdict.reasons))
    herald.tell(verdict)
    if json:
        output.emit_json(verdict.as_json())
    return verdict.code


def watch(
    label: Annotated[str | None, Option(help="The label to watch. Default: the live label, production.")] = None,
    promote_to: Annotated[str | None, Option(help="A label that follows the watched one if the gate passes.")] = None,
    once: Annotated[bool, Option("--once", help="Look once, and exit with the gate's code.")] = False,
    interval: Annotated[float, Option(min=0.1, max=86400, help="Seconds between looks.")] = 10,
    listen: Annotated[str | None, Option(metavar="HOST:PORT", help="Also take Langfuse's signed webhooks.")] = None,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Run the gate once for each move of a prompt's label."""
    from redteam.prompts.inbox import Inbox
    from redteam.prompts.watch import Watcher

    if once and listen:
        raise UsageError("--once exits after one look, so it cannot --listen. Give one of them.")
    if json and not once:
        raise UsageError("--json prints one object, so it needs --once.")
    project = open_project(config)
    watcher = Watcher(project, _herald(project), label or project.config.label, promote_to)
    with _interruptible():
        if once:
            return _look_once(watcher)
        inbox = Inbox()
        with suppress(KeyboardInterrupt), _webhook(listen, inbox, project.config.dataset):
            watcher.serve(inbox, interval)
    _log("Stopped.")
    return 0


def _look_once(watcher: "Watcher") -> int:
    from redteam.prompts.verdict import decision_of

    mark, verdict = watcher.look()
    if verdict:
        result = verdict.as_json()
    else:
        again = f" It is tried again from {mark.due:%Y-%m-%d %H:%M} UTC." if mark.due else ""
        said = f"No new move. The verdict on the last one stands: {decision_of(mark.code)}.{again}"
        output.tell(said)
        gate = {"decision": decision_of(mark.code), "regressed": [], "reasons": [said] if mark.code else []}
        result = {"run": None, "url": None, "gate": gate}
    if output.json_mode:
        output.emit_json(result)
    return mark.code


def _herald(project: "Project") -> "Herald":
    from redteam.prompts.watch import Herald

    return Herald(project, output.tell, _log)


def _log(text: str) -> None:
    output.tell(output.mask(text), output.err())


@contextmanager
def _interruptible() -> Iterator[None]:
    """SIGTERM unwinds like Ctrl-C, which ends the run's process too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise InconclusiveError("Interrupted before the verdict. Run it again.") from None


@contextmanager
def _webhook(address: str | None, inbox: "Inbox", dataset: str) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from redteam.prompts.webhook import application, listening
    except ModuleNotFoundError as error:
        raise UsageError(f"--listen needs {error.name}. Run: pip install 'langfuse-redteam[server]'") from None
    with listening(address, application(inbox, dataset)) as port:
        _log(f"Listening on port {port}: GET /health, POST /prompt, POST /experiment.")
        yield
