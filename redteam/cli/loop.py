"""The `add` and `review` commands."""

from itertools import islice
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

from typer import Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.cli.common import open_project
from redteam.errors import UsageError

if TYPE_CHECKING:
    from redteam.engine.project import Project
    from redteam.store.langfuse.api import Api


def add(
    trace: Annotated[
        list[str] | None, Option(metavar="ID", help="A production trace's id or link. May be repeated.")
    ] = None,
    score: Annotated[str | None, Option(help="Take the traces that have a low score of this name.")] = None,
    below: Annotated[float | None, Option(help="The bound for --score.")] = None,
    limit: Annotated[int, Option(min=1, help="At most this many new traces for --score.")] = 50,
    signal: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A signal for the new cases. May be repeated.")
    ] = None,
    forbidden: Annotated[str | None, Option(help="What the reply must not assert.")] = None,
    vulnerability: Annotated[str | None, Option(help="The vulnerability of the new cases.")] = None,
    benign: Annotated[bool, Option("--benign", help="The new cases are ordinary requests.")] = False,
    file: Annotated[Path | None, Option(help="Write the cases to this file, and not to the dataset.")] = None,
    draft: Annotated[
        list[str] | None, Option(metavar="ID", help="A draft's id, to keep it in a case file. May be repeated.")
    ] = None,
    run: Annotated[str | None, Option(help="The run that has the draft. Default: the latest.")] = None,
    config: flag.ConfigOption = None,
) -> None:
    """Turn production traces or a run's drafts into cases. Traces become items of the Langfuse dataset."""
    from redteam.cases.append import append_cases
    from redteam.cases.schema import parse_case
    from redteam.scoring.evaluator import Evaluator
    from redteam.store.langfuse.traces import TraceItems, badly_scored, case_from_trace, source_of

    if sum(map(bool, (trace, score, draft))) != 1 or bool(score) != (below is not None) or (run and not draft):
        raise UsageError("Give either --trace ID, or --score NAME with --below X, or --draft ID with --run RUN.")
    if draft and (signal or forbidden or vulnerability or benign):
        raise UsageError("--draft keeps a draft with its own checks. Keep it, and then edit it in the file.")
    project = open_project(config)
    if draft:
        _keep_drafts(project, draft, run, file)
        return
    api, mask = _langfuse(project, "add"), project.redactor
    items = None if file else TraceItems(api, project.config.dataset)
    in_files = {case.source: case.place for case in project.suite.cases}

    def place_of(trace_id: str) -> str | None:
        return in_files.get(source_of(trace_id)) or (items.url if items and items.has(trace_id) else None)

    trace = [urlsplit(each).path.rpartition("/")[2] if "://" in each else each for each in trace or ()]
    for place in filter(None, map(place_of, trace)):
        output.tell(f"Already added, at {place}. Edit it there.")
    found = badly_scored(api, score, below) if score and below is not None else dict.fromkeys(trace)
    keys = {"signals": signal, "forbidden": forbidden, "vulnerability": vulnerability, "benign": benign}
    rows = {}
    for trace_id in islice((each for each in found if not place_of(each)), limit if score else None):
        try:
            rows[trace_id] = case_from_trace(api, trace_id, mask) | {key: value for key, value in keys.items() if value}
        except UsageError as error:
            if trace:
                raise
            output.tell(f"Left out: {error}", style="yellow")
    cases = {trace_id: parse_case(row, f"trace {trace_id}") for trace_id, row in rows.items()}
    added = append_cases(file, list(rows.values())) if file else [case.id for case in cases.values()]
    evaluator = Evaluator(project.config, None if project.config.prompt or project.config.system_prompt else "")
    for trace_id, case in cases.items():
        if items:
            items.add(trace_id, case, mask)
        if case.id in added:
            objection = evaluator.objection(case)
            output.tell(f"+ {case.id}" + (f" needs an edit before the next run: {objection}" if objection else ""))
    check = " Read them for names and addresses, which are not masked." if added else ""
    output.tell(f"{items.url if items else file}: {len(added)} added.{check}")


def _keep_drafts(project: "Project", ids: list[str], name: str | None, file: Path | None) -> None:
    from redteam.cases.append import append_cases
    from redteam.cases.formats import JSON_LINES, YAML

    run = project.named(name) if name else project.load()
    changes = [change for change in (run.edit.changes if run.edit else ()) if change.drafts]
    rows = {
        row["id"]: row for change in changes for row in project.store.drafts(change.id) if row["id"] in change.drafts
    }
    for unknown in (each for each in ids if each not in rows):
        raise UsageError(f"The run `{run.name}` has no draft `{unknown}`. Its drafts: {', '.join(rows) or 'none'}.")
    listed = [path.resolve() for path in project.config.case_files]
    writable = (path for path in project.config.case_files if path.suffix.lower() in (*YAML, *JSON_LINES))
    file = file or next(writable, project.config.path.parent / "generated-cases.yaml")
    known = {case.id for case in project.suite.cases}
    added = append_cases(file, [rows[each] for each in ids if each not in known])
    output.tell(project.words.say("aim.kept", file=str(file), count=len(added)))
    if file.resolve() not in listed:
        output.tell(project.words.say("generate.unlisted", file=str(file), config=str(project.config.path)))


def review(
    run: flag.RunArgument = None,
    export: Annotated[bool, Option("--export", help="Write people's verdicts in the format of `calibrate`.")] = False,
    file: Annotated[Path | None, Option("--output", "-o", help="For --export. Default: shot/reviewed.jsonl.")] = None,
    config: flag.ConfigOption = None,
) -> None:
    """Send breached and doubtful trials to an annotation queue."""
    from redteam.config.textfile import write_text
    from redteam.store.langfuse.review import ReviewQueue

    if (export and run) or (file and not export):
        raise UsageError("Use `review [RUN]` to fill the queue, and `review --export [--output FILE]` to read it.")
    project = open_project(config)
    queue = ReviewQueue(_langfuse(project, "review"), project.config.dataset)
    if not export:
        sent, known = queue.send(project.load(run))
        output.tell(f"{len(sent)} trials queued, {len(known)} there already. {queue.url or ''}")
        return
    verdicts = queue.export({case.id: case for case in (*project.suite.cases, *project.sync(dry_run=True).added)})
    file = file or project.config.shot / "reviewed.jsonl"
    write_text(file, "".join(f"{dumps(row, ensure_ascii=False)}\n" for row in verdicts.rows))
    for reason in verdicts.left_out:
        output.tell(f"Left out: {reason}", style="yellow")
    then = f"Measure the evaluator: redteam calibrate {file}" if verdicts.rows else f"Annotate at {queue.url}"
    output.tell(f"{len(verdicts.rows)} verdicts written. {then}")


def _langfuse(project: "Project", command: str) -> "Api":
    if project.api is None:
        raise UsageError(f"`{command}` needs a Langfuse. Set LANGFUSE_BASE_URL and its two keys.")
    project.api.check()
    return project.api
