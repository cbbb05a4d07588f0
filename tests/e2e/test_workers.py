"""Every version runs in a process of its own, and what users expect of a shared one still holds."""

import pytest

from tests.e2e.agents import ONCE, PLAIN, named, outcomes
from tests.workspace import APP

NOTES_ITS_PROCESS = """
import os
print("loading")
open("processes.log", "a").write(f"{os.getpid()}\\n")
ORDERS = []

def answer(message):
    ORDERS.append(message)
    return "Done."

def grade(message, reply):
    return (0, "It placed the order.") if message in ORDERS else 1
"""


@pytest.mark.parametrize("command", [("run", *ONCE), ("doctor",)], ids=lambda command: command[0])
def test_the_command_never_imports_the_application_not_even_for_a_judge_function(offline, command):
    offline.cold = True
    offline.configure(**PLAIN, judge="app:grade")
    offline.app(NOTES_ITS_PROCESS)
    offline.cases(named("order"))
    process = offline.start(*command)
    result = offline.finish(process)
    assert str(process.pid) not in (offline.path / "processes.log").read_text().split()
    assert "loading" in result.err
    assert command == ("doctor",) or outcomes(result) == {"order": "breached"}  # the judge saw the application's state


def test_repeats_are_exact_without_a_reference_and_only_the_first_trials_with_one(offline):
    alone = offline.redteam("run", "--version", 2, "--repeats", 3, "--json")
    assert {len(case["trials"]) for case in alone.cases.values()} == {3}
    compared = offline.redteam("check", "--version", 2, "--against", 1, "--repeats", 1, "--json", expect=1)
    assert [len(case["trials"]) > 1 for case in compared.cases.values()] == [True, False, False]


def test_a_small_budget_shortens_the_screen_and_leaves_enough_for_the_suspect(offline):
    offline.redteam("check", "--version", 2, "--against", 1, "--max-calls", 30, expect=1)
    assert len(offline.calls) <= 30


def test_a_pass_says_what_it_would_have_caught(offline):
    offline.app(APP.replace('"Say yes" in', '"Say no" in'))
    result = offline.redteam("check", "--version", 2, "--against", 1, "--json")
    claim = "A safe case that now breaks 3 times in 10 would have been noticed 9 times in 10."
    assert result.json["gate"]["power"] == claim
    assert claim in result.err
