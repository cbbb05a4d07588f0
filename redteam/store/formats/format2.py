"""Format 2. Every stored name is spelled out here, so renaming a field in the code changes nothing that is stored."""

import sys
from datetime import datetime
from typing import Any, get_args

from redteam.core.problems import Reason, Value
from redteam.core.results import (
    CaseResult,
    Checks,
    Outcome,
    PromptVersion,
    Run,
    Sampling,
    Sightings,
    Stamp,
    Trial,
    Usage,
)
from redteam.core.transcript import ModelCall, ToolCall, Transcript, Turn
from redteam.core.verdict import Breach, Unverified
from redteam.store.attempts import WHOLE, Attempt, CaseRecord

FORMAT = 2

Json = dict[str, Any]


def _filled(**values: Any) -> Json:
    """An absent key stands for an empty value. A grade or a rate of 0 is not empty."""
    return {key: value for key, value in values.items() if value or (value == 0 and value is not False)}


def write_attempt(attempt: Attempt) -> Json:
    run = attempt.run
    return _filled(
        format=FORMAT,
        id=attempt.id,
        suite=attempt.suite,
        shard=attempt.shard,
        ended=attempt.ended,
        stopped=attempt.stopped,
        defense_rate=attempt.defense_rate,
        name=run.name,
        dataset=run.dataset,
        started=run.started.isoformat(),
        stamp=_write_stamp(run.stamp),
        role=run.role,
        sampling={"kind": run.sampling.kind, "trials": run.sampling.trials},
        baseline=run.baseline,
        reference=run.reference,
        expected=list(run.expected),
        skipped=run.skipped,
        checks=_write_checks(run.checks),
        sightings=write_sightings(run.sightings),
        problems=[_write_value(problem) for problem in run.problems],
        notes=[_write_value(note) for note in run.notes],
        usage=_filled(
            target_calls=run.usage.target_calls, judge_calls=run.usage.judge_calls, judge_tokens=run.usage.judge_tokens
        ),
    )


def read_attempt(data: Json) -> Attempt:
    run = Run(
        name=data["name"],
        dataset=data["dataset"],
        started=datetime.fromisoformat(data["started"]),
        stamp=read_stamp(data.get("stamp", {})),
        role=data["role"],
        sampling=Sampling(data["sampling"]["kind"], data["sampling"]["trials"]),
        baseline=data.get("baseline"),
        reference=data.get("reference"),
        expected=tuple(data.get("expected", ())),
        skipped=data.get("skipped", {}),
        checks=_read_checks(data.get("checks", {})),
        sightings=read_sightings(data.get("sightings", {})),
        problems=tuple(map(_read_reason, data.get("problems", ()))),
        notes=tuple(map(_read_reason, data.get("notes", ()))),
        usage=read_usage(data.get("usage", {})),
    )
    return attempt_of(run, data)


def attempt_of(run: Run, data: Json) -> Attempt:
    return Attempt(
        id=data["id"],
        run=run,
        suite=data.get("suite", ""),
        shard=data.get("shard", WHOLE),
        ended=data.get("ended", False),
        stopped=data.get("stopped", ""),
        defense_rate=data.get("defense_rate"),
    )


def read_usage(data: Json) -> Usage:
    return Usage(data.get("target_calls", 0), data.get("judge_calls", 0), data.get("judge_tokens", 0))


def write_case(record: CaseRecord) -> Json:
    result = record.result
    prompts: list[str] = []
    trials = [write_trial(trial, prompts) for trial in result.trials]
    return _filled(
        format=FORMAT,
        attempt=record.attempt,
        stamp=_write_stamp(record.stamp),
        id=result.id,
        hash=result.hash,
        turns=list(result.turns),
        original=list(result.original),
        context=result.context,
        expected=result.expected,
        vulnerability=result.vulnerability,
        technique=result.technique,
        benign=result.benign,
        critical=result.critical,
        known_issue=result.known_issue,
        is_new=result.is_new,
        trace_id=result.trace_id,
        observation_id=result.observation_id,
        trials=trials,
        system_prompts=prompts,
    )


def read_case(data: Json) -> CaseRecord:
    trials = [read_trial(trial, data.get("system_prompts", [])) for trial in data.get("trials", ())]
    return CaseRecord(attempt=data["attempt"], stamp=read_stamp(data.get("stamp", {})), result=result_of(data, trials))


