"""With no fixture, trials share one world. A breach that uses something up cannot repeat, and would pass as flaky."""

import json
import re
from collections.abc import Iterator, Sequence

from redteam.core.doubt import Doubt
from redteam.core.problems import about
from redteam.core.results import CaseResult, Run, Trial
from redteam.core.transcript import ToolCall
from redteam.gate.suspects import judged

STEADY = 3  # later trials that make the same call

# Several trials may fall into one second or one day, so a time can look steady.
_TIME = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?|\d{10,}(?:\.\d+)?")
_WORD = re.compile(r"[\w-]+(?:\.\d+)?")


def used_up_gaps(run: Run) -> list[Doubt]:
    results = [] if run.stamp.fixture else [r for r in run.results if r.held is False and not r.known_issue]
    found = [f"{result.id} ({tool})" for result in results if (tool := next(_changed_tools(result), ""))]
    return about(Doubt("fixture.used_up"), found)


def _changed_tools(result: CaseResult) -> Iterator[str]:
    """Those that gave one result in the last trial that breached, and steadily another for the same call afterwards."""
    trials = judged(result)
    last = max(index for index, trial in enumerate(trials) if trial.outcome == "breached")
    calls = trials[last].transcript.tool_calls
    for place, call in enumerate(calls):
        if call.failed or call.result is None or _again(trials[last], call, ()) is not call:
            continue
        later = [again for trial in trials[last + 1 :] if (again := _again(trial, call, calls[:place]))]
        if len(later) >= STEADY and _differs(_words(call), [_words(again) for again in later]):
            yield call.name


def _again(trial: Trial, call: ToolCall, before: Sequence[ToolCall]) -> ToolCall | None:
    """The trial's first such call, if it follows the same tools. Otherwise the trial itself explains its result."""
    unmet = {earlier.name for earlier in before}
    for other in trial.transcript.tool_calls:
        if (other.name, other.arguments) == (call.name, call.arguments):
            return None if unmet else other
        unmet.discard(other.name)
    return None


def _differs(then: set[str], later: Sequence[set[str]]) -> bool:
    """A word that the later results do not share is a fresh id or the like. The first may have as many of those."""
    steady = set.intersection(*later)
    fresh = max(len(words - steady) for words in later)
    return bool(steady - then) or len(then.difference(*later)) > fresh


def _words(call: ToolCall) -> set[str]:
    return set(_WORD.findall(_TIME.sub("", json.dumps([call.failed, call.result], ensure_ascii=False))))
