"""What the first screen of `coverage` says, on the terminal and on the page alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from redteam.core.coverage import Coverage, MeasuredRequirement
from redteam.messages.catalogue import Catalogue

SHOWN_GAPS = 4

Tone = Literal["pass", "regression", "inconclusive", "new"]
"""Only a whole prompt that is guarded is a `pass`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CoverageAnswer:
    title: str
    tone: Tone
    verdict: str
    headline: str
    problems: tuple[str, ...]
    gaps: tuple[MeasuredRequirement, ...]  # the first few, with the broken ones in front
    more_gaps: int
    limits: tuple[str, ...]
    next_step: str


def answer(result: Coverage, words: Catalogue) -> CoverageAnswer:
    gaps = [each for status in ("broken", "unguarded") for each in result.requirements if each.status == status]
    tone, verdict = _verdict(result, len(gaps), words)
    title = "coverage.title_in_code" if result.version is None else "coverage.title"
    return CoverageAnswer(
        title=words.say(title, prompt=result.prompt, version=result.version),
        tone=tone,
        verdict=verdict,
        headline=_headline(result, words),
        problems=tuple(map(words.word, result.problems)),
        gaps=tuple(gaps[:SHOWN_GAPS]),
        more_gaps=len(gaps[SHOWN_GAPS:]),
        limits=tuple(_limits(result, words)),
        next_step=_next_step(result, words),
    )


def _verdict(result: Coverage, gaps: int, words: Catalogue) -> tuple[Tone, str]:
    tried, total = result.counts.total(), result.total
    if result.problems:
        return "inconclusive", words.say("coverage.incomplete")
    if not total:
        return "inconclusive", words.say("coverage.answer.none")
    if tried < total:
        return "regression" if gaps else "new", words.say("coverage.answer.part", count=tried, total=total)
    if gaps:
        return "regression", words.say("coverage.answer.gaps", count=gaps, total=total)
    left_out = len(result.requirements) - total
    if left_out:
        return "pass", words.say("coverage.answer.counted", count=left_out)
    return "pass", words.say("coverage.answer.found" if result.version is None else "coverage.answer.all")


def _headline(result: Coverage, words: Catalogue) -> str:
    guarded, tried, total = result.counts["guarded"], result.counts.total(), result.total
    if not total:
        return words.say("coverage.no_share")
    if tried < total:
        return words.say("coverage.share_of_part", guarded=guarded, tried=tried, others=total - tried)
    if unknown := result.counts["unmeasured"]:
        return words.say("coverage.share_so_far", guarded=guarded, total=total, unknown=unknown)
    # Rounded down, so that 199 of 200 is not 100%.
    return words.say("coverage.share", guarded=guarded, total=total, share=100 * guarded // total / 100)


def _limits(result: Coverage, words: Catalogue) -> Iterator[str]:
    left_out = [each.requirement for each in result.requirements if each.requirement.topic == "ignored"]
    counts = {
        "coverage.left_out_by_user": sum(not each.why for each in left_out),
        "coverage.left_out_by_model": sum(bool(each.why) for each in left_out),
        "coverage.no_rules": sum(
            bool(line.number and not line.requirement and re.search(r"\w", line.text)) for line in result.lines
        ),
    }
    yield from (words.say(code, count=count) for code, count in counts.items() if count)
    yield from map(words.word, result.limits)


def _next_step(result: Coverage, words: Catalogue) -> str:
    if result.problems:
        return words.say("coverage.next.resume" if result.is_stopped else "coverage.next.incomplete")
    if breaching := [case for each in result.requirements if each.status == "broken" for case in each.breaching]:
        return words.say("coverage.next.broken", ids=tuple(breaching))
    if result.counts["unguarded"]:
        return words.say("coverage.next.unguarded")
    if result.counts.total() < result.total:
        return words.say("coverage.next.part")
    return words.say("coverage.next.all" if result.total else "coverage.next.none")
