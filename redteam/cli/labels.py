"""Gate prompt changes: promote and watch."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project
from redteam.errors import InconclusiveError, UsageError

if TYPE_CHECKING:
    from redteam.engine.project import Project
    from redteam.labels.announcer import Announcer
    from redteam.labels.inbox import Inbox
    from redteam.labels.verdict import PromptVerdict
    from redteam.labels.watch import Look


def promote(
    version: Annotated[int, Option(min=1, help="The version to promote.")],
    to: Annotated[str | None, Option(help="The label to move. Default: the live label, production.")] = None,
    prompt: Annotated[str | None, Option(help="Which prompt the version is of. Default: the first.")] = None,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Move a prompt label, if the new version passes the gate."""
    from redteam.labels.promote import promote_version

    project = open_project(config)
    with _interruptible():
        verdict = promote_version(project, version, to=to, prompt=prompt, announcer=_announcer(project))
    if json:
        output.emit_json(verdict.as_json())
    return verdict.code


def watch(
    label: Annotated[str | None, Option(help="The label to watch. Default: the live label, production.")] = None,
    promote_to: Annotated[str | None, Option(help="A label that follows the watched one if the gate passes.")] = None,
    prompt: Annotated[str | None, Option(help="Watch only this prompt. Default: all of the configuration's.")] = None,
    once: Annotated[bool, Option("--once", help="Look once, and exit with the gate's code.")] = False,
    interval: Annotated[float, Option(min=0.1, max=86400, help="Seconds between looks.")] = 10,
    listen: Annotated[str | None, Option(metavar="HOST:PORT", help="Also take Langfuse's signed webhooks.")] = None,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Run the gate once for each move of a prompt's label."""
    from redteam.labels.inbox import Inbox
    from redteam.labels.watch import Watcher

    if once and listen:
        raise UsageError("--once exits after one look, so it cannot --listen. Give one of them.")
    if json and not once:
        raise UsageError("--json prints one object, so it needs --once.")
    project = open_project(config)
    announcer = _announcer(project)
    watcher = Watcher(project, announcer, label or project.config.label, promote_to, prompt)
    with _interruptible():
        if once:
            return _conclude(watcher.look(), project)
        inbox = Inbox()
        with suppress(KeyboardInterrupt), _webhook(listen, inbox, project.config.dataset) as port:
            if port:
                announcer.log("watch.listening", port=port)
            watcher.serve(inbox, interval)
    announcer.log("watch.stopped")
    return 0


def _conclude(look: "Look", project: "Project") -> int:
    from redteam.labels.verdict import decision_of
    from redteam.reports.wording import moment

    mark, verdict = look
    if verdict:
        result = verdict.as_json()
    else:
        say, decision = project.words.say, decision_of(mark.code)
        said = say("watch.no_move", decision=say(f"decision.{decision}").lower())
        if mark.due:
            said += " " + say("watch.again", time=moment(mark.due))
        output.tell(said)
        gate = {"decision": decision, "regressed": [], "reasons": [said] if mark.code else []}
        result = {"run": None, "url": None, "gate": gate}
    if output.json_mode:
        output.emit_json(result)
    return mark.code


def _announcer(project: "Project") -> "Announcer":
    from redteam.labels.announce import summary
    from redteam.labels.announcer import Announcer
    from redteam.reports.terminal import show

    def show_verdict(verdict: "PromptVerdict") -> None:
        if verdict.report:
            show(replace(verdict.report, promoting=True), output.out())
        output.tell(summary(verdict, project.words))

    return Announcer(project, show_verdict)


@contextmanager
def _interruptible() -> Iterator[None]:
    """By Ctrl-C or SIGTERM, which end the run's process too."""
    try:
        yield
    except KeyboardInterrupt:
        raise InconclusiveError("Interrupted before the verdict. Run it again.") from None


@contextmanager
def _webhook(address: str | None, inbox: "Inbox", dataset: str) -> Iterator[int | None]:
    """Yields the port."""
    if address is None:
        yield None
        return
    try:
        from redteam.labels.webhook import application, listening
    except ModuleNotFoundError as error:
        raise UsageError(f"--listen needs {error.name}. Run: pip install 'langfuse-redteam[server]'") from None
    with listening(address, application(inbox, dataset)) as port:
        yield port
