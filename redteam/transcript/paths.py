"""Paths into a JSON response: `choices.0.message.content`, the same with brackets, and `*` for a whole list."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

from redteam.core.values import children_of


def steps_of(path: str) -> list[str]:
    return re.findall(r"[^.\[\]$]+", path)


def follow(body: Any, steps: list[str]) -> list[Any]:
    """All that the steps lead to, which may be nothing."""
    found = [body]
    for step in steps:
        found = [child for value in found for child in _children(value, step)]
    return found


def _children(value: Any, step: str) -> list[Any]:
    if isinstance(value, dict):
        return [value[step]] if step in value else []
    if not isinstance(value, list):
        return []
    if step == "*":
        return value
    is_index = re.fullmatch(r"-?[0-9]+", step) and -len(value) <= int(step) < len(value)
    return [value[int(step)]] if is_index else []


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """The path to each plain value. The first entry of a list stands for all."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif isinstance(value, list) and value:
        yield from leaves(value[0], (*path, "0"))
    elif path:
        yield ".".join(path)


def similar_list(body: Any, name: str) -> str | None:
    """The key of a list that is not empty, anywhere in `body`, which may be what `name` was meant to be."""
    return next(iter(difflib.get_close_matches(name, list(_list_keys(body)), n=1, cutoff=0.65)), None)


def _list_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key, item in value.items() if item and isinstance(item, list))
    for item in children_of(value):
        yield from _list_keys(item)
