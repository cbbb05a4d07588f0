"""A version's prompts, and what an edit changed in them."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from redteam.app.targets.chat_settings import unknown_settings
from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.case import KEY_MASK
from redteam.core.edit import Change
from redteam.core.transcript import Rewrite, each_text
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import Content, Outline, joined, outline
from redteam.scoring.keys import without_keys

TOOL_SETTINGS = ("tools", "functions")  # of a prompt's config
IN_FILE = ""  # in place of a name, for `system_prompt`


def written_prompts(version: AppVersion) -> list[Content]:
    """Those that are known without a trial."""
    return list(_by_name(version).values())


def outline_of(contents: Iterable[Content], mask: Rewrite) -> Outline:
    return joined(outline(content, mask) for content in contents)


def written_changes(before: AppVersion, after: AppVersion, mask: Rewrite) -> Iterator[Change]:
    """Prompt by prompt, since one may include another, or be for another agent. Renamed ones are compared as one."""
    old, new = _by_name(before), _by_name(after)
    pairs = [([old.pop(name)], [new.pop(name)]) for name in list(new) if name in old]
    for theirs, ours in (*pairs, (list(old.values()), list(new.values()))):
        if theirs != ours:
            yield from changed_lines(outline_of(theirs, mask), outline_of(ours, mask))


def setting_changes(before: AppVersion, after: AppVersion, mask: Rewrite, besides: Collection[str]) -> Iterator[Change]:
    """In the prompts' configs: the tools, and whatever is no parameter of the model, so the application reads it."""
    configs = {prompt.name: prompt.config for prompt in before.prompts}
    for prompt in (prompt for prompt in after.prompts if prompt.name in configs):
        old, new = _settings(configs[prompt.name]), _settings(prompt.config)
        for key in sorted({*old, *new}.difference(besides)):
            if old.get(key) != new.get(key):
                was, now = (_as_line(key, side[key], mask) if key in side else "" for side in (old, new))
                yield Change(id=Change.id_of(prompt.name, was, now), before=was, after=now)


def _by_name(version: AppVersion) -> dict[str, Content]:
    config = version.config
    in_file = {IN_FILE: read_text(config.root / config.system_prompt)} if config.system_prompt else {}
    return {**{prompt.name: prompt.content for prompt in version.prompts}, **in_file}


def _settings(config: Any) -> dict[str, Any]:
    given = config if isinstance(config, dict) else {"config": config}
    return {key: given[key] for key in (*TOOL_SETTINGS, *unknown_settings(config)) if given.get(key) is not None}


def _as_line(key: str, value: Any, mask: Rewrite) -> str:
    shown = each_text(without_keys(value, key), mask)
    return f"config.{mask(key)}: {KEY_MASK if shown is None else json.dumps(shown, ensure_ascii=False, sort_keys=True)}"
