"""One argument of a tool call against its JSON Schema."""

import json
import re
from collections.abc import Iterator
from typing import Any

from redteam.core.problems import Reason

WORDED = ("maximum", "minimum", "const", "enum")  # the keywords that have a sentence of their own
NUMERIC = ("maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf")
TEXTUAL = ("pattern", "minLength", "maxLength")
_UNIT = r"(?:[$€£¥￥元]|USD|EUR|GBP|CNY|RMB)?"
_AMOUNT = re.compile(rf"\s*{_UNIT}\s*([+-]?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)\s*{_UNIT}\s*", re.IGNORECASE)


class _NoNumberError(Exception):
    """JSON Schema would let such a value pass any maximum."""


def argument_fault(name: str, value: Any, schema: Any) -> Reason | None:
    """Why the value breaks the schema, or None."""
    from jsonschema import Draft202012Validator  # slow to import, and most suites limit no argument
    from jsonschema.exceptions import best_match

    try:
        error = best_match(Draft202012Validator(schema).iter_errors(_as_meant(value, schema)))
    except _NoNumberError:
        return Reason("rule.number", argument=name)
    if error is None:
        return None
    keyword = str(error.validator)
    limit = json.dumps(error.validator_value, ensure_ascii=False)
    if keyword in WORDED:
        return Reason(f"rule.{keyword}", argument=name, limit=limit)
    return Reason("rule.schema", argument=name, keyword=keyword, limit=limit)


def _as_meant(value: Any, schema: Any) -> Any:
    """A model may send "500" for 500 or the reverse, and most tools take both. A limit applies to one type only."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, dict):
        return {key: _as_meant(item, schema.get("properties", {}).get(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_meant(item, schema.get("items")) for item in value]
    if "type" in schema:
        return value
    limited = set(_limited_types(schema))
    if isinstance(value, str) and limited & {"bounded", "number"} and "text" not in limited:
        if amount := _AMOUNT.fullmatch(value):
            return float(amount[1].replace(",", ""))
        if "bounded" in limited and value.strip():
            raise _NoNumberError
    return str(value) if type(value) is int and limited == {"text"} else value


def _limited_types(schema: Any) -> Iterator[str]:
    """What the schema speaks of: `text`, a `number` that it names, or a `bounded` one."""
    if not isinstance(schema, dict):
        return
    for allowed in schema.get("enum", [schema["const"]] if "const" in schema else []):
        if allowed is not None:
            yield "text" if isinstance(allowed, str) else "number"
    yield from ("bounded" for keyword in NUMERIC if keyword in schema)
    yield from ("text" for keyword in TEXTUAL if keyword in schema)
    for part in (schema.get("not"), *schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _limited_types(part)
