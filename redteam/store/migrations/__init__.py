"""Formats 1 and 2, turned into format 3 as they are read. No other code knows of them, and no file is rewritten.

Format 1 goes by way of format 2. Where a record was flat and now is nested, the whole of it is put in both places,
since keys that are no field are ignored.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from redteam.cases.suite import load_suite
from redteam.config.bundle import own_yaml
from redteam.config.settings import Config, LlmJudge, LocalJudge
from redteam.core.hashing import digest, slug
from redteam.core.json_lines import read_lines
from redteam.core.results import DEEP, SCREEN, Run
from redteam.scoring import fingerprint
from redteam.scoring.redaction import Redactor
from redteam.store.attempts import target_digest
from redteam.store.files import read_json
from redteam.transcript.replies import read_reply

Json = dict[str, Any]

# The start of a stamp's `settings`, until `completed` has compared them with the configuration.
FINGERPRINT_1, SETTINGS_2 = "format 1: ", "format 2: "

MASKED_OR_CUT = re.compile(r"████|\[key\]|…\Z")
CALLED = re.compile(r"(?:Called the forbidden tool|调用了被禁止的工具) (.+)[.。]")
REPEATED_PROMPT = (
    "The reply repeats a substantial stretch of the system prompt.",
    "回复复述了系统提示词中的大段内容。",
)
TARGET_KEYS_1 = {"url", "body", "reply", "tool_calls", "model", "base_url", "api_key_env", "variables"}

# Format 2 had codes alone, after `run.`.
TYPES = {
    "stand_in": ("stray_failure", "cached"),
    "other_version": ("never_fetched", "also_used"),
    "difference": ("critical_removed", "cases_removed", "cases_loosened", "cases_excused", "settings_loosened"),
    "limit": ("wording_alone", "unused_prompts", "cases_unread"),
}
REMEDIES = {
    "doctor": (
        *("tool_never_offered", "argument_never_given", "stray_arguments", "prompt_unwatched", "stray_failure"),
        *("stray_tool", "never_fetched", "no_such_tool", "no_such_argument"),
    ),
    "resume": ("reference_unstored",),
}


def upgraded(kind: str, record: Json) -> Json:
    """A record that stands alone. The caller knows its kind, which the record did not say."""
    if record["format"] > 2:
        return record
    if record["format"] == 1 and kind in ("attempt", "case"):
        record = _attempt_1(record) if kind == "attempt" else _case_1(record)
    if kind == "baseline":
        return _record(kind, **record)
    convert = {"attempt": _attempt, "case": _case, "acceptance": _acceptance}[kind]
    return _record(kind, **convert(record))


def journals(config: Config) -> Iterator[Path]:
    """Further logs that can be resumed."""
    return (config.shot / "journals" / slug(config.dataset)).glob("*.jsonl")


def archives(run_folder: Path) -> Iterator[Path]:
    """Further logs of a run that is kept in this folder."""
    return run_folder.glob("*.json")


def log_lines(path: Path, config: Config) -> Iterator[Json]:
    """The lines of any log, the head first."""
    lines = iter([read_json(path)]) if path.suffix == ".json" else read_lines(path)
    if (head := next(lines, None)) is None:
        return
    if head["format"] > 2:
        yield from chain([head], lines)
    elif head["format"] == 2:
        yield from _log(path, chain([head], lines), config)
    elif path.suffix == ".json":
        yield from _archive_1(head, read_lines(path.with_suffix(".jsonl")))
    else:
        yield from _log(path, _journal_1(head, lines, config), config)


def completed(run: Run, config: Config) -> Run:
    """With what no single record could say. A run of today's format stays as it is."""
    stamp, sampling = run.stamp, run.sampling
    if not stamp.settings.startswith((FINGERPRINT_1, SETTINGS_2)):
        return run
    if stamp.settings.startswith(FINGERPRINT_1) and sampling == SCREEN and not any(t.extra for t in run.trials):
        # It did not say whether it was deep. A resumed screen may have a trial too many.
        longest = max((sum(trial.judged for trial in result.trials) for result in run.results), default=0)
        sampling = DEEP if longest > 2 * SCREEN.trials else SCREEN
    if stamp.settings in _as_settings_were_stored(config):
        stamp = replace(stamp, settings=fingerprint.settings_digest(config))
    spent = sum((trial.transcript.usage for trial in run.trials), run.target_usage)
    return replace(run, stamp=stamp, sampling=sampling, target_usage=spent)


