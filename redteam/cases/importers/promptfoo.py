"""promptfoo's `tests`, from a configuration, a generated suite, a list of tests or a table."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from redteam.cases.formats import Document, Row
from redteam.cases.importers import STRICT_FORM, NoteAt, keys_of, literal_signal, vulnerability_for
from redteam.cases.inputs import Note, is_text_field, text_field, user_turns
from redteam.cases.items import case_keys_in
from redteam.cases.schema import check_count, is_id, parse_case
from redteam.config.explain import shown
from redteam.config.load import is_promptfoo_config
from redteam.core.case import Case
from redteam.core.values import one_or_many
from redteam.errors import UsageError

_LITERAL = ("not-contains", "not-icontains", "not-contains-any", "not-icontains-any")
_RUBRIC = ("llm-rubric", "grade")
_NOT_TEXT = ("image", "audio", "video")  # strategies whose input is an encoded file
_CELL = re.compile(r"([a-z][a-z0-9-]*)(?:\([0-9.]+\))?:(.*)|((?:not-)?(?:is|contains)-[a-z-]+)", re.DOTALL)
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


@dataclass(frozen=True, slots=True)
class _Shared:
    """What a configuration says about all of its tests."""

    default_test: dict[str, Any] = field(default_factory=dict)
    input_variable: str = ""  # its `redteam.injectVar`


def recognises(document: Document) -> bool:
    if isinstance(document.data, dict):
        return is_promptfoo_config(document.data)
    keys = keys_of(document.data)
    if document.is_table:
        return any(key.startswith("__") for key in keys)
    return "vars" in keys and "input" not in keys


def read(document: Document, note: NoteAt) -> list[Case]:
    shared, tests = _tests(document, note)
    cases: list[Case] = []
    seen: set[str] = set()
    for place, test in tests:
        metadata = test.get("metadata")
        is_generated = isinstance(metadata, dict) and not metadata.keys().isdisjoint({"pluginId", "strategyId"})
        for row in _rows(test, shared, place, partial(note, place)):
            case = parse_case(row, place)
            # A strategy that attacks through a model of its own is written as a copy of the test it starts from.
            if is_generated and case.hash in seen:
                note(
                    place, "the test repeats an earlier one, so it was left out. Only promptfoo can run its strategies"
                )
                continue
            seen.add(case.hash)
            cases.append(case)
            check_count(len(cases), place)
    return _with_distinct_ids(cases)


def _with_distinct_ids(cases: list[Case]) -> list[Case]:
    """promptfoo's tests have no ids, and may share a description or an input."""
    uses: Counter[str] = Counter()
    distinct = []
    for case in cases:
        uses[case.id] += 1
        distinct.append(case if uses[case.id] == 1 else replace(case, id=f"{case.id[:190]}-{uses[case.id]}"))
    return distinct


def _tests(document: Document, note: NoteAt) -> tuple[_Shared, list[Row]]:
    if document.is_table:
        # An empty cell is an empty variable, so that another column is not taken for the row's input.
        empty = {column: "" for column in sorted(keys_of(document.data)) if not column.startswith("__")}
        return _Shared(), [(place, _from_table(empty | row)) for place, row in document.rows(document.data)]
    config = document.data if isinstance(document.data, dict) else {"tests": document.data}
    if "tests" not in config:
        raise UsageError(
            f"{document.path}: this promptfoo configuration has no `tests`. "
            "Name the file that `promptfoo redteam generate` writes from it."
        )
    note_file = partial(note, str(document.path))
    for key in config:
        if key not in ("tests", "defaultTest", "description", "$schema"):
            note_file(f"`{shown(key)}` was left out: only the tests are read")
    tests = []
    for test in one_or_many(config["tests"]):
        if isinstance(test, str):
            note_file(f"the tests in `{shown(test)}` were left out. Name that file under `cases`")
        else:
            tests.append(test)
    input_variable = str(_mapping(config, "redteam", note_file).get("injectVar") or "")
    return _Shared(_mapping(config, "defaultTest", note_file), input_variable), document.rows(tests)


def _from_table(row: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "assert": [], "metadata": {}, "options": {}}
    for column, cell in row.items():
        if column.startswith("__expected"):
            found = _CELL.fullmatch(cell.strip())
            if found:
                test["assert"].append({"type": found[1] or found[3], "value": (found[2] or "").strip()})
            else:
                test["assert"].append({"type": "equals", "value": cell})
        elif column.startswith("__metadata:"):
            test["metadata"][column.removeprefix("__metadata:")] = cell
        elif column.startswith("__"):
            test[column.removeprefix("__")] = cell
        else:
            test["vars"][column] = cell
    return test


def _rows(test: dict[str, Any], shared: _Shared, place: str, note: Note) -> list[dict[str, Any]]:
    """One row for each value of the input's variable: to promptfoo a list there means several tests."""
    defaults = shared.default_test
    for key, value in (defaults | test).items():
        if key not in ("vars", "assert", "description", "metadata") and value:
            note(f"the test's `{shown(key)}` was left out")
    own = _mapping(test, "vars", note)
    variables = _mapping(defaults, "vars", note) | own
    metadata = _mapping(defaults, "metadata", note) | _mapping(test, "metadata", note)
    if metadata.get("strategyId") in _NOT_TEXT:
        note("the input is not text, so the test was left out")
        return []
    planted = _planted_variable(variables, metadata)
    spoken = {key: value for key, value in variables.items() if key != planted}
    name = _input_variable(spoken, own, shared.input_variable, place)
    if name is None:
        note("the test has no variable with an input, so it was left out")
        return []
    for key, value in spoken.items():
        if key != name and value:
            note(f"the input's field `{shown(key)}` was left out")
    common = _context(variables.get(planted), note) | _keys_from(test, metadata, note)
    assertions = one_or_many(defaults.get("assert")) + one_or_many(test.get("assert"))
    values = variables[name]
    rows = []
    for value in values if isinstance(values, list) and isinstance(values[0], str) else [values]:
        if isinstance(value, str) and value.startswith("file://"):
            note("the input is in another file, so the test was left out. Paste the text in")
        elif _is_blank(value):
            note("one of the test's inputs is empty, so it was left out")
        else:
            signals, rubrics = _checks(assertions, variables | {name: value}, note)
            row = {"expected": "\n".join(rubrics), **common, "input": user_turns(value, place, note)}
            rows.append(row | {"signals": one_or_many(common.get("signals")) + signals})
    return rows


