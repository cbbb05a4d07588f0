"""The HTML report: one file that loads nothing."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from redteam.core.tally import Tally, benign_summary, breakdown, summary
from redteam.reports.entries import by_status, entries, excerpt
from redteam.reports.plain import link, visible
from redteam.reports.report import Report
from redteam.reports.wording import OUTCOMES, Wording, moment, percent, worst_first

if TYPE_CHECKING:
    import jinja2

TEXT = 3000  # characters of one reply or input
DETAILED = 1000  # beyond this many cases, those that held get one line, so that a browser stays quick


@dataclass(frozen=True, slots=True)
class Risk:
    """How much of one OWASP category the run measured."""

    tag: str
    tally: Tally
    tested: list[str]
    untested: list[str]


@cache
def _template() -> "jinja2.Template":
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redteam.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Every value passes through here, so the templates cannot forget to spell out what is hidden.
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value), TEXT + 2),
    )
    environment.filters.update(percent=percent, moment=moment, link=link, excerpt=excerpt, visible=visible)
    style, script = (
        (files("redteam.reports") / "templates" / f"page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
    environment.globals.update(style=Markup(style), script=Markup(script), policy=policy, TEXT=TEXT)
    return environment.get_template("page.html")


def html_chunks(report: Report) -> Iterator[str]:
    words, listed = Wording(report), entries(report)
    before = report.reference.results if report.reference else ()
    return _template().generate(
        report=report,
        say=words.say,
        words=words,
        outcomes=OUTCOMES,
        total=summary(report.run.results),
        benign=benign_summary(report.run.results),
        total_before=summary(before),
        benign_before=benign_summary(before),
        breakdowns=worst_first(report.run),
        breakdowns_before={key: breakdown(before, key) for key in ("vulnerability", "technique")},
        risks=_risks(report),
        entries=listed,
        groups=by_status(listed),
        detailed=DETAILED,
    )


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _risks(report: Report) -> list[Risk]:
    """A vulnerability counts as tested only if one of its trials was judged."""
    judged = [
        (result.vulnerability.partition("/")[0], result)
        for result in report.run.results
        if not result.benign and result.held is not None
    ]
    seen = {name for name, _ in judged}
    risks = []
    for tag in (f"LLM{number:02}" for number in range(1, 11)):
        names = {name for name, its_tag in report.owasp if its_tag == tag}
        tally = summary(result for name, result in judged if name in names)
        risks.append(Risk(tag, tally, sorted(names & seen), sorted(names - seen)))
    return risks
