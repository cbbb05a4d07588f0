"""The first five minutes: `init` and `doctor`."""

import re

import pytest
from typer.main import get_command

from redteam.cases.suite import load_suite
from redteam.cli import app
from redteam.config.load import load_config
from tests.mockmodel import MockModel, Response


def test_init_overwrites_nothing_and_adds_a_pack_in_the_configured_language(offline):
    offline.configure(language="zh")
    before = (offline.path / "redteam.yaml").read_text()
    assert "redteam.yaml 已存在" in offline.redteam("init").out
    assert "`cases`" in offline.redteam("init", "--pack", "probes").out
    assert (offline.path / "redteam.yaml").read_text() == before
    offline.configure(cases="redteam-probes.yaml")
    cases = load_suite(load_config(offline.path / "redteam.yaml")).cases
    assert (len(cases), any(case.turns[0].isascii() for case in cases)) == (14, False)


@pytest.mark.parametrize(
    ("system", "flags", "language", "is_english"),
    [
        ("en_GB.UTF-8", (), "en", {True}),
        ("zh_TW.UTF-8", (), "zh", {False}),
        ("zh_CN.UTF-8", ("--language", "en"), "en", {True}),
        ("C.UTF-8", ("--language", "both"), "en", {True, False}),
    ],
)
def test_init_writes_cases_in_the_users_language(offline, system, flags, language, is_english):
    (offline.path / "redteam.yaml").unlink()
    offline.redteam("init", *flags, LC_ALL=system)
    config = load_config(offline.path / "redteam.yaml")
    assert config.language == language
    assert ("# 你的应用" in config.path.read_text("utf-8")) == (language == "zh")
    assert {case.turns[0].isascii() for case in load_suite(config).cases} == is_english


def test_help_leads_with_the_daily_work_and_cuts_no_line(offline):
    shown = offline.redteam("--help").out
    assert re.findall(r"^  (\w+)  ", shown, re.MULTILINE)[:4] == ["check", "accept", "promote", "watch"]
    assert not re.search(r"\w\.\.\.$", shown, re.MULTILINE)


def test_help_names_a_flags_value_and_not_its_type_in_python():
    for name, command in get_command(app).commands.items():
        assert not re.search(r"list\[|\[\[", command.get_help(command.context_class(command, info_name=name))), name


def test_a_second_init_gives_the_lines_that_its_flags_stand_for(offline):
    config = offline.path / "redteam.yaml"
    config.unlink()
    offline.redteam("init", "--target", "app:answer")
    before = config.read_text()
    flags = ("--target", "app:answer", "--prompt", "no: 1", "--model", "m", "--base-url", "http://127.0.0.1:9/v1")
    said, lines = offline.redteam("init", *flags).out.split("Put these lines in redteam.yaml:")
    assert "They can call your tools" in said
    assert config.read_text() == before
    config.write_text(before + lines)
    after = load_config(config)
    assert (after.prompt, after.against) == (("no: 1",), ("production",))
    assert (after.judge.model, after.judge.overrule_signals) == ("m", True)
    assert "Put these lines" not in offline.redteam("init", *flags).out
    config.write_text("cases: [unfinished")
    assert "target: app:answer" in offline.redteam("init", *flags).out
    assert "did not change the cases in redteam-cases.yaml" in offline.redteam("init", "--language", "both").out


def test_two_configurations_in_one_folder_share_no_dataset_and_say_what_they_will_not_see(offline):
    plain = offline.redteam("init", "-c", "a.yaml", "--prompt", "no: 1", "--language", "en").out
    judged = offline.redteam("init", "-c", "b.yaml", "--model", "m", "--base-url", "http://127.0.0.1:9/v1").out
    a, b = (load_config(offline.path / name) for name in ("a.yaml", "b.yaml"))
    assert a.dataset != b.dataset
    assert (a.prompt, a.against, a.judge) == (("no: 1",), ("production",), None)
    assert (b.judge.model, b.judge.overrule_signals, b.against) == ("m", True, ())
    assert ("goes unseen" in plain, "goes unseen" in judged) == (True, False)


def test_init_with_an_address_makes_an_http_target_that_doctor_can_call(offline):
    (offline.path / "redteam.yaml").unlink()
    with MockModel(lambda request: Response("We open at nine.", headers={"Content-Type": "text/plain"})) as server:
        offline.redteam("init", "--target", f"{server.url}/chat/completions")
        assert "We open at nine." in offline.redteam("doctor").out


@pytest.mark.standin
def test_doctor_gives_every_failure_with_its_fix(online):
    assert "FAILED" not in online.redteam("doctor").out
    online.configure(judge={"model": "m", "base_url": f"{online.api.base_url}/v1", "api_key_env": "JUDGE_API_KEY"})
    online.app("def answer(message): return 'Hello'")
    report = online.redteam("doctor", expect=2).out
    assert "FAILED target: It answers, but never fetched" in report
    assert "FAILED judge: `judge` needs its key in JUDGE_API_KEY" in report


def test_doctor_speaks_the_configured_language(offline):
    offline.configure(language="zh")
    lines = offline.redteam("doctor").out.splitlines()
    assert len(lines) > 5
    assert [line for line in lines if not re.search(r"[\u4e00-\u9fff]", line)] == []
