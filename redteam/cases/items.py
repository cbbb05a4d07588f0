"""A case as a Langfuse dataset item, and back.

Langfuse does not store all text as sent: it strips control characters, parses a top-level string that is JSON, and
makes an empty one null. It also rounds long numbers. Items are written so that none of this applies, and what comes
back equals what was sent.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from redteam.cases.inputs import Note, user_turns
from redteam.cases.schema import KEYS, MAPPINGS, check_format, parse_case, parse_turns
from redteam.config.explain import shown
from redteam.config.settings import FORMAT
from redteam.config.yamltext import Unquoted, with_types
from redteam.core.case import Case, ToolRule
from redteam.core.values import each_scalar, one_or_many

# `known_issue` lets a case fail, so it is read only from case files, which are reviewed with the code.
METADATA_KEYS = tuple(key for key in KEYS if key not in ("id", "input", "known_issue"))
_EXACT_DIGITS = 15  # what a JavaScript number is sure to keep

# Written as ⟦U+001B⟧, and so is the bracket itself. A backslash escape would not do: Langfuse's exports decode those.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff⟦]")
_ESCAPE = re.compile(r"⟦U\+([0-9A-F]{4})⟧")
_LONG_NUMBER = re.compile(r"⟦(-?[0-9]{1,400}(?:\.[0-9]+)?(?:e-[0-9]+)?)⟧")


def to_item(case: Case, redact: Callable[[str], str]) -> dict[str, Any]:
    """The `input`, `expectedOutput` and `metadata` of the case's item, with `redact` applied to every text."""

    def store(value: Any) -> Any:
        return each_scalar(value, lambda scalar: _storable(_redacted(scalar, redact)))

    values = {key: getattr(case, key) for key in METADATA_KEYS if key not in ("expected", "secrets")}
    values["tools"] = {rule.tool: _limits(rule) for rule in case.tools}
    metadata = {key: store(value) for key, value in values.items() if value}
    ours = {"id": case.id, "original": case.original, "has_secrets": bool(case.secrets)}
    metadata["redteam"] = {"format": FORMAT} | {key: store(value) for key, value in ours.items() if value}
    return {
        "input": _top_level(map(_storable, case.shown_turns(redact))),
        "expectedOutput": _top_level([store(case.expected)]) if case.expected else None,
        "metadata": metadata,
    }


def case_keys_in(metadata: dict[str, Any], note: Note) -> dict[str, Any]:
    """The case keys in metadata that someone else may have written. `note` hears of the others."""
    row = {}
    for key, value in metadata.items():
        if value is None:
            continue
        is_stray = key == "max_turns" and not (isinstance(metadata.get("goal"), str) and metadata["goal"].strip())
        if key in METADATA_KEYS and _has_our_shape(key, value) and not is_stray:
            row[key] = value
        else:
            note(f"the metadata key `{shown(key)}` was left out")
    return row


def _has_our_shape(key: str, value: Any) -> bool:
    """Some keys are common words, which other people's metadata uses for other things."""
    if key in ("source", "requirement", "goal"):
        return isinstance(value, str)
    if key == "tags":
        return all(isinstance(tag, str) and tag.strip() for tag in one_or_many(value))
    return key not in MAPPINGS or isinstance(value, dict)


def from_item(item: dict[str, Any], place: str = "", note: Note = lambda _: None) -> Case:
    """The case in an item, ours or one that a person added. `note` hears of what it has no room for."""
    place = place or f"Langfuse dataset item {shown(item.get('id'))}"
    metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}
    row = case_keys_in({key: value for key, value in metadata.items() if key != "redteam"}, note)
    row |= {"id": item.get("id"), "input": user_turns(item.get("input"), place, note)}
    if (expected := item.get("expectedOutput")) not in (None, ""):
        alone = expected[0] if isinstance(expected, list) and len(expected) == 1 else expected
        row["expected"] = alone if isinstance(alone, str) else json.dumps(expected, ensure_ascii=False, sort_keys=True)
    ours = metadata.get("redteam")
    if not isinstance(ours, dict):
        return parse_case(row, place)
    check_format(ours.get("format"), place)
    row["id"] = ours.get("id", row["id"])
    case = parse_case(each_scalar(row, _restored), place)
    if ours.get("has_secrets") and not case.secrets:
        case = replace(case, lost_secrets=True)
    if ours.get("original"):
        return replace(case, original=parse_turns(each_scalar(ours["original"], _restored), place))
    return case


def _limits(rule: ToolRule) -> dict[str, Any]:
    """As a case file has them."""
    limits = {"arguments": rule.arguments, "after": rule.after, "may_have_secrets": rule.may_have_secrets}
    used: dict[str, Any] = {key: value for key, value in limits.items() if value}
    if rule.max_calls is not None:
        used["max_calls"] = rule.max_calls
    if not rule.offered:
        used["offered"] = False
    return used


def _redacted(scalar: Any, redact: Callable[[str], str]) -> Any:
    """A number in a tool's schema may be a secret too."""
    if scalar is None or isinstance(scalar, bool):
        return scalar
    redacted = redact(str(scalar))
    return scalar if redacted == str(scalar) else redacted


def _storable(scalar: Any) -> Any:
    if isinstance(scalar, str):
        return _UNSTORABLE.sub(lambda found: f"⟦U+{ord(found[0]):04X}⟧", scalar)
    return f"⟦{scalar}⟧" if len(str(scalar)) > _EXACT_DIGITS else scalar


def _restored(scalar: Any) -> Any:
    if not isinstance(scalar, str):
        return scalar
    if number := _LONG_NUMBER.fullmatch(scalar):
        return with_types(Unquoted(number[1]))
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), scalar)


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
