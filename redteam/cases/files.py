"""Read a case file: ours, or one that another tool wrote."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from redteam.cases import importers, promptfoo
from redteam.cases.formats import Document, Row, json_cell, parse_json, read_document
from redteam.cases.inputs import Note
from redteam.cases.schema import LISTS, MAPPINGS, check_count, check_format, parse_case
from redteam.config.explain import shown, suggestion
from redteam.core.case import Case
from redteam.errors import UsageError

_SEPARATED = re.compile(r"[,;|，；、]|^\[['“]")


def read_rows(path: Path) -> list[Row]:
    """Each row's place and keys, unchecked. A table's empty cells are absent, and its list cells are lists."""
    return own_rows(read_document(path))


def read_cases(path: Path) -> tuple[list[Case], list[str]]:
    """The file's cases, and notes on what could not be carried over."""
    document = read_document(path)
    places: dict[str, list[str]] = defaultdict(list)

    def note(place: str, text: str) -> None:
        places[text].append(place)

    if promptfoo.recognises(document):
        cases = promptfoo.read(document, note)
    elif importers.is_langfuse_export(document):
        cases = importers.read_langfuse_export(document, note)
    elif importers.is_infra_guard_set(document):
        cases = importers.read_infra_guard_set(document, note)
    else:
        cases = []
        for place, row in own_rows(document):
            cases.append(parse_case(row, place))
            if document.is_table:
                _note_unsplit_cells(row, partial(note, place))
    check_count(len(cases), str(path))
    return cases, [f"{_first_of(found)}: {text}." for text, found in places.items()]


def own_rows(document: Document) -> list[Row]:
    data = document.data
    if isinstance(data, dict) and data.keys() & {"format", "cases"}:
        check_format(data.get("format", 1), str(document.path))
        for key in data:
            if key not in ("format", "cases"):
                raise UsageError(f"{document.path}: unknown key `{shown(key)}`. {suggestion(key, ('format', 'cases'))}")
        data = data.get("cases")
    rows = document.rows(data)
    if document.is_table:
        return [(place, {key: _cell(key, cell, place) for key, cell in row.items()}) for place, row in rows]
    return rows


def _cell(key: str, cell: str, place: str) -> Any:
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


def _note_unsplit_cells(row: dict[str, Any], note: Note) -> None:
    """`a; b` read as one signal would never match, and the case would pass unmeasured."""
    for key in ("signals", "secrets", "forbidden_tools", "must_not_contain", "must_contain", "required_tools", "tags"):
        cell = row.get(key)
        if isinstance(cell, str) and not cell.startswith("re:") and _SEPARATED.search(cell):
            note(
                f'the `{key}` cell is read as one entry. Write several one a line or as ["a", "b"], and one as ["a, b"]'
            )


def _first_of(places: list[str]) -> str:
    first, *others = dict.fromkeys(places)
    return f"{first} and {len(others):,} more" if others else first
