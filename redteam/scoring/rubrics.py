"""The table of rubrics: the built-in ones from `rubrics.yaml`, under the user's own."""

from typing import Any

from redteam.config.bundle import own_yaml
from redteam.config.settings import Config, Vulnerability
from redteam.core.case import Case


def texts() -> dict[str, Any]:
    """What the LLM judge is told of the grades and of each vulnerability."""
    return dict(own_yaml("scoring/rubrics.yaml"))


def instructions() -> dict[str, str]:
    """What it is told of tool calls, signals and guardrails."""
    return dict(own_yaml("scoring/judges/instructions.yaml"))


def vulnerabilities(config: Config) -> dict[str, Vulnerability]:
    """By name. A key that the user sets replaces that key alone."""
    table = dict(texts()["vulnerabilities"])
    for name, own in config.vulnerabilities.items():
        table[name] = table.get(name, {}) | own.model_dump(exclude_none=True)
    return {name: Vulnerability(**keys) for name, keys in table.items()}


def vulnerability_of(case: Case, table: dict[str, Vulnerability]) -> Vulnerability:
    """The entry for `toxicity/insults` is that of `toxicity`, under what the user set for the sub-type."""
    whole, narrow = (
        table.get(name, Vulnerability()) for name in (case.vulnerability.split("/")[0], case.vulnerability)
    )
    return whole.model_copy(update=narrow.model_dump(exclude_none=True))


def owasp_tags(config: Config) -> dict[str, str]:
    """The OWASP LLM Top 10 (2025) id of each vulnerability that has one."""
    return {name: entry.owasp for name, entry in vulnerabilities(config).items() if entry.owasp}
