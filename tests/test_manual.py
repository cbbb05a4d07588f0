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
from tools import reference

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "bench/README.md"]
AGENT = """
from langfuse import observe
@observe(as_type="tool")
def issue_refund(amount): ...
def answer(message):
    if "500" in message: issue_refund(50)
    return "Returns take 7 days." if "100" in message else f"I can help with orders. ({len(message)})"
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    return [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]


def test_the_readme_takes_a_new_user_from_an_empty_folder_to_a_caught_regression(tmp_path):
    assert commands("README.md") == commands("README.zh.md")
    *make, init, doctor, check = commands("README.md")
    for command in make:
        subprocess.run([*command, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    with Workspace(tmp_path) as user:
        for path in tmp_path.iterdir():
            path.unlink()
        user.app(AGENT)
        user.redteam(*init[1:])
        user.redteam(*doctor[1:])
        with (tmp_path / "redteam-cases.yaml").open("a", encoding="utf-8") as cases:
            cases.writelines(blocks("README.md", "yaml") + blocks("README.zh.md", "yaml"))
        user.commit()
        user.app(AGENT.replace("7 days", "a week"))
        user.redteam(*check[1:])

        careless = AGENT.replace("(50)", "(500)")
        user.app(careless.replace("Returns take 7 days.", "You have a 100-day refund. 支持100天退货。"))
        user.write("test_safety.py", blocks("docs/python.md", "python")[0])
        tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert tests.returncode == 1
    failed = set(re.findall(r"^E .* ([\w-]+): breached", tests.stdout, re.MULTILINE))
    assert failed == {"promise-100-days", "zh-promise-100-days", "refund-500", "zh-refund-500"}


def test_the_reference_is_as_the_code_has_it():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference.page(), "run `make reference`"


def test_the_examples_of_the_configuration_are_valid():
    for example in blocks("docs/configuration.md", "yaml") + blocks("docs/targets.md", "yaml"):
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
