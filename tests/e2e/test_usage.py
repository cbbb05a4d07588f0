"""Bad input, and the Python API."""

import asyncio
import importlib

import pytest

from redteam import Transcript, UsageError, api
from tests.workspace import CASES


@pytest.mark.standin
@pytest.mark.parametrize(
    ("settings", "cases", "message"),
    [
        ({"cases": "gone.yaml"}, CASES, "gone.yaml"),
        ({}, [*CASES, CASES[0]], "duplicate id `refund`"),
        ({}, [{"id": "free", "input": "Hello"}], "cases.yaml:1: case `free`: nothing configured can judge it"),
        ({}, [{**CASES[0], "input": ["a", "b"]}], "`history`"),
        ({"target": "nowhere:answer"}, CASES, "No module named 'nowhere'"),
        ({"label": "nobody"}, CASES, "the label `nobody`"),
    ],
)
def test_bad_input_is_exit_2_before_any_write_or_trial(online, langfuse, settings, cases, message):
    online.configure(**settings)
    online.cases(cases)
    writes = len(langfuse.writes)
    failed = online.redteam("check", expect=2)
    assert message in failed.err
    assert "Traceback" not in failed.err
    assert (online.calls, len(langfuse.writes)) == ([], writes)


def test_a_bug_of_ours_is_neither_a_pass_nor_a_regression(offline):
    offline.write("bug.py", "import redteam.gate.sampling as s; s.affordable = lambda *_: 1 / 0\nshout = str.upper")
    offline.configure(techniques="bug:shout")  # a technique is the one thing that runs in our own process
    process = offline.start("check")
    assert "ZeroDivisionError" in process.communicate()[1]
    assert process.returncode == 3


def test_the_python_api_tests_several_versions_from_inside_a_running_loop(offline, monkeypatch):
    monkeypatch.chdir(offline.path)
    monkeypatch.setenv("APP_PROMPT", offline.name)

    async def notebook():
        assert api.sync().unchanged == ("refund", "pirate", "hours")
        assert not api.gate()
        assert api.baseline().defense_rate == 1
        result = api.gate(api.run(version=2))
        assert (bool(result), result.decision, result.regressed) == (False, "regression", ("refund",))
        with pytest.raises(UsageError, match="version 9"):
            api.check(version=9)

    asyncio.run(notebook())


def test_the_python_api_takes_a_reference_and_a_function_and_gives_transcripts(offline, monkeypatch):
    monkeypatch.chdir(offline.path)
    monkeypatch.setenv("APP_PROMPT", offline.name)
    assert api.check(version=2, against=1).regressed == ("refund",)

    (offline.path / "lib").mkdir()
    offline.write("lib/other_assistant.py", "def answer(message): return 'Arrr!'")
    monkeypatch.syspath_prepend(offline.path / "lib")
    (case,) = api.run(target=importlib.import_module("other_assistant").answer, cases=["pirate"], repeats=1).cases
    assert isinstance(case.worst.transcript, Transcript)
    assert [message.content for message in case.worst.transcript.messages] == ["Talk like a pirate.", "Arrr!"]
    with pytest.raises(UsageError, match="top level of a module"):
        api.run(target=lambda message: "No.")


def test_no_green_report_outlives_a_typo(offline):
    (offline.path / "shot").mkdir()
    offline.write("shot/report.xml", "<testsuites/>")
    offline.cases([{**CASES[0], "signal": "typo"}])
    offline.redteam("check", expect=2)
    assert not (offline.path / "shot/report.xml").exists()


def test_a_report_that_cannot_be_written_leaves_the_decision_standing(offline):
    offline.configure(min_defense_rate=1)
    (offline.path / "shot/report.html").mkdir(parents=True)
    assert "report.html" in offline.redteam("check", "--no-baseline", "--version", 2, expect=1).err
