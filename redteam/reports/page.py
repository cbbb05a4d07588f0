"""The HTML report: one file that loads nothing."""

from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from redteam.core.values import written_out
from redteam.messages.plain import link, visible
from redteam.reports.conversation import answers, exchanges, typical
from redteam.reports.excerpts import both_ends
from redteam.reports.history import acceptances, past_runs
from redteam.reports.rates import OUTCOMES
from redteam.reports.report import Report
from redteam.reports.story import Story
from redteam.reports.wording import moment, percent
from redteam.scoring.rules.secrets import MASK

if TYPE_CHECKING:
    import jinja2

TEXT = 3000  # characters of one reply or input
DETAILED = 1000  # beyond this many cases, those that held get one line, so that a browser stays quick


@cache
def template(name: str) -> "jinja2.Template":
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redteam.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Every value passes through here, so the templates cannot forget to spell out what is hidden.
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value), TEXT + 3),
    )
    environment.filters.update(percent=percent, moment=moment, link=link, visible=visible, both_ends=both_ends)
    environment.filters.update(exchanges=exchanges, answers=answers, typical=typical, as_text=written_out)
    style, script = (
        (files("redteam.reports") / "templates" / f"page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
    environment.globals.update(style=Markup(style), script=Markup(script), policy=policy, TEXT=TEXT, MASK=MASK)
    return environment.get_template(name)


def html_chunks(report: Report) -> Iterator[str]:
    story = Story(report)
    return template("page.html").generate(
        report=report,
        story=story,
        words=story.words,
        say=story.words.say,
        rates=story.rates,
        outcomes=OUTCOMES,
        past=past_runs(report, story.rates.total.rate),
        accepted=acceptances(report, story.cases),
        anchors={entry.case.id: f"case-{number}" for number, entry in enumerate(story.cases, 1)},
        detailed=DETAILED,
    )


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
