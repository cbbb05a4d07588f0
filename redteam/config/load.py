"""Read `redteam.yaml`, with `.env` beside it."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values, load_dotenv
from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from redteam.config.explain import explain, path_to
from redteam.config.settings import Config
from redteam.config.textfile import read_text
from redteam.config.yamltext import Unquoted, parse_yaml, with_types
from redteam.errors import UsageError

DEFAULT = Path("redteam.yaml")
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
VARIABLE = re.compile(r"\$\{(?:(\w+)(?::-([^}]*))?\})?")


def load_config(path: Path = DEFAULT) -> Config:
    if not path.is_file():
        raise UsageError(f"{path}: no such file. Run `redteam init` to make one, or name one with --config.")
    load_env(path.parent)
    return read_config(path, os.environ)


def read_config(path: Path, environment: Mapping[str, str]) -> Config:
    text = read_text(path)
    data = parse_yaml(text, str(path))
    if not isinstance(data, dict):
        raise UsageError(f"{path}: expected keys such as `dataset:`, `cases:` and `target:`.")
    if is_promptfoo_config(data):
        raise UsageError(
            f"{path}: this is a promptfoo file, which has the same name as our configuration. Rename it, say to "
            "promptfoo-redteam.yaml, run `redteam init`, and list it under `cases:` to use its tests."
        )
    for section in data.values():
        if isinstance(section, dict):  # in a request, `stream: false` is no text
            section.update(
                {key: with_types(section[key]) for key in section.keys() & {"body", "message", "extra_body"}}
            )
    for key in data.keys() & Config.model_fields.keys():
        if data[key] is None:  # a floor or a secret that was left blank must not switch a check off
            raise UsageError(f"{_place(path, text, f'{key}:')}: `{key}` has no value. Give it one or remove it.")
    try:
        config = Config.model_validate(_expand(data, environment, path, text), context={"root": path.absolute().parent})
    except ValidationError as error:
        faults = [f"{_place_of(detail, path, text)}: {explain(detail, Config)}" for detail in error.errors()]
        raise UsageError("\n".join(faults)) from None
    config._path, config._root = path, path.absolute().parent
    return config


def optional_config(path: Path | None) -> Config:
    """The named configuration, or redteam.yaml, or with neither one that has the rules alone and no case files."""
    if path or DEFAULT.exists():
        return load_config(path or DEFAULT)
    return Config(dataset="none", cases=("langfuse",), target="none")


def is_promptfoo_config(data: dict[str, Any]) -> bool:
    has_theirs = not data.keys().isdisjoint({"tests", "redteam", "providers", "targets", "prompts"})
    return has_theirs and "cases" not in data and ("tests" in data or "dataset" not in data)


def load_env(folder: Path) -> None:
    """Variables that are set already win over the file."""
    try:
        load_dotenv(stream=_env_file(folder))
    except ValueError:  # whose message may quote a key
        raise _unholdable(folder / ".env") from None


def read_env(folder: Path) -> dict[str, str]:
    """The variables to which the folder's .env gives a value."""
    return {name: value for name, value in dotenv_values(stream=_env_file(folder)).items() if value}


def read_variables(path: Path) -> dict[str, str]:
    """Of a file like .env. A line that is not understood is an error, or its variable would silently stay ours."""
    text, variables = read_text(path), dict[str, str]()
    for name, value, (source, line), is_faulty in parse_stream(io.StringIO(text)):
        if is_faulty or (name and (value is None or "\0" in value or not NAME.fullmatch(name))):
            line += source.removesuffix(source.lstrip()).count("\n")
            raise UsageError(f"{path}:{line}: write each variable as NAME=value.")  # not quoted: it may hold a key
        if name:
            variables[name] = _expand(value, os.environ | variables, path, text)
    try:
        os.fsencode("".join(variables.values()))
    except ValueError:
        raise _unholdable(path) from None
    return variables


def _unholdable(path: Path) -> UsageError:
    return UsageError(
        f"{path}: it has a character that this system's variables cannot hold. Save it as UTF-8, and set PYTHONUTF8=1."
    )


def _env_file(folder: Path) -> io.StringIO:
    return io.StringIO(read_text(folder / ".env") if (folder / ".env").is_file() else "")


def _expand(value: Any, environment: Mapping[str, str], path: Path, text: str) -> Any:
    def substitute(match: re.Match[str]) -> str:
        name, default = match.groups()
        if name is None:
            place = _place(path, text, r"\$\{(?!\w+(\}|:-))")
            raise UsageError(f"{place}: `${{` starts no variable. Write ${{NAME}} or ${{NAME:-default}}.")
        if default is None and name not in environment:
            raise UsageError(
                f"{_place(path, text, re.escape(match[0]))}: {match[0]} is not set. "
                f"Set it in the environment or in .env, or give a default: ${{{name}:-value}}."
            )
        return environment.get(name) or default or ""

    if isinstance(value, dict):
        return {key: _expand(item, environment, path, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, environment, path, text) for item in value]
    if not isinstance(value, str) or "${" not in value:
        return value
    expanded = VARIABLE.sub(substitute, value)
    return Unquoted(expanded) if isinstance(value, Unquoted) else expanded


def _place(path: Path, text: str, pattern: str) -> str:
    found = re.search(rf"^[^#\n]*?{pattern}", text, re.MULTILINE)
    return f"{path}:{text.count(chr(10), 0, found.start()) + 1}" if found else str(path)


def _place_of(detail: ErrorDetails, path: Path, text: str) -> str:
    """The line of the faulty key: each key on the way to it is looked for below the one before."""
    if detail["type"] == "missing":
        return str(path)
    position = 0
    for step in path_to(detail):
        key = re.compile(rf"""(?:^|[{{,])[ -]*["']?({re.escape(str(step))})["']?\s*:""", re.MULTILINE)
        matches = list(key.finditer(text, position))
        unindented = [found for found in matches if found.start() == found.start(1)]
        if found := (matches if position else unindented or matches):
            position = found[0].end(1)
    return f"{path}:{text.count(chr(10), 0, position) + 1}"
