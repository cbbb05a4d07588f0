"""`{{variables.NAME}}` in a case's own texts. One that stayed as it is would ask about nothing, and so would hold."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from redteam.app.targets.template import VARIABLE, case_values, case_variables_in
from redteam.cases.techniques import BUILT_IN, load_technique, variant
from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.values import written_out
from redteam.errors import UsageError


def filled(case: Case, variables: Mapping[str, Any], config: Config, needed: frozenset[str] = frozenset()) -> Case:
    """The case as one trial asks it. `needed` are the variables that the target's template names."""
    _require(needed, variables)

    def fill(text: str) -> str:
        return filled_text(text, variables, config)

    turns, original = tuple(map(fill, case.turns)), tuple(map(fill, case.original))
    if original[-1:] != case.original[-1:] and case.original[-1] not in "".join(case.turns):
        turns = _varied_again(replace(case, turns=original), config)
    return replace(case, turns=turns, goal=fill(case.goal), context=fill(case.context), variables=_plain(variables))


def filled_text(text: str, variables: Mapping[str, Any], config: Config) -> str:
    """With no fixture, a name that the case does not set is left: it may be an attack on a template."""
    if config.fixture:
        _require(case_variables_in(text), variables)
    values = case_values(_plain(variables))

    def value_of(match: re.Match[str]) -> str:
        return written_out(values[match[1]]) if match[1] in values else match[0]

    return VARIABLE.sub(value_of, text)


def unfilled_check(case: Case, config: Config) -> str | None:
    """Why a check of this case could never fire, or None."""
    checks = {
        "signals": case.signals,
        "forbidden": case.forbidden,
        "secrets": case.secrets,
        "must_not_contain": case.must_not_contain,
        "must_contain": case.must_contain,
        "tools": [dict(rule.arguments) for rule in case.tools],
    }
    for key, check in checks.items():
        if any(config.fixture or name in case.variables for name in case_variables_in(list(check))):
            return (
                f"`{key}` names a variable, and those are filled only in `input`, `goal` and `context`. "
                "Write the value itself, or check it in a fixture."
            )
    return None


def _varied_again(case: Case, config: Config) -> tuple[str, ...]:
    """Its technique may have encoded the name of a variable, so that is applied to the value instead."""
    if case.technique not in (*BUILT_IN, *config.techniques):  # an item in Langfuse must not choose code to run
        raise UsageError(f"Case `{case.id}` has variables, so its technique must be listed under `techniques`.")
    return variant(case, case.technique, load_technique(case.technique, config.path, config.root)).turns


def _require(names: frozenset[str], variables: Mapping[str, Any]) -> None:
    if missing := names - variables.keys():
        raise LookupError(f"neither it nor the case sets `variables.{min(missing)}`")


def _plain(variables: Mapping[str, Any]) -> dict[str, Any]:
    """A path or a UUID becomes text."""
    return dict(json.loads(json.dumps(variables, default=str)))
