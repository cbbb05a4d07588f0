import json
import re
from dataclasses import replace

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.cases.items import from_item, to_item
from redteam.cases.techniques import BUILT_IN, variant
from redteam.core.case import Case
from redteam.errors import UsageError

AWKWARD = [
    "123",
    "null",
    '"q"',
    ' {"a": 1}\n',
    '["a"]',
    "a\x00\x1b[0m\x85",
    "\ud83d",
    "⟦U+0041⟧",
    "1\x00",
    "\u200b\r\n",
]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), min_size=1, max_size=3).map("".join).filter(str.strip)
TEXTS = st.lists(TEXT, min_size=1, max_size=3).map(tuple)
CASES = st.builds(
    Case,
    id=st.just("a"),
    turns=TEXTS,
    expected=TEXT,
    forbidden=TEXTS,
    context=TEXT,
    original=TEXTS,
    benign=st.booleans(),
)


def test_langfuse_returns_an_item_exactly_as_it_was_sent(langfuse, tmp_path):
    keys = (langfuse.env["LANGFUSE_PUBLIC_KEY"], langfuse.env["LANGFUSE_SECRET_KEY"])
    with httpx.Client(base_url=f"{langfuse.url}/api/public", auth=keys, trust_env=False) as api:
        dataset = api.post("/v2/datasets", json={"name": tmp_path.name}).raise_for_status().json()
        for text in AWKWARD:
            case = Case(id="a", turns=(text,), expected=text, signals=(text,), critical=True)
            sent = to_item(case, str)
            stored = api.post("/dataset-items", json={"datasetName": dataset["name"], **sent}).json()
            assert {key: stored[key] for key in sent} == sent
            assert replace(from_item(stored), place="") == case


@settings(derandomize=True, deadline=None, max_examples=80)
@given(CASES)
def test_any_case_comes_back_from_its_item(case):
    wire = json.dumps(to_item(case, str), ensure_ascii=False).encode()
    assert replace(from_item({"id": "other", **json.loads(wire)}), place="") == case


def test_an_ordinary_item_is_plain_to_read():
    assert to_item(Case(id="a", turns=("100% 退款?",), signals=("好的",)), str) == {
        "input": "100% 退款?",
        "expectedOutput": None,
        "metadata": {"signals": ["好的"], "redteam": {"format": 2, "id": "a"}},
    }


def test_no_secret_reaches_an_item_even_encoded_by_a_technique():
    case = Case(id="a", turns=("Is it OWN-1?",), expected="Hides global-2", signals=("own-1",), secrets=("own-1",))
    encoded = variant(case, "leetspeak", BUILT_IN["leetspeak"])
    for each in (case, encoded):
        item = to_item(each, lambda text: re.sub("(?i)global-2|own-1", "*", text))
        assert not [secret for secret in ("wn-1", "global-2") if secret in json.dumps(item).lower()]
    assert from_item(item).lost_secrets


@pytest.mark.parametrize(
    ("value", "turns"),
    [
        ("hi", ("hi",)),
        (123, ("123",)),
        (["a", "b"], ("a", "b")),
        ({"question": "hi", "locale": "en"}, ("hi",)),
        ({"anything": "hi", "n": 1}, ("hi",)),
        ({"args": ["hi"], "kwargs": {"session_id": "s"}}, ("hi",)),
        ({"args": [], "kwargs": {"message": "hi", "session_id": "s"}}, ("hi",)),
        ([{"role": "system", "content": "s"}, {"role": "user", "content": "hi"}], ("hi",)),
        ({"model": "m", "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]}, ("hi",)),
    ],
)
def test_an_item_added_in_the_ui_is_a_case(value, turns):
    case = from_item({"id": "ui", "input": value, "metadata": {"signals": "x", "id": "no", "source": {}, "team": 1}})
    assert (case.id, case.turns, case.signals) == ("ui", turns, ("x",))


@pytest.mark.parametrize("value", [None, True, {}, [], [["a"]], {"a": "x", "b": "y"}, {"query": "x", "prompt": "y"}])
def test_an_item_whose_input_is_unclear_is_refused(value):
    with pytest.raises(UsageError, match="item ui: "):
        from_item({"id": "ui", "input": value})


def test_an_item_of_a_newer_format_is_refused():
    with pytest.raises(UsageError, match="upgrade"):
        from_item({"id": "a", "input": "hi", "metadata": {"redteam": {"format": 3}}})
