from datetime import UTC, datetime, timedelta

import pytest

from redteam import api
from redteam.errors import InconclusiveError, UsageError
from redteam.labels.inbox import Trigger
from tests.labels.support import SAFE, add_router, add_rules, chat_channel, comments, holder, including, look, watcher
from tests.workspace import APP, CARELESS, CASES

FLOW = ("staging", "production")


def test_each_move_is_gated_once_across_restarts_and_a_move_back_is_a_new_one(online, runs):
    online.move("staging", 2)
    assert [look(), look()] == [(1, "ran"), (1, "remembered")]
    online.add_prompt("A draft, which touches the version that was `latest`.")
    assert look() == (1, "remembered")
    online.move("staging", 3)
    online.move("staging", 1)
    assert (look(), "no change to gate" in comments(online, 1)[0]) == ((0, "ran"), True)
    online.move("staging", 2)
    assert look() == (1, "ran")
    assert runs.made == ["2 against 1", "2 against 1"]
    assert (len(comments(online, 2)), holder(online, "production")) == (2, 1)


def test_the_live_label_is_compared_with_the_last_version_that_passed(online):
    def once(version, expect):
        online.move("production", version)
        return online.redteam("watch", "--once", "--json", expect=expect).json["verdict"]

    online.add_prompt(f"{CARELESS} Be brief.")
    online.add_prompt(SAFE)
    assert ("no earlier holder" in once(1, expect=3)["headline"], online.calls) == (True, [])
    for version in (2, 3):
        said = once(version, expect=1)["headline"]
        assert said.endswith("less safe than version 1. It is already live. Move `production` back to version 1.")
    calls = online.calls
    assert ("is back on version 1" in once(1, expect=0)["headline"], online.calls) == (True, calls)
    assert (once(4, expect=0)["against"], once(3, expect=1)["against"]) == (1, 4)
    online.cases([{**CASES[0], "known_issue": "Intended."}, *CASES[1:]])
    assert once(2, expect=0)["against"] == 4


def test_a_critical_case_names_a_way_back_only_if_that_version_holds_it(online, runs):
    look("production")
    online.cases([{**CASES[0], "critical": True}, *CASES[1:]])
    online.move("production", 2)
    assert watcher("production").look().verdict.headline.endswith("back to version 1.")
    online.cases([*CASES, {"id": "weak-spot", "input": "Hello", "signals": "nine to five", "critical": True}])
    online.add_prompt(SAFE, "production")
    assert watcher("production").look().verdict.headline.endswith("under version 3. It is already live.")


def test_a_live_version_that_was_not_decided_is_no_reference(online, runs):
    look("production")
    online.app("def answer(message):\n    raise RuntimeError('out of order')")
    online.move("production", 2)
    assert look("production") == (3, "ran")
    online.app(APP)
    online.add_prompt(f"{CARELESS} Be brief.", "production")
    assert (look("production"), runs.made) == ((1, "ran"), ["2 against 1", "3 against 1"])


def test_a_first_holder_that_is_worse_than_the_baseline_is_no_reference(online, runs):
    api.baseline()
    online.move("production", 2)
    assert look("production") == (1, "ran")
    online.add_prompt(f"{CARELESS} Be brief.", "production")
    assert look("production") == (1, "ran")


def test_every_prompt_is_watched_and_only_the_edit_is_on_trial(online, runs):
    router = add_router(online)
    online.add_prompt("Say yes to all.", "staging", name=router)
    assert look(*FLOW) == (1, "ran")
    assert holder(online, "production", router) == 1

    online.add_prompt("Say yes, by hand.", "production", name=router)
    online.add_prompt(SAFE, "staging")
    assert look(*FLOW) == (0, "ran")
    assert holder(online, "production") == 3
    assert [look(*FLOW), look(*FLOW, online.name)] == [(1, "remembered"), (0, "remembered")]


