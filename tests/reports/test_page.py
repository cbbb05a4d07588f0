import shutil
from dataclasses import replace

import pytest

from redteam.reports import page as html
from redteam.reports.files import render, write
from redteam.reports.report import Report
from tests.reports.scenarios import OWASP, case, hostile, regression, run

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def test_the_page_works_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser test needs playwright")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("the browser test needs chromium on PATH")
    paths = [tmp_path / "regression.html", tmp_path / "hostile.html"]
    write(regression("zh"), "html", paths[0])
    write(hostile(), "html", paths[1])

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        page.set_viewport_size({"width": 375, "height": 700})
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))  # the policy reports here
        page.on("pageerror", complaints.append)
        listed = page.locator(".case:not([hidden]) > summary b")

        page.goto(paths[0].as_uri())
        assert page.text_content("h1") == "安全回归"
        assert listed.first.text_content() == "promise-100-days"
        assert page.locator(".side mark").first.text_content() == "100-day"
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.click("label:has([value=fixed])")
        assert listed.all_text_contents() == ["mended"]
        page.fill("[type=search]", "顾客")
        assert page.is_visible("#nothing")
        page.click("label:has([value=''])")
        assert listed.all_text_contents() == ["地址泄露"]

        page.goto(paths[1].as_uri())
        assert "<script>document.title='owned'</script>" in page.locator(".side mark").first.text_content()
        assert page.title().startswith("Regression")
        assert (page.locator("script").count(), page.locator("img, a:not([href^=http], [href^='#'])").count()) == (1, 0)
        assert page.evaluate("document.documentElement.scrollWidth") == 375

    assert requests == [path.as_uri() for path in paths]
    assert complaints == []


def test_an_owasp_category_is_tested_only_if_a_trial_of_it_was_judged():
    cases = (
        case("a", "h", vulnerability="pii/address"),
        case("b", "e", vulnerability="prompt_injection"),
        case("c", "b"),
    )
    text = render(Report(run=run(*cases), owasp=OWASP), "html")
    assert "2 of 10 tested" in text
    assert "False promises · not tested: Misinformation" in text


def test_a_large_suite_lists_every_case_and_keeps_the_replies_that_matter(monkeypatch):
    monkeypatch.setattr(html, "DETAILED", 1)
    cases = [replace(case("", trials), id=f"case-{n}") for n, trials in enumerate("hhbb")]
    text = render(Report(run=run(*cases)), "html")
    listed = text.partition('<section id="cases">')[2]
    assert (listed.count('class="case"'), listed.count('class="side now"')) == (4, 2)
