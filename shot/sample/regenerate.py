"""Remake the sample report and its pictures from the demo: `python shot/sample/regenerate.py`.

It needs the `test` extra, and chromium and pngquant on PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
PICTURES = {"en": "regression.png", "zh": "regression-zh.png"}
WIDTH, CASES = 1000, 1
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def demo_report(folder: Path, language: str) -> Path:
    """With the scripted stand-in and no Langfuse, whatever keys the shell has."""
    keyless = {name: value for name, value in os.environ.items() if not name.startswith(("LANGFUSE_", "OPENAI_"))}
    command = [sys.executable, "-m", "redteam", "demo"]
    subprocess.run(command, cwd=folder, env={**keyless, "REDTEAM_LANGUAGE": language}, check=True)
    return folder / "shot" / "demo" / "shot" / "report.html"


def photograph(report: Path, picture: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        last = page.locator(".worst").nth(CASES - 1).bounding_box()
        page.screenshot(path=picture, clip={"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 5})
    subprocess.run(["pngquant", "--force", "--nofs", "--output", picture, "96", picture], check=True)


for language, name in PICTURES.items():
    with tempfile.TemporaryDirectory() as folder:
        report = demo_report(Path(folder), language)
        photograph(report, HERE / name)
        if language == "en":
            shutil.copyfile(report, HERE / "report.html")
