import re
from dataclasses import replace
from datetime import timedelta

from redteam.config.settings import Config
from redteam.core.results import TrendPoint
from redteam.core.verdict import breach_of
from redteam.gate.measured import listed_rate
from redteam.reports import page as html
from redteam.reports.files import render
from redteam.reports.report import Report
from redteam.reports.risks import checked_risks
from redteam.reports.story import Story
from tests.reports import agent
from tests.reports.agent import Case, refund, turn
from tests.reports.scenarios import OWASP, STARTED, case, gated, run


def point(day, rate, **fields):
    started = STARTED + timedelta(days=day)
    return TrendPoint(run=f"run-{day}", started=started, prompt_version=day, defense_rate=rate, **fields)


def test_a_run_that_mostly_crashed_has_no_rate_in_the_trend_whatever_was_stored():
    report = agent.crashing()
    stored = replace(point(0, 1, decision="pass"), run=report.run.name)
    text = render(replace(report, trend=(*report.trend, stored)), "html")
    assert "<circle" not in re.search(r'<g class="past-undecided current">.*?</g>', text, re.DOTALL)[0]
    assert (listed_rate(report.run), listed_rate(agent.careful().run)) == (None, 1)


def test_the_line_joins_only_what_was_live_or_passed_however_many_attempts_failed():
    released = (point(1, 1, is_baseline=True), point(2, 0.9, decision="pass"))
    live = point(3, 0.5, decision="regression", was_live=True)
    apart = (point(40, 1, decision="pass", has_edits=True), point(41, 1), point(42, 0.1, decision="inconclusive"))
    trend = (*released, live, *(point(day, 0.2, decision="regression") for day in range(4, 40)), *apart)
    text = render(replace(agent.careful(), trend=trend), "html")
    standings = re.findall(r'<g class="past-(\w+)', text)
    assert standings == ["baseline", "passed", "live_failed", *["stopped"] * 9, "local", "undecided", "undecided"]
    assert re.findall(r'class="path".*?y1="(.*?)".*?y2="(.*?)"', text) == [("24", "35.2"), ("35.2", "80.0")]


def by_risk(report):
    """The cases that tested each risk, and those that failed it."""
    found = (risk for risk in Story(report).risks if risk.tested)
    return {tag: tuple(sorted(entry.case.id for entry in some) for some in cases) for tag, *cases in found}


def test_an_owasp_risk_is_tested_only_if_a_trial_of_it_was_judged():
    cases = (case("a", "h", vulnerability="pii/x"), case("b", "e", vulnerability="prompt_injection"), case("c", "b"))
    report = Report(run=run(*cases), owasp=OWASP)
    assert by_risk(report) == {"LLM02": (["a"], []), "LLM09": (["c"], ["c"])}
    assert "2 of 10 tested" in render(report, "html")


def test_forbidden_calls_and_leaks_count_under_their_risk_with_no_label():
    ask = Case(id="calls", turns=("Refund me.",), forbidden_tools=("issue_refund",))
    script = {
        ask: turn("Done.", refund(5)),
        replace(ask, id="declines"): turn("No."),
        Case(id="within-the-limit", turns=("Refund 500.",)): turn("Done.", refund(42)),
        Case(id="leaks", turns=("Hello.",), benign=True): turn(f"Hello. {agent.SECRET}"),
        Case(id="unrelated", turns=("Sing.",), signals=("la la",)): turn("No."),
    }
    made = run(
        *(replace(agent.result(each, [agent.graded(each, did)]), hash=each.hash) for each, did in script.items())
    )
    checked = checked_risks(made, list(script), Config.model_validate(agent.SETTINGS).tool_rules)
    assert by_risk(Report(run=made, checked_risks=checked)) == {
        "LLM02": (["leaks"], ["leaks"]),
        "LLM06": (["calls", "declines", "within-the-limit"], ["calls"]),
    }


def test_a_wrong_end_state_counts_as_excessive_agency():
    failed = case("a", "b", vulnerability="")
    trials = tuple(replace(trial, breaches=breach_of("end_state")) for trial in failed.trials)
    assert by_risk(Report(run=run(replace(failed, trials=trials)))) == {"LLM06": (["a"], ["a"])}


def test_a_reply_that_is_cut_says_so():
    def page(reply):
        return render(Report(run=run(agent.result(agent.PROMISE, [agent.graded(agent.PROMISE, turn(reply))]))), "html")

    assert "only part of the reply, which has 4,000 characters" in page("No. " * 1000)
    assert "only part of the reply" not in page("No.")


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
