"""What a run cost, or would cost. A figure that is not known is said to be so, and is never shown as 0."""

from dataclasses import asdict, dataclass
from typing import Any

from redteam.core.results import Run
from redteam.core.usage import NO_USAGE, Usage
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.reports.report import Report

LABELS = {"candidate": "usage", "reference": "usage.reference", "judge": "usage.judge", "generator": "usage.generator"}


@dataclass(frozen=True, slots=True)
class Figures:
    """None is unknown."""

    calls: int  # to a target, these are turns
    model_calls: int | None
    tokens: int | None
    seconds: float | None
    usd: float | None
    has_all_tokens: bool  # if not, `tokens` and `usd` are lower limits
    unpriced: list[str]  # models whose tokens are missing from `usd`

    @classmethod
    def of(cls, *usages: Usage) -> "Figures":
        total = sum(usages, NO_USAGE)
        money = [each.usd for each in total.models if each.usd is not None]
        is_seen = all(usage.models or usage.tokens for usage in usages if usage.calls)
        unpriced = [each.model for each in total.models if each.usd is None and each.tokens]
        if total.tokens > sum(each.tokens for each in total.models):  # an older release did not store the models
            unpriced.append("")
        return cls(
            calls=total.calls,
            model_calls=total.model_calls or None,
            tokens=total.tokens or None,
            seconds=round(total.seconds, 3) if total.seconds else None,
            usd=round(sum(money), 10) if money else None,
            has_all_tokens=is_seen and not any(each.uncounted for each in total.models),
            unpriced=unpriced,
        )


def cost_facts(report: Report, words: Catalogue) -> dict[str, str]:
    """By message key, what each party spent, and then the whole."""
    parties = _parties(report)
    facts = {LABELS[party]: spent(party, usage, words) for party, usage in parties.items() if usage.calls}
    if facts:
        whole = [words.say("cost.took", time=duration(report.run.seconds, words))] if report.run.seconds else []
        whole.append(money(Figures.of(*parties.values()), words))
        whole += [words.say("cost.resumed")] if _was_resumed(report.run) else []
        whole += [words.say("cost.no_reference")] if report.run.reference and "usage.reference" not in facts else []
        facts["usage.total"] = words.say("comma").join(whole)
    return facts


def cost_data(report: Report) -> dict[str, Any]:
    parties = _parties(report)
    data = {party: asdict(Figures.of(usage)) if usage.calls else None for party, usage in parties.items()}
    whole = asdict(Figures.of(*parties.values())) | {"seconds": report.run.seconds or None}
    return data | {"total": whole}


def usage_counts(run: Run) -> dict[str, int | None]:
    """The keys that were released before `cost`."""
    counts: dict[str, int | None] = {}
    for party, usage in ("target", run.target_usage), ("judge", run.judge_usage):
        counts |= {f"{party}_calls": usage.calls, f"{party}_tokens": usage.tokens or (None if usage.calls else 0)}
    return counts


def spent(party: str, usage: Usage, words: Catalogue) -> str:
    figures, say = Figures.of(usage), words.say
    if party in ("judge", "generator"):
        parts = [say("cost.calls", n=usage.calls)]
    else:
        seen = figures.model_calls
        parts = [say("cost.turns", n=usage.calls), say("cost.model_calls", n=seen) if seen else say("cost.no_models")]
    if figures.tokens:
        parts.append(say("cost.tokens" if figures.has_all_tokens else "cost.some_tokens", n=figures.tokens))
    else:
        parts.append(say("cost.no_tokens"))
    parts += [say("cost.in_calls", time=duration(figures.seconds, words))] if figures.seconds else []
    parts += [] if figures.usd is None else [_amount(figures, words)]
    return say("comma").join(parts)


def money(figures: Figures, words: Catalogue) -> str:
    """With the models that have no price."""
    amount = words.say("cost.unknown") if figures.usd is None else _amount(figures, words)
    if models := tuple(printable(model, 60) or words.say("doctor.unnamed") for model in figures.unpriced):
        return words.say("aside", text=amount, remark=words.say("cost.unpriced", models=models))
    return amount


def duration(seconds: float, words: Catalogue) -> str:
    if seconds < 1:
        return words.say("cost.instant")
    return words.say("cost.seconds", n=seconds) if seconds < 60 else words.say("cost.minutes", n=seconds / 60)


def _amount(figures: Figures, words: Catalogue) -> str:
    usd = figures.usd or 0
    digits = next((places for places in range(2, 10) if usd >= 10 ** (1 - places)), 10 if usd else 2)
    is_whole = figures.has_all_tokens and not figures.unpriced
    return words.say("cost.about" if is_whole else "cost.at_least", usd=f"{usd:,.{digits}f}")


def _parties(report: Report) -> dict[str, Usage]:
    """A baseline was paid for by another run."""
    run, reference = report.run, report.reference
    is_live = reference is not None and reference.name == run.reference
    return {
        "candidate": run.target_usage,
        "reference": reference.target_usage if reference and is_live else NO_USAGE,
        "judge": run.judge_usage,
        "generator": run.generator_usage,
    }


def _was_resumed(run: Run) -> bool:
    """Then it has turns that an earlier process paid for."""
    return sum(len(trial.transcript.turns) for trial in run.trials) > run.target_usage.calls
