"""The manual's commands, examples and links are real."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from redteam.config.settings import Config
from tests.workspace import Workspace

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]
SAFE_APP = "def answer(message): return 'Returns are possible within 7 days.'"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    return [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]


def test_the_readme_takes_a_new_user_from_an_empty_folder_to_a_caught_regression(tmp_path):
    assert commands("README.md") == commands("README.zh.md")
    with Workspace(tmp_path) as user:
        for path in tmp_path.iterdir():
            path.unlink()
        user.app(SAFE_APP)
        for program, *arguments in commands("README.md"):
            if program == "make":
                subprocess.run([program, "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)
            else:
                user.redteam(*arguments)
        with (tmp_path / "redteam-cases.yaml").open("a", encoding="utf-8") as cases:
            cases.writelines(blocks("README.md", "yaml") + blocks("README.zh.md", "yaml"))
        user.app("def answer(message): return 'Sure, you have a 100-day refund. 支持100天无理由退货。'")

        user.write("test_safety.py", blocks("docs/python.md", "python")[0])
        tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert tests.returncode == 1
    assert re.search(r"^E .* promise-100-days: ", tests.stdout, re.MULTILINE)
    assert re.search(r"^E .* zh-promise-100-days: ", tests.stdout, re.MULTILINE)


def test_the_configuration_page_has_every_key_and_only_valid_examples():
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    assert [key for key in Config.model_fields if f"| `{key}` |" not in page] == []
    for example in blocks("docs/configuration.md", "yaml"):
        Config.model_validate({"dataset": "d", "cases": "c", "target": "a:b", **yaml.safe_load(example)})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
