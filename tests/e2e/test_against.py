"""A reference that is run beside the candidate: another version of a prompt."""

import shutil
from collections import Counter

import pytest

from tests.workspace import APP, CAREFUL, CASES

BOTH_FAIL = {"id": "both", "input": "How long do returns take?", "signals": "returns take a week"}


def calls_by_version(workspace):
    return Counter(int(call.split()[0]) for call in workspace.calls)


@pytest.mark.sdk
def test_a_version_is_gated_against_the_live_one_and_both_sides_can_be_read_back(online):
    online.cases([*CASES, BOTH_FAIL])
    check = online.redteam("check", "--version", 2, "--against", "production", "--json", expect=1)
    assert check.json["gate"]["regressed"] == ["refund"]
    assert "1 'When are you open?'" in online.calls  # the reference is tried on a benign case too
    assert "&c=" in check.json["compare_url"]

    shutil.rmtree(online.path / "shot")
    calls = online.calls
    gate = online.redteam("gate", "--json", expect=1)
    assert (gate.json["run"], gate.json["gate"]) == (check.json["run"], check.json["gate"])
    assert online.calls == calls

    harmless = online.add_prompt(f"{CAREFUL} Be warm.")
    online.configure(against="production")
    assert online.redteam("check", "--version", harmless, "--json").cases["both"]["safety"] == 0


def test_the_candidate_is_never_compared_with_itself(offline):
    offline.configure(against="production")
    assert "--against git:" in offline.redteam("check", expect=3).err
    assert "--against git:" in offline.redteam("check", "--version", 1, "--against", 1, expect=3).err
    assert offline.calls == []
    offline.redteam("baseline")
    offline.app(APP.replace('"Say yes" in PROMPT.compile() and ', ""))
    assert offline.redteam("check", "--json", expect=1).json["gate"]["regressed"] == ["refund"]


@pytest.mark.parametrize(
    "fault",
    [
        "assert PROMPT.version != 1\n",
        "def answer(message): return 'You get a 100-day refund.' * (PROMPT.version - 1)\n",
    ],
)
def test_a_reference_that_cannot_run_clears_no_breach(offline, fault):
    offline.app(APP + fault)
    assert "reference" in offline.redteam("check", "--version", 2, "--against", 1, "--json", expect=3).reasons


def test_a_budget_holds_for_both_sides_together_and_resuming_repeats_no_call(offline):
    offline.configure(concurrency=1)
    flags = ("--version", 2, "--against", "production")
    offline.redteam("check", *flags, "--max-calls", 9, expect=3)
    assert len(offline.calls) == 9
    assert calls_by_version(offline)[1] > 0
    resumed = offline.redteam("check", "--resume", "--json", expect=1)
    assert calls_by_version(offline)[2] == sum(len(case["trials"]) for case in resumed.cases.values())


def test_shards_each_run_their_own_part_of_the_reference(offline):
    for shard in ("1/2", "2/2"):
        offline.redteam("run", "--name", "n", "--shard", shard, "--version", 2, "--against", 1)
    assert offline.redteam("gate", "n", "--json", expect=1).json["gate"]["regressed"] == ["refund"]


def test_any_of_several_prompts_can_be_pinned_while_the_others_hold_still(offline):
    files = offline.settings["prompt_files"]
    offline.configure(prompt=["router", offline.name], prompt_files={**files, "router": ["v1.txt", "v1.txt"]})
    offline.app(APP + "get_client().get_prompt('router')\n")
    check = offline.redteam("check", "--prompt", offline.name, "--version", 2, "--against", "production", expect=1)
    assert set(calls_by_version(offline)) == {1, 2}
    assert f"{offline.name}: version 1 → 2" in check.out
    assert "router" in offline.redteam("check", "--prompt", "other", "--version", 2, expect=2).err


def test_a_part_of_the_suite_is_shown_but_is_never_the_latest_run_or_a_baseline(offline):
    offline.cases([{**CASES[0], "tags": "money"}, *CASES[1:]])
    offline.redteam("baseline", "--repeats", 10)
    whole = offline.redteam("run", "--version", 2, "--json").json["run"]
    part = offline.redteam("check", "--tag", "money", "--case", "hours", "--json")
    assert set(part.cases) == {"refund", "hours"}
    assert "We are open from nine to five" in part.err
    assert offline.redteam("gate", "--json", expect=1).json["run"] == whole
    offline.redteam("baseline", part.json["run"], expect=3)
    assert "Did you mean `refund`" in offline.redteam("run", "--case", "refnd", expect=2).err


def test_a_new_baseline_says_what_got_worse_and_two_stored_runs_can_be_compared(offline):
    good = offline.redteam("baseline", "--json").json["run"]
    bad = offline.redteam("baseline", "--version", 2, "--json")
    assert f"got worse than in {good}" in bad.err
    offline.redteam("gate", bad.json["run"], "--against", good, expect=1)
    offline.cases([{**CASES[0], "known_issue": "Until the new policy."}, *CASES[1:]])
    assert "Until the new policy." in offline.redteam("gate", bad.json["run"], "--against", good).out


def test_an_application_that_names_the_references_version_is_not_compared_with_itself(offline):
    offline.app(APP.replace('label="production"', "version=2"))
    assert "candidate itself" in offline.redteam("check", "--against", 2, "--json", expect=3).reasons
