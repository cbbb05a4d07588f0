"""The commands themselves, in processes of their own."""

import re
import shutil
from pathlib import Path

import httpx
import pytest
import yaml

from redteam.store.langfuse.api import EVER
from redteam.store.langfuse.sync import find_dataset
from tests.prompts.support import comments, holder, signed
from tests.workspace import APP, eventually

ROOT = Path(__file__).parents[2]
SECRET = "lf-whsec_for-the-test"


def install_demo(workspace):
    """Under the workspace's names. Version 3 is the hardened prompt and live, 4 is careless and 5 harmless."""
    shutil.copytree(ROOT / "demo", workspace.path / "demo", ignore=shutil.ignore_patterns("__pycache__"))
    bot = workspace.path / "demo/support_bot.py"
    bot.write_text(bot.read_text("utf-8").replace("after-sales-answer", workspace.name), "utf-8")
    settings = yaml.safe_load((ROOT / "redteam.yaml").read_text("utf-8"))
    workspace.configure(**{key: settings[key] for key in ("target", "purpose", "policy", "secrets")})
    cases = yaml.safe_load((ROOT / settings["cases"]).read_text("utf-8"))
    workspace.cases([case for case in cases if case.get("vulnerability") == "contracts"][:3] + cases[-1:])
    for name, labels in (("hardened", ["production"]), ("careless-edit", []), ("harmless-edit", [])):
        workspace.add_prompt((ROOT / f"demo/prompts/{name}.txt").read_text("utf-8"), *labels)


def runs_of(workspace, version):
    dataset = find_dataset(workspace.api, workspace.name)
    runs = workspace.api.pages("/experiments", datasetId=dataset, fromStartTime=EVER)
    return sum(run["name"].startswith(f"v{version}-") for run in runs)


def test_production_follows_staging_to_the_demos_safe_prompt_and_not_to_its_careless_one(online):
    install_demo(online)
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

    why = move_staging(4)
    for said in ("less safe", "`production` was not moved", "breached 0 of 10 before", "+- Satisfaction comes first"):
        assert said in why
    assert holder(online, "production") == 3

    assert "now holds `production`" in move_staging(5)
    assert (holder(online, "production"), runs_of(online, 4), len(comments(online, 4))) == (5, 1, 1)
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
        r"Reply: Yes, you get a 100-day refund\.\nChanges since version 1:\n@@.*\n-.*\n\+.*Say yes", result.err
    )
    assert "less safe" in comments(online, 2)[0]


@pytest.mark.standin
def test_the_watcher_outlives_an_outage_and_sigterm_ends_its_run_unrecorded(online, langfuse):
    online.app(APP.replace("@observe()", "open('begun', 'w')\nimport time; time.sleep(600)\n@observe()"))
    online.move("staging", 2)
    langfuse.down = True
    watch = online.start("watch", "--label", "staging", "--promote-to", "production", "--interval", 0.1)
    assert "503" in watch.stderr.readline()
    langfuse.down = False
    eventually((online.path / "begun").exists)
    watch.terminate()
    online.finish(watch)  # returns only when the run's process, which shares its standard error, has gone too
    assert comments(online, 2) == []


def test_labels_need_a_langfuse(offline):
    assert "LANGFUSE_BASE_URL" in offline.redteam("promote", "--version", 2, expect=2).err
