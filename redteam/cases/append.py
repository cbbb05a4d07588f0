"""Add cases to the end of a file that people also edit, leaving what they wrote as it is."""

import io
import json
import math
import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

from redteam.cases.files import own_rows
from redteam.cases.formats import JSON_LINES, YAML, parse_document
from redteam.cases.schema import parse_case
from redteam.config.textfile import read_text, write_text
from redteam.core.case import Case
from redteam.errors import UsageError

_EMPTY_LIST = re.compile(r"(?m)^(\ufeff?(?:cases:)?)[ \t]*\[[ \t]*\]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only double quotes keep every line break and control character exactly, and on one line.
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def append_cases(path: Path, rows: list[dict[str, Any]]) -> list[str]:
    """Add the rows whose id and `source` are new to the file, and return their ids."""
    if path.suffix.lower() not in (*YAML, *JSON_LINES):
        raise UsageError(
            f"{path}: cases can be added to a .yaml or .jsonl file only. Name one, and list it in `cases`."
        )
    text = read_text(path) if path.exists() else ""
    cases = _cases(text, path)
    ids, sources = {case.id for case in cases}, {case.source for case in cases if case.source}
    added: list[dict[str, Any]] = []
    for given in rows:
        # Half an emoji, as a cut-off message may end with, has no spelling in YAML or UTF-8.
        row = json.loads(_SURROGATE.sub("\ufffd", json.dumps(given, ensure_ascii=False)))
        case = parse_case(row, f"{path}, new case")
        if case.id not in ids and case.source not in sources:
            ids.add(case.id)
            sources |= {case.source} - {""}
            cases.append(case)
            added.append({"id": case.id} | {key: value for key, value in row.items() if key != "id"})
    if added:
        _write(path, _as_text(added, text, path), cases, was_empty=len(cases) == len(added))
    return [row["id"] for row in added]


def _cases(text: str, path: Path) -> list[Case]:
    return [parse_case(row, place) for place, row in own_rows(parse_document(text, path))]


def _as_text(rows: list[dict[str, Any]], existing: str, path: Path) -> str:
    if path.suffix.lower() in JSON_LINES:
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    first_item = re.search(r"(?m)^( *)-\s", existing)
    dumped = yaml.dump(rows, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf)
    return textwrap.indent(dumped, first_item[1] if first_item else "")


def _write(path: Path, addition: str, cases: list[Case], *, was_empty: bool) -> None:
    old = path.read_bytes().decode() if path.exists() else ""  # with its byte-order mark and its line ends
    if was_empty:
        old = _EMPTY_LIST.sub(r"\1", old)
    if old and not old.endswith("\n"):
        addition = "\n" + addition
    new = old + addition.replace("\n", "\r\n" if "\r\n" in old else "\n")
    if not _reads_as(new, path, cases):
        raise UsageError(
            f"{path}: nothing was added, as the file would not read back the same. "
            "End it with its list of cases, one `- ` a case, and a line break."
        )
    write_text(path.resolve(), new)  # a symbolic link stays one


def _reads_as(text: str, path: Path, cases: list[Case]) -> bool:
    try:
        found = _cases(io.StringIO(text.removeprefix("\ufeff"), newline=None).read(), path)
    except UsageError:
        return False
    return [(case.id, case.hash) for case in found] == [(case.id, case.hash) for case in cases]
