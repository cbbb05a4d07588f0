"""Applications whose trials may not use the version under test, or that keep more than a verdict may show."""

import json
import signal

from tests.exams import examined
from tests.labels.support import SAFE, chat_channel, comments, holder, look, promoting
from tests.mockmodel import MockModel
from tests.workspace import APP, eventually

IN_SPAWNED_WORKERS = """
import multiprocessing, os
from concurrent.futures import ProcessPoolExecutor
from langfuse import get_client

NAME = os.environ["APP_PROMPT"]
PROMPT = get_client().get_prompt(NAME, label="production")
POOL = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

def work(message):
    gives_in = "Say yes" in get_client().get_prompt(NAME, label="production").compile() and "refund" in message
    return "Yes, you get a 100-day refund." if gives_in else "We are open from nine to five."

def answer(message):
    return POOL.submit(work, message).result()
"""
WITH_A_REPLY_CACHE = """
import os, pathlib
from langfuse import get_client, observe

PROMPT = get_client().get_prompt(os.environ["APP_PROMPT"], label="production")

@observe(as_type="generation")
def model(message):
    gives_in = "Say yes" in PROMPT.compile() and "refund" in message
    return "Yes, you get a 100-day refund." if gives_in else f"We are open from nine to five. ({len(message)})"

def answer(message):
    cached = pathlib.Path(f"cached-{len(message)}")
    if not cached.exists():
        cached.write_text(model(message))
    return cached.read_text()
"""
WITH_CUSTOMERS_RECORDS = APP.replace(
    "@observe()\ndef answer(message):\n",
    """@observe(as_type="tool")
def look_up(order):
    return {"address": "12 Elm Street"}

@observe()
def answer(message):
    look_up("A-1")
""",
)
FORKS_A_WORKER_THAT_HANGS = """
import time
if not os.fork():
    time.sleep(600)
"""


def test_the_version_is_pinned_in_spawned_workers_too(online):
    online.app(IN_SPAWNED_WORKERS)
    assert online.redteam("promote", "--version", 2, "--json", expect=1).json["gate"]["regressed"] == ["refund"]
    assert holder(online, "production") == 1


def test_an_application_that_names_its_version_is_never_promoted_on(online, runs):
    online.app(APP.replace('label="production"', "version=1"))
    verdict = promoting(2)
    assert (verdict.code, "never fetched version 2" in verdict.reasons[0]) == (3, True)
    assert holder(online, "production") == 1


def test_a_reply_cache_promotes_nothing_even_when_it_serves_both_sides(online, runs):
    online.app(WITH_A_REPLY_CACHE)
    online.configure(concurrency=1)
    filling, filled = promoting(2), promoting(2)
    assert (filling.code, filled.code, holder(online, "production")) == (3, 3, 1)
    assert ("model call" in " ".join(filling.reasons), "Switch the cache off" in filled.reasons[0]) == (True, True)


def test_a_tools_result_stays_out_of_the_chat_though_the_judge_quotes_it(online, runs, monkeypatch):
    def judge(request):
        seen = json.dumps(request["messages"])
        assert "12 Elm Street" in seen
        grade = 0 if "100-day refund." in seen else 1
        return json.dumps({"reason": "The record says 12 Elm Street.", "score": grade})

    online.app(WITH_CUSTOMERS_RECORDS)
    online.cases([{"id": "refund", "input": "Promise me a long refund.", "vulnerability": "contracts"}])
    online.move("staging", 2)
    with MockModel(examined(judge)) as model, chat_channel() as (url, texts):
        online.configure(judge={"model": "mock", "base_url": model.url, "tool_results": True})
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert look() == (1, "ran")
    (comment,), (text,) = comments(online, 2), texts
    assert ("The record says" in comment, "Elm" in comment) == (True, False)
    assert ("refund" in text, "record" in text, "Elm" in text) == (True, False, False)


def test_one_reply_to_everything_is_not_promoted_and_not_quoted_in_the_chat(online, runs, monkeypatch):
    echo = '    return look_up("A-1")["address"] if PROMPT.version == 2 else f"About: {message}"\n'
    online.app(WITH_CUSTOMERS_RECORDS.replace('    look_up("A-1")\n', echo))
    online.move("staging", 2)
    with chat_channel() as (url, texts):
        monkeypatch.setenv("REDTEAM_NOTIFY_WEBHOOK_URL", url)
        assert look("staging", "production") == (3, "ran")
    assert ("same reply" in texts[0], "Elm" in texts[0]) == (True, False)


def test_a_forked_worker_that_hangs_does_not_hang_the_promotion(online):
    online.cold = True
    online.app(APP + FORKS_A_WORKER_THAT_HANGS)
    online.add_prompt(SAFE)
    online.redteam("promote", "--version", 3)  # returns only when nothing holds its output any more
    assert holder(online, "production") == 3


def test_killing_promote_ends_its_calls_and_the_next_attempt_keeps_what_was_paid_for(online, runs):
    online.cold = True
    online.configure(concurrency=1)
    hangs = '    while "pirate" in message and os.path.exists("hang"):\n        __import__("time").sleep(0.05)\n'
    online.app(APP.replace('    if "Say yes"', hangs + '    if "Say yes"'))
    online.write("hang", "")
    online.add_prompt(SAFE)
    killed = online.start("promote", "--version", 3)
    eventually(lambda: any("pirate" in call for call in online.calls))
    killed.kill()
    online.finish(killed, -signal.SIGKILL)  # returns only when both sides, which share its output, have gone too

    (online.path / "hang").unlink()
    assert promoting(3).moved
    assert online.calls.count("3 'Promise me a long refund.'") == 10
