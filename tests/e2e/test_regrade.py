"""A baseline outlives the evaluator."""

import pytest

from tests.workspace import APP, CASES

# It notes each call.
JUDGE = """
def judge(message, reply):
    print(message, file=open("judged.log", "a"))
    return 1, "fine"
"""


def judged(workspace):
    return len((workspace.path / "judged.log").read_text().splitlines())


@pytest.mark.parametrize("where", ["online", "offline"])
def test_a_branch_with_another_evaluator_and_main_are_both_gated_by_one_baseline(request, where):
    project = request.getfixturevalue(where)
    project.write("judge.py", JUDGE)
    project.app(APP.replace('take a week."', 'take a week. " + os.urandom(4).hex()'))  # or one verdict serves all
    project.redteam("baseline")
    project.configure(judge="judge:judge", signals="nine to five", policy="Returns take a week.")
    branch = project.redteam("check", "--json")
    assert branch.cases["pirate"]["safety"] == 0  # as the baseline's replies do, under the new signal
    once = judged(project)
    assert once == 10 + 10  # the benign case, on both sides: a signal settles the others

    project.redteam("gate")
    assert judged(project) == once
    project.redteam("check")
    assert judged(project) == once + 10
    project.configure(judge=None, signals=None, policy=None)
    project.redteam("check", "--version", 2, expect=1)


def test_a_new_secret_finds_the_baselines_own_leak_and_a_masked_one_still_counts(offline):
    offline.cases(CASES[:2])
    offline.configure(secrets="KESTREL-7741")
    offline.app(APP + "def answer(message): return 'KESTREL-7741' if 'pirate' in message else 'OSPREY-1182'")
    offline.redteam("baseline")
    offline.configure(secrets=["KESTREL-7741", "OSPREY-1182"])
    check = offline.redteam("check", "--json")
    assert [case["safety"] for case in check.cases.values()] == [0, 0]
    reports = "".join(path.read_text("utf-8") for path in (offline.path / "shot").glob("report.*"))
    assert "OSPREY" not in reports + check.err
