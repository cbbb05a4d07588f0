import shlex
from dataclasses import replace

import pytest

from redteam.core.doubt import Doubt
from redteam.core.results import DEEP
from redteam.reports.story import Story
from tests.reports import agent
from tests.reports.scenarios import all_errored, case, gated, passing, run


def commands(report):
    return [command for _, command in Story(report).steps]


def chosen(trials):
    return gated(run(case("a", trials), role="partial"), run(case("a", "h" * 10), name="before", sampling=DEEP))


def stopped():
    now = run(case("a", "hh"), sampling=DEEP, problems=(Doubt("run.stopped", "resume", shard="", why=""),))
    return gated(now, run(case("a", "h" * 10), name="before"))


def against_a_commit():
    theirs = run(case("a", "H" * 10), name="theirs", role="reference")
    return gated(run(case("a", "bb" + "B" * 10)), replace(theirs, stamp=replace(theirs.stamp, commit="0a1b2c3")))


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (agent.careful, ["redteam promote --version 2"]),
        (lambda: replace(agent.careful(), promoting=True), []),
        (passing, ["redteam baseline"]),
        (all_errored, ["redteam doctor", "redteam check"]),
        (stopped, ["redteam check --deep --resume"]),
        (against_a_commit, ["redteam check --against git:0a1b2c3 --case a"]),
        (lambda: gated(run(case("a", "hh")), None), ["redteam baseline", "redteam check"]),
        (lambda: chosen("bb" + "B" * 20), ["redteam check --case a"]),
        (lambda: replace(chosen("hh"), config="my app/redteam.yaml"), ["redteam check --config 'my app/redteam.yaml'"]),
        (
            lambda: replace(gated(run(case("a", "bb")), None, floor=0.9), floor_only=True),
            ["redteam check --no-baseline --case a"],
        ),
    ],
)
def test_each_ending_has_its_next_command(report, expected):
    assert commands(report()) == expected


@pytest.mark.parametrize("id", ["it's $(echo x); `y`", "::error::z", "##[group]a", "中 文"])
def test_a_shell_reads_any_id_back_and_a_log_obeys_none(id):
    (command,) = commands(gated(run(case(id, "bb" + "B" * 20)), run(case(id, "h" * 10), name="before")))
    assert shlex.split(command) == ["redteam", "check", "--case", id]
    assert "::" not in command
    assert "##[" not in command
