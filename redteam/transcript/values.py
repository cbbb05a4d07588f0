"""JSON values that come from other people's code, so that any of them may have any shape."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import yaml

from redteam.core.marks import is_placeholder
from redteam.core.values import is_deeper, strings_in

Attributes = Mapping[str, Any]

MAX_DEPTH = 60  # so that no later reader runs out of stack
WORDS: dict[str, list[str]] = yaml.safe_load(files(__package__).joinpath("words.yaml").read_text("utf-8"))


def json_or_none(text: str) -> Any:
    """The value in JSON text, or None if it is not JSON. A key that comes twice keeps both values."""
    try:
        return _JSON.decode(text)
    except (ValueError, RecursionError):
        return None


def _keeping_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        fields[name] = [fields[name], value] if name in fields and fields[name] != value else value
    return fields


_JSON = json.JSONDecoder(strict=False, object_pairs_hook=_keeping_repeats)


def decoded(value: Any) -> Any:
    """The object or list that a text holds as JSON. Any other value is returned as it is."""
    if isinstance(value, tuple):
        return [decoded(item) for item in value]
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    data = json_or_none(value)
    is_shallow = value.count("{") + value.count("[") < MAX_DEPTH or not is_deeper(data, MAX_DEPTH - 1)
    return data if data is not None and is_shallow else value


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def first(fields: Attributes, *keys: str) -> Any:
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def first_text(fields: Attributes, *keys: str) -> str:
    for key in keys:
        if (value := fields.get(key)) and isinstance(value, str):
            return value
    return ""


def has_placeholder(data: Any) -> bool:
    return any(map(is_placeholder, strings_in(data)))


def entries(attributes: Attributes, prefix: str) -> list[dict[str, Any]]:
    """A list that was flattened into `prefix.0.key`, `prefix.1.key` and so on."""
    found: dict[int, dict[str, Any]] = {}
    pattern = re.compile(rf"{re.escape(prefix)}\.([0-9]{{1,6}})\.(.+)")
    for key, value in attributes.items():
        if key.startswith(prefix) and (match := pattern.fullmatch(key)):
            found.setdefault(int(match[1]), {})[match[2]] = value
    return [found[index] for index in sorted(found)]
