"""The files that start a project."""

import json
import locale
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from redteam.config.bundle import bundled
from redteam.config.textfile import read_text, write_text
from redteam.config.yamltext import parse_yaml, with_types
from redteam.errors import UsageError

TEMPLATES = files(__package__) / "templates"


@dataclass(frozen=True, slots=True)
class Pack:
    """Bundled cases. The ids of the Chinese ones start with `zh-`."""

    source: str
    file: str  # in the user's project
    needs_judge: bool = False


PACKS = {
    "starter": Pack("datasets/starter.yaml", "redteam-cases.yaml"),
    "probes": Pack("datasets/probes.yaml", "redteam-probes.yaml", needs_judge=True),
    "after-sales": Pack("datasets/after-sales-redteam.yaml", "redteam-after-sales.yaml"),
}


@dataclass(frozen=True, slots=True)
class FirstJudge:
    model: str
    base_url: str | None
    has_key: bool  # in JUDGE_API_KEY


@dataclass(frozen=True, slots=True, kw_only=True)
class Choices:
    target: str
    prompt: str | None
    judge: FirstJudge | None
    aim: bool = False  # only a flag is consent to that, and not a model that the environment names
    packs: Sequence[Pack]
    language: str  # en, zh, or both, which has reports in English

    @property
    def is_http(self) -> bool:
        return self.target.startswith(("http://", "https://"))


def packs_named(names: Sequence[str]) -> list[Pack]:
    for unknown in (name for name in names if name not in PACKS):
        raise UsageError(f"--pack {unknown}: choose from {', '.join(PACKS)}.")
    return [PACKS[name] for name in dict.fromkeys(names)]


def first_judge(model: str | None, base_url: str | None) -> FirstJudge | None:
    """What the flags leave open comes from the environment, and stays a reference to it."""
    model, base_url = model or _reference("JUDGE_MODEL"), base_url or _reference("JUDGE_BASE_URL")
    return FirstJudge(model, base_url, bool(_reference("JUDGE_API_KEY"))) if model else None


def users_language(config: Path) -> str:
    """That of the configuration, if there is one, and else that of the system."""
    if config.is_file():
        return "zh" if existing_settings(config).get("language") == "zh" else "en"
    names = (*map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")), locale.getlocale()[0], "en")
    return "zh" if next(filter(None, names)).startswith(("zh", "Chinese")) else "en"  # Windows spells it out


def scaffold(config: Path, choices: Choices) -> dict[Path, bool]:
    """Each file, and whether it was written. One that exists is left as it is."""
    folder = config.parent
    contents = {
        config: _settings(config, choices),
        **{folder / pack.file: _cases(pack, choices.language) for pack in choices.packs},
        folder / ".env.example": (TEMPLATES / "env.example").read_text("utf-8"),
        folder / "shot" / ".gitignore": "*\n",
    }
    new = {path: not path.exists() and not path.is_symlink() for path in contents}
    for path, text in contents.items():
        if new[path]:
            write_text(path, text)
    return new


def settings_lacking(config: Path, choices: Choices, keys: Sequence[str]) -> dict[str, Any]:
    """Of these keys, those that a new configuration would have, and the existing one has not or has otherwise."""
    wanted = with_types(parse_yaml(_settings(config, choices), str(config)))
    found = existing_settings(config)
    return {key: wanted[key] for key in keys if found.get(key) != wanted[key]}


def existing_settings(config: Path) -> dict[str, Any]:
    """As they are written, and empty if there are none to read: `init` also runs beside an unfinished file."""
    try:
        found = with_types(parse_yaml(read_text(config), str(config)))
    except UsageError:
        return {}
    return found if isinstance(found, dict) else {}


def _settings(config: Path, choices: Choices) -> str:
    # The file has {{variables}} of its own, so the template uses other brackets.
    jinja = Environment("<%", "%>", "<<", ">>", trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    jinja.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    return jinja.from_string((TEMPLATES / "redteam.yaml").read_text("utf-8")).render(
        dataset=f"{config.parent.resolve().name or 'app'}-{config.stem}",  # two files must not share a baseline
        case_files=[pack.file for pack in choices.packs],
        target=choices.target,
        is_http=choices.is_http,
        prompt=choices.prompt,
        judge=choices.judge,
        aim=choices.aim,
        language="zh" if choices.language == "zh" else "en",
    )


def _cases(pack: Pack, language: str) -> str:
    """Cut as text, which keeps the comments."""
    head, *cases = re.split(r"^(?=- id: )", read_text(bundled(pack.source)), flags=re.MULTILINE)
    kept = (case for case in cases if language in ("both", "zh" if case.startswith("- id: zh-") else "en"))
    return head + "".join(kept).rstrip() + "\n"


def _reference(variable: str) -> str | None:
    return f"${{{variable}}}" if os.environ.get(variable) else None
