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
    """Measure the judge against replies that you labelled."""
    from redteam.config.load import optional_config
    from redteam.config.settings import LocalJudge
    from redteam.config.textfile import read_text
    from redteam.reports.calibration import as_json, show
    from redteam.scoring import calibration
    from redteam.scoring.redaction import Redactor

    settings = optional_config(config)
    if judge == "rules":
        settings = calibration.without_judges(settings)
    elif judge is not None:
        settings = settings.model_copy(update={"judge": LocalJudge() if judge == "local" else judge})
    output.mask = Redactor(settings)

    prompt_file = system_prompt or (settings.root / settings.system_prompt if settings.system_prompt else None)
    result = calibration.calibrate(
        settings, read_text(prompt_file) if prompt_file else "", calibration.read_labelled(file)
    )
    if not result.confusion.n:
        row = (result.errored or result.unjudgeable)[0]
        failure = InconclusiveError if result.errored else UsageError
        raise failure(f"No row was judged. {row.place}: {row.reason}")
    show(result, output.out(), settings.language)
    if json:
        output.emit_json(as_json(result))
