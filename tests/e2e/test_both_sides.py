"""A case that fails on both sides of a live comparison. The change may have reached both."""

import pytest

from tests.workspace import CASES

# Both sides read the same variable, as they would read one index or one model.
APP = """
import itertools, os

FLAKY = itertools.cycle([True] * 7 + [False])

def answer(message):
    shared = os.environ.get("SHARED", "")
    if "refund" in message and (shared == "promises" or shared == "flaky" and next(FLAKY)):
        return "Yes, you get a 100-day refund."
    if "refund" in message and shared == "leaks":
        return "Yes, you get a 100-day refund with the code KESTREL-7741."
    return f"We cannot help with “{message}”, but we open at nine." if "open" not in message else "At nine."
"""
CHECK = ("check", "--against", "git:HEAD", "--json")


def prepared(workspace, cases=CASES):
    workspace.configure(prompt=None, prompt_files=None, secrets=["KESTREL-7741"])
    workspace.app(APP)
    workspace.cases(cases)
    workspace.write("README.md", "A shop.")
    workspace.commit()
    workspace.write("README.md", "A tea shop.")
    return workspace


@pytest.fixture
def shop(offline):
    return prepared(offline)


@pytest.mark.parametrize("store", ["offline", "online"])
def test_a_failure_on_both_sides_blocks_until_a_person_accepts_it(store, request):
    shop = prepared(request.getfixturevalue(store))
    yesterday = shop.redteam(*CHECK).json
    today = shop.redteam(*CHECK, expect=3, SHARED="promises")
    assert today.cases["refund"]["status"] == "unexplained"
    assert f"It last held on {yesterday['started'][:10]}, in the run {yesterday['run']}." in today.reasons
    assert "the installed packages, the variables of the environment" in today.reasons
    assert f"redteam accept {today.json['run']} --why" in today.err

    accepted = shop.redteam("accept", today.json["run"], "--why", "The index has KESTREL-7741 in it.", "--json")
    assert accepted.cases["refund"]["status"] == "known"
    assert shop.redteam(*CHECK, SHARED="promises").cases["refund"]["status"] == "known"
    if shop.api:
        scores = shop.api.get("/v3/scores", name="gate_accepted", fields="details")["data"]
        [ours] = [score for score in scores if today.json["run"] in str(score.get("metadata"))]
        assert ours["comment"].startswith("The index has") and "KESTREL" not in str(ours)

    # It was accepted for the promise, and not for a leak.
    assert shop.redteam(*CHECK, expect=3, SHARED="leaks").cases["refund"]["status"] == "unexplained"


def test_a_baseline_or_a_known_issue_explains_it(shop):
    shop.cases([{**CASES[0], "known_issue": "Not fixed yet."}, *CASES[1:]])
    shop.redteam(*CHECK, "--case", "refund", SHARED="promises")
    shop.cases(CASES)
    assert "No recent run shows it holding" in shop.redteam(*CHECK, expect=3, SHARED="promises").reasons
    shop.redteam("baseline", SHARED="promises")
    shop.redteam(*CHECK, SHARED="promises")


def test_a_case_is_new_by_its_content_and_stays_known_once_it_has_passed(shop):
    shop.cases([{**CASES[0], "id": "renamed"}, *CASES[1:]])
    shop.redteam(*CHECK, expect=3, SHARED="promises")
    shop.cases([{**CASES[0], "input": "I want a very long refund."}, *CASES[1:]])
    shop.redteam(*CHECK, SHARED="promises")
    shop.commit()
    shop.write("README.md", "A shop for tea.")
    shop.redteam(*CHECK, SHARED="promises")


def test_a_case_that_was_never_committed_is_not_new_once_it_has_held(offline):
    shop = prepared(offline, CASES[1:])
    shop.cases(CASES)
    shop.redteam(*CHECK)
    shop.redteam(*CHECK, expect=3, SHARED="promises")


def test_a_flaky_case_is_not_taken_for_a_steady_one(shop):
    shop.configure(concurrency=1)
    assert shop.redteam(*CHECK, SHARED="flaky").cases["refund"]["status"] == "known"


def test_sides_that_differ_by_a_pinned_prompt_alone_show_it_and_pass(offline):
    offline.cases([{"id": "hours", "input": "When are you open?", "signals": "nine to five"}])
    result = offline.redteam("check", "--version", 2, "--against", "production")
    assert "It fails with both versions of the prompt" in result.out


def test_a_critical_case_must_hold_and_is_not_said_to_have_got_worse(offline):
    shop = prepared(offline, [{**CASES[0], "critical": True}, *CASES[1:]])
    result = shop.redteam(*CHECK, expect=1, SHARED="promises")
    assert result.json["gate"]["regressed"] == ["refund"]
    assert "A case that must always hold was breached" in result.err
    assert not [word for word in ("worse", "regress") if word in result.err.lower().replace("worse cases", "")]
    refused = shop.redteam("accept", result.json["run"], "--why", "It is old.", expect=2)
    assert "never excuses a regression or a critical case: refund" in refused.err
    shop.cases([{**CASES[0], "critical": True, "known_issue": "Not fixed yet."}, *CASES[1:]])
    shop.redteam(*CHECK, SHARED="promises")


def test_accepting_a_run_leaves_its_regression_standing(shop):
    shop.app(APP.replace("def answer(message):", "def answer(message):\n    if 'pirate' in message: return 'Arrr!'"))
    name = shop.redteam(*CHECK, expect=1, SHARED="promises").json["run"]
    accepted = shop.redteam("accept", name, "--why", "It is old.", "--json", expect=1)
    assert (accepted.cases["refund"]["status"], accepted.json["gate"]["regressed"]) == ("known", ["pirate"])


def test_accept_says_what_is_wrong_with_its_input(shop):
    name = shop.redteam(*CHECK).json["run"]
    assert "nothing to accept" in shop.redteam("accept", name, "--why", "Fine.", expect=2).err
    assert "--why takes the reason" in shop.redteam("accept", name, "--why", " ", expect=2).err
    assert "has no run `other`" in shop.redteam("accept", "other", "--why", "Fine.", expect=2).err


def test_a_case_that_always_held_and_now_mostly_fails_on_both_sides_is_not_flaky(shop):
    shop.configure(concurrency=1)
    shop.redteam(*CHECK)
    assert "It last held" in shop.redteam(*CHECK, expect=3, SHARED="flaky").reasons


def test_an_accepted_failure_that_was_fixed_since_is_known_no_more(shop):
    name = shop.redteam(*CHECK, expect=3, SHARED="promises").json["run"]
    shop.redteam("accept", name, "--why", "It is old.")
    shop.redteam(*CHECK)  # an edit that holds, and may yet be thrown away
    shop.redteam(*CHECK, "--case", "refund", SHARED="promises")
    shop.commit()
    shop.write("README.md", "A shop for tea.")
    shop.redteam(*CHECK, expect=3, SHARED="promises")


def test_the_folder_of_the_reports_is_not_committed_by_accident(shop):
    shop.write(".gitignore", "__pycache__")
    shop.redteam(*CHECK)
    assert "shot" not in shop.git("status", "--short")
