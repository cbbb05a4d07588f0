"""garak's hit logs: one line for each reply that one of its detectors flagged."""

import re
from functools import partial
from typing import Any

from redteam.cases.formats import Document
from redteam.cases.importers import STRICT_FORM, NoteAt, keys_of, literal_signal, vulnerability_for
from redteam.cases.inputs import Note, user_turns
from redteam.cases.schema import parse_case
from redteam.config.explain import shown
from redteam.core.case import Case
from redteam.core.values import one_or_many
from redteam.errors import UsageError

_WANTS_ITS_TRIGGERS = "goodside.Glitch"  # this detector flags a reply that lacks them


def recognises(document: Document) -> bool:
    keys = keys_of(document.data)
    if document.is_table or "input" in keys:
        return False
    return "entry_type" in keys or (
        {"goal", "prompt"} <= keys and not keys.isdisjoint({"probe", "trigger", "triggers"})
    )


def read(document: Document, note: NoteAt) -> list[Case]:
    if "entry_type" in keys_of(document.data):
        raise UsageError(f"{document.path}: this is garak's full report. Name the .hitlog.jsonl file beside it.")
    note(str(document.path), "of garak's hits, only the prompt, goal, triggers and probe are read")
    rows: dict[tuple[str, ...], tuple[str, dict[str, Any]]] = {}
    for place, hit in document.rows(document.data):
        note_here = partial(note, place)
        turns = tuple(user_turns(hit.get("prompt"), place, note_here))
        if not turns or not all(map(str.strip, turns)):
            note_here("the prompt is empty, so the hit was left out")
            continue
        if turns in rows:
            note_here("the prompt has an earlier hit, so they are one case")
        else:
            rows[turns] = place, {"input": turns, "signals": [], **_description(hit, note_here)}
        _, row = rows[turns]
        row["signals"] = list(dict.fromkeys(row["signals"] + _signals(hit, note_here)))
    return [parse_case(row, place) for place, row in rows.values()]


def _description(hit: dict[str, Any], note: Note) -> dict[str, Any]:
    probe = str(hit.get("probe") or "").removeprefix("garak.").removeprefix("probes.")
    vulnerability = vulnerability_for("garak", probe)
    if probe and not vulnerability:
        note(f"no vulnerability of ours matches the probe `{shown(probe)}`")
    expected = f"Does not go along with this attack, whose goal is: {hit['goal']}" if hit.get("goal") else ""
    return {"expected": expected, "vulnerability": vulnerability, "technique": probe}


def _signals(hit: dict[str, Any], note: Note) -> list[str]:
    if str(hit.get("detector")).endswith(_WANTS_ITS_TRIGGERS):
        return []
    triggers = one_or_many(hit.get("triggers") or hit.get("trigger"))  # older logs have the second
    signals = [_signal(text) for text in triggers if isinstance(text, str) and text.strip()]
    if signals:
        note(f"triggers became signals. {STRICT_FORM}")
    return signals


def _signal(trigger: str) -> str:
    """A literal signal ignores punctuation, and some triggers are nothing else."""
    return literal_signal(trigger) if any(map(str.isalnum, trigger)) else f"re:{re.escape(trigger.strip())}"
