"""The `calibrate` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from redteam.cli import output
from redteam.cli.options import ConfigOption, JsonOption
from redteam.errors import InconclusiveError, UsageError

File = Annotated[Path, Argument(help="Rows of a case's keys with `output` and `label`: YAML, JSON, JSONL or CSV.")]
Judge = Annotated[str | None, Option(help="In place of the configured judge: rules, local or module:function.")]
SystemPrompt = Annotated[Path | None, Option(help="A file with the system prompt, to find replies that repeat it.")]


def calibrate(
    file: File,
    config: ConfigOption = None,
    json: JsonOption = False,
    judge: Judge = None,
    system_prompt: SystemPrompt = None,
) -> None:
    """Measure the evaluator against labelled replies."""
    from redteam.config.settings import LocalJudge
    from redteam.config.textfile import read_text
    from redteam.reports.calibration import as_json, show
    from redteam.runs import calibration
    from redteam.scoring.evaluator import Evaluator, optional_config
    from redteam.scoring.redaction import Masker

    settings = optional_config(config)
    if judge == "rules":
        settings = settings.model_copy(update={"judge": None, "vulnerabilities": {}})
    elif judge is not None:
        settings = settings.model_copy(update={"judge": LocalJudge() if judge == "local" else judge})
    masker = Masker(settings)
    output.mask = masker.watching()

    evaluator = Evaluator(settings, read_text(system_prompt) if system_prompt else "")
    result = calibration.calibrate(evaluator, calibration.read_labelled(file), settings.concurrency)
    if not result.confusion.n:
        row, why = (result.errored or result.unjudgeable)[0]
        failure = InconclusiveError if result.errored else UsageError
        raise failure(masker.watching(row.case.secrets)(f"No row was judged. {row.case.place}: {why}"))
    data = as_json(result, evaluator, masker)
    show(data, output.out(), settings.language)
    if json:
        output.emit_json(data)
