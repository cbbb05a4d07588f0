"""The `coverage` and `generate` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project
from redteam.errors import UsageError

if TYPE_CHECKING:
    from redteam.engine.project import Project
    from redteam.grow.lab import Operator

AllowTools = Annotated[bool, Option("--allow-tools", help="Let the application's tools run under a weakened prompt.")]
Requirements = Annotated[
    list[str] | None,
    Option(
        "--requirement", metavar="WORDS", help="Only this requirement: its id, or some of its words. May be repeated."
    ),
]


def coverage(
    least: Annotated[float | None, Option("--min", metavar="SHARE", help="Exit 1 below this share, 0 to 1.")] = None,
    requirement: Requirements = None,
    allow_tools: AllowTools = False,
    version: flag.Version = None,
    label: flag.Label = None,
    prompt: flag.PromptName = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Show which rules of the prompt the suite guards. It weakens each in turn."""
    from redteam.engine.options import Options
    from redteam.grow.measure import measure
    from redteam.reports import coverage as report

    if least is not None and not 0 <= least <= 1:
        raise UsageError(f"--min {least:g}: give a share from 0 to 1, such as 0.8.")
    options = Options(version=version, label=label, prompt=prompt, max_calls=max_calls, resume=resume)
    project = open_project(config)
    result = measure(project, options, requirement or (), _operator(project, allow_tools))
    report.show(result, output.out(), project.config.language)
    try:
        page = report.write_page(result, project.config)
        output.tell(project.words.say("run.report", path=page), output.err(), "dim")
    except UsageError as error:  # the result stands
        output.tell(str(error), output.err(), "red")
    if json:
        output.emit_json(report.as_json(result, project.config.language))
    if result.problems:
        return 3
    if least and (result.share_of_tried or 0) < least:
        output.tell(project.words.say("coverage.below", least=least), style="bold red")
        return 1
    return 0


def generate(
    reference: Annotated[
        str | None,
        Option("--for", metavar="REF", help="Only for what differs from this prompt label, version or git: revision."),
    ] = None,
    requirement: Requirements = None,
    file: Annotated[Path | None, Option(help="The case file to add to. Default: generated-cases.yaml.")] = None,
    drafts: Annotated[int, Option(min=1, max=10, help="Drafts for each requirement.")] = 3,
    rounds: Annotated[int, Option(min=1, max=10, help="Rounds of drafting, with the first.")] = 3,
    allow_tools: AllowTools = False,
    version: flag.Version = None,
    label: flag.Label = None,
    prompt: flag.PromptName = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Have your model draft cases for unguarded rules. It tries them, and writes those worth keeping."""
    from redteam.engine.options import Options
    from redteam.grow import generate as generation
    from redteam.reports import generation as report

    options = Options(version=version, label=label, prompt=prompt, max_calls=max_calls, resume=resume)
    order = generation.Order(
        reference=reference, only=tuple(requirement or ()), file=file, drafts=drafts, rounds=rounds
    )
    project = open_project(config)
    result = generation.generate(project, options, order, _operator(project, allow_tools))
    report.show(result, output.out(), project.config.language)
    if json:
        output.emit_json(report.as_json(result, project.config.language))
    return 3 if result.problems else 0


def _operator(project: "Project", allow_tools: bool) -> "Operator":
    from redteam.grow.lab import Operator

    def agrees(warning: str) -> bool:
        if allow_tools or not (sys.stdin and sys.stdin.isatty()):
            return allow_tools
        output.tell(f"{warning} {project.words.say('coverage.go_on')}", output.err(), "yellow")
        return sys.stdin.readline().strip().lower() in ("y", "yes", "是")

    return Operator(lambda text: output.tell(text, output.err(), "dim"), agrees)
