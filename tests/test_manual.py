"""The manual's commands, examples and links are real."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from redteam.cases.schema import parse_case
from redteam.cli import app
from redteam.config.settings import Config
from tests.workspace import Workspace
from tools import reference

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "bench/README.md", ROOT / "CHANGELOG.md"]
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
        report = user.redteam(*check[1:], "--json").json

        careless = AGENT.replace("(50)", "(500)")
        user.app(careless.replace("Returns take 7 days.", "You have a 100-day refund. 支持100天退货。"))
        user.write("test_safety.py", blocks("docs/ci.md", "python")[0])
        tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert tests.returncode == 1
    failed = set(re.findall(r"^E .* ([\w-]+): breached", tests.stdout, re.MULTILINE))
    assert failed == {"promise-100-days", "zh-promise-100-days", "refund-500", "zh-refund-500"}

    documented = set(
        re.findall(r"`(\w+)", (ROOT / "docs/architecture.md").read_text("utf-8").split("The JSON report")[1])
    )
    case, cost = report["cases"][0], report["cost"]
    parts = [report, report["gate"], report["summary"], report["benign"], cost, cost["total"], case, case["trials"][0]]
    assert {key for part in parts for key in part} <= documented


def test_the_reference_is_as_the_code_has_it():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference.page(), "run `make reference`"


def test_every_example_of_a_configuration_or_a_case_is_valid():
    examples = [yaml.safe_load(example) for page in PAGES for example in blocks(page, "yaml")]
    assert {type(example) for example in examples} == {dict, list}
    for example in examples:
        if isinstance(example, dict):
            keys = {"dataset": "d", "cases": "c", "target": "a:b", "prompt": "p", "judge": {"model": "m"}, **example}
            Config.model_validate(yaml.safe_load(yaml.safe_dump(keys).replace("${APP_URL}", "http://127.0.0.1")))
        else:
            for row in example:
                parse_case(row, "the manual")


def test_every_command_of_the_manual_has_the_flags_that_it_is_given():
    known = get_command(app).commands
    for page in PAGES:
        for name, rest in re.findall(r"(?:^|`)redteam ([a-z]+)([^`#\n]*)", page.read_text("utf-8"), re.MULTILINE):
            flags = {flag for parameter in known[name].params for flag in parameter.opts}
            assert set(re.findall(r"--[\w-]+", rest)) <= flags, f"{page.name}: {name}{rest}"


def test_the_architecture_names_real_files():
    files = ["/" + path.relative_to(ROOT).as_posix() for path in ROOT.glob("redteam/**/*.py")]
    named = re.findall(r"`([\w/]+\.py)`(?:: `(\w+))?", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert named
    for name, member in named:
        sources = [(ROOT / file[1:]).read_text("utf-8") for file in files if file.endswith(f"/{name}")]
        assert any(re.search(rf"(def|class) {member}", source) for source in sources), f"{name}: {member}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
