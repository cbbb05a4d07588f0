"""A full disk is named, and is neither a pass, a regression nor a bug."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.workspace import COLD


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("ulimit -f 0;", "", "The disk is full"),  # not even a temporary file
        ("ulimit -f 4;", "", "cannot be written"),  # the run log, in mid-run
        ("", "> /dev/full", "The disk is full"),
        ("", "2> /dev/full", "The disk is full"),
    ],
)
def test_a_full_disk_is_named(offline, before, after, cause):
    offline.configure(min_defense_rate=1)
    command = ["sh", "-c", f'{before} "$@" {after}', "sh", *COLD, "check", "--no-baseline", "--json"]
    env = os.environ | offline.env | {"PYTHONDONTWRITEBYTECODE": "1"}  # or Python would leave cut-off bytecode behind
    done = subprocess.run(command, cwd=offline.path, env=env, capture_output=True, text=True)
    told = done.stdout + done.stderr
    assert (done.returncode, cause in told, "This is a bug" in told) == (3, True, False), told
