"""YAML, JSON, JSON Lines and CSV as lists and dicts that know where they stand in their file."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from redteam.cases.inputs import TEXT_FIELDS
from redteam.cases.schema import check_count
from redteam.config.explain import shown
from redteam.config.textfile import read_text
from redteam.config.yamltext import MAX_DEPTH, TOO_DEEP, Unquoted, parse_yaml
from redteam.core.values import is_deeper
from redteam.errors import UsageError

MAX_FILE_BYTES = 100 * 2**20
MAX_TITLE_ROWS = 50
YAML, JSON_LINES, TABLES = (".yaml", ".yml"), (".jsonl", ".ndjson"), (".csv", ".tsv")
_FENCE = re.compile(r" *`{3,}\w*\s*")

Row = tuple[str, dict[str, Any]]
"""A place, such as `cases.yaml:12`, and the keys found there."""


@dataclass(slots=True)
class Document:
    path: Path
    data: Any = None
    lines: dict[int, int] = field(default_factory=dict)  # by the id() of each dict
    notes: list[tuple[str, str]] = field(default_factory=list)  # a place, and what was left out there

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() in TABLES

    def rows(self, items: object) -> list[Row]:
        """A list from this document, each entry with its place."""
        if not isinstance(items, list | None):
            raise UsageError(f"{self.path}: expected a list of cases, each with an `input` (in YAML: `- input: ...`).")
        check_count(len(items or []), str(self.path))
        rows = []
        for number, item in enumerate(items or [], 1):
            line = self.lines.get(id(item)) if isinstance(item, dict) else None
            place = f"{self.path}:{line}" if line else f"{self.path}, case {number}"
            if not isinstance(item, dict):
                raise UsageError(f"{place}: a case is a mapping with an `input` (in YAML: `- input: ...`).")
            rows.append((place, item))
        return rows


def read_document(path: Path) -> Document:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"{path}: the file is over {MAX_FILE_BYTES >> 20} MB, which is the limit. Split it.")
    if path.suffix.lower() not in (*YAML, ".json", *JSON_LINES, *TABLES):
        raise UsageError(f"{path}: name a .yaml, .json, .jsonl or .csv file. Save a spreadsheet as CSV UTF-8.")
    with suppress(MemoryError):  # not `except`, which would hold on to all that was read
        return parse_document(read_text(path), path)
    raise UsageError(f"{path}: ran out of memory while reading it. Split the file, or allow the command more memory.")


def parse_document(text: str, path: Path) -> Document:
    document, suffix = Document(path), path.suffix.lower()
    if not text.strip():
        return document
    if text.startswith("```") and not document.is_table:
        raise UsageError(f"{path}:1: the file starts with a Markdown fence. Remove the ``` lines around the cases.")
    if suffix in YAML:
        document.data = parse_yaml(text, str(path), lines=document.lines)
    elif suffix == ".json":
        document.data = parse_json(text, str(path))
    else:
        document.data = []
        for line, row in _table(text, document) if document.is_table else _json_lines(text, path):
            document.data.append(row)
            document.lines[id(row)] = line
            check_count(len(document.data), f"{path}:{line}")
    return document


class _DuplicateKey(Exception):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise _DuplicateKey(key)
        mapping[key] = value
    return mapping


# Numbers stay text, as in YAML. NaN is how pandas writes an empty cell.
_JSON = json.JSONDecoder(
    parse_int=Unquoted, parse_float=Unquoted, parse_constant=lambda _: None, object_pairs_hook=_unique
)


def parse_json(text: str, source: str, line: int = 0) -> Any:
    """`line` is where the text stands, if it is one line of a file."""
    place = f"{source}:{line}" if line else source
    try:
        value = _JSON.decode(text)
    except json.JSONDecodeError as error:
        several = error.msg == "Extra data" and not line
        fix = (
            "If it has one case a line, name the file .jsonl."
            if several
            else "Check quotes and commas; JSON has no comments."
        )
        raise UsageError(
            f"{source}:{line or error.lineno}: not valid JSON: {error.msg} (column {error.colno}). {fix}"
        ) from None
    except _DuplicateKey as error:
        raise UsageError(f"{place}: duplicate key `{shown(error)}`. Remove one.") from None
    except RecursionError:
        pass
    else:
        if not is_deeper(value, MAX_DEPTH):
            return value
    raise UsageError(f"{place}: {TOO_DEEP}")


def json_cell(text: str) -> Any:
    """A table's cell as the JSON in it, or as it is."""
    with suppress(UsageError):
        if text.lstrip().startswith(("[", "{", '"')):
            return parse_json(text, "")
    return text


