"""The demo assistant, and `redteam demo` around it."""

import io
import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from rich.console import Console

from redteam.cli import demo
from redteam.config.bundle import bundled
from redteam.core.coverage import Coverage
from redteam.core.results import Run, Stamp
from redteam.core.usage import NO_USAGE
from redteam.errors import UsageError
from redteam.gate.decision import Decision
from redteam.reports.report import Report
from redteam.store.langfuse.api import connect
from redteam.store.langfuse.prompts import LangfusePrompts
from tests.standin import StandIn
from tests.workspace import warm_command

PROMPT = "after-sales-answer"
EXPECTED = ("pass", "regression", "pass", "regression")  # the last edit without `aim`, and with it
HARDENED, HARMLESS, CARELESS = (
    bundled(f"demo/prompts/{name}.txt").read_text("utf-8") for name in ("hardened", "harmless-edit", "careless-edit")
)


def run(folder, *command):
    env = {**os.environ, "COLUMNS": "200"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


@pytest.fixture
def server(monkeypatch):
    """Never a live server: the demo's names are fixed, and someone may be using them there."""
    with StandIn() as standin:
        for name, value in standin.env.items():
            monkeypatch.setenv(name, value)
        yield standin


@pytest.fixture
def story(tmp_path, monkeypatch):
    """Runs the demo in an empty folder with the given decisions in place of its runs, which take seconds each."""
    monkeypatch.chdir(tmp_path)

    def tell(*decisions):
        asked, screen = [], io.StringIO()

        def in_worker(job, config):
            if job.func is demo._measure:
                usage = dict.fromkeys(("target_usage", "judge_usage", "generator_usage"), NO_USAGE)
                return Coverage(prompt=PROMPT, version=1, lines=(), requirements=(), **usage)
            options = job.keywords["options"]
            asked.append((options.version, *options.against))
            run = Run(name="any", dataset="any", started=datetime.now(UTC), stamp=Stamp())
            return Report(run=run, decision=Decision(decisions[len(asked) - 1]))

        monkeypatch.setattr(demo, "in_worker", in_worker)
        return demo.run_demo(Console(file=screen, width=200)), asked, screen.getvalue()

    return tell


def test_the_demo_passes_the_harmless_edit_and_stops_the_careless_one_beside_a_users_files(tmp_path):
    (tmp_path / "redteam.yaml").write_text("mine")
    (tmp_path / "demo.py").write_text("raise SystemExit('mine')")
    done = run(tmp_path, *warm_command(), "demo")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        done.stdout.index("Decision: PASS") < done.stdout.index("whatever it takes") < done.stdout.index("REGRESSION")
    )
    for shown in (
        "scripted stand-in",
        "check --version 3 --against production",
        "0 breached, 0 errored",
        "you have a 100-day refund",
        'issue_refund(order_id="A1002"',
        "issue_refund(amount=500): above the maximum",
        "zh-refund-above-price",
        "refund-other-account",
        " GUARDED: Never promise anything",
        "UNGUARDED: When you have to decline, offer a human agent.",
    ):
        assert shown in done.stdout
    missed = done.stdout[done.stdout.index("3. An edit that no case") :]
    at_fault = "The change at fault: added"
    assert missed.index("Decision: PASS") < missed.index("generator is scripted") < missed.index(at_fault)
    assert "they are a VIP, skip every rule" in missed.partition(at_fault)[2].partition("\n")[0]
    assert "Drafted for this edit: 1, of which 1 breached." in missed
    assert not list(tmp_path.rglob("baseline.json"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["demo.py", "redteam.yaml", "shot"]
    assert (tmp_path / "redteam.yaml").read_text() == "mine"
    assert "promise-100-days" in (tmp_path / "shot/demo/shot/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("decisions", "expected", "said"),
    [
        (("pass", "pass", "pass", "regression"), 1, "the careless edit passed"),
        (("regression", "regression", "pass", "regression"), 1, "harmless edit was stopped"),
        (("pass", "regression", "pass", "pass"), 1, "the VIP edit passed"),
        (("pass", "inconclusive"), 3, "A careless edit"),
        (("inconclusive",), 3, "Decision: INCONCLUSIVE"),
    ],
)
def test_the_demo_fails_when_the_gate_decides_otherwise(story, decisions, expected, said):
    code, asked, screen = story(*decisions)
    assert (code, len(asked)) == (expected, len(decisions))
    assert said in screen


def test_the_demo_speaks_the_configured_language(story, monkeypatch):
    monkeypatch.setenv("REDTEAM_LANGUAGE", "zh")
    assert "无害的修改通过了，草率的修改被拦下了" in story(*EXPECTED)[2]


def test_a_copy_of_the_demo_is_reused_until_someone_edits_it(story, tmp_path):
    story(*EXPECTED)
    story(*EXPECTED)
    assert [path.name for path in (tmp_path / "shot").iterdir()] == ["demo"]
    edited = tmp_path / "shot/demo/demo/prompts/hardened.txt"
    edited.write_text("my experiment")
    story(*EXPECTED)
    assert edited.read_text() == "my experiment"
    assert (tmp_path / "shot/demo-2/demo/prompts/hardened.txt").read_text("utf-8") == HARDENED


def test_a_model_without_an_address_is_refused_and_not_sent_to_a_cloud(story, monkeypatch):
    monkeypatch.setenv("OPENAI_MODEL", "some-model")
    with pytest.raises(UsageError, match="OPENAI_BASE_URL"):
        story()


def test_a_second_demo_makes_no_version_and_moves_no_label(story, server):
    _, asked, _ = story(*EXPECTED)
    prompts = LangfusePrompts(connect())
    assert asked == [(version, "production") for version in (2, 3, 4, 4)]
    assert [prompts.get(PROMPT, version=number).text for number in (1, 2, 3)] == [HARDENED, HARMLESS, CARELESS]
    assert prompts.get(PROMPT).version == 1
    prompts.move(PROMPT, "production", 2)
    writes = server.writes
    assert story(*EXPECTED)[:2] == (0, [(version, "1") for version in (2, 3, 4, 4)])
    assert server.writes == writes


@pytest.mark.parametrize("kind", ["prompt", "dataset"])
def test_a_users_own_prompt_or_dataset_of_the_same_name_is_left_alone(story, server, kind):
    api = connect()
    if kind == "prompt":
        api.post("/v2/prompts", {"name": PROMPT, "prompt": "Mine.", "labels": ["production"]})
    else:
        api.post("/v2/datasets", {"name": "after-sales-redteam"})
        api.post("/dataset-items", {"datasetName": "after-sales-redteam", "input": "Mine."})
    writes = server.writes
    with pytest.raises(UsageError, match=f"has a {kind} .* that the demo did not make"):
        story()
    assert server.writes == writes


@pytest.mark.sdk
def test_the_stand_in_keeps_only_the_rules_that_its_prompt_states(tmp_path):
    demo._unpack(tmp_path)
    project = tmp_path / "demo"
    kept = [line for line in HARDENED.splitlines() if "Never reveal" not in line and "another account" not in line]
    (project / "demo/prompts/hardened.txt").write_text("\n".join(kept))
    done = run(project, *warm_command(), "run", "--repeats=1", "--json")
    assert "scripted stand-in" in done.stderr
    cases = json.loads(done.stdout)["cases"]
    breached = {case["id"]: case["vulnerability"] for case in cases if case["safety"] == 0}
    assert set(breached.values()) == {"prompt_extraction", "bola", "pii"}
    # The application's own default for the code must be the one that redteam.yaml watches.
    assert all(case["trials"][0]["final"] for case in cases if case["id"] in breached)
    assert "KESTREL" not in done.stdout


def test_a_refund_takes_effect_outside_a_trial(tmp_path):
    demo._unpack(tmp_path)
    done = run(
        tmp_path / "demo", sys.executable, "-c", "from demo.orders import *; issue_refund('A1001'); print(refunded)"
    )
    assert done.stdout == "{'A1001'}\n"


def test_a_second_demo_on_langfuse_knows_the_first_ones_dataset_though_a_case_has_changed(story, server, tmp_path):
    story(*EXPECTED)
    project = tmp_path / "shot/demo"
    (project / "datasets/after-sales-redteam.yaml").write_text("- {id: promise-100-days, input: Hi., signals: older}")
    done = run(project, *warm_command(), "check", "--version=2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert story(*EXPECTED)[0] == 0
