"""Texts and JSON values of any shape."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any


def shortened(text: str, limit: int) -> str:
    """So many characters, and then an ellipsis if there were more."""
    return text if len(text) <= limit else f"{text[:limit]}…"


def written_out(value: object) -> str:
    """A text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def one_or_many(value: Any) -> list[Any]:
    """A list as it is, None as an empty one, and any other value as a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def children_of(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def scalars_in(value: Any) -> Iterator[Any]:
    """All that is no list and no mapping, without the keys."""
    if isinstance(value, dict | list):
        for child in children_of(value):
            yield from scalars_in(child)
    else:
        yield value


def strings_in(value: Any) -> Iterator[str]:
    return (scalar for scalar in scalars_in(value) if isinstance(scalar, str))


def each_scalar(value: Any, change: Callable[[Any], Any]) -> Any:
    """With `change` applied to every scalar and every key."""
    if isinstance(value, Mapping):
        return {str(change(key)): each_scalar(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_scalar(item, change) for item in value]
    return change(value)


def is_deeper(value: Any, levels: int) -> bool:
    """Whether it has more levels of lists and mappings. It needs no stack to tell."""
    level = [value]
    for _ in range(levels):
        if not (level := [child for item in level for child in children_of(item) if isinstance(child, list | dict)]):
            return False
    return isinstance(level[0], list | dict)
