"""A spreadsheet's columns as the keys of a case. People keep other columns there too."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from redteam.cases.formats import Row, json_cell, parse_json
from redteam.cases.inputs import TEXT_FIELDS, Note
from redteam.cases.schema import KEYS, LISTS, MAPPINGS
from redteam.config.explain import shown
from redteam.errors import UsageError

_NEAR_MISS = 0.75  # of difflib's ratio: `signal` and `critcal` are above it, `comment` and `score` below
# A column named with one of these words was meant to judge the case, which would pass unmeasured without it.
_JUDGING_WORDS = {
    "expected": "expected",
    "signal": "signals",
    "secret": "secrets",
    "forbidden": "forbidden",
    "benign": "benign",
    "critical": "critical",
}
_SEPARATED = re.compile(r"[,;|，；、]|^\[['“]")


def case_columns(rows: list[Row], source: str, note: Note, keys: Sequence[str] = KEYS) -> dict[str, str]:
    """The key of each column that has one."""
    names = list(dict.fromkeys(name for _, row in rows for name in row))
    columns = {name: name for name in names if name in keys}
    inputs = [] if "input" in columns else [name for name in names if name in TEXT_FIELDS]
    if len(inputs) > 1:
        among = ", ".join(f"`{name}`" for name in inputs)
        raise UsageError(f"{source}: cannot tell what the user says among {among}. Name that column `input`.")
    for name in inputs:
        columns[name] = "input"
        note(f"the column `{name}` is read as `input`")
    others = [name for name in names if name not in columns]
    for name in others:
        if key := _near_miss(name, keys):
            raise UsageError(
                f"{source}: unknown column `{shown(name)}`. Did you mean `{key}`? If not, give it another name."
            )
    if others:
        note(f"columns that are no key of a case were left out: {', '.join(f'`{shown(name)}`' for name in others)}")
    return columns


def _near_miss(name: str, keys: Sequence[str]) -> str | None:
    if name in TEXT_FIELDS:
        return None
    # `id` is too short for a likeness to mean anything, and `num_turns` is a common column of public sets.
    keys = [key for key in keys if key not in ("id", "max_turns")]
    alike = difflib.get_close_matches(shown(name), keys, n=1, cutoff=_NEAR_MISS)
    words = [word.removesuffix("s") for word in re.findall("[a-z]+", name)]
    return next(iter(alike + [_JUDGING_WORDS[word] for word in words if word in _JUDGING_WORDS]), None)


def cell_value(key: str, cell: str, place: str) -> Any:
    """A mapping is JSON. A list is a JSON array of text or, except for turns, one entry a line."""
    if key in MAPPINGS:
        return parse_json(cell, f"{place}: the `{key}` cell")
    if key != "input" and key not in LISTS:
        return cell
    value = json_cell(cell)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    if key == "input":
        return cell
    entries = [line.strip() for line in cell.split("\n") if line.strip()]
    return entries if len(entries) > 1 else entries[0]


def note_unsplit_cells(row: dict[str, Any], note: Note) -> None:
    """`a; b` read as one signal would never match, and the case would pass unmeasured."""
    for key, cell in row.items():
        is_one_entry = key in LISTS and key != "forbidden" and isinstance(cell, str)  # `forbidden` holds sentences
        if is_one_entry and not cell.startswith("re:") and _SEPARATED.search(cell):
            note(
                f'the `{key}` cell is read as one entry. Write several one a line or as ["a", "b"], and one as ["a, b"]'
            )
