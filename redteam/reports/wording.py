"""The phrases that the terminal, Markdown and HTML share. They are raw text: each format escapes them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from redteam.core.results import Run
from redteam.core.tally import Tally
from redteam.messages.catalogue import Catalogue, messages
from redteam.messages.plain import link
from redteam.reports.cost import cost_facts
from redteam.reports.entries import ListedCase
from redteam.reports.report import Report

Grouping = Literal["vulnerability", "technique"]


def percent(rate: float | None) -> str:
    """Never rounds to 0% or 100%, which would hide one breach among thousands."""
    if rate is None:
        return "-"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _version(run: Run) -> str:
    return "" if run.stamp.prompt_version is None else f"v{run.stamp.prompt_version}"


class Wording(Catalogue):
    def __init__(self, report: Report) -> None:
        super().__init__(report.language)
        self._report = report

    def labelled(self, key: str, text: str) -> str:
        return self.say(key) + self.say("colon") + text

    def aside(self, text: str, remark: object) -> str:
        return self.say("aside", text=text, remark=remark)

    def listed(self, texts: Sequence[str]) -> str:
        return self.say("comma").join(texts)

    def first(self, texts: Sequence[str], limit: int) -> list[str]:
        return list(texts) if len(texts) <= limit else [*texts[:limit], self.say("more", n=len(texts) - limit)]

    def facts(self) -> dict[str, str]:
        """What was tested, and what that cost, by message key."""
        run, reference = self._report.run, self._report.reference
        prompts = [f"{run.stamp.prompt} {_version(run)}".strip()] if run.stamp.prompt else []
        prompts += [f"{prompt.name} v{prompt.version}" for prompt in run.stamp.other_prompts]
        facts = {
            "run": run.name,
            "dataset": run.dataset,
            "prompt": self.listed(prompts),
            "commit": run.stamp.commit,
            "models": self.listed(self.first(run.models, 10)),
        }
        if reference:
            is_live = reference.role == "reference"
            version = f" ({_version(reference)})" if _version(reference) else ""
            facts["reference" if is_live else "baseline"] = reference.name + version
        return {key: value for key, value in facts.items() if value} | cost_facts(self._report, self)

    def some(self, texts: Sequence[str], limit: int) -> str:
        """As in "a, b and 3 more"."""
        named = self.listed(texts[:limit])
        return self.say("and_more", ids=named, count=len(texts) - limit) if texts[limit:] else named

    def counted(self, code: str, n: int) -> str:
        """With the singular for one."""
        return self.say(f"{code}_one") if n == 1 else self.say(code, n=n)

    def changed_title(self) -> str:
        reference = self._report.reference
        if reference is None or reference.role == "reference":
            return self.say("section.changed")
        return self.say("section.changed_since", day=moment(reference.started)[:10])

    def about_reference(self) -> str:
        """Why a live reference has fewer rows, which whoever opens the comparison will ask."""
        reference, cases = self._report.reference, len(self._report.run.results)
        if reference is None or reference.role != "reference" or len(reference.results) >= cases:
            return ""
        return self.say("reference_part", ran=len(reference.results), cases=cases)

    def links(self) -> dict[str, str]:
        urls = {"link.run": self._report.run.url, "link.compare": self._report.compare_url}
        return {key: safe for key, url in urls.items() if (safe := link(url))}

    def name(self, grouping: Grouping, id: str) -> str:
        """Of a vulnerability or a technique. One of the user's own keeps its id."""
        kind, slash, subtype = id.partition("/")
        code = f"{grouping}.{kind}"
        return self.say(code) + slash + subtype if f"{code}.about" in messages() else id or self.say("none")

    def name_with_id(self, grouping: Grouping, id: str) -> str:
        """The id is what a case file says, so it is added unless the name spells it."""
        name = self.name(grouping, id)
        spelled = id in ("", name, name.lower().replace(" ", "_"))
        return name if spelled else self.aside(name, id)

    def about(self, grouping: Grouping, id: str) -> str:
        code = f"{grouping}.{id.partition('/')[0]}.about"
        return self.say(code) if code in messages() else ""

    def layer(self, layer: str) -> str:
        """What graded a trial."""
        return self.say(f"layer.{layer}") if f"layer.{layer}" in messages() else layer

    def tags(self, entry: ListedCase) -> list[str]:
        case = entry.case
        tags = [
            self.say("critical") if case.critical else "",
            self.say("unverified") if entry.unverified else "",
            self.say("benign") if case.benign else "",
            case.vulnerability and self.name("vulnerability", case.vulnerability),
            case.technique and self.name("technique", case.technique),
        ]
        return [tag for tag in tags if tag]

    def standing(self, entry: ListedCase, *, short: bool = False) -> str:
        """How often the case failed on each side, and what the gate made of that."""
        if entry.case.held is None and entry.status != "removed":
            return ""
        text = entry.short_standing if short else entry.standing
        if not text:
            tally = Tally.of(entry.case.trials)
            verb = self.say("gate.refused" if entry.case.safety is None else "gate.breached")
            text = self.say("counts", verb=verb, breached=tally.breached, judged=tally.judged)
        return text[:1].upper() + text[1:]

    def headline(self, entry: ListedCase) -> str:
        """The case's id, and its cause if it failed."""
        text = entry.cause or entry.standing
        return entry.case.id + self.say("colon") + text if text else entry.case.id

    def one_line(self, entry: ListedCase) -> str:
        """The headline with the counts, for a case whose conversation is not shown."""
        standing = self.standing(entry, short=True) if entry.cause else ""
        return self.aside(self.headline(entry), standing) if standing else self.headline(entry)

    def group_title(self, status: str, count: int, *, further: bool) -> str:
        """With what the status means. `further`: others that have it were told in full."""
        name = self.say(f"status.{status}")
        title = self.say("further", status=name, n=count) if further else self.aside(name, count)
        return title + self.say("colon") + self.say(f"about.{status}")
