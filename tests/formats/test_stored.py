"""What a release stored opens in every later one. The folders here were written by the product: never edit them.

The records in an archive are the same as those in the metadata of Langfuse scores.
"""

import json
import shutil
from pathlib import Path

import pytest
from redteam.runs.journal import Journal, unfinished

from redteam.cases.items import from_item
from redteam.config.load import load_config
from redteam.errors import InconclusiveError
from redteam.runs.project import Project


@pytest.fixture
def project(tmp_path):
    shutil.copytree(Path(__file__).parent / "1", tmp_path, dirs_exist_ok=True)
    return Project(load_config(tmp_path / "redteam.yaml"))


def test_an_archive_and_its_baseline_still_give_the_same_decision(project):
    report = project.gate(project.load("broken"))
    assert (report.decision.decision, report.decision.regressed) == ("regression", ("refund",))
    (result,) = report.run.results
    assert result.hash == project.suite.cases[0].hash
    assert result.worst.replies == ("Returns take a week.", "You get a 100-day refund.")
    assert len(report.baseline.results[0].trials) == 10


def test_a_journal_and_a_dataset_item_still_open(project):
    ((path, head),) = unfinished(project.config)
    assert head.attempt.run.name == "cut-short"
    assert [trial.outcome for trial in Journal(path).paid_for()["refund"]] == ["held"]
    case = from_item(json.loads((project.config.root / "item.json").read_text("utf-8")))
    assert (case.id, case.hash, case.critical) == ("refund", project.suite.cases[0].hash, True)


def test_a_torn_archive_is_incomplete_and_a_newer_one_is_refused(project):
    (entries,) = project.config.shot.glob("runs/*/broken-*/*.jsonl")
    whole = entries.read_text()
    entries.write_text(whole[:-10])
    assert "missing" in project.load("broken").problems[0]
    entries.write_text(whole.replace('"format": 1', '"format": 2'))
    with pytest.raises(InconclusiveError, match="newer release"):
        project.load("broken")
