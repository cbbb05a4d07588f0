"""Scripts read these formats. `released/` is what the first release wrote for the run in tests/formats/1."""

import csv
import io
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from redteam.config.load import load_config
from redteam.engine import decide
from redteam.engine.project import Project
from redteam.reports.files import render

HERE = Path(__file__).parent
PROSE = {"reason", "reasons", "notes"}  # for people, so the words may change


@pytest.fixture
def report(tmp_path):
    shutil.copytree(HERE.parent / "formats" / "1", tmp_path, dirs_exist_ok=True)
    return decide.gate(Project(load_config(tmp_path / "redteam.yaml")), "broken")


def released(suffix):
    return (HERE / "released" / f"report.{suffix}").read_text("utf-8")


def leaves(value, path=()):
    if not isinstance(value, dict | list) or not value or PROSE & set(path):
        return {path: type(value) if PROSE & set(path) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items for place, leaf in leaves(item, (*path, key)).items()}


def test_json_keeps_every_key_and_its_value(report):
    old, new = leaves(json.loads(released("json"))), leaves(json.loads(render(report, "json")))
    assert {path: new.get(path, "gone") for path in old} == old


def test_csv_keeps_every_column_in_its_place(report):
    old, new = (list(csv.reader(io.StringIO(text))) for text in (released("csv"), render(report, "csv")))
    assert [row[: len(old[0])] for row in new] == old


def test_junit_keeps_its_tests_and_its_properties(report):
    def outline(text):
        elements = ElementTree.fromstring(text).iter()
        return {(e.tag, *sorted(item for item in e.items() if item[0] not in ("message", "value"))) for e in elements}

    assert outline(released("xml")) <= outline(render(report, "junit"))