def _json_lines(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    if text.lstrip().startswith("["):
        raise UsageError(f"{path}: this is one JSON list, not one case a line. Name the file .json.")
    for number, line in enumerate(io.StringIO(text), 1):  # splitlines() would also cut at a U+2028 inside a string
        if line.strip():
            row = parse_json(line.rstrip("\n"), str(path), number)
            if not isinstance(row, dict):
                raise UsageError(f'{path}:{number}: each line is one case, such as {{"input": "..."}}.')
            yield number, row


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _find_header(text: str, path: Path) -> tuple[int, list[str], str]:
    """The header's index among the lines, its cells and the delimiter. It is the first line that names the input."""
    lines = [line[:10_000] for line in islice(io.StringIO(text), MAX_TITLE_ROWS + 1)]
    candidates = []
    for index, line in enumerate(lines):
        # Tab is first, so that a table of one column keeps the commas and semicolons in its text.
        for preference, delimiter in enumerate("\t,;"):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [_column(cell) for cell in cells]
            certain = any(name == "input" or name.startswith("__expected") for name in names)
            if certain or any(name in TEXT_FIELDS for name in names):
                # A title can be a word such as `Question`, so a row of several names comes before a lone one.
                rank = (sum(map(bool, names)) < 2 and not certain, index, -len(names), preference)
                candidates.append((rank, (index, names, delimiter)))
    if not candidates:
        raise UsageError(f"{path}: no header row with an `input` column. Name the columns, as in: id,input,signals")
    return min(candidates)[1]


def _table(text: str, document: Document) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows by column name, without their empty cells."""
    path = document.path
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    index, names, delimiter = _find_header(text, path)
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise UsageError(f"{path}:{index + 1}: two columns are named `{shown(repeated[0])}`. Keep one.")
    lines = io.StringIO(text)
    *above, header = islice(lines, index + 1)
    is_fenced = any(map(_FENCE.fullmatch, above))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=f"{delimiter} " in header, strict=True)
    line = index + 2
    try:
        for cells in reader:
            row = _named_cells(cells, names, f"{path}:{line}", delimiter)
            is_header = len(row) > 1 and all(name == _column(cell[:100]) for name, cell in row.items())
            if len(row) == 1 and _FENCE.fullmatch(cells[0]):
                if is_fenced:
                    if lines.read().strip():
                        document.notes.append((f"{path}:{line}", "what follows the Markdown fence was left out"))
                    return
                document.notes.append((f"{path}:{line}", "a Markdown fence was left out"))
            elif row and not is_header:  # joined files repeat theirs
                yield line, row
            line = index + 2 + reader.line_num
    except csv.Error as error:
        raise UsageError(
            f"{path}:{line}: not valid CSV: {error}. Close each quoted cell, and double the quotes inside it."
        ) from None


def _named_cells(cells: list[str], names: list[str], place: str, delimiter: str) -> dict[str, str]:
    row = {}
    for number, cell in enumerate(cells):
        is_row_number = number == 0 and not names[0] and cell.isdigit()  # as pandas and R write
        if not cell.strip() or is_row_number:
            continue
        if number >= len(names) or not names[number]:
            raise UsageError(
                f"{place}: column {number + 1} has a value and no name. "
                f"Name or remove the column, or put text that holds {delimiter!r} in double quotes."
            )
        row[names[number]] = cell
    return row
