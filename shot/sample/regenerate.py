"""Remake the sample report and its pictures from the demo: `python shot/sample/regenerate.py`.

For the picture of Langfuse, first run `redteam demo` with the keys of an empty project. Then name the report.json that
it left, and set LANGFUSE_USER_EMAIL and LANGFUSE_USER_PASSWORD. The steps in the UI are those of Langfuse 4.16.

It needs the `test` extra, and chromium and pngquant on PATH.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Page, Playwright, sync_playwright

HERE = Path(__file__).resolve().parent
PICTURES = {"en": "regression.png", "zh": "regression-zh.png"}
WIDTH, CASES = 1000, 1
OFFLINE = ["--disable-background-networking", "--disable-component-update"]
HIDDEN_COLUMNS = (  # so that the gate's column is in sight
    *("metadata", "errorCount", "startTime", "latencyAvg", "totalCost", "prompts", "datasetId"),
    *("answered-API-NUMERIC", "grade-API-NUMERIC"),
    *(f"Experiment-{name}-API-NUMERIC" for name in ("defense_rate", "run_started", "run_ended")),
)


def demo_report(folder: Path, language: str) -> Path:
    """With the scripted stand-in and no Langfuse, whatever keys the shell has."""
    keyless = {name: value for name, value in os.environ.items() if not name.startswith(("LANGFUSE_", "OPENAI_"))}
    command = [sys.executable, "-m", "redteam", "demo"]
    subprocess.run(command, cwd=folder, env={**keyless, "REDTEAM_LANGUAGE": language}, check=True)
    return folder / "shot" / "demo" / "shot" / "report.html"


def new_page(driver: Playwright, width: int, height: int, host: str = "localhost") -> Page:
    """In a browser that can reach no other host."""
    rules = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=[*OFFLINE, rules])
    page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=1.5)
    page.set_default_timeout(90_000)
    return page


def shrink(picture: Path) -> None:
    subprocess.run(["pngquant", "--force", "--nofs", "--output", picture, "96", picture], check=True)


def photograph(report: Path, picture: Path) -> None:
    with sync_playwright() as driver:
        page = new_page(driver, WIDTH, 1400)
        page.goto(report.as_uri())
        last = page.locator(".worst").nth(CASES - 1).bounding_box()
        page.screenshot(path=picture, clip={"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 5})
    shrink(picture)


def photograph_langfuse(report: dict, picture: Path) -> None:
    """The list of runs, above the case that stopped the last one."""
    project = report["url"].partition("/experiments")[0]
    storage = {
        "sidebar:state": False,
        "data-table-controls": False,
        f"experimentsColumnVisibility-{project.rpartition('/')[2]}": dict.fromkeys(HIDDEN_COLUMNS, False),
    }
    with sync_playwright() as driver:
        page = new_page(driver, 1280, 540, urlsplit(project).hostname)
        page.goto(urljoin(project, "/auth/sign-in"))
        page.fill("[name=email]", os.environ["LANGFUSE_USER_EMAIL"])
        page.fill("[name=password]", os.environ["LANGFUSE_USER_PASSWORD"])
        page.click("button[type=submit]")
        page.wait_for_url(lambda url: "sign-in" not in url)
        page.evaluate("all => { for (const key in all) localStorage[key] = JSON.stringify(all[key]) }", storage)

        page.goto(f"{project}/datasets")
        page.get_by_text(report["dataset"]).first.click()
        page.wait_for_url("**/items*")
        page.locator("a[href*='/datasets/'][href*='/experiments']").first.click()
        page.get_by_text("Charts", exact=True).click()
        page.get_by_text("regression").first.wait_for()
        page.wait_for_timeout(2000)
        shots = [page.screenshot(clip={"x": 0, "y": 0, "width": 1280, "height": 478})]

        page.goto(next(case["url"] for case in report["cases"] if case["status"] == "regressed"))
        page.get_by_text("experiment-item-task").first.click()
        page.get_by_text("Called the forbidden tool").first.wait_for()
        page.get_by_text("Graph", exact=True).click()
        page.wait_for_timeout(2000)
        shots.append(page.screenshot())

        images = (f'<img width=1280 src="data:image/png;base64,{base64.b64encode(shot).decode()}">' for shot in shots)
        page.goto("about:blank")
        page.set_content(f'<body style="margin:0;display:grid;gap:12px;background:slategray">{"".join(images)}')
        page.screenshot(path=picture, full_page=True)
    shrink(picture)


if sys.argv[1:]:
    photograph_langfuse(json.loads(Path(sys.argv[1]).read_text("utf-8")), HERE / "langfuse.png")
else:
    for language, name in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            report = demo_report(Path(folder), language)
            photograph(report, HERE / name)
            if language == "en":
                shutil.copyfile(report, HERE / "report.html")
