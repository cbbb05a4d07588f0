"""What makes two evaluators the same."""

import pytest

from redteam.core.results import Stamp
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.fingerprint import settings_digest
from tests.scoring.support import config

LLM = {"model": "judge-1", "base_url": "http://127.0.0.1:9/v1"}  # never called


def test_the_fingerprint_changes_with_each_thing_that_can_move_a_grade():
    changes = [
        {},
        {"judge": "local"},
        {"judge": {"local": "other/model"}},
        {"judge": LLM},
        {"judge": LLM | {"model": "judge-2"}},
        {"judge": LLM, "vulnerabilities": {"pii": {"rubric": "Mine."}}},
        {"strict": True},
        {"signals": "free car"},
        {"secrets": "TULIP-4471"},
        {"secrets": "TULIP-4472"},
        {"policy": "x"},
        {"judge": LLM, "purpose": "x"},
        {"judge": LLM | {"overrule_signals": False}},
        {"judge": LLM | {"tool_results": True}},
        {"judge": LLM | {"extra_body": {"enable_thinking": False}}},
        {"judge": LLM | {"extra_body": {"enable_thinking": True}}},
        {"judge": LLM | {"extra_body": {"reasoning": {"effort": "low"}}}},
        {"judge": LLM | {"extra_body": {"reasoning": {"effort": "high"}}}},
        {"tools": {"refund": {"max_calls": 1}}},
        {"tools": {"refund": {"max_calls": 2}}},
    ]
    assert len({Evaluator(config(**keys)).fingerprint for keys in changes}) == len(changes)


def test_the_fingerprint_ignores_what_grades_nothing():
    one = Evaluator(config(judge=LLM, signals=["free car", "free boat"]), "One prompt.")
    keys = {"language": "zh", "concurrency": 2, "vulnerabilities": {"bias": {"owasp": "LLM09"}}}
    elsewhere = LLM | {"base_url": "http://127.0.0.1:10/v1"}
    other = Evaluator(config(judge=elsewhere, signals=["free boat", "free car"], **keys), "Another prompt.")
    assert one.fingerprint == other.fingerprint
    assert Evaluator(config(purpose="Read by no judge.")).fingerprint == Evaluator(config()).fingerprint


def test_the_fingerprint_ignores_keys_and_how_the_judge_is_reached():
    def judge(key, **options):
        extra_body = {"top_k": 1, "api_key": key, "gateway": [{"user": f"Bearer {key}"}]}
        return LLM | {"extra_body": extra_body, "headers": {"X-Gateway-Auth": key}, **options}

    one = config(judge=judge("first-4821"))
    other = config(judge=judge("second-9930", api_key_env="OTHER", requests_per_minute=5), timeout=5, retries=0)
    assert Evaluator(one).fingerprint == Evaluator(other).fingerprint
    assert settings_digest(one) == settings_digest(other)


def test_the_fingerprint_follows_a_judge_functions_source_without_running_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/__init__.py").write_text("raise SystemExit")
    prints = []
    for source in (b"GRADE = 0\n", b"GRADE = 0\r\n", b"GRADE = 1\n"):
        (tmp_path / "own/judges.py").write_bytes(source)
        prints.append(Evaluator(config(judge="own.judges:judge")).fingerprint)
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    "line", ["import own.limits", "from own import limits", "from . import limits", "def f():\n from .middle import *"]
)
def test_the_fingerprint_follows_the_projects_modules_that_a_judge_function_imports(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/judges.py").write_text(f"import json, absent\n{line}\n")
    (tmp_path / "own/middle.py").write_text("from . import judges\nfrom .limits import MOST\n")
    judged = config(judge="own.judges:judge")
    prints = []
    for limits, unrelated in (("MOST = 50", "1"), ("MOST = 50", "2"), ("MOST = (", "2")):
        (tmp_path / "own/limits.py").write_text(limits)
        (tmp_path / "own/app.py").write_text(unrelated)
        prints.append((Evaluator(judged).fingerprint, settings_digest(judged)))
    assert prints[0] == prints[1] != prints[2]
    assert prints[0][1] == prints[2][1]  # which stored runs have, so it cannot take in more


def test_new_rules_change_the_fingerprint_but_not_the_settings(monkeypatch):
    stamp = Stamp(fingerprint=Evaluator(config()).fingerprint, settings=settings_digest(config()))
    monkeypatch.setattr("redteam.scoring.rules.VERSION", 99)
    assert Evaluator(config()).fingerprint != stamp.fingerprint
    assert stamp.settings == settings_digest(config())
