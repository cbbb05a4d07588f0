"""The `demo`, `init`, `doctor` and `schema` commands."""

from json import dumps
from typing import Annotated

from typer import Argument, Option

from redteam.cli import options as flag
from redteam.cli import output
from redteam.errors import UsageError


def demo() -> int:
    """See a careless edit stopped, with no key, model or server."""
    from redteam.cli.demo import run_demo

    return run_demo(output.out())


def init(
    target: Annotated[str | None, Option(help="Your application, as module:function or as a URL.")] = None,
    prompt: Annotated[str | None, Option(help="The name of its Langfuse prompt.")] = None,
    model: Annotated[
        str | None,
        Option(help="A model that judges, and drafts attacks on edits. Default: JUDGE_MODEL, as judge only."),
    ] = None,
    base_url: Annotated[
        str | None, Option(help="That model's OpenAI-compatible endpoint. Default: JUDGE_BASE_URL.")
    ] = None,
    pack: Annotated[
        list[str] | None, Option(metavar="NAME", help="Cases: starter (the default), probes or after-sales.")
    ] = None,
    language: Annotated[str | None, Option(help="en, zh or both. Default: your system's language.")] = None,
    config: flag.ConfigOption = None,
) -> None:
    """Start a project for your own application. Overwrites nothing."""
    from redteam.config.load import DEFAULT, load_env
    from redteam.config.scaffold import Choices, first_judge, packs_named, scaffold, users_language
    from redteam.reports.welcome import welcome

    path = config or DEFAULT
    load_env(path.parent)
    if language not in (None, "en", "zh", "both"):
        raise UsageError(f"--language {language}: choose en, zh or both.")
    flags = {"target": target, "prompt": prompt, "against": prompt, "judge": model or base_url, "language": language}
    asked = [key for key, value in (flags | {"aim": model}).items() if value]
    language = language or users_language(path)
    judge = first_judge(model, base_url)
    if base_url and not (judge and base_url.startswith(("http://", "https://"))):
        raise UsageError("--base-url takes the judge's address, from http:// or https:// on, and needs --model.")
    packs = packs_named(pack or ["starter"])
    choices = Choices(
        target=target or "app:answer", prompt=prompt, judge=judge, aim=bool(model), packs=packs, language=language
    )
    output.tell("\n".join(welcome(path, choices, scaffold(path, choices), asked)))


def doctor(config: flag.ConfigOption = None) -> int:
    """Check the set-up with one real trial. It shows what a run would see, and what it would cost."""
    from redteam.config.load import DEFAULT, load_config
    from redteam.doctor.diagnosis import examine
    from redteam.messages.catalogue import Catalogue

    settings = load_config(config or DEFAULT)
    say = Catalogue(settings.language).say
    output.tell(f"ok {say('subject.configuration')}{say('colon')}{settings.path}")
    codes = []
    for found in examine(settings):
        style = {"FAILED": "red", "UNVERIFIED": "yellow"}.get(found.mark)
        subject = say(f"subject.{found.subject}")
        output.tell(f"{found.mark} {subject}{say('colon')}{found.text}", style=style)
        codes.append(found.exit_code)
    return min(filter(None, codes), default=0)


def schema(kind: Annotated[str, Argument(help="config or cases.")]) -> None:
    """Print the JSON Schema of the configuration or of cases."""
    from redteam.cases.schema import json_schema
    from redteam.config.json_schema import config_schema

    if kind not in ("config", "cases"):
        raise UsageError(f"There is no schema `{kind}`. Choose config or cases.")
    output.emit(dumps(config_schema() if kind == "config" else json_schema(), indent=2, ensure_ascii=False) + "\n")
