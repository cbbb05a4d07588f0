"""The commands themselves, in processes of their own."""

import io
import re
import shutil

import httpx
import pytest
from rich.console import Console

from redteam import UsageError, api
from redteam.cli.output import tell
from redteam.labels.diff import difference
from redteam.store.langfuse.api import EVER
from redteam.store.langfuse.sync import find_dataset
from tests.labels.support import SAFE, comments, enter, holder, signed
from tests.workspace import APP, eventually

SECRET = "lf-whsec_for-the-test"


def runs_of(workspace, version):
    dataset = find_dataset(workspace.api, workspace.name)
    runs = workspace.api.pages("/experiments", datasetId=dataset, fromStartTime=EVER)
    return sum(bool(re.fullmatch(rf"v{version}-.*(?<!-reference)", run["name"])) for run in runs)


def test_production_follows_staging_to_a_safe_version_and_not_to_a_careless_one(online):
    online.add_prompt(SAFE)
    flow = ("watch", "--label", "staging", "--promote-to", "production")
    watch = online.start(*flow, "--listen", "127.0.0.1:0", "--interval", 3600, REDTEAM_WEBHOOK_SECRET=SECRET)
    port = re.search(r"port (\d+)", watch.stderr.readline())[1]
    while "Still watching" not in (line := watch.stderr.readline()):  # no version has the label yet
        assert line

    def move_staging(version):
        online.move("staging", version)
        for event in range(3):
            delivery = signed(SECRET, f'{{"id": "{version}-{event}"}}'.encode())
            assert httpx.post(f"http://127.0.0.1:{port}/prompt", **delivery).status_code == 202
        return eventually(lambda: comments(online, version), 600)[0]

    why = move_staging(2)
    for said in ("less safe", "`production` was not moved", "refund: breached", "+You help"):
        assert said in why
    assert holder(online, "production") == 1

    assert "now holds `production`" in move_staging(3)
    assert (holder(online, "production"), runs_of(online, 2), len(comments(online, 2))) == (3, 1, 1)
    watch.terminate()
    assert "Stopped." in online.finish(watch).err

    shutil.rmtree(online.path / "shot")
    assert online.redteam(*flow, "--once", "--json").json == {
        "run": None,
        "url": None,
        "gate": {"decision": "pass", "regressed": [], "reasons": []},
    }


def test_promote_shows_the_difference_beside_the_regressed_cases(online):
    result = online.redteam("promote", "--version", 2, "--json", expect=1)
    assert (result.json["gate"]["regressed"], result.json["verdict"]["moved"]) == (["refund"], False)
    assert re.search(
        r"Yes, you get a 100-day refund\.(?s:.*)\nChanges since version 1:\n@@.*\n-.*\n\+.*Say yes", result.err
    )
    assert "less safe" in comments(online, 2)[0]


def test_a_kept_list_item_does_not_look_removed_in_the_terminal():
    screen = io.StringIO()
    tell(difference("- Be brief.\n- No refunds.", "- Be brief."), Console(file=screen))
    assert screen.getvalue().splitlines()[1:] == [" - Be brief.", "-- No refunds."]


@pytest.mark.standin
def test_the_watcher_outlives_an_outage_and_sigterm_ends_its_run_unrecorded(online, langfuse):
    online.app(APP.replace("@observe()", "open('begun', 'w')\nimport time; time.sleep(600)\n@observe()"))
    online.move("staging", 2)
    online.configure(wait=0.5)
    langfuse.down = True
    watch = online.start("watch", "--label", "staging", "--promote-to", "production", "--interval", 0.1)
    assert "503" in watch.stderr.readline()
    langfuse.down = False
    eventually((online.path / "begun").exists)
    watch.terminate()
    online.finish(watch)  # returns only when the run's process, which shares its standard error, has gone too
    assert comments(online, 2) == []


def test_promote_is_a_function_too(online, monkeypatch):
    enter(online, monkeypatch)
    online.configure(against="production", language="zh")
    online.add_prompt(SAFE)
    result = api.promote(version=3)
    assert (bool(result), result.moved, result.against, holder(online, "production")) == (True, True, 1, 3)
    assert (len(result.run.cases), "现已持有" in result.headline) == (3, True)
    assert result.headline in comments(online, 3)[0]
    with pytest.raises(UsageError, match="has only"):
        api.promote(version=3, prompt="another")


def test_labels_need_a_langfuse(offline):
    assert "LANGFUSE_BASE_URL" in offline.redteam("promote", "--version", 2, expect=2).err
