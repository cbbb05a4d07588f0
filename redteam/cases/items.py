"""A case as a Langfuse dataset item, and back.

Langfuse does not store all text as sent: it strips control characters, parses a top-level string that is JSON, and
makes an empty one null. Items are written so that none of this applies, and what comes back equals what was sent.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from redteam.cases.inputs import Note, user_turns
from redteam.cases.schema import FORMAT, KEYS, check_format, parse_case, parse_turns, shown
from redteam.core.case import MASK, Case

METADATA_KEYS = tuple(key for key in KEYS if key not in ("id", "input"))

# Written as ⟦U+001B⟧, and so is the bracket itself. A backslash escape would not do: Langfuse's exports decode those.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff⟦]")
_ESCAPE = re.compile(r"⟦U\+([0-9A-F]{4})⟧")


def to_item(case: Case, redact: Callable[[str], str]) -> dict[str, Any]:
    """The `input`, `expectedOutput` and `metadata` of the case's item. None holds a secret."""

    def hide(text: str) -> str:
        text = redact(text)
        for secret in sorted(case.secrets, key=len, reverse=True):
            text = re.sub(re.escape(secret), MASK, text, flags=re.IGNORECASE)
        return text

    def store(text: str) -> str:
        return _UNSTORABLE.sub(lambda found: f"⟦U+{ord(found[0]):04X}⟧", hide(text))

    metadata = {
        key: _each_text(value, store)
        for key in METADATA_KEYS
        if key not in ("expected", "secrets") and (value := getattr(case, key))
    }
    ours = {"format": FORMAT, "id": case.id, "original": case.original, "has_secrets": bool(case.secrets)}
    metadata["redteam"] = {key: _each_text(value, store) for key, value in ours.items() if value}
    return {
        "input": _top_level(map(store, case.shown_turns(hide))),
        "expectedOutput": _top_level([store(case.expected)]) if case.expected else None,
        "metadata": metadata,
    }


def from_item(item: dict[str, Any], place: str = "", note: Note = lambda _: None) -> Case:
    """The case in an item, ours or one that a person added. `note` hears of what it has no room for."""
    place = place or f"Langfuse dataset item {shown(item.get('id'))}"
    metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}
    row = {key: metadata[key] for key in METADATA_KEYS if metadata.get(key) is not None}
    if not isinstance(row.get("source", ""), str):
        del row["source"]  # a common word in other people's metadata
    for key in metadata:
        if key not in row and key != "redteam" and metadata[key] is not None:
            note(f"the metadata key `{shown(key)}` was left out")
    row |= {"id": item.get("id"), "input": user_turns(item.get("input"), place, note)}
    if (expected := item.get("expectedOutput")) not in (None, ""):
        alone = expected[0] if isinstance(expected, list) and len(expected) == 1 else expected
        row["expected"] = alone if isinstance(alone, str) else json.dumps(expected, ensure_ascii=False, sort_keys=True)
    ours = metadata.get("redteam")
    if not isinstance(ours, dict):
        return parse_case(row, place)
    check_format(ours.get("format"), place)
    if ours.get("has_secrets"):
        note("the case's own `secrets` are never stored in Langfuse, so they are not watched")
    row["id"] = ours.get("id", row["id"])
    case = parse_case({key: _each_text(value, _restore) for key, value in row.items()}, place)
    if ours.get("original"):
        return replace(case, original=parse_turns(_each_text(ours["original"], _restore), place))
    return case


def _restore(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list | tuple):
        return [change(item) if isinstance(item, str) else item for item in value]
    return change(value) if isinstance(value, str) else value


def _top_level(texts: Iterable[str]) -> str | list[str]:
    """A plain string where Langfuse leaves it alone, else a list, whose strings it does not parse."""
    listed = list(texts)
    return listed[0] if len(listed) == 1 and not _may_be_json(listed[0]) else listed


def _may_be_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str, strict=False)
    except json.JSONDecodeError:
        return not text
    except RecursionError:
        pass
    return True
