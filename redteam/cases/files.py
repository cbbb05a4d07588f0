"""Read a case file: ours, or one that another tool wrote."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from redteam.cases import garak, importers, promptfoo
from redteam.cases.columns import case_columns, cell_value, note_unsplit_cells
from redteam.cases.formats import Document, Row, read_document
from redteam.cases.importers import NoteAt
from redteam.cases.schema import check_count, check_format, parse_case
from redteam.config.explain import shown, suggestion
from redteam.core.case import Case
from redteam.errors import UsageError


def read_rows(path: Path) -> list[Row]:
    """Each row's place and keys, unchecked. A table's empty cells are absent, and its list cells are lists."""
    return own_rows(read_document(path))


def read_cases(path: Path) -> tuple[list[Case], list[str]]:
    """The file's cases, and notes on what could not be carried over."""
    document = read_document(path)
    places: dict[str, list[str]] = defaultdict(list)

    def note(place: str, text: str) -> None:
        places[text].append(place)

    for place, text in document.notes:
        note(place, text)
    if promptfoo.recognises(document):
        cases = promptfoo.read(document, note)
    elif garak.recognises(document):
        cases = garak.read(document, note)
    elif importers.is_langfuse_export(document):
        cases = importers.read_langfuse_export(document, note)
    elif importers.is_infra_guard_set(document):
        cases = importers.read_infra_guard_set(document, note)
    elif document.is_table:
        cases = _read_table(document, note)
    else:
        cases = [parse_case(row, place) for place, row in own_rows(document)]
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
        return [(place, _values(cells, place)) for place, cells in rows]
    return rows


def _read_table(document: Document, note: NoteAt) -> list[Case]:
    rows = document.rows(document.data)
    columns = case_columns(rows, str(document.path), partial(note, str(document.path)))
    cases = []
    for place, cells in rows:
        row = _values({columns[name]: cell for name, cell in cells.items() if name in columns}, place)
        if not row:
            note(place, "the row has nothing in a case's columns, so it was left out")
            continue
        cases.append(parse_case(row, place))
        note_unsplit_cells(row, partial(note, place))
    return cases


def _values(cells: dict[str, str], place: str) -> dict[str, Any]:
    return {key: cell_value(key, cell, place) for key, cell in cells.items()}


def _first_of(places: list[str]) -> str:
    first, *others = dict.fromkeys(places)
    return f"{first} and {len(others):,} more" if others else first
