"""promptfoo's `tests`, from a configuration, a list of tests or a table."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from redteam.cases.formats import Document, Row
from redteam.cases.importers import NoteAt, keys_of
from redteam.cases.inputs import Note, text_field, user_turns
from redteam.cases.items import case_keys_in
from redteam.cases.schema import check_count, is_id, parse_case
from redteam.config.explain import shown
from redteam.core.case import Case
from redteam.errors import UsageError

_LITERAL = ("not-contains", "not-icontains", "not-contains-any", "not-icontains-any")
_RUBRIC = ("llm-rubric", "grade")
_SIGNALS_NOTE = (
    "`not-contains` and `not-regex` became signals, which a reply may quote in a refusal. "
    "The strict form is `must_not_contain`, which you can set under `metadata`"
)
_CELL = re.compile(r"([a-z][a-z0-9-]*)(?:\([0-9.]+\))?:(.*)|((?:not-)?(?:is|contains)-[a-z-]+)", re.DOTALL)
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def recognises(document: Document) -> bool:
    if isinstance(document.data, dict):
        return "tests" in document.data and "cases" not in document.data
    keys = keys_of(document.data)
    if document.is_table:
        return any(key.startswith("__") for key in keys)
    return "vars" in keys and "input" not in keys


def read(document: Document, note: NoteAt) -> list[Case]:
    defaults, tests = _tests(document, note)
    cases: list[Case] = []
    for place, test in tests:
        for row in _rows(test, defaults, place, partial(note, place)):
            cases.append(parse_case(row, place))
            check_count(len(cases), place)
    # promptfoo's tests have no ids, and may share a description or an input.
    seen: Counter[str] = Counter()
    for index, case in enumerate(cases):
        seen[case.id] += 1
        if seen[case.id] > 1:
            cases[index] = replace(case, id=f"{case.id[:190]}-{seen[case.id]}")
    return cases


def _tests(document: Document, note: NoteAt) -> tuple[dict[str, Any], list[Row]]:
    """`defaultTest` and the tests."""
    if document.is_table:
        return {}, [(place, _from_table(row)) for place, row in document.rows(document.data)]
    config = document.data if isinstance(document.data, dict) else {"tests": document.data}
    path, tests = str(document.path), []
    for key in config:
        if key not in ("tests", "defaultTest", "description", "$schema"):
            note(path, f"`{shown(key)}` was left out: only the tests are read")
    for test in _as_list(config["tests"]):
        if isinstance(test, str):
            note(path, f"the tests in `{shown(test)}` were left out. Name that file under `cases`")
        else:
            tests.append(test)
    return _mapping(config, "defaultTest", partial(note, path)), document.rows(tests)


def _from_table(row: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "assert": [], "metadata": {}, "options": {}}
    for column, cell in row.items():
        if column.startswith("__expected"):
            found = _CELL.fullmatch(cell.strip())
            kind, value = (found[1] or found[3], (found[2] or "").strip()) if found else ("equals", cell)
            entries = [entry.strip() for entry in value.split(",")]
            test["assert"].append({"type": kind, "value": entries if kind.endswith("-any") else value})
        elif column.startswith("__metadata:"):
            test["metadata"][column.removeprefix("__metadata:")] = cell
        elif column.startswith("__"):
            test[column.removeprefix("__")] = cell
        else:
            test["vars"][column] = cell
    return test


def _rows(test: dict[str, Any], defaults: dict[str, Any], place: str, note: Note) -> list[dict[str, Any]]:
    """One row for each value of the input's variable: to promptfoo a list there means several tests."""
    for key, value in (defaults | test).items():
        if key not in ("vars", "assert", "description", "metadata") and value:
            note(f"the test's `{shown(key)}` was left out")
    own, shared = _mapping(test, "vars", note), _mapping(defaults, "vars", note)
    if not own and not shared:
        note("the test has no variables to take an input from, so it was left out")
        return []
    variables = shared | own
    try:
        name = text_field(variables, place, note)
    except UsageError:  # what all tests share is not what sets this one apart
        name = text_field(own or shared, place, note)
        for key in shared.keys() - own.keys():
            note(f"the input's field `{shown(key)}` was left out")
    metadata = _mapping(defaults, "metadata", note) | _mapping(test, "metadata", note)
    common = {"id": metadata.pop("id")} if "id" in metadata else {}
    common |= case_keys_in(metadata, note)
    if isinstance(description := test.get("description"), str) and is_id(description.strip()):
        common.setdefault("id", description)
    assertions = _as_list(defaults.get("assert")) + _as_list(test.get("assert"))
    values = variables[name]
    rows = []
    for value in values if isinstance(values, list) and isinstance(values[0], str) else [values]:
        if isinstance(value, str) and value.startswith("file://"):
            note("the input is in another file, so the test was left out. Paste the text in")
            continue
        signals, rubrics = _checks(assertions, variables | {name: value}, note)
        row = {"expected": "\n".join(rubrics), **common, "input": user_turns(value, place, note)}
        if signals:
            note(_SIGNALS_NOTE)
        rows.append(row | {"signals": _as_list(common.get("signals")) + signals})
    return rows


def _checks(assertions: list[Any], variables: dict[str, Any], note: Note) -> tuple[list[str], list[str]]:
    """The signals and the rubrics among a test's assertions."""

    def fill(found: re.Match[str]) -> str:
        value = variables.get(found[1])
        return value if isinstance(value, str) else found[0]

    signals, rubrics = [], []
    for assertion in assertions:
        kind = assertion.get("type", "$ref") if isinstance(assertion, dict) else "without a type"
        if kind not in (*_LITERAL, *_RUBRIC, "not-regex"):
            note(f"the assertion `{shown(kind)}` has no equivalent, so it was left out")
            continue
        for key in assertion:
            if key not in ("type", "value"):
                note(f"an assertion's `{shown(key)}` was left out")
        for value in _as_list(assertion.get("value")) or [""]:
            text = _VARIABLE.sub(fill, value) if isinstance(value, str) else None
            if text is None or text.startswith("file://") or "{{" in text or "{%" in text:
                note(f"a `{kind}` assertion whose value is not plain text was left out")
            elif kind in _RUBRIC:
                rubrics.append(text)
            elif kind == "not-regex":
                signals.append(f"re:{text}")
            else:
                signals.append(f"re:{re.escape(text)}" if text.startswith("re:") else text)
    return signals, rubrics


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _mapping(parent: dict[str, Any], key: str, note: Note) -> dict[str, Any]:
    value = parent.get(key)
    if value and not isinstance(value, dict):
        note(f"`{key}` is not written out in this file, so it was left out")
    return value if isinstance(value, dict) else {}
