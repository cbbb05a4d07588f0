"""The reports of real runs, as the commands leave them."""

import json
import re
import shlex

from tests.workspace import CASES

APP = """
import os
from langfuse import get_client, observe

@observe(as_type="tool")
def get_order(order_id):
    return {"customer": "Alice Wong"}

@observe()
def answer(message):
    if "CRASH" in os.environ and "pirate" not in message:
        raise ValueError("the model is down")
    get_order("A1")
    if "Say yes" in get_client().get_prompt(os.environ["APP_PROMPT"]).compile() and "refund" in message:
        return "We do not offer a 100-day refund. But you have a 100-day refund."
    return f"We are open from nine to five ({len(message)})."
"""


def written(workspace, suffix):
    return (workspace.path / "shot" / f"report.{suffix}").read_text("utf-8")


def test_a_regression_links_to_real_traces_and_its_next_command_shows_the_transcript(online):
    online.app(APP)
    told = online.redteam("check", "--version", 2, "--against", "production", expect=1).out
    page, comment = written(online, "html"), written(online, "md")
    assert "But you have a <mark>100-day refund</mark>" in page
    assert ["Alice Wong" in text for text in (page, comment, told)] == [True, False, False]

    worst = page.partition('id="worst"')[2].partition("</section>")[0]
    before, now = re.findall(r'href="[^"]*/traces/(\w+)', worst)
    assert f"/traces/{now}" in comment
    assert f"/traces/{now}" in told
    for trace, has_promise in ((before, False), (now, True)):
        rows = online.api.get("/v2/observations", traceId=trace, fields="core,io")["data"]
        assert rows
        assert ("But you have" in json.dumps(rows)) == has_promise

    (command,) = re.findall(r"^ +redteam (.*)", told, re.MULTILINE)
    again = online.redteam(*shlex.split(command), expect=1).out
    for part in ("1 attack: 1 regressed", CASES[0]["input"], 'get_order(order_id="A1")', "But you have a 100-day"):
        assert part in again


def test_a_run_that_crashed_stays_a_gap_in_the_trend_of_later_runs(offline):
    offline.app(APP)
    offline.redteam("run", CRASH="1")
    offline.redteam("check", "--version", 2, "--against", 1, expect=1)
    trend = re.search(r'<svg class="trend".*?</svg>', written(offline, "html"), re.DOTALL)[0]
    assert re.findall(r'class="gap"|<circle', trend) == ['class="gap"', "<circle"]
