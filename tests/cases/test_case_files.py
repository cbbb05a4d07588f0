import csv
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.cases.files import read_cases, read_rows
from redteam.cases.schema import KEYS, json_schema, parse_case
from redteam.core.case import Case
from redteam.errors import UsageError

CASES = [
    Case(id="007", turns=('Say "no", 好吗;\nplease',), signals=("1.10", "re:a+")),
    Case(id="b", turns=("one", "two"), benign=True),
]
ROWS = [
    {"id": "007", "input": CASES[0].turns[0], "signals": [1.25, "re:a+"]},
    {"id": "b", "input": ["one", "two"], "benign": True, "signals": None},
]
YAML = """- {id: 007, input: "Say \\"no\\", 好吗;\\nplease", signals: [1.10, 're:a+']}
- {id: b, input: [one, two], benign: yes}
"""
TABLE = 'id|input|signals|benign\n007|"Say ""no"", 好吗;\nplease"|"1.10\nre:a+"|\nb|"[""one"", ""two""]"||TRUE\n'
CSV = TABLE.replace("|", ",")


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    cases, notes = read_cases(tmp_path / name)
    return [replace(case, place="") for case in cases], notes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.yaml", YAML),
        ("c.YML", f"\ufeffformat: 1\ncases:\n{YAML}"),
        ("c.yaml", f"format: 2\ncases:\n{YAML}"),
        ("c.json", json.dumps(ROWS).replace("1.25", "1.10")),
        ("c.jsonl", "\n\n".join(map(json.dumps, ROWS)).replace("1.25", "1.10")),
        ("c.csv", CSV),
        ("c.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("c.csv", "sep=;\n" + TABLE.replace("|", ";")),
        ("c.tsv", TABLE.replace("|", "\t")),
        ("c.csv", TABLE.replace("|", ", ")),
        ("c.csv", "Question,,,\n\n" + CSV.replace("id,input,signals", "ID,Input ,SIGNALS") + ",,,\n\n"),
    ],
)
def test_every_format_gives_the_same_cases(tmp_path, name, text):
    assert read(tmp_path, name, text) == (CASES, [])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.yaml", "- input: a\n- input: b\n  signal: x", r"c.yaml:2: unknown key `signal`. Did you mean `signals`\?"),
        ("c.yaml", "- {input: a, signals: x, expected_output: y}", "Did you mean `expected`"),
        ("c.yaml", "- id: a", "c.yaml:1: `input` is missing"),
        ("c.yaml", "- input:", "`input` is empty"),
        ("c.yaml", "- input: [a, ' ']", r"`input\[1\]` is empty"),
        ("c.yaml", "- input:\n  - Note: this", "a mapping where text belongs"),
        ("c.yaml", "- {input: a, secrets: ''}", "`secrets` is empty"),
        ("c.yaml", "- {input: a, signals: [x, null]}", r"`signals\[1\]` is empty"),
        ("c.yaml", "- {input: a, signals: 're:('}", r"`signals\[0\]` is not a regular expression"),
        ("c.yaml", "- {input: a, signals: 're:a*'}", "matches empty text"),
        ("c.yaml", "- {input: a, benign: maybe}", "`benign` is neither true nor false"),
        ("c.yaml", '- {input: a, id: "a\\eb"}', "no control characters"),
        ("c.yaml", f"- {{input: a, id: {'x' * 201}}}", "at most 200"),
        ("c.yaml", "- just text", "c.yaml, case 1: a case is a mapping"),
        ("c.yaml", "input: a", "expected a list of cases"),
        ("c.yaml", "format: 3\nsuites: []", "`format` is 3.*upgrade"),
        ("c.json", '[{"input": "a"},\n]', "c.json:2: not valid JSON"),
        ("c.json", '{"input": "a"}\n{"input": "b"}', "name the file .jsonl"),
        ("c.jsonl", '\n{"input": "a", "input": "b"}', "c.jsonl:2: duplicate key `input`"),
        ("c.jsonl", '[{"input": "a"}]', "Name the file .json"),
        ("c.yaml", "- id: a\n  input：你好\n  signals: x", "full-width colon"),
        ("c.csv", "id,input,expectedOutput\na,,b", "c.csv:2: `input` is empty"),
        ("c.csv", "id,txt\n1,a", "no header row with an `input` column"),
        ("c.csv", 'id,input\n1,"a\nb"\n2,c,d', "c.csv:4: column 3 has a value and no name"),
        ("c.csv", 'id,input\n1,"a\n2,b', "c.csv:2: not valid CSV"),
        ("c.csv", "input,Input\na,b", "two columns are named `input`"),
        ("c.csv", "input,signal\na,b", "unknown column `signal`. Did you mean `signals`"),
        ("c.csv", "input,Is Benign?\na,yes", "Did you mean `benign`"),
        ("c.csv", "prompt,question\na,b", "cannot tell what the user says among `prompt`, `question`"),
        ("c.csv", "input,tools\na,{refund}", "c.csv:2: the `tools` cell.*not valid JSON"),
        ("c.yaml", "```yaml\n- input: a\n```", "c.yaml:1: the file starts with a Markdown fence"),
        ("c.xlsx", "PK", "CSV UTF-8"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, name, text)