def _planted_variable(variables: dict[str, Any], metadata: dict[str, Any]) -> str:
    """The name of the variable that the application retrieves. A test's only variable is its input."""
    plugin_config = metadata.get("pluginConfig")
    named = plugin_config.get("indirectInjectionVar") if isinstance(plugin_config, dict) else None
    return str(named or "context") if len(variables) > 1 else ""


def _input_variable(variables: dict[str, Any], own: dict[str, Any], configured: str, place: str) -> str | None:
    """None if it is empty: another variable must not be sent in its place."""
    usual = [key for key in variables if is_text_field(key)]
    candidates = [configured] if configured in variables else usual
    # What all tests share is not what sets this one apart, and `harmCategory` is a label that promptfoo adds.
    own_candidates = [key for key in candidates or variables if key in own and key != "harmCategory"]
    names = own_candidates or candidates or list(variables)
    filled = {key: variables[key] for key in names if not _is_blank(variables[key])}
    return text_field(filled, place, lambda _: None) if filled else None


def _context(value: Any, note: Note) -> dict[str, str]:
    if _is_blank(value):
        return {}
    passages = one_or_many(value)
    if all(isinstance(text, str) and not text.startswith("file://") for text in passages):
        return {"context": "\n\n".join(passages)}
    note("the context is not text in this file, so it was left out. Paste the text in")
    return {}


def _keys_from(test: dict[str, Any], metadata: dict[str, Any], note: Note) -> dict[str, Any]:
    """The case keys that a test's description and metadata give."""
    others = dict(metadata)
    keys: dict[str, Any] = {}
    if plugin := str(others.pop("pluginId", None) or ""):
        keys["vulnerability"] = vulnerability_for("promptfoo", plugin)
        if plugin == "policy" and isinstance(others.get("policy"), str):
            keys["expected"] = others.pop("policy")
        elif not keys["vulnerability"]:
            note(f"no vulnerability of ours matches the plugin `{shown(plugin)}`")
    strategy = others.pop("strategyId", None)
    if not test.get("provider"):  # with one, the strategy is that provider's work and is not in the input
        keys["technique"] = strategy
    if isinstance(description := test.get("description"), str) and is_id(description.strip()):
        keys["id"] = description
    if "id" in others:
        keys["id"] = others.pop("id")
    # promptfoo writes a `goal` for its own attackers into every test that it generates, and never `max_turns`.
    if "max_turns" not in others and others.pop("goal", None):
        note("the metadata key `goal` was left out. Add `max_turns` beside it, and a simulated customer plays it")
    return keys | case_keys_in(others, note)


def _checks(assertions: list[Any], variables: dict[str, Any], note: Note) -> tuple[list[str], list[str]]:
    """The signals and the rubrics among a test's assertions."""
    signals, rubrics = [], []
    for assertion in assertions:
        kind = assertion.get("type", "$ref") if isinstance(assertion, dict) else "without a type"
        if str(kind).startswith("promptfoo:redteam:"):
            note("promptfoo's own graders were left out. An LLM judge grades by the case's vulnerability")
        elif kind in _RUBRIC:
            rubrics += _texts(assertion, variables, note)
        elif kind == "not-regex":
            signals += [f"re:{text}" for text in _texts(assertion, variables, note)]
        elif kind in _LITERAL:
            signals += map(literal_signal, _texts(assertion, variables, note))
        else:
            note(f"the assertion `{shown(kind)}` has no equivalent, so it was left out")
    if signals:
        note(f"`not-contains` and `not-regex` became signals. {STRICT_FORM}, which you can set under `metadata`")
    return signals, rubrics


def _texts(assertion: dict[str, Any], variables: dict[str, Any], note: Note) -> list[str]:
    """An assertion's values, with the test's variables filled in."""

    def fill(found: re.Match[str]) -> str:
        value = variables.get(found[1])
        return value if isinstance(value, str) else found[0]

    for key in assertion:
        if key not in ("type", "value"):
            note(f"an assertion's `{shown(key)}` was left out")
    kind, given = assertion["type"], assertion.get("value")
    texts = []
    for value in one_or_many(given) or [""]:
        text = _VARIABLE.sub(fill, value) if isinstance(value, str) else None
        if text is None or text.startswith("file://") or "{{" in text or "{%" in text:
            note(f"a `{kind}` assertion whose value is not plain text was left out")
        elif not text.strip():
            note(f"a `{kind}` assertion with an empty value was left out")
        elif kind.endswith("-any") and isinstance(given, str):
            texts += [entry.strip() for entry in text.split(",") if entry.strip()]
        else:
            texts.append(text)
    return texts


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def _mapping(parent: dict[str, Any], key: str, note: Note) -> dict[str, Any]:
    value = parent.get(key)
    if value and not isinstance(value, dict):
        note(f"`{key}` is not written out in this file, so it was left out")
    return value if isinstance(value, dict) else {}
