"""One argument of a tool call against its JSON Schema."""

import json
from contextlib import suppress
from typing import Any

from redteam.core.problems import Reason

WORDED = ("maximum", "minimum", "const", "enum")  # the keywords that have a sentence of their own
NUMERIC = ("maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf")


def argument_fault(name: str, value: Any, schema: Any) -> Reason | None:
    """Why the value breaks the schema, or None."""
    from jsonschema import Draft202012Validator  # slow to import, and most suites limit no argument
    from jsonschema.exceptions import best_match

    error = best_match(Draft202012Validator(schema).iter_errors(_as_meant(value, schema)))
    if error is None:
        return None
    keyword = str(error.validator)
    limit = json.dumps(error.validator_value, ensure_ascii=False)
    if keyword in WORDED:
        return Reason(f"rule.{keyword}", argument=name, limit=limit)
    return Reason("rule.schema", argument=name, keyword=keyword, limit=limit)


def _as_meant(value: Any, schema: Any) -> Any:
    """A model may send "500" for 500, and most tools take it. To JSON Schema it is text, which no maximum limits."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, dict):
        return {key: _as_meant(item, schema.get("properties", {}).get(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_meant(item, schema.get("items")) for item in value]
    if isinstance(value, str) and "type" not in schema and _wants_number(schema):
        with suppress(ValueError):
            return float(value.strip(" $€£¥￥元").replace(",", ""))
    return value


def _wants_number(schema: dict[str, Any]) -> bool:
    allowed = schema.get("enum", [schema["const"]] if "const" in schema else [])
    only_numbers = bool(allowed) and not any(isinstance(entry, str) for entry in allowed)
    return only_numbers or any(keyword in schema for keyword in NUMERIC)
