"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ConfigOption = Annotated[Path | None, Option("--config", "-c", help="The configuration. Default: redteam.yaml.")]
JsonOption = Annotated[bool, Option("--json", help="One JSON object on standard output, all else on standard error.")]
RunArgument = Annotated[str | None, Argument(help="A run's name. Default: the latest run.", metavar="RUN")]
Version = Annotated[int | None, Option(min=1, help="Test this version of the prompt.")]
Label = Annotated[str | None, Option(help="Test the version of the prompt that has this label.")]
PromptName = Annotated[str | None, Option(help="Which prompt --version or --label means. Default: the first.")]
Against = Annotated[
    list[str] | None,
    Option(
        metavar="REF",
        help="Run the reference too: a prompt label, a version number, git:REVISION, or env:FILE with other variables. "
        "Repeat it to join env: with one of the others.",
    ),
]
CaseIds = Annotated[list[str] | None, Option("--case", metavar="ID", help="Run only this case. May be repeated.")]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="Run only the cases with this tag. May be repeated.")
]
Repeats = Annotated[int | None, Option(min=1, help="The first trials of every case. Suspects get more.")]
Deep = Annotated[bool, Option("--deep", help="Give every case as many trials as a baseline needs.")]
Name = Annotated[str | None, Option("--name", "--run-name", help="The run's name. Shards share it.")]
Shard = Annotated[str, Option(metavar="I/N", help="Run the I-th of N parts of the suite.", show_default=False)]
MaxCalls = Annotated[
    int | None, Option(min=1, help="The most calls to the target and the generator. An LLM judge gets as many.")
]
Resume = Annotated[bool, Option("--resume", help="Continue the last unfinished run, making only the missing calls.")]
StoredReference = Annotated[str | None, Option(metavar="RUN", help="Compare with this stored run.")]
NoBaseline = Annotated[bool, Option("--no-baseline", help="Gate on min_defense_rate alone.")]
