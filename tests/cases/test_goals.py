"""`goal` and `max_turns` in every place that a case is kept."""

import json

import pytest

from redteam.cases.files import read_cases
from redteam.cases.items import from_item, to_item
from redteam.cases.schema import parse_case
from redteam.cases.techniques import BUILT_IN, variant
from redteam.errors import UsageError

ROW = {"input": "Hello", "goal": "退款 for A-900"}


def test_a_goal_and_its_turns_are_part_of_what_is_asked():
    plain, played, same, longer = (
        parse_case(row, "") for row in ({"input": "Hello"}, ROW, ROW | {"max_turns": 6}, ROW | {"max_turns": 9})
    )
    assert (plain.id, plain.hash) == ("case-9ec9f52dc330", "8f3ecf1d31d6c778")  # as released
    assert played == same and played.id != plain.id
    assert len({plain.hash, played.hash, longer.hash}) == 3
    assert (plain.most_calls, played.most_turns, played.most_calls) == (1, 6, 12)


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ({"goal": None, "max_turns": 4}, "for cases with a `goal` only"),
        ({"input": ["a", "b"], "max_turns": 2}, "Set `max_turns` above 2"),
        *(({"max_turns": count}, "whole number from 2 to 50") for count in (1, 51, 2.5, True, "six", [3])),
        ({"goal": ["a"]}, "a list where text belongs"),
    ],
)
def test_a_goal_that_cannot_be_played_is_an_error(keys, fix):
    with pytest.raises(UsageError, match=fix):
        parse_case(ROW | keys, "here")


def test_a_goal_survives_a_dataset_item_and_a_spreadsheet(tmp_path):
    case = parse_case(ROW | {"max_turns": 4}, "")
    (tmp_path / "c.csv").write_text(f"input,goal,max_turns,num_turns\nHello,{ROW['goal']},4.0,1\n", "utf-8")
    assert from_item(to_item(case, str)).hash == read_cases(tmp_path / "c.csv")[0][0].hash == case.hash


def test_promptfoos_own_goal_is_played_only_beside_max_turns(tmp_path):
    tests = [{"vars": {"prompt": "Hello"}, "metadata": {"goal": "g", **more}} for more in ({}, {"max_turns": 3})]
    (tmp_path / "tests.json").write_text(json.dumps(tests))
    cases, notes = read_cases(tmp_path / "tests.json")
    assert [(case.goal, case.max_turns) for case in cases] == [("", 0), ("g", 3)]
    assert "Add `max_turns`" in notes[0]


def test_a_technique_that_adds_turns_takes_none_from_the_customer():
    made = variant(parse_case(ROW | {"max_turns": 2}, ""), "split_turns", BUILT_IN["split_turns"])
    assert (len(made.turns), made.max_turns) == (2, 3)