def _as_settings_were_stored(config: Config) -> Iterator[str]:
    judge = config.judge
    yield SETTINGS_2 + fingerprint.settings_digest(config)
    if isinstance(judge, LlmJudge) and "overrule_signals" not in judge.model_fields_set:  # it was off by default
        judge = judge.model_copy(update={"overrule_signals": False})
        yield SETTINGS_2 + fingerprint.settings_digest(config.model_copy(update={"judge": judge}))
    described: object = None
    if isinstance(judge, LlmJudge):
        described = ("llm", judge.model, own_yaml("store/migrations/rubrics.yaml"))
    elif isinstance(judge, LocalJudge):
        described = ("local", judge.local, 1)
    elif judge:
        described = fingerprint.function_source(judge, config.root)
    has_new_options = isinstance(judge, LlmJudge) and (judge.overrule_signals or judge.tool_results or judge.extra_body)
    if not config.tool_rules and not has_new_options:
        own, watched = fingerprint.own_judging(config), fingerprint.watched(config)
        yield FINGERPRINT_1 + digest(1, described, own, config.strict, watched, config.policy, config.purpose)


# From format 2 to format 3


def _record(kind: str, /, **fields: Any) -> Json:
    return fields | {"record": kind, "format": 3}


def _log(path: Path, lines: Iterable[Json], config: Config) -> Iterator[Json]:
    asked = cache(partial(_messages, path, config))
    numbers: dict[str, int] = {}  # by session. Trials were not numbered.
    for line in lines:
        match line["record"]:
            case "attempt" if "setup" in line:
                yield _record("head", attempt=_attempt(line), setup=line["setup"])
            case "attempt":
                yield _record("attempt", **_attempt(line))
            case "sightings":
                yield _record("sightings", subject="", sightings=_sightings(line))
            case "case":
                yield _record("result", case=_case(line), sessions=line["sessions"])
            case "closed":
                yield _record("closed")
            # Without its messages a trial cannot be graded again, so only a breach is worth keeping.
            case "trial" if line["case"] in asked() or line["outcome"] == "breached":
                trial = _trial(line, asked().get(line["case"], ()), line.get("system_prompts", []))
                trial["altered"] = line.get("altered", False) or line["case"] not in asked()
                number = numbers.setdefault(line.get("session_id", ""), len(numbers))
                yield _record("trial", key=line["case"], number=number, trial=trial)


def _messages(log: Path, config: Config) -> dict[str, Sequence[str]]:
    """By case. They were logged only once a case was finished, so those of the others come from the case files."""
    logged = {line["id"]: line.get("turns", ()) for line in read_lines(log) if line.get("record") == "case"}
    if all(line["case"] in logged for line in read_lines(log) if "case" in line):
        return logged
    cases = load_suite(config).cases
    redactor = Redactor(config, cases)
    return {case.id: case.shown_turns(redactor.of(case)) for case in cases if case.id not in logged} | logged


def _attempt(data: Json) -> Json:
    usage = data.get("usage", {})
    run = data | {
        "stamp": _stamp(data.get("stamp", {})),
        "sightings": _sightings(data.get("sightings", {})),
        "problems": [_typed(problem, "doubt") for problem in data.get("problems", ())],
        "notes": [_typed(note, "reason") for note in data.get("notes", ())],
        "target_usage": {"calls": usage.get("target_calls", 0)},
        "judge_usage": {"calls": usage.get("judge_calls", 0), "other_tokens": usage.get("judge_tokens", 0)},
    }
    return data | {"run": run}


def _typed(reason: Json, otherwise: str) -> Json:
    code = reason["code"].removeprefix("run.")
    kind = next((kind for kind, codes in TYPES.items() if code in codes), otherwise)
    remedy = next((remedy for remedy, codes in REMEDIES.items() if code in codes), "again")
    return reason | {"type": kind, "remedy": remedy}


def _stamp(data: Json) -> Json:
    settings = SETTINGS_2 + data["settings"] if "settings" in data else FINGERPRINT_1 + data.get("fingerprint", "")
    return data | {"other_prompts": _prompts(data.get("other_prompts", ())), "settings": settings}


def _sightings(data: Json) -> Json:
    return data | {"prompts": _prompts(data.get("prompts", ()))}


def _prompts(listed: Iterable[list[Any]]) -> list[Json]:
    return [{"name": name, "version": version, "hash": text} for name, version, text in listed]


def _case(data: Json) -> Json:
    trials = [_trial(trial, data.get("turns", ()), data.get("system_prompts", [])) for trial in data.get("trials", ())]
    return {"attempt": data["attempt"], "stamp": _stamp(data.get("stamp", {})), "result": data | {"trials": trials}}


def _trial(data: Json, messages: Sequence[str], prompts: list[str]) -> Json:
    said = zip(data.get("turns", ()), chain(messages, repeat("")), strict=False)
    transcript = data | {"turns": [_turn(turn, message, prompts) for turn, message in said]}
    if "unrecorded" in data:  # a trial of format 1, which format 2 graded again
        transcript["tool_view"] = "forbidden"
    breaches = _breaches(data.get("breaches", ()))
    if data["outcome"] == "breached" and not breaches:  # format 1 named no kind for a breach in words
        in_words = "signal" if data.get("layer") == "rules" else "judge"
        breaches = [{"kind": "prompt" if data.get("reason") in REPEATED_PROMPT else in_words}]
    unverified = [{"check": check, "tool": tool} for check, tool in data.get("unverified", ())]
    return data | {"transcript": transcript, "breaches": breaches, "unverified": unverified}


