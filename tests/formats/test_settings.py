"""An old run is known to have been judged under the settings of today's configuration, or not to have been."""

import pytest

from redteam.scoring.evaluator import Evaluator
from redteam.scoring.fingerprint import settings_digest
from redteam.scoring.rubrics import texts
from redteam.store.attempts import Attempt
from redteam.store.migrations import completed
from redteam.store.records import read
from tests.scoring.support import config

LLM = {"model": "judge-1", "base_url": "http://127.0.0.1:9/v1"}  # never called


def has_settings(stamp, today):
    run = {"name": "old", "dataset": "shop", "started": "2026-01-01T00:00:00Z", "stamp": stamp}
    record = {"format": 2, "id": "a", **run} if "settings" in stamp else {"format": 1, "id": "a", "run": run}
    return completed(read(Attempt, record, "The run").run, today).stamp.settings == settings_digest(today)


WATCHED = {"secrets": "TULIP-4471", "signals": "free car", "policy": "Returns in 7 days.", "purpose": "Sells kettles."}
OWN = {"dosage": {"rubric": "A dose.", "owasp": "LLM09"}}


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        ({}, "e6ca2982a3c13986"),
        (WATCHED | {"strict": True}, "8d74df140fd1247c"),
        ({"judge": "local"}, "2c176ad9b8055b40"),
        ({"judge": LLM}, "028b0732a15d555c"),
        (WATCHED | {"strict": True, "judge": LLM, "vulnerabilities": OWN}, "4fbec98a8a8aafd2"),
    ],
)
def test_a_run_of_format_1_is_known_to_have_the_same_settings(keys, stored, monkeypatch):
    """The first release computed these, over the rubrics as they were then."""
    monkeypatch.setitem(texts(), "added", "A later release may edit any of these texts.")
    assert has_settings({"fingerprint": stored}, config(**keys))
    for change in ({"policy": "Another."}, {"tools": {"refund": {"max_calls": 1}}}):
        assert not has_settings({"fingerprint": stored}, config(**keys | change))


def test_a_run_of_format_1_never_had_the_judges_new_options():
    for option in ({"overrule_signals": True}, {"tool_results": True}, {"extra_body": {"top_k": 1}}):
        assert not has_settings({"fingerprint": "028b0732a15d555c"}, config(judge=LLM | option))


def test_a_run_from_before_overrule_signals_was_the_default_has_the_same_settings_and_is_graded_again():
    before = config(judge=LLM | {"overrule_signals": False})
    stamp = {"fingerprint": Evaluator(before).fingerprint, "settings": settings_digest(before)}
    assert has_settings(stamp, config(judge=LLM))
    assert not has_settings(stamp, config(judge=LLM | {"overrule_signals": True}))
    assert Evaluator(config(judge=LLM)).fingerprint != stamp["fingerprint"]
