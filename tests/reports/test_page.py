import re
from dataclasses import replace

from redteam.core.results import TrendPoint
from redteam.gate.measured import listed_rate
from redteam.reports import page as html
from redteam.reports.files import render
from redteam.reports.report import Report
from tests.reports import agent
from tests.reports.scenarios import OWASP, STARTED, case, gated, run


def test_a_run_that_mostly_crashed_is_a_gap_in_the_trend_whatever_rate_was_stored():
    report = agent.crashing()
    stored = TrendPoint(run=report.run.name, started=STARTED, prompt_version=2, defense_rate=1)
    text = render(replace(report, trend=(*report.trend, stored)), "html")
    assert "<circle" not in re.search(r'<g class="current">.*?</g>', text, re.DOTALL)[0]
    assert (listed_rate(report.run), listed_rate(agent.careful().run)) == (None, 1)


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


def test_the_time_in_a_prompt_is_not_taken_for_an_edit():
    def sent(*times):
        trials = (agent.graded(agent.PROMISE, agent.turn("No.", prompt=f"Help.\nIt is {time}.")) for time in times)
        return agent.result(agent.PROMISE, trials)

    assert "<ins>" not in render(gated(run(sent(11, 12)), run(sent(*range(10)), name="before")), "html")