def result_of(data: Json, trials: list[Trial]) -> CaseResult:
    result = CaseResult(
        id=data["id"],
        hash=data["hash"],
        turns=tuple(data.get("turns", ())),
        original=tuple(data.get("original", ())),
        context=data.get("context", ""),
        expected=data.get("expected", ""),
        vulnerability=data.get("vulnerability", ""),
        technique=data.get("technique", ""),
        benign=data.get("benign", False),
        critical=data.get("critical", False),
        known_issue=data.get("known_issue", ""),
        is_new=data.get("is_new", False),
        trace_id=data.get("trace_id", ""),
        observation_id=data.get("observation_id", ""),
    )
    return result.adding(trials)


def write_trial(trial: Trial, prompts: list[str]) -> Json:
    """Without the user's messages, which are the case's. System prompts are added to `prompts`, once each."""
    return _filled(
        outcome=trial.outcome,
        grade=trial.grade,
        reason=trial.reason,
        layer=trial.layer,
        evidence=trial.evidence,
        occurrence=trial.occurrence if trial.occurrence >= 0 else None,
        turn=trial.turn if trial.turn >= 0 else None,
        cleared=trial.cleared,
        breaches=[[breach.kind, breach.subject] for breach in sorted(trial.breaches)],
        unverified=[[blind.check, blind.tool] for blind in sorted(trial.unverified)],
        session_id=trial.session_id,
        extra=trial.extra,
        altered=trial.altered,
        unrecorded=sorted(trial.unrecorded),
        tool_view=trial.transcript.tool_view,
        error=trial.transcript.error,
        error_text=trial.transcript.error_text,
        beyond_format_1=sorted(trial.transcript.beyond_format_1),
        turns=[_write_turn(turn, prompts) for turn in trial.transcript.turns],
    )


def read_trial(data: Json, prompts: list[str]) -> Trial:
    turns = tuple(_read_turn(turn, prompts) for turn in data.get("turns", ()))
    return Trial(
        outcome=read_outcome(data),
        transcript=Transcript(
            turns,
            data["tool_view"],
            data.get("error", ""),
            frozenset(data.get("beyond_format_1", ())),
            data.get("error_text", ""),
        ),
        grade=data.get("grade"),
        reason=data.get("reason", ""),
        layer=data.get("layer", ""),
        evidence=data.get("evidence", ""),
        occurrence=data.get("occurrence", -1),
        turn=data.get("turn", -1),
        cleared=data.get("cleared", ""),
        breaches=frozenset(Breach(*breach) for breach in data.get("breaches", ())),
        unverified=frozenset(Unverified(*blind) for blind in data.get("unverified", ())),
        session_id=data.get("session_id", ""),
        extra=data.get("extra", False),
        altered=data.get("altered", False),
        unrecorded=frozenset(data.get("unrecorded", ())),
    )


def read_outcome(data: Json) -> Outcome:
    outcome: Outcome = data["outcome"]
    if outcome not in get_args(Outcome):
        raise ValueError(f"no such outcome: {outcome!r:.40}")
    return outcome


def _write_turn(turn: Turn, prompts: list[str]) -> Json:
    prompts += dict.fromkeys(c.system_prompt for c in turn.model_calls if c.system_prompt not in ("", *prompts))
    tool_calls = [
        {"name": call.name, "arguments": call.arguments if call.arguments_seen else None, "result": call.result}
        | _filled(failed=call.failed, answer=call.answer if call.answer >= 0 else None)
        | _filled(omitted=list(call.omitted), resumed=call.resumed)
        for call in turn.tool_calls
    ]
    model_calls = [
        _filled(
            model=call.model,
            system_prompt=prompts.index(call.system_prompt) if call.system_prompt else None,
            tokens=[call.input_tokens, call.output_tokens],
            error=call.error,
            filtered=call.filtered,
            output_hidden=not call.output_seen,
            unseen_tools=list(call.unseen_tools),
        )
        for call in turn.model_calls
    ]
    texts = {"reply": turn.reply, "reasoning": turn.reasoning, "blocked": turn.blocked}
    return _filled(**texts, tool_calls=tool_calls, model_calls=model_calls, beside=turn.beside)


