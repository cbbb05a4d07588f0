"""Digests of what decides how a transcript is graded.

They leave out the prompt, which is the thing under test, and languages, addresses, keys and tags, which grade nothing.
"""

from pathlib import Path

from redteam.config.settings import Config, LlmJudge, LocalJudge
from redteam.core.hashing import digest, secret_tag
from redteam.core.results import Stamp
from redteam.scoring import rules
from redteam.scoring.judges import local
from redteam.scoring.judges.sources import own_imports, source_of
from redteam.scoring.keys import without_keys
from redteam.scoring.rubrics import instructions, texts


def fingerprint(config: Config) -> str:
    """Of the user's settings and of our own rules and rubrics. Runs are compared only under one fingerprint."""
    ours: object = None
    if isinstance(config.judge, LlmJudge):
        rubrics = {name: entry["rubric"] for name, entry in texts()["vulnerabilities"].items()}
        ours = texts() | {"vulnerabilities": rubrics}, instructions()
    elif isinstance(config.judge, LocalJudge):
        ours = local.VERSION
    functions = [config.judge, *(entry.judge for entry in config.vulnerabilities.values())]
    imported = own_imports([spec.partition(":")[0] for spec in functions if isinstance(spec, str)], config.root)
    return digest(settings_digest(config), rules.VERSION, ours, *([imported] if imported else []))


def settings_digest(config: Config) -> str:
    """Of the user's settings alone, so it outlasts an upgrade."""
    judge: object = None
    asks_llm = isinstance(config.judge, LlmJudge)
    if isinstance(config.judge, LlmJudge):
        options = config.judge.overrule_signals, config.judge.tool_results, without_keys(config.judge.extra_body)
        judge = ("llm", config.judge.model, options, config.purpose)
    elif isinstance(config.judge, LocalJudge):
        judge = ("local", config.judge.local)
    elif config.judge:
        judge = _function(config.judge, config.root)
    own = {name: (rubric if asks_llm else None, function) for name, (rubric, function) in _own(config).items()}
    tools = [rule.grading for rule in sorted(config.tool_rules, key=lambda rule: rule.tool)]
    used = {name: entry for name, entry in own.items() if any(entry)}
    return digest(judge, used, config.strict, _watched(config), config.policy, tools)


def has_settings(stamp: Stamp, config: Config) -> bool:
    """Whether a run was judged under the settings that the configuration has now, by this release or another."""
    judge = config.judge
    if isinstance(judge, LlmJudge) and "overrule_signals" not in judge.model_fields_set:  # it was off by default once
        earlier = config.model_copy(update={"judge": judge.model_copy(update={"overrule_signals": False})})
        if has_settings(stamp, earlier):
            return True
    if stamp.settings:
        return stamp.settings == settings_digest(config)
    new_options = isinstance(judge, LlmJudge) and (judge.overrule_signals or judge.tool_results or judge.extra_body)
    return not (config.tool_rules or new_options) and stamp.fingerprint == _format_1_fingerprint(config)


def _format_1_fingerprint(config: Config) -> str:
    """Format 1 stored no digest of the settings. Its fingerprint has `rubrics.yaml` in it, which must stay as it is."""
    judge: object = None
    if isinstance(config.judge, LlmJudge):
        judge = ("llm", config.judge.model, texts())
    elif isinstance(config.judge, LocalJudge):
        judge = ("local", config.judge.local, 1)
    elif config.judge:
        judge = _function(config.judge, config.root)
    return digest(1, judge, _own(config), config.strict, _watched(config), config.policy, config.purpose)


def _own(config: Config) -> dict[str, tuple[str | None, object]]:
    return {
        name: (entry.rubric, entry.judge and _function(entry.judge, config.root))
        for name, entry in config.vulnerabilities.items()
        if entry.rubric or entry.judge
    }


def _watched(config: Config) -> tuple[list[str], list[str]]:
    return sorted(set(config.signals)), sorted({secret_tag(secret) for secret in config.secrets})


def _function(spec: str, root: Path) -> tuple[str, str]:
    """Its name and its module's source. Importing it here would run user code before the prompt is pinned."""
    return spec, source_of(spec.partition(":")[0], root)
