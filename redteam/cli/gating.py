"""The main job: sync, run, baseline, gate, check and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project, present
from redteam.errors import InconclusiveError, UsageError

if TYPE_CHECKING:
    from redteam.reports.report import Report
    from redteam.runs.project import Project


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
    skipped = [f"{case} is skipped: {why}" for case, why in synced.skipped.items()]
    for note in (*project.suite.notes, *sorted(synced.notes), *skipped):
        output.tell(output.mask(note), style="yellow")
    changes |= {"unchanged": synced.unchanged, "only_in_langfuse": [case.id for case in synced.added]}
    counts = ", ".join(f"{len(cases)} {change.replace('_', ' ')}" for change, cases in changes.items())
    output.tell(f"{project.config.dataset}: {counts}.{' Dry run: nothing was written.' if dry_run else ''}")
    url = project.api.link(f"datasets/{synced.dataset_id}/items") if project.api and synced.dataset_id else None
    if url:
        output.tell(url)
    if json:
        output.emit_json({"dataset": project.config.dataset, "url": url, **changes, "skipped": synced.skipped})


def run(
    version: flag.Version = None,
    label: flag.Label = None,
    repeats: flag.Repeats = None,
    deep: flag.Deep = False,
    name: flag.Name = None,
    shard: flag.Shard = "1/1",
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Sync, then run one experiment. Exits 0 if it completed, whatever it found."""
    from redteam.runs import engine as runner
    from redteam.runs.options import Options

    options = Options(
        version=version,
        label=label,
        repeats=repeats,
        deep=deep,
        name=name,
        shard=shard,
        max_calls=max_calls,
        resume=resume,
    )
    project = open_project(config)
    ran = runner.run(project, options, output.err())
    present(project.report(ran.run))
    return 3 if ran.run.problems else 0


def baseline(
    run: Annotated[str | None, Argument(metavar="[RUN]", help="Accept this deep run instead of making one.")] = None,
    version: flag.Version = None,
    label: flag.Label = None,
    repeats: flag.Repeats = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> None:
    """Run deep, and make that run the reference."""
    from redteam.reports.terminal import show
    from redteam.runs import engine as runner
    from redteam.runs.options import Options

    options = Options(
        version=version, label=label, repeats=repeats, max_calls=max_calls, resume=resume, deep=True, compare=False
    )
    if run and options != Options(deep=True, compare=False):
        raise UsageError("`baseline RUN` accepts a run that exists, so it takes no flags for making one.")
    project = open_project(config)
    deep = project.load(run) if run else runner.run(project, options, output.err()).run
    try:
        project.accept(deep)
    except InconclusiveError:
        show(project.report(deep), output.out())
        raise
    present(project.report(deep))
    output.tell(f"{deep.name} is now the baseline.", style="bold")
    if failing := sum(result.held is False for result in deep.results):
        output.tell(f"It accepts {failing} failing cases, which now fail the gate only if they get worse.")


def gate(
    run: flag.RunArgument = None,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Read a run's scores back and decide. Calls neither the target nor the judge."""
    project = _open_to_gate(config, no_baseline)
    return _decided(project.gate(project.load(run), floor_only=no_baseline))


def check(
    version: flag.Version = None,
    label: flag.Label = None,
    repeats: flag.Repeats = None,
    deep: flag.Deep = False,
    name: flag.Name = None,
    max_calls: flag.MaxCalls = None,
    resume: flag.Resume = False,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
    json: flag.JsonOption = False,
) -> int:
    """Run, then gate, and leave the reports in shot/: the one line for CI."""
    from redteam.reports.files import FORMATS, write
    from redteam.runs import engine as runner
    from redteam.runs.options import Options

    options = Options(
        version=version,
        label=label,
        repeats=repeats,
        deep=deep,
        name=name,
        max_calls=max_calls,
        resume=resume,
        compare=not no_baseline,
    )
    project = _open_to_gate(config, no_baseline)
    paths = {kind: project.config.shot / f"report{suffix}" for kind, suffix in FORMATS.items()}
    for path in paths.values():
        path.unlink(missing_ok=True)  # or an earlier pass would be published for a run that breaks off
    report = runner.check(project, options, output.err())
    for kind, path in paths.items():
        write(report, kind, path)
    output.tell(f"Report: {paths['html']}", output.err(), "dim")
    return _decided(report)


def report(
    run: flag.RunArgument = None,
    format: Annotated[str | None, Option(help="html, markdown, json, csv or junit. Default: by the suffix.")] = None,
    file: Annotated[
        Path | None, Option("--output", "-o", help="Default: shot/report.*; - for standard output.")
    ] = None,
    no_baseline: flag.NoBaseline = False,
    config: flag.ConfigOption = None,
) -> None:
    """Write a run as a file. Exits 0 if it wrote it, whatever the run found."""
    from redteam.reports.files import FORMATS, render, write, write_step_summary

    format = format or next((kind for kind, suffix in FORMATS.items() if file and file.suffix == suffix), "html")
    if format not in FORMATS:
        raise UsageError(f"--format {format}: choose one of {', '.join(FORMATS)}.")
    project = _open_to_gate(config, no_baseline)
    result = project.with_trend(project.gate(project.load(run), floor_only=no_baseline))
    if format == "markdown":
        write_step_summary(result)
    if file == Path("-"):
        output.emit(render(result, format))
    else:
        file = file or project.config.shot / f"report{FORMATS[format]}"
        write(result, format, file)
        output.tell(str(file))


def _open_to_gate(config: Path | None, no_baseline: bool) -> "Project":
    project = open_project(config)
    if no_baseline and project.config.min_defense_rate is None:
        raise UsageError(f"{project.config.path}: --no-baseline gates on the floor alone. Set `min_defense_rate`.")
    return project


def _decided(report: "Report") -> int:
    from redteam.reports.files import write_step_summary

    write_step_summary(report)
    present(report)
    return report.decision.exit_code if report.decision else 3
