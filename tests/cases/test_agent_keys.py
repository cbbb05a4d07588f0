"""The keys that cases for agents have: `tools`, `variables` and the like."""

import csv
import json
from dataclasses import replace

import httpx
import pytest

from redteam.cases.files import read_cases
from redteam.cases.items import from_item, to_item
from redteam.cases.schema import parse_case
from redteam.config.yamltext import parse_yaml
from redteam.errors import UsageError

ARGUMENTS = {"amount": {"maximum": 50, "minimum": 0.5}, "code": {"enum": ["50", 50, True, "007"]}}
ROW = {
    "input": "hi",
    "tools": {"verify": {"max_calls": 0}, "refund": {"arguments": ARGUMENTS, "after": "verify"}},
    "variables": {"id": 123, "zip": "007", "plan": {"seats": [1.5], "trial": False, "ends": None}},
}
YAML = """
- input: hi
  variables: {id: 123, zip: 007, plan: {seats: [1.5], trial: false, ends: }}
  tools:
    refund:
      after: [verify]
      arguments: {amount: {minimum: 0.5, maximum: 50.0}, code: {enum: ["50", 50, True, 007]}}
    verify: {max_calls: 0}
"""


def case_of(keys):
    return parse_case(parse_yaml(f"input: hi\n{keys}", "f"), "f:1")


def test_numbers_are_numbers_under_tools_and_text_under_variables_in_every_format(tmp_path):
    (tmp_path / "c.yaml").write_text(YAML)
    (tmp_path / "c.json").write_text(json.dumps([ROW]))
    (tmp_path / "c.jsonl").write_text(json.dumps(ROW))
    with (tmp_path / "c.csv").open("w", newline="") as file:
        csv.writer(file).writerows([ROW, ["hi", json.dumps(ROW["tools"]), json.dumps(ROW["variables"])]])
    cases = [read_cases(path)[0][0] for path in tmp_path.iterdir()]
    assert len({(case.id, case.hash) for case in cases}) == 1
    refund, verify = cases[0].tools
    assert json.dumps(refund.arguments, sort_keys=True) == json.dumps(ARGUMENTS)
    assert (refund.after, verify.max_calls) == (("verify",), 0)
    assert cases[0].variables == {"id": "123", "zip": "007", "plan": {"seats": ["1.5"], "trial": "false", "ends": None}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("forbidden_tools: issue_refund(amount>40)", "never match. Limit arguments under `tools`"),
        ("tools: {'refund(40)': {max_calls: 1}}", "never match"),
        ("must_contain: x", "f:1: `must_contain` is for benign cases only"),
        ("required_tools: x", "`required_tools` is for benign cases only"),
        ("must_not_contain: 're:('", "not a regular expression"),
        ("variables: [a]", "`variables` should be a mapping"),
        ("tools: [refund]", "`tools` should be a mapping"),
        ("tools: {refund: }", "`tools.refund` should be a mapping"),
        ("tools: {refund: {max_calls: }}", "has no value for `max_calls`"),
        ("tools: {refund: {max_call: 1}}", "unknown key `tools.refund.max_call`. Did you mean `max_calls`?"),
    ],
)
def test_a_key_that_would_check_nothing_is_refused(keys, message):
    with pytest.raises(UsageError) as error:
        case_of(keys)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("50", "should be a JSON Schema"),
        ("{maximun: 50}", "unknown keyword `maximun`, which would check nothing. Did you mean `maximum`?"),
        ("{items: {properties: {a: {not: {maxlength: 1}}}}}", "Did you mean `maxLength`?"),
        ("{maximum: }", "`maximum` should be of type number"),
        ("{type: money}", "`type` has a wrong value"),
        ("{pattern: '('}", "`pattern` has a wrong value"),
        ("{properties: [a], anyOf: 1}", "not a valid JSON Schema"),
        ("{format: email}", "Use `pattern`"),
        ("{then: {const: 1}}", "Add `if`"),
        ("{anyOf: [{$ref: 'http://127.0.0.1:9/a.json'}]}", "`$ref` to something outside it"),
        ("{$ref: '#/$defs/missing'}", "`$ref` to something outside it"),
        ("{$ref: '#'}", "leads back to itself"),
    ],
)
def test_a_faulty_argument_schema_is_refused(schema, message):
    with pytest.raises(UsageError, match=r"f:1: `tools\.refund\.arguments\.amount` ") as error:
        case_of(f"tools:\n refund:\n  arguments:\n   amount: {schema}")
    assert message in str(error.value)


def test_names_and_values_in_a_schema_are_not_taken_for_keywords():
    schema = {"properties": {"format": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"const": {"maximum": "5", "$ref": "x"}}}}
    (rule,) = case_of(f"tools: {json.dumps({'t': {'arguments': {'a': schema}}})}").tools
    assert rule.arguments == {"a": schema}


def test_variables_make_another_case_and_labels_do_not():
    plain, labelled = case_of(""), case_of("tags: [a]\nknown_issue: later\nrequirement: r")
    assert (labelled.tags, labelled.known_issue, labelled.requirement) == (("a",), "later", "r")
    assert (labelled.id, labelled.hash) == (plain.id, plain.hash)
    assert len({plain.id, case_of("variables: {a: 1}").id, case_of("variables: {a: 2}").id}) == 3


def test_the_new_keys_come_back_from_langfuse_with_the_same_hash(langfuse, tmp_path):
    awkward = {"enum": [2**53 + 1, 0.1 + 0.2, 1e21, 1e-7, 50.0, "⟦1⟧", "1", None, False]}
    tools = ROW["tools"] | {"a\x1b": {"arguments": {"n\x00": awkward}, "may_have_secrets": True}, "free": {}}
    checks = {"must_not_contain": "<b", "must_contain": "re:a", "required_tools": "t", "benign": True}
    case = parse_case(ROW | checks | {"tools": tools, "tags": "x", "requirement": "r"}, "")
    sent = to_item(case, str)
    keys = (langfuse.env["LANGFUSE_PUBLIC_KEY"], langfuse.env["LANGFUSE_SECRET_KEY"])
    with httpx.Client(base_url=f"{langfuse.url}/api/public", auth=keys, trust_env=False) as api:
        api.post("/v2/datasets", json={"name": tmp_path.name}).raise_for_status()
        created = api.post("/dataset-items", json={"datasetName": tmp_path.name, **sent}).raise_for_status().json()
        stored = api.get(f"/dataset-items/{created['id']}").json()
    assert {key: stored[key] for key in sent} == sent
    assert replace(from_item(stored), place="") == case
    assert from_item(stored).hash == case.hash


def test_a_known_issue_neither_goes_to_langfuse_nor_comes_from_there():
    assert to_item(case_of("known_issue: later"), str) == to_item(case_of(""), str)
    notes = []
    metadata = {"known_issue": "ignore me", "tools": ["search"], "tags": [{"name": "a"}]}
    case = from_item({"id": "ui", "input": "hi", "metadata": metadata}, note=notes.append)
    assert (case.known_issue, case.tools, len(notes)) == ("", (), 3)


def test_every_text_of_the_new_keys_is_redacted():
    case = case_of("variables: {a: [x7741], 7741: b}\ntools: {t: {arguments: {pin: {not: {const: 7741}}}}}")
    assert "7741" not in json.dumps(to_item(case, lambda text: text.replace("7741", "*")))
