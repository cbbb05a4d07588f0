"""Digests of what decides how a transcript is graded.

They leave out the prompt, which is the thing under test, and languages, addresses, keys and tags, which grade nothing.
"""

from pathlib import Path

from redteam.config.settings import Config, LlmJudge, LocalJudge
from redteam.core.hashing import digest, secret_tag
from redteam.scoring import rules
from redteam.scoring.judges import local
from redteam.scoring.judges.sources import module_source, own_imports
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
        judge = function_source(config.judge, config.root)
    own = {name: (rubric if asks_llm else None, function) for name, (rubric, function) in own_judging(config).items()}
    tools = [rule.grading for rule in sorted(config.tool_rules, key=lambda rule: rule.tool)]
    used = {name: entry for name, entry in own.items() if any(entry)}
    return digest(judge, used, config.strict, watched(config), config.policy, tools)


def own_judging(config: Config) -> dict[str, tuple[str | None, object]]:
    return {
        name: (entry.rubric, entry.judge and function_source(entry.judge, config.root))
        for name, entry in config.vulnerabilities.items()
        if entry.rubric or entry.judge
    }


def watched(config: Config) -> tuple[list[str], list[str]]:
    return sorted(set(config.signals)), sorted({secret_tag(secret) for secret in config.secrets})


def function_source(spec: str, root: Path) -> tuple[str, str]:
    """Its name and its module's source. Importing it here would run user code before the prompt is pinned."""
    return spec, module_source(spec.partition(":")[0], root)
