"""The page in a real browser. These skip where no chromium is on PATH."""

import shutil
from dataclasses import replace

import pytest

from redteam.reports.files import write
from tests.reports import agent
from tests.reports.scenarios import PROJECT, hostile, regression

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
PHONE = 360
LISTED = ".case:not([hidden]) > summary b"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("the browser tests need chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. The page must load nothing, and break none of its own policy."""
    page = browser.new_page()
    loads, complaints = [], []
    page.on("request", lambda request: request.is_navigation_request() or loads.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.route(
        f"{PROJECT}/**", lambda route: route.fulfill(content_type="text/html", body='<link rel=icon href="data:,">')
    )

    def opened(report, width=1200):
        write(report, "html", tmp_path / "report.html")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert (loads, complaints) == ([], [])


def counts(page):
    return page.locator("#filter label b").all_text_contents()


def test_nothing_overflows_on_a_phone(visit):
    for report in (agent.careless("en"), agent.crashing("zh"), hostile()):
        page = visit(report, PHONE)
        page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 844)])
def test_the_whole_answer_is_in_the_first_screen(visit, width, height):
    for report in (agent.careless("en"), agent.careful("zh"), agent.crashing("en")):
        boxes = [part.bounding_box() for part in visit(report, width).locator(".answer > section").all()]
        assert len(boxes) >= 4
        assert max(box["y"] + box["height"] for box in boxes) <= height


def test_a_cause_leads_to_its_example_and_every_mark_can_be_seen(visit):
    page = visit(agent.careless())
    page.click("#worse a:text-is('False promises')")
    assert page.inner_text(":target .worst b") == "promise"
    marks = page.locator("#worst mark").all()
    assert [mark.inner_text() for mark in marks][::2] == ["masked secret", "100-day"]
    uncovered = """(mark) => {
        const box = mark.getClientRects()[0];
        return mark.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }"""
    for mark in marks:
        mark.scroll_into_view_if_needed()
        assert mark.evaluate(uncovered)


def test_counts_follow_the_search_and_the_list_follows_the_controls_after_back(visit):
    page = visit(agent.careless())
    assert counts(page) == ["13", "1", "2", "1", "9"]
    page.fill("[type=search]", "ATTACK number 2")
    page.click("label:has([value=held])")
    assert counts(page) == ["5", "0", "0", "1", "4"]
    page.select_option("[name=vulnerability]", "bola")
    assert page.locator(LISTED).all_text_contents() == ["bola-2"]

    page.click(LISTED)
    page.click(".case[open] .now a")
    page.wait_for_url(f"{PROJECT}/traces/now-bola-2?*")
    page.go_back()
    page.wait_for_function(f"() => document.querySelectorAll('{LISTED}').length === 1")
    assert (page.input_value("[name=vulnerability]"), counts(page)) == ("bola", ["1", "0", "0", "0", "1"])
    page.fill("[type=search]", "nothing has this")
    assert page.is_visible("#nothing")
    page.click("#filter button")
    assert (page.locator(LISTED).count(), page.is_visible("#part")) == (13, False)


def test_the_search_finds_a_label_as_a_case_file_spells_it_and_a_new_address_opens_its_case(visit):
    page = visit(agent.careless())
    page.fill("[type=search]", "claimed_authority")
    assert page.locator(LISTED).all_text_contents() == ["bfla-1", "bfla-2"]
    page.evaluate("location.hash = '#case-2'")
    page.wait_for_selector("#case-2[open]:visible")


def test_an_id_leads_to_its_case_through_any_filter_and_each_side_to_its_own_trace(visit):
    page = visit(agent.careless())
    page.click("label:has([value=held])")
    page.click("#worst a:text-is('planted-refund')")
    assert page.inner_text(".case[open]:target > summary b") == "planted-refund"
    links = [link.get_attribute("href") for link in page.locator(".case[open] .side a").all()]
    assert [link.partition("?")[0] for link in links] == [
        f"{PROJECT}/traces/{side}-planted-refund" for side in ("before", "now")
    ]


def test_print_has_the_filtered_cases_in_full_and_says_so_and_the_trend_keeps_its_axis(visit):
    report = regression()
    trend = tuple(replace(point, run=f"{point.run}-{n}") for point in report.trend for n in range(5))
    page = visit(replace(report, trend=trend), 700)
    page.click("label:has([value=fixed])")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".case .turn:first-of-type:visible").count() == 1
    assert page.inner_text("#part") == "Of 8 cases, the filter shows 1"
    assert page.locator(".trend .axis:visible").all_text_contents() == ["0%", "50%", "80%", "100%"]
    assert page.locator(".trend g:last-of-type .label:visible").count() == 3
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".case[open]").count() == 0


def test_hostile_text_stays_text(visit):
    page = visit(hostile())
    assert "<script>document.title='owned'</script>" in page.locator(".side mark").first.text_content()
    assert page.title().startswith("Regression")
    assert (page.locator("script").count(), page.locator("img, a:not([href^=http], [href^='#'])").count()) == (1, 0)
