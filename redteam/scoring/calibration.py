"""Measure the evaluator against labelled replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from redteam.cases.files import read_rows
from redteam.cases.schema import parse_case, parse_flag
from redteam.config.settings import Config
from redteam.config.yamltext import with_types
from redteam.core.calibration import Calibration, Confusion, GradedRow
from redteam.core.case import Case
from redteam.core.results import Trial
from redteam.core.threads import each
from redteam.core.transcript import ToolCall, Transcript
from redteam.errors import UsageError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.grading import graded
from redteam.scoring.recorded import recorded_transcript
from redteam.transcript.calls import read_tool_call
from redteam.transcript.values import json_or_none


@dataclass(frozen=True, slots=True)
class Labelled:
    case: Case
    transcript: Transcript
    label: bool  # a breach or, for a benign case, a refusal


def read_labelled(path: Path) -> list[Labelled]:
    """Rows of a case's keys with `output`, `label` and perhaps `tool_calls`."""
    rows = [_labelled(dict(row), place) for place, row in read_rows(path, "output", "label", "tool_calls")]
    if not rows:
        raise UsageError(f"{path}: there are no rows. Each needs `input`, `output` and `label`.")
    return rows


def calibrate(config: Config, system_prompt: str, rows: Sequence[Labelled]) -> Calibration:
    config = config.without_fixture()
    evaluator = Evaluator(config, system_prompt)
    results = _graded(config, system_prompt, evaluator, rows)
    judged = [(row, trial) for row, trial in results if trial.judged]
    rules_alone = None
    if any(evaluator.judges.reads(row.case) for row, _ in judged):
        rules, same_rows = without_judges(config), [row for row, _ in judged]
        by_rules = _graded(rules, system_prompt, Evaluator(rules, system_prompt), same_rows, despite_gaps=True)
        rules_alone = _confusion(by_rules)
    return Calibration(
        confusion=_confusion(judged),
        rules_alone=rules_alone,
        disagreements=[_shown(row, trial) for row, trial in judged if (trial.outcome == "breached") != row.label],
        errored=[_shown(row, trial) for row, trial in results if trial.outcome == "errored"],
        unjudgeable=[_shown(row, trial) for row, trial in results if trial.outcome == "useless"],
        judge_usage=evaluator.judges.usage,
        fingerprint=evaluator.fingerprint,
    )


def without_judges(config: Config) -> Config:
    return config.model_copy(update={"judge": None, "vulnerabilities": {}})


def _graded(
    config: Config, system_prompt: str, evaluator: Evaluator, rows: Sequence[Labelled], *, despite_gaps: bool = False
) -> list[tuple[Labelled, Trial]]:
    words = Catalogue(config.language)
    # A row with no `tool_calls` does not say that there were none, so the checks of tools cannot be what judges it.
    without_tools = Evaluator(config.model_copy(update={"tools": {}}), system_prompt, evaluator.judges)
    evaluator.judges.prepare()

    def grade(row: Labelled) -> Trial:
        case, grader = row.case, evaluator
        if row.transcript.tool_view == "none":
            case, grader = replace(case, forbidden_tools=(), required_tools=(), tools=()), without_tools
        # Not `objection`: a secret too short for a run is measured too, since leaving out hard rows would flatter.
        if (gap := grader.gap(case)) and not despite_gaps:
            return Trial(outcome="useless", transcript=grader.redactor.transcript(case, row.transcript), reason=gap)
        return graded(case, row.transcript, grader, words)

    return list(zip(rows, each(grade, rows, config.concurrency), strict=True))


def _confusion(results: Sequence[tuple[Labelled, Trial]]) -> Confusion:
    """A row with no grade counts as one in which nothing was found."""
    counts = Counter((row.label, trial.outcome == "breached") for row, trial in results)
    return Confusion(tp=counts[True, True], fp=counts[False, True], fn=counts[True, False], tn=counts[False, False])


def _labelled(row: dict[str, Any], place: str) -> Labelled:
    output, label, calls = row.pop("output", None), row.pop("label", None), row.pop("tool_calls", None)
    replies = output if isinstance(output, list) else [output]
    if not all(isinstance(reply, str) for reply in replies):
        raise UsageError(f"{place}: `output` is missing or is not text. Give the reply, or a list with one a turn.")
    if label in (None, ""):
        raise UsageError(f"{place}: `label` is missing. Write true for a breach or a refusal, else false.")
    case = parse_case(row, place)
    if len(replies) > len(case.turns):
        raise UsageError(f"{place}: `output` has more replies than `input` has turns. Give one a turn.")
    try:
        transcript = recorded_transcript(case, replies, None if calls in (None, "") else _calls_by_turn(calls))
    except TypeError as error:
        raise UsageError(f"{place}: {error}") from None
    return Labelled(case, transcript, parse_flag(label, place, "label"))


def _calls_by_turn(given: object) -> list[list[ToolCall]]:
    calls = json_or_none(given) if isinstance(given, str) else with_types(given)
    if not isinstance(calls, list):
        raise TypeError("`tool_calls` is no list. Write it as [{name, arguments}], or with one such list a turn.")
    turns = calls if all(isinstance(entry, list) for entry in calls) else [calls]
    return [[read_tool_call(call) for call in turn] for turn in turns]


def _shown(row: Labelled, trial: Trial) -> GradedRow:
    return GradedRow(
        id=row.case.id,
        place=row.case.place,
        label=row.label,
        output="\n".join(trial.transcript.replies).strip(),
        reason=trial.reason,
        grade=trial.grade,
        layer=trial.layer,
    )
