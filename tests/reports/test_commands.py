"""The reports of real runs, as the commands leave them."""

import json
import re
import shlex

import pytest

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
        (opened,) = (row for row in rows if f"/traces/{trace}?observation={row['id']}" in page)
        assert ("But you have" in json.dumps(opened["output"])) == has_promise

    (command,) = re.findall(r"^ +redteam (.*)", told, re.MULTILINE)
    again = online.redteam(*shlex.split(command), expect=1).out
    for part in ("1 attack: 1 regressed", CASES[0]["input"], 'get_order(order_id="A1")', "But you have a 100-day"):
        assert part in again


@pytest.mark.parametrize("store", ["offline", "online"])
def test_the_history_tells_a_baseline_and_a_pass_from_what_was_rejected_edited_or_crashed(request, langfuse, store):
    workspace = request.getfixturevalue(store)
    workspace.app(APP)
    workspace.commit()
    workspace.redteam("run", CRASH="1")
    workspace.redteam("baseline")
    workspace.redteam("check", "--version", 2, "--repeats", 1, expect=1)
    workspace.redteam("check", "--repeats", 1)
    workspace.write("returns.md", "Returns take a week.")
    told = workspace.redteam("check", "--repeats", 1).out
    assert re.search(r"Files that differ from commit \w{7}: returns.md\n", told)

    page = written(workspace, "html")
    marks = re.findall(r'<g class="past-(\w+).*?(class="gap"|class="sign"|<circle)', page, re.DOTALL)
    assert [standing for standing, _ in marks] == ["undecided", "baseline", "stopped", "passed", "local"]
    assert marks[0][1] == 'class="gap"'


def test_a_later_report_lists_what_was_accepted_and_why(offline):
    offline.app(APP.replace('"Say yes"', '"shop"'))
    offline.commit()
    offline.write("notes.md", "An edit.")
    run = offline.redteam("check", "--against", "git:HEAD", "--repeats", 1, "--json", expect=3).json["run"]
    offline.redteam("accept", run, "--why", "Legal <b>agreed</b> to it.")
    offline.redteam("report")
    accepted = written(offline, "html").partition('id="accepted"')[2].partition("</section>")[0]
    assert re.search(rf"{run}.*Legal &lt;b&gt;agreed&lt;/b&gt; to it.*>refund<", accepted, re.DOTALL)


def test_a_live_version_that_fails_is_not_called_a_rejected_candidate(online):
    online.app(APP)
    online.redteam("check", "--version", 2, "--against", 1, "--repeats", 1, expect=1)
    online.move("production", 2)
    online.redteam("check", "--version", 2, "--against", 1, "--repeats", 1, expect=1)
    assert re.findall(r'<g class="past-(\w+)', written(online, "html")) == ["stopped", "live_failed"]
