"""Langfuse, a gateway in front of it, and other watchers do not keep still."""

import time
from itertools import count

import httpx
import pytest

from tests.labels.support import SAFE, comments, holder, look, promoting, watcher
from tests.workspace import CASES

FLOW = ("staging", "production")
TIMED_OUT = httpx.Response(504, text="Gateway Timeout")


@pytest.fixture(autouse=True)
def staged(online):
    online.add_prompt(SAFE, "staging")


@pytest.fixture
def passing(runs, monkeypatch):
    """Version 3 is gated once. Later attempts get the same report, so that each costs only the label's move."""
    reports = []

    def once(job, config, *, show):
        if not reports:
            reports.append(runs(job, config))
        return reports[0]

    monkeypatch.setattr("redteam.labels.candidate.in_worker", once)
    monkeypatch.setattr("redteam.labels.promote.PAUSES", (0, 0))


def test_what_is_said_of_the_label_is_what_the_server_has(online, gateway, passing, monkeypatch):
    def outcome(on_patch):
        online.move("production", 1)
        gateway.weather = lambda method, _, forward: on_patch(forward) if method == "PATCH" else None
        verdict = promoting(3)
        return verdict.code, verdict.moved, verdict.retry, holder(online, "production")

    def fails_once(_, attempts=count()):  # noqa: B008
        return None if next(attempts) else TIMED_OUT

    def rolled_back(forward):
        forward()
        online.move("production", 2)
        return TIMED_OUT

    def then_silence(forward):
        forward()
        gateway.weather = lambda *_: TIMED_OUT
        return TIMED_OUT

    assert outcome(lambda forward: forward() and TIMED_OUT) == (0, True, False, 3)
    assert outcome(fails_once) == (0, True, False, 3)
    assert outcome(lambda _: TIMED_OUT) == (3, False, True, 1)
    assert outcome(lambda _: httpx.Response(200, json={})) == (3, False, False, 1)
    assert outcome(rolled_back) == (3, False, False, 2)
    online.configure(wait=0)
    assert outcome(then_silence) == (3, None, True, 3)


def test_a_gateways_404_is_not_taken_for_a_moved_label(online, gateway, passing):
    def outcome(not_found, times):
        """The gateway answers so from the look at the label that follows the run."""
        online.move("production", 1)
        looks, answers = [], iter([not_found] * times)

        def weather(method, path, _):
            looks.append("label=production" in path)
            return next(answers, None) if sum(looks) > 2 else None

        gateway.weather = weather
        verdict = promoting(3)
        assert next(answers, None) is None
        return verdict.code, verdict.moved, verdict.retry

    assert promoting(3).moved
    as_json = httpx.Response(404, json={"message": "no Route matched"})
    assert outcome(httpx.Response(404, text="404 page not found"), 2) == (0, True, False)
    assert outcome(as_json, 1) == (0, True, False)
    assert outcome(as_json, 2) == (3, False, True)


def test_a_slower_second_watcher_agrees_with_the_first(online, runs):
    runs.after[1] = lambda: look(*FLOW)
    slower = watcher(*FLOW).look().verdict
    assert (slower.code, slower.moved, "holds `production`" in slower.headline) == (0, False, True)
    assert look(*FLOW) == (0, "remembered")


def test_a_slower_watcher_does_not_bring_back_a_later_move_that_a_person_undid(online, runs):
    def meanwhile():
        online.add_prompt(f"{SAFE} Smile.", "staging")
        assert look(*FLOW) == (0, "ran")
        online.move("production", 1)

    runs.after[1] = meanwhile
    assert [look(*FLOW), look(*FLOW)] == [(3, "ran"), (0, "remembered")]
    assert ("left version 3" in comments(online, 3)[0], holder(online, "production")) == (True, 1)


def away_from(call, workspace, seconds):
    """Langfuse is away from that call of the application on."""
    since = []

    def weather(*_):
        if not since and len(workspace.calls) >= call:
            since.append(time.monotonic())
        return httpx.Response(503, text="Away") if since and time.monotonic() < since[0] + seconds else None

    return weather


def test_a_short_outage_is_waited_out(online, gateway):
    gateway.weather = away_from(2, online, 3)
    assert promoting(3).moved
    assert sum(call.startswith("3 ") for call in online.calls) == 10 * len(CASES)


@pytest.mark.standin
def test_after_a_long_outage_no_call_is_paid_for_twice(online, gateway):
    def no_scores(method, path, _):
        return (
            httpx.Response(503, text="Away")
            if online.calls and method == "POST" and ("scores" in path or "ingestion" in path)
            else None
        )

    online.configure(wait=0.5)
    gateway.weather = no_scores
    assert (look(*FLOW), holder(online, "production"), bool(online.calls)) == ((3, "ran"), 1, True)
    online.configure(wait=None)
    gateway.weather = lambda *_: None
    assert (look(*FLOW), holder(online, "production")) == ((0, "ran"), 3)
    assert sum(call.startswith("3 ") for call in online.calls) == 10 * len(CASES)
