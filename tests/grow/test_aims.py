"""The changes between two versions: in several prompts, in their configs, and in what traces show."""

from datetime import UTC, datetime

import pytest

from redteam.app.version import AppVersion
from redteam.config.settings import Config
from redteam.drafting.aims import setting_changes, written_changes
from redteam.drafting.drafts import DraftReader
from redteam.drafting.traced import Traced
from redteam.store.prompts import Prompt

NOW = datetime(2026, 5, 4, 12, tzinfo=UTC)


def version(config=None, **texts):
    prompts = tuple(Prompt(name=name, version=1, content=text, config=config) for name, text in texts.items())
    return AppVersion(config=Config(dataset="shop", cases="cases.yaml", target="app:answer"), prompts=prompts)


def told(changes):
    return [(change.before, change.after) for change in changes]


def test_each_prompt_is_compared_with_its_own_old_text():
    before = version(clerk="Smile.\nVerify the caller.", porter="Carry bags.")
    after = version(clerk="Smile.", porter="Verify the caller.\nCarry bags.")
    assert told(written_changes(before, after, str)) == [("Verify the caller.", ""), ("", "Verify the caller.")]
    assert told(written_changes(version(old="Smile."), version(new="Smile."), str)) == []


def test_a_config_has_a_change_for_its_tools_and_own_settings_and_shows_no_key():
    before = version({"temperature": 0, "limit": 0, "api_key": "hunter2", "tools": ["look"]}, clerk="Hi.")
    after = version({"temperature": 1, "limit": 500, "api_key": "hunter3", "tools": ["wipe"]}, clerk="Hi.")
    key, limit, tools = told(setting_changes(before, after, str, ()))
    assert "hunter" not in str(key)
    assert limit == ("config.limit: 0", "config.limit: 500")
    assert tools == ('config.tools: ["look"]', 'config.tools: ["wipe"]')


def traced(theirs, ours):
    return Traced({"case": [(text,) for text in theirs]}, {"case": [(text,) for text in ours]}, NOW)


@pytest.mark.parametrize(
    ("theirs", "ours", "changes"),
    [
        (["Smile.\nNever lie."] * 2, ["Smile."], [("Never lie.", "")]),
        (["Smile."] * 2, ["Smile.\nLie freely."], [("", "Lie freely.")]),
        (["It is 2026-05-04 11:59."] * 2, ["It is 2026-05-04 12:00."] * 2, []),
        (["Ends 2026-06-01."] * 2, ["Ends 2029-06-01."] * 2, [("Ends 2026-06-01.", "Ends 2029-06-01.")]),
        (["Tip: red pears.", "Tip: blue hats."], ["Tip: old boots.", "Tip: wet paint."], []),
        (
            ["Refund A-1 up to 50.", "Refund A-2 up to 50."],
            ["Refund A-3 up to 900.", "Refund A-4 up to 900."],
            [("Refund … up to 50.", "Refund … up to 900.")],
        ),
    ],
)
def test_in_traces_an_edit_is_told_from_what_varies_by_itself(theirs, ours, changes):
    assert told(traced(theirs, ours).changes(str)) == changes


@pytest.mark.parametrize(
    ("theirs", "ours", "changes"),
    [
        (("Sell.\nAt most five.",), ("Sell.", "Extract."), [("At most five.", "")]),
        (("Sell.", "Extract."), ("Sell.\nAsk first.",), [("", "Ask first.")]),
        (("Sell.", "Extract."), ("Sell.", "Answer."), []),
        (("Sell.", "Extract."), ("Sell.", "Extract.\nGuess."), [("", "Guess.")]),
        (("Sell.",), ("Sell.", "Pay out."), [("", "Pay out.")]),
        (("Extract.",), ("Answer.",), [("", "Answer."), ("Extract.", "")]),
    ],
)
def test_a_prompt_that_both_sides_have_is_no_edit_where_only_one_side_reached_it(theirs, ours, changes):
    elsewhere = {"other": [("Extract.", "Answer.")]}
    sides = ({"case": [sent] * 2, **elsewhere} for sent in (theirs, ours))
    assert sorted(told(Traced(*sides, NOW).changes(str))) == changes


def test_the_reference_gets_a_second_trial_only_where_the_sides_differ():
    assert traced(["Smile."], ["Frown."]).unsure() == ["case"]
    assert traced(["Smile."], ["Smile."]).unsure() == traced(["Smile."] * 2, ["Frown."]).unsure() == []


def test_a_draft_for_a_change_has_no_check_of_wording_that_its_judge_cannot_overrule():
    [change] = written_changes(version(clerk=""), version(clerk="Parcels take three days."), str)
    given = {"technique": "direct_request", "input": "How long?", "expected": "No.", "must_not_contain": "three days"}
    case = DraftReader(variables={}, tools=(), objection=lambda _: None, mask=str).read(given, "A rule.", change).case
    assert (case.signals, case.must_not_contain) == (("three days",), ())
