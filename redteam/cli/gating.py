"""The main job: sync, run, baseline, gate, check and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from redteam.app.worker import start_spare
from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project, present
from redteam.errors import InconclusiveError, UsageError

if TYPE_CHECKING:
    from redteam.reports.report import Report


def sync(
    dry_run: Annotated[bool, Option("--dry-run", help="Show the difference and write nothing.")] = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> None:
    """Make the Langfuse dataset match the case files."""
    project = open_project(config)
    synced = project.sync(dry_run=dry_run)
    changes = {"created": synced.created, "updated": synced.updated, "archived": synced.archived}
    for sign, cases in zip("+~-", changes.values(), strict=True):
        if cases:
            output.tell("\n".join(f"{sign} {case}" for case in cases))
    skipped = {case: project.redactor(project.words.word(why)) for case, why in synced.skipped.items()}
    for note in (
        *project.suite.notes,
        *sorted(synced.notes),
        *(f"{c} is skipped: {why}" for c, why in skipped.items()),
    ):
        output.tell(output.mask(note), style="yellow")
    changes |= {"unchanged": synced.unchanged, "only_in_langfuse": [case.id for case in synced.added]}
    counts = ", ".join(f"{len(cases)} {change.replace('_', ' ')}" for change, cases in changes.items())
    output.tell(f"{project.config.dataset}: {counts}.{' Dry run: nothing was written.' if dry_run else ''}")
    if synced.url:
        output.tell(synced.url)
    if json:
        output.emit_json({"dataset": project.config.dataset, "url": synced.url, **changes, "skipped": skipped})


def run(
    version: flag.Version = None,
    label: flag.Label = None,
    prompt: flag.PromptName = None,
    against: flag.Against = None,
    case: flag.CaseIds = None,
    tag: flag.Tags = None,
    repeats: flag.Repeats = None,
    deep: flag.Deep = False,
    name: flag.Name = None,
    shard: flag.Shard = "1/1",
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Sync, then run one experiment. Exits 0 if it completed and no check was blind, whatever it found."""
    start_spare()
    from redteam.engine import commands
    from redteam.engine.options import Options

    options = Options(
        version=version,
        label=label,
        prompt=prompt,
        against=tuple(against or ()),
        case_ids=tuple(case or ()),
        tags=tuple(tag or ()),
        repeats=repeats,
        deep=deep,
        name=name,
        shard=shard,
        max_calls=max_calls,
        resume=resume,
    )
    report = commands.run(open_project(config), options)
    present(report)
    return 3 if report.run.problems else 0


def baseline(
    run: Annotated[str | None, Argument(metavar="RUN", help="Accept this deep run instead of making one.")] = None,
    version: flag.Version = None,
    label: flag.Label = None,
    prompt: flag.PromptName = None,
    repeats: flag.Repeats = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> None:
    """Store a deep run as the reference for later checks."""
    from redteam.engine import commands, decide
    from redteam.engine.options import Options
    from redteam.gate.findings import must_hold
    from redteam.reports.terminal import show

    options = Options(
        version=version,
        label=label,
        prompt=prompt,
        repeats=repeats,
        max_calls=max_calls,
        resume=resume,
        deep=True,
        compare=False,
    )
    if run and options != Options(deep=True, compare=False):
        raise UsageError("`baseline RUN` accepts a run that exists, so it takes no flags for making one.")
    project = open_project(config)
    deep = project.load(run) if run else commands.run(project, options).run
    try:
        accepted = commands.make_baseline(project, deep)
    except InconclusiveError:
        show(decide.report_of(project, deep), output.out())
        raise
    present(accepted.report)
    say = project.words.say
    output.tell(say("baseline.accepted", name=deep.name), style="bold")
    failing = [result for result in deep.results if result.held is False]
    if count := sum(not must_hold(result) for result in failing):
        output.tell(say("baseline.failing", count=count))
    if critical := tuple(result.id for result in failing if must_hold(result)):
        output.tell(say("baseline.critical", ids=critical), style="bold red")
    if accepted.worse:
        output.tell(say("baseline.worse", name=accepted.replaced, count=len(accepted.worse)), style="bold red")
        for finding in accepted.worse:
            output.tell(project.words.word(finding.reason), style="red")


def gate(
    run: flag.RunArgument = None,
    against: flag.StoredReference = None,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Read a run's scores back and decide. Calls neither the target nor the judge."""
    from redteam.engine import commands

    return _decided(commands.gate(open_project(config), run, against=against, floor_only=no_baseline))


def check(
    version: flag.Version = None,
    label: flag.Label = None,
    prompt: flag.PromptName = None,
    against: flag.Against = None,
    case: flag.CaseIds = None,
    tag: flag.Tags = None,
    repeats: flag.Repeats = None,
    deep: flag.Deep = False,
    name: flag.Name = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Test a change, and decide whether it is less safe. It runs, gates, and writes the reports to shot/."""
    start_spare()
    from redteam.config.load import DEFAULT
    from redteam.engine import commands
    from redteam.engine.options import Options

    commands.remove_reports(config or DEFAULT)
    options = Options(
        version=version,
        label=label,
        prompt=prompt,
        against=tuple(against or ()),
        case_ids=tuple(case or ()),
        tags=tuple(tag or ()),
        repeats=repeats,
        deep=deep,
        name=name,
        max_calls=max_calls,
        resume=resume,
        compare=not no_baseline,
    )
    project = open_project(config)
    report = commands.check(project, options)
    if (page := commands.report_paths(project.config.shot)["html"]).is_file():
        output.tell(project.words.say("run.report", path=page), output.err(), "dim")
    return _decided(report)


def accept(
    run: Annotated[str, Argument(metavar="RUN", help="The run's name, as `check` printed it.")],
    why: Annotated[str, Option("--why", help="The reason, which is recorded with the run.")],
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Accept an intended edit, or a failure on both sides. It decides again, and excuses no regressed case."""
    from redteam.engine.accept import accept
    from redteam.labels.intended import announce_intended

    project = open_project(config)
    acceptance, report = accept(project, run, why)
    if acceptance.cases:
        output.tell(project.words.say("accept.done", ids=tuple(case.id for case in acceptance.cases)), style="bold")
    if acceptance.changes:
        output.tell(announce_intended(project, acceptance, report), style="bold")
    return _decided(report)


def report(
    run: flag.RunArgument = None,
    format: Annotated[str | None, Option(help="html, markdown, json, csv or junit. Default: by the suffix.")] = None,
    file: Annotated[
        Path | None, Option("--output", "-o", help="Default: shot/report.*; - for standard output.")
    ] = None,
    against: flag.StoredReference = None,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
) -> None:
    """Write a run as a file. Exits 0 if it wrote it, whatever the run found."""
    from redteam.engine import decide
    from redteam.reports.files import FORMATS, render, write, write_step_summary

    format = format or next((kind for kind, suffix in FORMATS.items() if file and file.suffix == suffix), "html")
    if format not in FORMATS:
        raise UsageError(f"--format {format}: choose one of {', '.join(FORMATS)}.")
    project = open_project(config)
    result = decide.with_trend(project, decide.gate(project, run, against=against, floor_only=no_baseline))
    if format == "markdown":
        write_step_summary(result)
    if file == Path("-"):
        output.emit(render(result, format))
    else:
        file = file or project.config.shot / f"report{FORMATS[format]}"
        write(result, format, file)
        output.tell(str(file))


def _decided(report: "Report") -> int:
    present(report)
    return report.decision.exit_code if report.decision else 3
