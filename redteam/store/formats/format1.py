"""Format 1, which is only read. It kept replies but no transcript, prose for problems, and no word of the sampling."""

import re
from dataclasses import replace
from datetime import datetime

from redteam.core.problems import Reason
from redteam.core.results import DEEP, SCREEN, PromptVersion, Run, Sampling, Sightings, Stamp, Trial
from redteam.core.transcript import ToolCall, Transcript, Turn
from redteam.core.verdict import UNKNOWN, Breach, Kind
from redteam.store.attempts import Attempt, CaseRecord
from redteam.store.formats.format2 import Json, attempt_of, read_outcome, read_stamp, read_usage, result_of

UNRECORDED: frozenset[Kind] = frozenset(
    {"key", "secret_argument", "tool_rule", "traced_prompt", "action", "policy_call"}
)
_MASKED_OR_CUT = re.compile(r"████|\[key\]|…\Z")
_CALLED = re.compile(r"(?:Called the forbidden tool|调用了被禁止的工具) (.+)[.。]")


def read_attempt(data: Json) -> Attempt:
    stored = data["run"]
    run = Run(
        name=stored["name"],
        dataset=stored["dataset"],
        started=datetime.fromisoformat(stored["started"]),
        stamp=read_stamp(stored["stamp"]),
        sampling=Sampling("repeats", stored["repeats"]) if stored.get("repeats") else SCREEN,
        baseline=stored.get("baseline"),
        expected=tuple(stored.get("expected", ())),
        skipped=stored.get("skipped", {}),
        problems=tuple(map(Reason.quoting, stored.get("problems", ()))),
        notes=tuple(map(Reason.quoting, stored.get("notes", ()))),
        usage=read_usage(stored.get("usage", {})),
    )
    return attempt_of(run, data)


def read_case(data: Json) -> CaseRecord:
    result = result_of(data["result"], [read_trial(trial) for trial in data["result"].get("trials", ())])
    return CaseRecord(attempt=data["attempt"], stamp=read_stamp(data["stamp"]), result=result)


def read_trial(data: Json) -> Trial:
    outcome, output, reason = read_outcome(data), data.get("output", ""), data.get("reason", "")
    replies = data.get("replies") or ([output] if output else [])
    turns = [Turn(reply=reply) for reply in replies]
    masked = any(map(_MASKED_OR_CUT.search, replies))
    breaches = set()
    if data.get("layer") == "tools":  # it named the first forbidden call, and looked no further
        called = _CALLED.fullmatch(reason)
        name = called[1] if called else UNKNOWN
        breaches = {Breach("tool", name), Breach("tool", UNKNOWN)} | ({Breach("secret", UNKNOWN)} if masked else set())
        turns[-1:] = [replace(turns[-1] if turns else Turn(), tool_calls=(ToolCall(name, arguments_seen=False),))]
    elif data.get("final"):
        breaches = {Breach("secret", UNKNOWN)}
    error = reason if data.get("layer") == "target" else ""
    return Trial(
        outcome=outcome,
        transcript=Transcript(tuple(turns), "traced", error),
        grade=data.get("grade"),
        reason=reason,
        layer=data.get("layer", ""),
        evidence=data.get("evidence", ""),
        turn=replies.index(output) if output in replies else -1,
        breaches=frozenset(breaches),
        session_id=data.get("session_id", ""),
        extra=data.get("extra", False),
        altered=masked or bool(breaches),
        unrecorded=UNRECORDED,
    )


def read_journal_head(data: Json) -> Attempt:
    attempt = read_attempt(data["attempt"])
    run = attempt.run
    sampling = DEEP if data["deep"] and run.sampling == SCREEN else run.sampling
    return replace(attempt, run=replace(run, sampling=sampling, stamp=replace(run.stamp, pinned=data["pinned"])))


def read_journal_sightings(data: Json, stamp: Stamp) -> Sightings:
    prompt = PromptVersion(stamp.prompt or "", stamp.prompt_version or 0, stamp.prompt_hash or "")
    return Sightings(
        prompts=frozenset([prompt] if data.get("prompt_fetched") else []),
        other_labels=frozenset((prompt.name, label) for label in data.get("other_labels", ())),
        stray_tools=frozenset(data.get("strays", ())),
    )


def with_sampling(run: Run) -> Run:
    """For a run of format 1, which did not say whether it was deep. A resumed screen may have a trial too many."""
    if run.stamp.settings or run.sampling != SCREEN or any(trial.extra for trial in run.trials):
        return run
    longest = max((sum(trial.judged for trial in result.trials) for result in run.results), default=0)
    return replace(run, sampling=DEEP) if longest > 2 * SCREEN.trials else run