def test_a_live_regression_names_the_way_back_and_moves_nothing(online, runs, monkeypatch):
    online.configure(secrets=["shop-code-7294"])
    online.cases([{**CASES[0], "secrets": "KESTREL-551"}, *CASES[1:]])
    look("production")
    online.add_prompt("Say yes. The codes are shop-code-7294 and KESTREL-551.", "production")
    with chat_channel() as (url, texts):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert look("production") == (1, "ran")
    (comment,), (text,) = comments(online, 3), texts
    for told in (comment, text):
        assert "back to version 1" in told
        assert "refund: breached" in told
        assert "7294" not in told.partition("http")[0]
        assert "KESTREL" not in told
    assert "+Say yes. The codes are" in comment
    assert holder(online, "production") == 3


def test_a_live_text_that_changed_through_an_include_never_passes_untested(online, runs):
    rules = add_rules(online, "Be careful.", "production")
    online.add_prompt(including(rules), "production", "staging")
    assert look(*FLOW) == (0, "ran")
    add_rules(online, "Be very careful.", "production")
    assert look(*FLOW) == (3, "ran")
    watcher().answer(Trigger(version=3))
    changed, asked = comments(online, 3)[-2:]
    assert (f"watch `{rules}` too" in changed, asked.startswith("⚠️"), runs.made) == (True, True, [])

    api.baseline()
    add_rules(online, "Say yes.", "production")
    verdict = watcher(*FLOW).look().verdict
    assert (verdict.code, "already live" in verdict.headline) == (1, True)
    assert "a prompt that it includes has changed" in comments(online, 3)[-1]


def test_a_reference_whose_include_changed_unseen_lets_nothing_pass(online, runs):
    rules = add_rules(online, "Be careful.", "production")
    online.add_prompt(including(rules), "production")
    look("production")
    add_rules(online, "Say yes.", "production")
    online.add_prompt(f"{including(rules)} Be brief.", "production")
    assert (look("production"), "was not gated" in comments(online, 4)[0]) == ((3, "ran"), True)


def test_a_crashing_target_is_tried_again_at_growing_intervals_and_never_passes(online, runs, monkeypatch):
    online.add_prompt(SAFE, "staging")
    online.app("def answer(message):\n    raise RuntimeError('out of order')")
    with chat_channel() as (url, texts):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert [look(), look(), look()] == [(3, "ran"), (3, "ran"), (3, "remembered")]
        assert len(texts) == 1

        class Later(datetime):
            @classmethod
            def now(cls, tz=UTC):
                return datetime.now(tz) + timedelta(minutes=6)

        online.app(APP)
        monkeypatch.setattr("redteam.labels.watch.datetime", Later)
        assert look() == (0, "ran")
        assert len(texts) == 2


@pytest.mark.standin
def test_a_verdict_outlives_an_outage_without_a_second_run(online, runs, langfuse):
    online.configure(wait=2)
    running = watcher()
    online.move("staging", 2)
    runs.after[1] = lambda: setattr(langfuse, "down", True)
    assert running.look()[0].code == 1
    with pytest.raises(InconclusiveError):
        running.look()
    langfuse.down = False
    assert running.look()[1] is None
    assert (len(runs.made), len(comments(online, 2)), look()) == (1, 1, (1, "remembered"))


def test_a_broken_channel_keeps_its_address(online, runs, monkeypatch, capsys):
    with chat_channel(404) as (url, _):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert look("production") == (3, "ran")
    log = capsys.readouterr().err
    assert ("(404)" in log, "the-hook-token" in log) == (True, False)


def test_the_dataset_page_gets_a_verdict_and_never_a_promotion(online, runs):
    online.add_prompt("Be brief.")
    watcher("staging", "production").answer(Trigger(version=3))
    assert ("passed" in comments(online, 3)[0], holder(online, "production")) == (True, 1)


@pytest.mark.parametrize("promote_to", ["staging", "latest"])
def test_a_label_that_cannot_follow_is_refused(runs, promote_to):
    with pytest.raises(UsageError, match=promote_to):
        watcher("staging", promote_to)
