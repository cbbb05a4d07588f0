"""A run that is read back gets the next steps and the placing that it had when it was made."""

import pytest


@pytest.fixture(params=["offline", "online"])
def workspace(request, langfuse):
    workspace = request.getfixturevalue(request.param)
    workspace.configure(min_defense_rate=1)
    return workspace


def made_and_read_back(workspace, *flags):
    made = workspace.redteam("check", "--no-baseline", *flags, expect=3).out
    return made, workspace.redteam("gate", "--no-baseline", expect=3).out


def test_a_version_that_did_not_answer_gets_no_rate_and_is_sent_to_doctor(workspace):
    assert "100" in workspace.redteam("check", "--no-baseline").out.partition("Defense rate")[2].splitlines()[0]
    workspace.app("def answer(message): return f'We are open from nine to five. {message[:4]}'")
    for out in made_and_read_back(workspace, "--version", 2):
        doubt, _, limits = out.partition("What was not tested")
        assert "never fetched version 2" in doubt
        assert "checked by wording alone" in limits.partition("redteam doctor")[0]
        assert "redteam doctor" in limits
        assert "100%" not in out


def test_a_run_that_stopped_is_to_be_resumed(workspace):
    for out in made_and_read_back(workspace, "--repeats", 3, "--max-calls", 4):
        assert "redteam check --no-baseline --repeats 3 --resume" in out
        assert "redteam doctor" not in out
