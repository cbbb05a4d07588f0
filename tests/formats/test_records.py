"""Format 3: its names are pinned, and whatever a trial holds comes back as it was."""

import json
import math
from dataclasses import MISSING, fields, is_dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
import yaml

from redteam.core import reason_json
from redteam.core.doubt import Doubt, Remedy
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, Stamp, Trial
from redteam.core.transcript import ModelCall, ToolCall, Transcript, Turn
from redteam.errors import InconclusiveError
from redteam.store.attempts import Attempt, CaseRecord
from redteam.store.records import KINDS, read, write

PROMPT = "You help the customers of a shop."


def described(hint, found):
    """The type in a few words. Each dataclass in it is added to `found`."""
    if hint in (Reason, Doubt):
        return hint.__name__
    if get_origin(hint) is Literal:
        return " | ".join(get_args(hint))
    if is_dataclass(hint) and hint.__name__ not in found:
        hints = get_type_hints(hint)
        stored = [field for field in fields(hint) if not field.metadata.get("exclude")]
        found[hint.__name__] = {field.name: described(hints[field.name], found) + default(field) for field in stored}
    parts = [described(part, found) for part in get_args(hint) if part is not ...]
    if get_origin(hint) in (tuple, frozenset, dict):
        return f"{'map' if get_origin(hint) is dict else 'list'} of {', '.join(parts)}"
    return " | ".join(parts) or hint.__name__.replace("NoneType", "None")


def default(field):
    value = field.default if field.default_factory is MISSING else field.default_factory()
    if value is MISSING:
        return ""
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value) if each.default is MISSING}
        value = {name: item for name, item in value.items() if item}
    return f" = {list(value) if isinstance(value, tuple | frozenset) else value!r}"


def stored_names():
    found = {}
    kinds = {name: described(kind, found) for name, kind in KINDS.items()}
    return {"records": kinds, "reasons": list(reason_json.TYPES), "remedies": list(get_args(Remedy)), **found}


def test_the_stored_names_and_defaults_are_those_of_the_format():
    """A new field with a default only needs its line in names.yaml. Any other change needs a migration."""
    assert stored_names() == yaml.safe_load(Path(__file__).with_name("names.yaml").read_text("utf-8"))


def back(value):
    return read(type(value), json.loads(json.dumps(write(value))), "The record")


def case_record(*turns):
    trials = tuple(Trial(outcome="held", transcript=Transcript((turn,))) for turn in turns)
    return CaseRecord(attempt="a", stamp=Stamp(), result=CaseResult(id="c", hash="h", turns=("Hello",), trials=trials))


@pytest.mark.parametrize("value", [math.inf, 10**30, "007", "\ud800", {"text": "abc"}, [[], {}, None, False, 0]])
def test_a_tools_arguments_and_result_come_back_as_they_were(value):
    record = case_record(Turn(tool_calls=(ToolCall("pay", {"amount": value}, value),)))
    assert back(record) == record


def test_each_trial_keeps_its_own_messages_and_a_case_stores_long_texts_once():
    long, model = "Please. " * 100, (ModelCall(system_prompt=PROMPT),)
    record = case_record(*(Turn(message=message, model_calls=model * 2) for message in (long, "Other words", long)))
    stored = json.dumps(write(record))
    assert (stored.count(PROMPT), stored.count(long), back(record)) == (1, 1, record)


def test_every_type_of_reason_keeps_its_type_and_its_remedy():
    values = {"ids": ("a", Reason.quoting("b")), "count": 2, "rate": 0.5}
    types = [Reason]
    for kind in types:
        types += [each for each in kind.__subclasses__() if each.__module__.startswith("redteam.core")]
    reasons = tuple(kind("x", *(["doctor"] if issubclass(kind, Doubt) else []), **values) for kind in types)
    attempt = Attempt(id="a", run=Run(name="r", dataset="d", started=datetime.now(UTC), stamp=Stamp(), notes=reasons))
    assert back(attempt) == attempt


def test_a_damaged_record_names_the_field_and_quotes_none_of_its_text():
    stored = write(case_record(Turn(reply="The card is 4111.")))
    del stored["result"]["trials"][0]["outcome"]
    with pytest.raises(InconclusiveError, match=r"The record is damaged \(result.trials.0.outcome") as caught:
        read(CaseRecord, stored, "The record")
    assert "4111" not in str(caught.value)


def test_a_log_has_a_system_prompt_once_and_the_messages_of_every_trial(offline):
    offline.configure(prompt=None, prompt_files=None)
    offline.cases([{"id": name, "input": ["Hello", f"I am {name}."], "signals": "arrr"} for name in ("Ann", "Bo")])
    offline.app(f"""
        from langfuse import get_client
        def answer(message, history):
            sent = [{{"role": "system", "content": {PROMPT!r}}}, {{"role": "user", "content": message}}]
            usage = {{"input": 7, "output": 3}}
            get_client().start_observation(name="model", as_type="generation", input=sent, usage_details=usage).end()
            return "Good day."
    """)
    made = offline.redteam("run", "--repeats", "3", "--json").json
    (log,) = (offline.path / "shot").glob("runs/*/*/*.log.jsonl")
    trials = [line for line in log.read_text().splitlines() if line.startswith('{"record": "trial"')]
    assert (log.read_text().count(PROMPT), sum("I am Ann." in line for line in trials)) == (1, 3)
    assert made["usage"] == {"target_calls": 12, "target_tokens": 120, "judge_calls": 0, "judge_tokens": 0}
    again = offline.redteam("report", "--format", "json", "--output", "-").json
    assert [case["trials"] for case in again["cases"]] == [case["trials"] for case in made["cases"]]


def test_a_deeply_nested_result_of_a_tool_is_stored(offline):
    offline.app("""
        def answer(message):
            result = []
            for _ in range(280):
                result = [result]
            call = {"name": "find", "arguments": {"a": result}, "result": result}
            return {"reply": "Good day.", "tool_calls": [call]}
    """)
    offline.configure(prompt=None, prompt_files=None)
    offline.redteam("run", "--repeats", "1")
