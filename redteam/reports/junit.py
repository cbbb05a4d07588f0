"""JUnit XML that is red exactly when the gate is: a regression is a failure, and inconclusive is an error."""

from collections import Counter
from collections.abc import Iterator
from html import escape

from redteam.gate.findings import DOUBTFUL, FAILING
from redteam.messages.plain import link, printable
from redteam.reports.entries import ListedCase
from redteam.reports.lines import conversation_lines
from redteam.reports.report import Report
from redteam.reports.story import Story
from redteam.reports.wording import Wording

# For each decision, the element that a case's status becomes. Any other case passes.
_OPEN = (*DOUBTFUL, "unjudged")
_ACCEPTED = dict.fromkeys((*_OPEN, "breached", "refused", "known", "removed", "useless"), "skipped")
ELEMENTS = {
    "pass": _ACCEPTED,
    "inconclusive": _ACCEPTED | dict.fromkeys(_OPEN, "error"),
    "regression": _ACCEPTED | dict.fromkeys(_OPEN, "error") | dict.fromkeys(FAILING, "failure"),
    "none": _ACCEPTED | dict.fromkeys(_OPEN, "error") | {"breached": "failure", "refused": "failure"},
}


def junit_chunks(report: Report) -> Iterator[str]:
    run, story = report.run, Story(report)
    words, listed, elements = story.words, story.cases, ELEMENTS[story.decision]
    # One more test stands for the whole run, since a floor or a missing baseline belongs to no case.
    whole = {"regression": "failure", "inconclusive": "error", "none": "error" if run.problems else None}
    verdict = whole.get(story.decision)
    counts = Counter([verdict, *(elements.get(entry.status) for entry in listed)])
    totals = f'tests="{len(listed) + 1}" failures="{counts["failure"]}" errors="{counts["error"]}"'

    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="redteam" {totals}>\n'
    yield f'<testsuite name="{_text(run.dataset)}" {totals} skipped="{counts["skipped"]}"'
    yield f' timestamp="{run.started:%Y-%m-%dT%H:%M:%S}">\n<properties>\n'
    for key, value in words.facts().items():
        yield f'  <property name="{key}" value="{_text(value)}"/>\n'
    yield "</properties>\n"
    lines = [*story.plain_lines(), *story.cleared, *story.notes]
    lines += [f"{words.say(purpose)} {command}" for purpose, command in story.steps]
    yield _test("redteam", "gate" if report.decision else "run", verdict, lines, report.compare_url or run.url)
    for entry in listed:
        element = elements.get(entry.status)
        group = ".".join(filter(None, (run.dataset, entry.case.vulnerability)))
        yield _test(group, entry.case.id, element, _lines(entry, words) if element else [], entry.case.row_url)
    yield "</testsuite>\n</testsuites>\n"


def _lines(entry: ListedCase, words: Wording) -> list[str]:
    conversation = [line.label + words.say("colon") + line.text for line in conversation_lines(entry, words, 900)]
    return [words.labelled(f"status.{entry.status}", words.one_line(entry)), *conversation]


def _test(group: str, name: str, element: str | None, lines: list[str], url: str | None) -> str:
    start = f'<testcase classname="{_text(group)}" name="{_text(name)}"'
    if element is None:
        return start + "/>\n"
    message = _text(lines[0]) if lines else ""
    body = "\n".join([*map(_text, lines), escape(link(url) or "")]).strip()
    return f'{start}><{element} message="{message}">{body}</{element}></testcase>\n'


def _text(text: str) -> str:
    """CI services copy these texts into their logs, so they are made fit for a log as well as for XML."""
    return escape(printable(text, 1000))
