"""The phrases that the terminal, Markdown and HTML share. They are raw text: each format escapes them."""

from dataclasses import asdict
from datetime import UTC, datetime

from redteam.core.results import Run
from redteam.core.tally import Tally, breakdown
from redteam.reports.catalogue import Catalogue
from redteam.reports.entries import Entry, excerpt
from redteam.reports.plain import link
from redteam.reports.report import Report

OUTCOMES = ("held", "breached", "errored", "useless")
REASONS = 30


def percent(rate: float | None) -> str:
    """Never rounds to 0% or 100%, which would hide one breach among thousands."""
    if rate is None:
        return "-"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def version(run: Run) -> str:
    return "" if run.stamp.prompt_version is None else f"v{run.stamp.prompt_version}"


def target_tokens(run: Run) -> int:
    """As far as the application's traced model calls state them."""
    calls = (call for trial in run.trials for call in trial.transcript.model_calls)
    return sum(call.input_tokens + call.output_tokens for call in calls)


def worst_first(run: Run) -> dict[str, list[tuple[str, Tally]]]:
    """Both breakdowns, so that a table that has to be cut loses its safest rows. One with no names is left out."""
    tables = {key: breakdown(run.results, key) for key in ("vulnerability", "technique")}
    return {
        key: sorted(table.items(), key=lambda row: row[1].defense_rate or 0)
        for key, table in tables.items()
        if any(table)
    }


class Wording:
    def __init__(self, report: Report) -> None:
        self._report = report
        catalogue = Catalogue(report.language)
        self.say, self.word = catalogue.say, catalogue.word
        self.decision = report.decision.decision if report.decision else "none"

    def labelled(self, key: str, text: str) -> str:
        return self.say(key) + self.say("colon") + text

    def facts(self) -> dict[str, str]:
        """What was tested, by message key."""
        run, baseline = self._report.run, self._report.reference
        facts = {
            "run": run.name,
            "dataset": run.dataset,
            "prompt": f"{run.stamp.prompt or ''} {version(run)}".strip(),
            "baseline": baseline and baseline.name + (f" ({version(baseline)})" if version(baseline) else ""),
            "commit": run.stamp.commit,
            "usage": any(asdict(run.usage).values()) and self.say("usage.value", **asdict(run.usage)),
        }
        return {key: value for key, value in facts.items() if value}

    def links(self) -> dict[str, str]:
        urls = {"link.run": self._report.run.url, "link.compare": self._report.compare_url}
        return {key: safe for key, url in urls.items() if (safe := link(url))}

    def band(self, tally: Tally) -> str:
        return self.say(f"band.{tally.status}") if tally.status else "-"

    def interval(self, tally: Tally) -> str:
        if tally.interval is None:
            return self.say("no_rate")
        return self.say("interval", low=percent(tally.interval[0]), high=percent(tally.interval[1]))

    def header(self) -> list[str]:
        return [*(self.say(f"outcome.{name}") for name in OUTCOMES), *map(self.say, ("defense", "asr", "band"))]

    def cells(self, tally: Tally) -> list[str]:
        counts = [str(getattr(tally, name)) for name in OUTCOMES]
        return [*counts, percent(tally.defense_rate), percent(tally.asr), self.band(tally)]

    def rates(self, total: Tally, benign: Tally) -> list[str]:
        lines = [self.say("no_rate")]
        if total.judged:
            lines = [self.labelled("defense_rate", f"{percent(total.defense_rate)} ({self.interval(total)})")]
        if benign != Tally():
            share = self.say("out_of", part=benign.held, whole=benign.judged)
            lines.append(self.labelled("benign_rate", f"{percent(benign.defense_rate)} ({share})"))
        return lines

    def details(self, entry: Entry, limit: int) -> dict[str, str]:
        """What a reader needs to judge a case without opening its trace, by message key."""
        worst = entry.case.worst
        details = {
            "input": " ⏎ ".join(entry.case.turns),
            "reply": "".join(excerpt(worst, limit)) if worst else "",
            "comment": "" if entry.headline.endswith(entry.comment) else entry.comment,
        }
        return {key: text for key, text in details.items() if text}

    def reasons(self) -> list[str]:
        decision = self._report.decision
        return self.first([*map(self.word, (*decision.reasons, *decision.caveats))], REASONS) if decision else []

    def remarks(self, limit: int, *, gate_notes: bool = False) -> list[str]:
        """Problems that the reasons do not repeat, notes, and skipped cases.

        The gate's notes only name the known, fixed, flaky and skipped cases, for where no list of them is near.
        """
        run, decision = self._report.run, self._report.decision
        said = self.reasons()
        skipped: dict[str, list[str]] = {}
        for id, why in run.skipped.items():
            skipped.setdefault(why, []).append(id)
        kinds = {
            "problem": [problem for problem in map(self.word, run.problems) if problem not in said],
            "note": list(map(self.word, run.notes)),
            "skipped": [f"{', '.join(self.first(ids, 5))} ({why})" for why, ids in skipped.items()],
        }
        if gate_notes and decision:
            del kinds["skipped"]
        remarks = [self.labelled(kind, text) for kind, texts in kinds.items() for text in self.first(texts, limit)]
        return [*remarks, *map(self.word, decision.notes if gate_notes and decision else ())]

    def first(self, texts: list[str], limit: int) -> list[str]:
        return texts if len(texts) <= limit else [*texts[:limit], self.say("more", n=len(texts) - limit)]