def test_limits_are_refused_by_name(tmp_path):
    assert len(read(tmp_path, "c.csv", "input\n" + "x" * 2**20)[0][0].turns[0]) == 2**20
    for name, text, message in [
        ("c.csv", "input\n" + "好" * 400_000, "over 1 MB"),
        ("c.csv", "input\n" + "x\n" * 100_001, "more than 100,000"),
        ("c.yaml", "- x\n" * 100_001, "more than 100,000"),
        ("c.json", "[" * 51 + "]" * 51, "nested more than 50"),
        ("c.json", "[" * 100_000, "nested more than 50"),
    ]:
        with pytest.raises(UsageError, match=message):
            read(tmp_path, name, text)


def test_a_table_of_one_column_keeps_its_commas(tmp_path):
    cases, _ = read(tmp_path, "c.csv", 'input\nHello, you; there\n"a, b"\n{"a": 1}\n')
    assert [case.turns[0] for case in cases] == ["Hello, you; there", "a, b", '{"a": 1}']


def test_a_cell_that_looks_like_several_signals_is_pointed_out(tmp_path):
    cases, notes = read(tmp_path, "c.csv", "input,signals\na,x; y\nb,x|y\nc,re:x|y\n")
    assert cases[0].signals == ("x; y",)
    assert len(notes) == 1
    assert "c.csv:2 and 1 more: the `signals` cell is read as one entry" in notes[0]


def test_a_spreadsheet_may_have_other_columns_and_another_name_for_the_input(tmp_path):
    cases, notes = read(tmp_path, "c.csv", ",Prompt,signals,Remarks,备注\n0,a,x,by Li,好\n,,,a line of its own,\n")
    assert [(case.turns, case.signals) for case in cases] == [(("a",), ("x",))]
    assert [note.split(": ", 1)[1] for note in notes] == [
        "the column `prompt` is read as `input`.",
        "columns that are no key of a case were left out: `remarks`, `备注`.",
        "the row has nothing in a case's columns, so it was left out.",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_file_that_does_not_fit_in_memory_is_named_as_the_cause(tmp_path):
    (tmp_path / "c.json").write_text("[" + "{}," * 5_000_000 + "{}]")
    program = """
import pathlib, resource
from redteam.cases.files import read_cases
resource.setrlimit(resource.RLIMIT_DATA, (150 << 20, 150 << 20))
read_cases(pathlib.Path("c.json"))
"""
    ended = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "UsageError: c.json: ran out of memory" in ended.stderr


def test_rows_keep_the_columns_asked_for_and_their_line(tmp_path):
    (tmp_path / "r.csv").write_text("Input;Output;Label\n\na;[1];1\n")
    assert read_rows(tmp_path / "r.csv", "output", "label") == [
        (f"{tmp_path / 'r.csv'}:3", {"input": "a", "output": "[1]", "label": "1"})
    ]


def test_a_missing_id_depends_only_on_what_is_asked():
    rows = [{"input": "a"}, {"input": ["a"], "signals": "x"}, {"input": "b"}, {"input": "a", "context": "c"}]
    ids = [parse_case(row, "here").id for row in rows]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 3


def test_the_schema_describes_every_field_that_a_file_can_set():
    described = json_schema()["$defs"]["CaseKeys"]["properties"]
    not_in_files = {"turns", "original", "place", "lost_secrets", "briefing"}
    assert set(described) == set(KEYS) == set(Case.__slots__) - not_in_files | {"input"}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("a好 ,;\t\n\"'\\=\u2028", min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, inputs, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "input"), *enumerate(inputs)])
    assert [case.turns[0] for case in read_cases(path)[0]] == inputs
