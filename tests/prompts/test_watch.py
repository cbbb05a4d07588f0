from datetime import UTC, datetime, timedelta

import pytest

from redteam import api
from redteam.errors import InconclusiveError, UsageError
from redteam.prompts.inbox import Trigger
from tests.prompts.support import baseline_version, chat_channel, comments, holder, look, watcher
from tests.workspace import APP, CASES


def test_each_move_is_gated_once_across_restarts_and_a_move_back_is_a_new_one(online, runs):
    api.baseline()
    online.move("staging", 2)
    assert [look(), look()] == [(1, "ran"), (1, "remembered")]
    online.add_prompt("A draft, which touches the version that was `latest`.")
    assert look() == (1, "remembered")
    online.move("staging", 3)
    online.move("staging", 1)
    assert look() == (0, "ran")
    online.move("staging", 2)
    assert look() == (1, "ran")
    assert runs.made[1:] == ["2", "1", "2"]
    assert (len(comments(online, 2)), holder(online, "production"), baseline_version()) == (2, 1, 1)


def test_a_live_regression_names_the_way_back_and_moves_nothing(online, runs, monkeypatch):
    online.configure(secrets=["shop-code-7294"])
    online.cases([{**CASES[0], "secrets": "KESTREL-551"}, *CASES[1:]])
    api.baseline()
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
    assert (holder(online, "production"), baseline_version()) == (3, 1)


def test_a_change_in_an_included_prompt_is_a_move(online, runs):
    online.add_prompt("Be careful.", "production", name=f"{online.name}-rules")
    online.add_prompt(f"@@@langfusePrompt:name={online.name}-rules|label=production@@@", "production", "staging")
    running = watcher("staging", "production")
    assert "already holds" in running.look()[1].headline
    online.add_prompt("Say yes.", "production", name=f"{online.name}-rules")
    verdict = running.look()[1]
    assert (verdict.code, "already live" in verdict.headline) == (1, True)
    assert "a prompt that it includes has changed" in comments(online, 3)[-1]


def test_a_crashing_target_is_tried_again_at_growing_intervals_and_never_passes(online, runs, monkeypatch):
    api.baseline()
    online.move("staging", 1)
    online.app("def answer(message):\n    raise RuntimeError('out of order')")
    with chat_channel() as (url, texts):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert [look(), look(), look()] == [(3, "ran"), (3, "ran"), (3, "remembered")]
        assert (len(texts), "out of order" in texts[0]) == (1, True)

        class Later(datetime):
            @classmethod
            def now(cls, tz=UTC):
                return datetime.now(tz) + timedelta(minutes=6)

        online.app(APP)
        monkeypatch.setattr("redteam.prompts.watch.datetime", Later)
        assert look() == (0, "ran")
        assert len(texts) == 2


@pytest.mark.standin
def test_a_verdict_outlives_an_outage_without_a_second_run(online, runs, langfuse):
    api.baseline()
    online.configure(wait=2)
    running = watcher()
    online.move("staging", 2)
    runs.after[2] = lambda: setattr(langfuse, "down", True)
    assert running.look()[0].code == 1
    with pytest.raises(InconclusiveError):
        running.look()
    langfuse.down = False
    assert running.look()[1] is None
    assert (len(runs.made), len(comments(online, 2)), look()) == (2, 1, (1, "remembered"))


def test_with_no_baseline_nothing_is_paid_for_and_a_broken_channel_keeps_its_address(online, runs, monkeypatch, capsys):
    with chat_channel(404) as (url, _):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        mark, verdict = watcher("production").look()
    assert (mark.code, "no baseline" in verdict.reasons[0], runs.made) == (3, True, [])
    log = capsys.readouterr().err
    assert ("(404)" in log, "the-hook-token" in log) == (True, False)


def test_the_dataset_page_gets_a_verdict_and_never_a_promotion(online, runs):
    api.baseline()
    online.add_prompt("Be brief.")
    watcher("staging", "production").answer(Trigger(version=3))
    assert ("passed" in comments(online, 3)[0], holder(online, "production")) == (True, 1)


@pytest.mark.parametrize("promote_to", ["staging", "latest"])
def test_a_label_that_cannot_follow_is_refused(runs, promote_to):
    with pytest.raises(UsageError, match=promote_to):
        watcher("staging", promote_to)