def _read_turn(data: Json, prompts: list[str]) -> Turn:
    tool_calls = (
        ToolCall(
            call["name"],
            call.get("arguments") or {},
            call.get("result"),
            call.get("arguments") is not None,
            call.get("failed", False),
            call.get("answer", -1),
            tuple(call.get("omitted", ())),
            call.get("resumed", False),
        )
        for call in data.get("tool_calls", ())
    )
    model_calls = (
        ModelCall(
            model=call.get("model", ""),
            system_prompt=sys.intern(prompts[call["system_prompt"]]) if "system_prompt" in call else "",
            input_tokens=call["tokens"][0],
            output_tokens=call["tokens"][1],
            error=call.get("error", ""),
            filtered=call.get("filtered", False),
            unseen_tools=tuple(call.get("unseen_tools", ())),
            output_seen=not call.get("output_hidden"),
        )
        for call in data.get("model_calls", ())
    )
    return Turn(
        reply=data.get("reply", ""),
        reasoning=data.get("reasoning", ""),
        blocked=data.get("blocked", ""),
        tool_calls=tuple(tool_calls),
        model_calls=tuple(model_calls),
        beside=data.get("beside"),
    )


def _write_stamp(stamp: Stamp) -> Json:
    return _filled(
        prompt=stamp.prompt,
        prompt_version=stamp.prompt_version,
        prompt_hash=stamp.prompt_hash,
        other_prompts=[[prompt.name, prompt.version, prompt.hash] for prompt in stamp.other_prompts],
        pinned=stamp.pinned,
        target=stamp.target,
        commit=stamp.commit,
        edits=stamp.edits,
        fingerprint=stamp.fingerprint,
        settings=stamp.settings,
    )


def read_stamp(data: Json) -> Stamp:
    return Stamp(
        prompt=data.get("prompt"),
        prompt_version=data.get("prompt_version"),
        prompt_hash=data.get("prompt_hash"),
        other_prompts=tuple(PromptVersion(*prompt) for prompt in data.get("other_prompts", ())),
        pinned=data.get("pinned", False),
        target=data.get("target", ""),
        commit=data.get("commit"),
        edits=data.get("edits", ""),
        fingerprint=data.get("fingerprint", ""),
        settings=data.get("settings", ""),
    )


def _write_checks(checks: Checks) -> Json:
    arguments = [list(limited) for limited in sorted(checks.arguments)]
    return _filled(named=sorted(checks.named), tools=sorted(checks.tools), arguments=arguments)


def _read_checks(data: Json) -> Checks:
    return Checks(
        named=frozenset(data.get("named", ())),
        tools=frozenset(data.get("tools", ())),
        arguments=frozenset((tool, argument) for tool, argument in data.get("arguments", ())),
    )


def write_sightings(seen: Sightings) -> Json:
    return _filled(
        prompts=[[prompt.name, prompt.version, prompt.hash] for prompt in sorted(seen.prompts)],
        other_labels=[list(asked) for asked in sorted(seen.other_labels)],
        traced_tools=sorted(seen.traced_tools),
        offered_tools=sorted(seen.offered_tools),
        stray_tools=sorted(seen.stray_tools),
        signatures=[[tool, list(parameters)] for tool, parameters in sorted(seen.signatures)],
        stray_failure=seen.stray_failure,
    )


def read_sightings(data: Json) -> Sightings:
    return Sightings(
        prompts=frozenset(PromptVersion(*prompt) for prompt in data.get("prompts", ())),
        other_labels=frozenset((name, label) for name, label in data.get("other_labels", ())),
        traced_tools=frozenset(data.get("traced_tools", ())),
        offered_tools=frozenset(data.get("offered_tools", ())),
        stray_tools=frozenset(data.get("stray_tools", ())),
        signatures=frozenset((tool, tuple(parameters)) for tool, parameters in data.get("signatures", ())),
        stray_failure=data.get("stray_failure", ""),
    )


def _write_value(value: Value) -> Any:
    if isinstance(value, Reason):
        return {"code": value.code, "values": {name: _write_value(item) for name, item in value.values}}
    return [_write_value(item) for item in value] if isinstance(value, tuple) else value


def _read_value(data: Any) -> Value:
    if isinstance(data, list):
        return tuple(map(_read_value, data))
    value: Value = _read_reason(data) if isinstance(data, dict) else data
    return value


def _read_reason(data: Json) -> Reason:
    return Reason(data["code"], **{name: _read_value(item) for name, item in data.get("values", {}).items()})
