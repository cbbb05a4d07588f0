"""`{{variables}}` in request bodies and prompts."""

import re
from collections.abc import Mapping
from typing import Any

from redteam.core.values import strings_in, written_out

VARIABLE = re.compile(r"\{\{\s*(variables\.[\w.-]+|\w+)\s*\}\}")
OF_THE_CASE = "variables."


def variables_in(template: object) -> set[str]:
    return {name for text in strings_in(template) for name in VARIABLE.findall(text)}


def fixed_variables_in(template: object) -> set[str]:
    """All but those of the form `variables.NAME`, which each case defines."""
    return {name for name in variables_in(template) if not name.startswith(OF_THE_CASE)}


def case_variables_in(template: object) -> frozenset[str]:
    return frozenset(name.removeprefix(OF_THE_CASE) for name in variables_in(template) - fixed_variables_in(template))


def case_values(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {OF_THE_CASE + name: value for name, value in variables.items()}


def fill(template: Any, values: Mapping[str, object]) -> Any:
    """Fills parsed data in one pass, so case text is never read as JSON or as a variable.

    A string that is one variable and nothing else becomes the value itself, which may be a list or a number.
    """
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := VARIABLE.fullmatch(template):
        return values[whole[1]]
    return VARIABLE.sub(lambda match: written_out(values[match[1]]), template)
