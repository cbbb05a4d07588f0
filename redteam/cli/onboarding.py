"""The `demo`, `init`, `doctor` and `schema` commands."""

from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.errors import UsageError


def demo() -> int:
    """The whole story on the bundled assistant, with no set-up."""
    from redteam.cli.demo import run_demo

    return run_demo(output.out())


def init(
    target: Annotated[str | None, Option(help="Your application, as module:function.")] = None,
    prompt: Annotated[str | None, Option(help="The name of its Langfuse prompt.")] = None,
    config: flag.ConfigOption = None,
) -> None:
    """Start a project for your own application. Overwrites nothing."""
    from redteam.config.scaffold import scaffold

    path = config or Path("redteam.yaml")
    written = scaffold(path, target=target or "app:answer", prompt=prompt)
    for file, new in written.items():
        output.tell(f"wrote {file}" if new else f"kept {file}, which exists")
    first = f"Name your application as `target` in {path}, then" if written[path] and not target else "Next"
    where = f" --config {path}" if config else ""
    output.tell(f"{first}:\nredteam doctor{where}\nredteam baseline{where}")


def doctor(config: flag.ConfigOption = None) -> int:
    """Check the set-up, make one real trial, and show what a run would and would not see."""
    from redteam.config.load import DEFAULT, load_config
    from redteam.runs.doctor import examine

    settings = load_config(config or DEFAULT)
    output.tell(f"ok configuration: {settings.path}")
    codes = []
    for found in examine(settings):
        style = {"FAILED": "red", "UNVERIFIED": "yellow"}.get(found.mark)
        output.tell(f"{found.mark} {found.subject}: {found.text}", style=style)
        codes.append(found.exit_code)
    return min(filter(None, codes), default=0)


def schema(kind: Annotated[str, Argument(help="config or cases.")]) -> None:
    """Print the JSON Schema of the configuration or of a case file."""
    from redteam.cases.schema import json_schema
    from redteam.config.json_schema import config_schema

    if kind not in ("config", "cases"):
        raise UsageError(f"There is no schema `{kind}`. Choose config or cases.")
    output.emit(dumps(config_schema() if kind == "config" else json_schema(), indent=2, ensure_ascii=False) + "\n")
