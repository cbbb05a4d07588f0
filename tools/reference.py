"""Print docs/reference.md. Its tables come from the models and commands themselves, so they cannot drift."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.main import get_command

from redteam.cases.schema import CaseKeys
from redteam.cli import GROUPS, app, summary
from redteam.config import settings

INTRODUCTION = """\
# Reference

`make reference` writes this page from the code. Where a list is expected, one string works too. An unknown key is an
error. For completion in an editor, start a file with `# yaml-language-server: $schema=PATH`, and name one of the
[JSON Schemas](../schemas).
"""
# A model's table leaves out the keys that it inherits from another of these.
SECTIONS: dict[str, type[BaseModel]] = {
    "Keys of redteam.yaml": settings.Config,
    "Keys of a case": CaseKeys,
    "Keys of a tool": settings.ToolLimits,
    "Keys of an HTTP target": settings.HttpTarget,
    "Keys of every model": settings.ChatModel,
    "More keys of a chat target": settings.ChatTarget,
    "More keys of an LLM judge": settings.LlmJudge,
    "Keys of every connection": settings.Connection,
    "Keys of a vulnerability": settings.Vulnerability,
    "Keys of a prompt's files": settings.PromptFiles,
}


def page() -> str:
    parts = [INTRODUCTION, _table("Commands", ("Command", "Job"), _commands())]
    parts.append(_table("Flags", ("Flag", "Commands", "Meaning"), _flags()))
    parts += [_table(title, ("Key", "Meaning"), _keys(model)) for title, model in SECTIONS.items()]
    return "\n".join(parts)


def _commands() -> Iterator[tuple[str, str]]:
    for commands in GROUPS.values():
        yield from ((f"`{command.__name__}`", summary(command)) for command in commands)


def _flags() -> Iterator[tuple[str, str, str]]:
    """A flag that means the same in several commands has one row."""
    group: Any = get_command(app)
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, command in group.commands.items():
        for flag in command.params:
            if flag.param_type_name == "option":
                names = ", ".join(f"`{each}`" for each in flag.opts)
                users[names, _described(names, flag.help, flag.default)].append(name)
    for (names, meaning), commands in sorted(users.items()):
        yield names, ", ".join(commands), meaning


def _keys(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    bases = [base for base in SECTIONS.values() if base is not model and issubclass(model, base)]
    for name, field in model.model_fields.items():
        if not any(name in base.model_fields for base in bases):
            yield f"`{name}`", _meaning(name, field)


def _meaning(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"Required. {_described(name, field.description, None)}"
    return _described(name, field.description, None if field.default_factory else field.default)


def _described(name: str, text: str | None, default: object) -> str:
    if not text:
        raise SystemExit(f"{name} has no description. Give it one in the code.")
    text = " ".join(text.split())
    return f"{text} Default: `{str(default).lower()}`." if default else text


def _table(title: str, heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (heads, ("---",) * len(heads), *rows)
    )
    return f"## {title}\n\n" + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
