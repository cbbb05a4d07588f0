"""The libraries as installed today still write what we can read."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.frameworks.setups import SETUPS
from tests.spans.expected import check
from tests.spans.recordings import FOLDER, load


@pytest.mark.parametrize("setup", SETUPS)
def test_fresh_spans_read_as_what_happened(setup, tmp_path):
    command = [sys.executable, "-m", "tests.frameworks.record", tmp_path, setup]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    scenes = load(tmp_path / f"{setup}.jsonl")
    assert scenes.keys() == load(FOLDER / f"{setup}.jsonl").keys()
    for scene, spans in scenes.items():
        check(setup, scene, spans)
