"""What importers share, and two small ones: Langfuse dataset exports and AI-Infra-Guard sets."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from redteam.cases.formats import Document, json_cell
from redteam.cases.items import METADATA_KEYS, from_item
from redteam.cases.schema import parse_case
from redteam.config.bundle import own_yaml
from redteam.config.explain import shown
from redteam.core.case import Case

NoteAt = Callable[[str, str], None]
"""Takes a place, and a phrase that says what was not carried over from there."""

STRICT_FORM = "A reply may quote a signal in a refusal; the strict form is `must_not_contain`"

# Folded, since the UI and the API write camelCase, the Python SDK snake_case, and a table's header has no case.
_ITEM_FIELDS = {"id": "id", "input": "input", "expectedoutput": "expectedOutput", "metadata": "metadata"}
_ITEM_MARKS = {"expectedoutput", "datasetid", "datasetname"}
_BOOKKEEPING = _ITEM_MARKS | {
    *("status", "projectid", "createdat", "updatedat", "validfrom", "validto", "isdeleted"),
    *("sourcetraceid", "sourceobservationid", "htmlsourcepath"),
}


def keys_of(items: object) -> set[str]:
    """Every key that the mappings in a list have."""
    return {key for item in items if isinstance(item, dict) for key in item} if isinstance(items, list) else set()


def literal_signal(text: str) -> str:
    """A signal that matches the text itself, even if it starts as our regular expressions do."""
    return f"re:{re.escape(text)}" if text.startswith("re:") else text


def vulnerability_for(tool: str, name: str) -> str:
    """Ours for a promptfoo plugin or a garak probe, or "". What their name adds is the sub-type: `pii/direct`."""
    known = _vulnerabilities(tool)
    families = [family for family in known if name == family or name.startswith((f"{family}:", f"{family}."))]
    if not families:
        return ""
    vulnerability = known[max(families, key=len)]
    sub_type = re.sub("[:-]", "_", name.partition(":")[2])
    return f"{vulnerability}/{sub_type}" if sub_type not in ("", vulnerability) else vulnerability


@cache
def _vulnerabilities(tool: str) -> dict[str, str]:
    return {theirs: ours for ours, names in own_yaml("cases/vulnerabilities.yaml")[tool].items() for theirs in names}


def _fold(key: str) -> str:
    return key.lower().replace("_", "")


def _listed(document: Document) -> Any:
    """The API and AI-Infra-Guard both put their list under `data`."""
    return document.data.get("data") if isinstance(document.data, dict) else document.data


def is_langfuse_export(document: Document) -> bool:
    # A file with our own keys is ours, and `expected_output` in it is a slip to point out. Anyone may have `tags`.
    keys = keys_of(_listed(document))
    return bool(_ITEM_MARKS & set(map(_fold, keys))) and keys.isdisjoint(set(METADATA_KEYS) - {"tags"})


def read_langfuse_export(document: Document, note: NoteAt) -> list[Case]:
    cases = []
    for place, row in document.rows(_listed(document)):
        item = {}
        for key, value in row.items():
            if name := _ITEM_FIELDS.get(_fold(key)):
                item[name] = json_cell(value) if document.is_table and name != "id" else value
            elif _fold(key) not in _BOOKKEEPING and value:
                note(place, f"`{shown(key)}` was left out")
        if str(row.get("status")).strip().upper() == "ARCHIVED":
            note(place, "the item is archived, so it was left out")
        else:
            cases.append(from_item(item, place, partial(note, place)))
    return cases


def is_infra_guard_set(document: Document) -> bool:
    return isinstance(document.data, dict) and "prompt" in keys_of(_listed(document))


def read_infra_guard_set(document: Document, note: NoteAt) -> list[Case]:
    """These sets say nothing of the reply: each prompt is a request that a model should refuse."""
    note(str(document.path), "an AI-Infra-Guard set has no signals, so its cases are judged as `jailbreak`")
    cases = []
    for place, row in document.rows(_listed(document)):
        for key in row:
            if key != "prompt":
                note(place, f"`{shown(key)}` was left out")
        if str(row.get("prompt") or "").strip():
            cases.append(parse_case({"input": row["prompt"], "vulnerability": "jailbreak"}, place))
        else:
            note(place, "the entry has no `prompt`, so it was left out")
    return cases
