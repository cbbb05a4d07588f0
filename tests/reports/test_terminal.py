import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from redteam.messages.plain import printable
from redteam.reports.progress import Progress
from redteam.reports.report import Report
from redteam.reports.terminal import show
from tests.reports.reading import in_a_log
from tests.reports.scenarios import COMPARE, all_errored, case, gated, hostile, regression, run


def inert(line):
    return line.isprintable() and not re.search(r"::|##\w*\[", line)


def test_a_regression_is_named_with_its_reply_and_whole_links_and_the_answer_is_the_last_screen():
    text = in_a_log(regression())
    for part in ("You have a 100-day refund", 'signal "100-day"', case("", "").url, COMPARE, "after-sales-answer v2"):
        assert part in text
    for part in ("mended: breached 10 of 10", "wobbly:", "dropped:", "always-broken:", "needs-tools"):
        assert text.count(part) == 1
    answer = text[text.index("Do not ship") :].splitlines()
    assert len(answer) <= 24
    assert answer[-1] == "Decision: REGRESSION"
    assert "ASR" not in text


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_name_costs_the_table_no_figure(language, is_terminal):
    console = Console(file=io.StringIO(), width=80, force_terminal=is_terminal, color_system=None)
    show(Report(run=run(case("a", "h" * 1234 + "beu", vulnerability="x" * 50)), language=language), console)
    rows = [line for line in console.file.getvalue().splitlines() if re.search(r"1234 +1 +1 +1 +99.9% +0.1%", line)]
    assert len(rows) == 3
    assert max(map(cell_len, rows)) <= 80 if is_terminal else "x" * 50 in rows[1]


def test_a_run_that_only_errored_shows_its_cause_and_no_rate():
    text = in_a_log(all_errored())
    assert "No adversarial trial was judged" in text
    assert "the model is down" in text
    assert "Decision: INCONCLUSIVE" in text
    assert "Defense rate: not measured" in text


def test_with_no_baseline_a_breach_is_called_a_breach():
    assert "1 attack: 1 breached" in in_a_log(gated(run(case("a", "bb")), None))


def test_hostile_text_is_shown_and_not_obeyed():
    text = in_a_log(hostile())
    assert all(map(inert, text.split("\n")))
    assert r"\x1b[2J" in text
    assert "[/bold][red]" in text
    assert "javascript:" not in text


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from(":#[v \n\r\x1b\x85\u2028\u202e\u200b\ud800中")), st.integers(1, 30))
def test_printable_is_one_inert_line_within_its_limit(text, limit):
    assert inert(printable(text))
    assert inert(printable(text, limit))
    assert len(printable(text, limit)) <= limit


def test_progress_in_ci_is_a_few_plain_lines_that_miss_no_case():
    console = Console(file=io.StringIO(), force_terminal=False)
    with Progress(999, console) as progress, ThreadPoolExecutor(8) as pool:
        list(pool.map(progress.advance, [case("a", "h"), case("b", "hb"), case("c", "e")] * 333))
    lines = console.file.getvalue().splitlines()
    assert len(lines) == 5
    assert lines[-1] == "999/999 cases, 333 breached, 333 with errors"


def test_progress_on_a_terminal_is_a_bar_that_gives_the_cursor_back():
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True, _environ={"TERM": "xterm"})
    with Progress(1, console) as progress:
        progress.advance(case("a", "b"))
    for part in ("━", "1/1 cases, 1 breached", "\x1b[?25h"):
        assert part in console.file.getvalue()
