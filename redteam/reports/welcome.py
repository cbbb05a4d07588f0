"""What `init` says: the files, what the set-up will not see, and the next commands."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from redteam.config.load import DEFAULT
from redteam.config.scaffold import PACKS, Choices, settings_lacking
from redteam.messages.catalogue import Catalogue


def welcome(config: Path, choices: Choices, written: Mapping[Path, bool], asked: Sequence[str]) -> Iterator[str]:
    """`asked` has the keys of the configuration that flags gave."""
    say = Catalogue("zh" if choices.language == "zh" else "en").say
    for file, is_new in written.items():
        yield say("init.wrote" if is_new else "init.kept", file=str(file))
    if not written[config]:
        added = (pack.file for pack in choices.packs if written[config.parent / pack.file])
        yield from (say("init.list_it", file=file, config=str(config)) for file in added)
        kept = (pack.file for pack in choices.packs if "language" in asked and not written[config.parent / pack.file])
        yield from (say("init.old_cases", file=file) for file in kept)
        if lacking := settings_lacking(config, choices, asked):
            yield from [say("init.aim_runs_tools")] if "aim" in lacking else []
            yield say("init.set_them", config=str(config))
            yield yaml.safe_dump(lacking, allow_unicode=True, sort_keys=False).rstrip()
        return

    if "language" not in asked:
        yield say("init.language")
    if not choices.judge:
        yield say("init.no_judge", config=str(config))
        yield from (say("init.needs_judge", file=pack.file) for pack in choices.packs if pack.needs_judge)
    elif choices.judge.base_url and not choices.judge.has_key:
        yield say("init.judge_key", config=str(config))
    if choices.judge and choices.aim:
        yield say("aim.consent", model=choices.judge.model)
    if others := [name for name, pack in PACKS.items() if pack not in choices.packs]:
        yield say("init.packs", names=", ".join(others))

    if "target" not in asked:
        yield say("init.name_target", config=str(config))
    elif choices.is_http:
        yield say("init.describe_request", config=str(config))
    else:
        yield say("init.next")
    where = "" if config == DEFAULT else f" --config {shlex.quote(str(config))}"
    yield from (f"redteam {command}{where}" for command in ("doctor", *_gating(choices)))


def _gating(choices: Choices) -> list[str]:
    if choices.is_http:  # neither a commit nor a prompt version can be run until the application takes one
        return ["baseline", "check"]
    return ["check --label latest" if choices.prompt else "check --against git:HEAD"]
