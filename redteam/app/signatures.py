"""The names that checks use, and the parameters of the application's tools. The gate compares the two."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from redteam.app.version import AppVersion
from redteam.config.settings import Config
from redteam.core.case import Case, tools_in
from redteam.core.results import Checks, Sightings
from redteam.core.transcript import Transcript
from redteam.scoring.tools import limiting, named_tools
from redteam.transcript import Activity
from redteam.transcript.values import as_dict

Signature = tuple[str, tuple[str, ...]]  # a tool, and its parameters as Python would list them

ANY_OTHER = "**others"


def signature_of(schema: Mapping[str, Any]) -> Signature:
    """Of a tool that a model was offered."""
    parameters = schema["parameters"]
    is_open = "properties" not in parameters or parameters.get("additionalProperties")
    return schema["name"], (*as_dict(parameters.get("properties")), *([ANY_OTHER] if is_open else []))


def sightings_in(
    transcript: Transcript, activities: Sequence[Activity], version: AppVersion, named: Collection[str]
) -> Sightings:
    """An application may have hundreds of tools, and a run stores the parameters of those that a check has `named`."""
    stale = any(version.is_live_text(call.system_prompt) for call in transcript.model_calls)
    offered = [signature_of(schema) for activity in activities for schema in activity.tool_schemas]
    return Sightings(
        traced_tools=frozenset().union(*(activity.traced_tools for activity in activities)),
        offered_tools=frozenset(name for name, _ in offered),
        prompts=frozenset([version.live.identity] if version.live and stale else []),
        signatures=frozenset(signature for signature in offered if signature[0] in named),
    )


def checks_of(config: Config, cases: Sequence[Case], *, whole: bool = True) -> Checks:
    """Only the `whole` suite can be expected to reach the tools that the configuration limits."""
    own = [rule for case in cases for rule in case.tools]
    rules = limiting([*config.tool_rules, *own] if whole else own)
    needed = tools_in(rules).union(*(case.forbidden_tools + case.required_tools for case in cases))
    limited = ((rule.tool, name, schema) for rule in rules for name, schema in rule.arguments.items())
    return Checks(
        named=named_tools(config, cases),
        tools=frozenset(needed - {rule.tool for rule in (*config.tool_rules, *own) if not rule.offered}),
        arguments=frozenset((tool, name) for tool, name, schema in limited if "default" not in as_dict(schema)),
    )
