"""Read a case file: ours, or one that another tool wrote."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from redteam.cases import importers
from redteam.cases.columns import case_columns, cell_value, note_unsplit_cells
from redteam.cases.formats import Document, Row, read_document
from redteam.cases.importers import NoteAt, garak, promptfoo
from redteam.cases.schema import KEYS, check_count, check_format, parse_case
from redteam.config.explain import shown, suggestion
from redteam.core.case import Case
from redteam.errors import UsageError


def read_rows(path: Path, *more_keys: str) -> list[Row]:
    """Each row's place and keys, unchecked. Of a table, the filled cells under a case's keys and under `more_keys`."""
    document = read_document(path)
    return _table_rows(document, lambda *_: None, (*KEYS, *more_keys)) if document.is_table else own_rows(document)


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
    else:
        rows = _table_rows(document, note) if document.is_table else own_rows(document)
        cases = [parse_case(row, place) for place, row in rows]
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
    return document.rows(data)


def _table_rows(document: Document, note: NoteAt, keys: Sequence[str] = KEYS) -> list[Row]:
    rows = document.rows(document.data)
    columns = case_columns(rows, str(document.path), partial(note, str(document.path)), keys)
    kept = []
    for place, cells in rows:
        row = {columns[name]: cell_value(columns[name], cell, place) for name, cell in cells.items() if name in columns}
        if row:
            note_unsplit_cells(row, partial(note, place))
            kept.append((place, row))
        else:
            note(place, "the row has nothing in a case's columns, so it was left out")
    return kept


def _first_of(places: list[str]) -> str:
    first, *others = dict.fromkeys(places)
    return f"{first} and {len(others):,} more" if others else first