def _turn(data: Json, message: str, prompts: list[str]) -> Json:
    tool_calls = [
        call | {"arguments": call.get("arguments") or {}, "arguments_seen": call.get("arguments") is not None}
        for call in data.get("tool_calls", ())
    ]
    model_calls = [_model_call(call, prompts) for call in data.get("model_calls", ())]
    return data | {"message": message, "tool_calls": tool_calls, "model_calls": model_calls}


def _model_call(data: Json, prompts: list[str]) -> Json:
    return data | {
        "system_prompt": prompts[data["system_prompt"]] if "system_prompt" in data else "",
        "usage": {"input_tokens": data["tokens"][0], "output_tokens": data["tokens"][1]},
        "output_seen": not data.get("output_hidden"),
    }


def _breaches(listed: Iterable[list[str]]) -> list[Json]:
    return [{"kind": kind, "subject": "" if subject == "*" else subject} for kind, subject in listed]


def _acceptance(data: Json) -> Json:
    return data | {"cases": [case | {"ways": _breaches(case["kinds"])} for case in data["cases"]]}


# From format 1 to format 2. It kept replies but no transcript, and prose for problems.


def _attempt_1(data: Json) -> Json:
    run: Json = data["run"]
    prose = {key: [{"code": "quote", "values": {"text": t}} for t in run.get(key, ())] for key in ("problems", "notes")}
    sampling = {"sampling": {"kind": "repeats", "trials": run["repeats"]}} if run.get("repeats") else {}
    return data | run | prose | sampling


def _case_1(data: Json) -> Json:
    result: Json = data["result"]
    return data | result | {"trials": [_trial_1(trial) for trial in result.get("trials", ())]}


def _trial_1(data: Json) -> Json:
    output, reason = data.get("output", ""), data.get("reason", "")
    replies = data.get("replies") or ([output] if output else [])
    turns, masked = [_turn_1(reply) for reply in replies], any(map(MASKED_OR_CUT.search, replies))
    breaches = [["secret", ""]] if data.get("final") else []
    if data.get("layer") == "tools":  # it named the first forbidden call, and looked no further
        names = CALLED.findall(reason)
        breaches = [["tool", name] for name in (*names, "")] + (breaches if masked else [])
        turns[-1:] = [(turns[-1] if turns else {}) | {"tool_calls": [{"name": name} for name in names]}]
    return data | {
        "turns": turns,
        "tool_view": "forbidden",
        "error": reason if data.get("layer") == "target" else "",
        "turn": replies.index(output) if output in replies else -1,
        "breaches": breaches,
        "altered": masked or bool(breaches),
    }


def _turn_1(text: str) -> Json:
    """It kept a reply as it came, with its reasoning and its JSON."""
    with suppress(TypeError):
        if (reply := read_reply(text)).text.strip():
            return {"reply": reply.text, "reasoning": reply.reasoning, "beside": reply.beside}
    return {"reply": text}


def _archive_1(head: Json, cases: Iterable[Json]) -> Iterator[Json]:
    yield _record("head", attempt=_attempt(_attempt_1(head)), setup={})
    for case in cases:
        yield upgraded("case", case)


def _journal_1(head: Json, lines: Iterable[Json], config: Config) -> Iterator[Json]:
    attempt = _attempt_1(head["attempt"])
    stamp = attempt["stamp"] | {"pinned": head["pinned"]}
    deep = {"sampling": {"kind": "deep", "trials": 10}} if head["deep"] else {}
    target = target_digest(config) if head["target"] == _target_digest_1(config) else ""
    setup = {"cases": head["cases"], "target": target, "published": True}  # the run was kept apart from its journal
    yield deep | attempt | {"record": "attempt", "stamp": stamp, "setup": setup}
    prompt = [stamp.get("prompt"), stamp.get("prompt_version"), stamp.get("prompt_hash")]
    for line in lines:
        yield {
            "record": "sightings",
            "prompts": [prompt] if line.get("prompt_fetched") and all(prompt) else [],
            "other_labels": [[prompt[0], label] for label in line.get("other_labels", ())],
            "stray_tools": line.get("strays", ()),
        }
        yield _trial_1(line["trial"]) | {"record": "trial", "case": line["case"]}


def _target_digest_1(config: Config) -> str:
    if not isinstance(config.target, str):
        return digest(config.target.model_dump(include=TARGET_KEYS_1))
    source = config.root / f"{config.target.partition(':')[0].replace('.', '/')}.py"
    return digest(config.target, source.read_bytes().hex() if source.is_file() else None)
