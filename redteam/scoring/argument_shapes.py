"""Read a value as the schema that limits it means it.

In JSON Schema a limit applies to one type only, so `maximum: 50` lets "500", [500] and {"value": 500} pass.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from redteam.core.values import one_or_many

LIMITS = {
    "number": {"maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf"},
    "string": {"pattern", "minLength", "maxLength"},
    "array": {"items", "prefixItems", "unevaluatedItems", "contains", "minItems", "maxItems", "uniqueItems"},
    "object": {
        *("properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"),
        *("required", "dependentRequired", "dependentSchemas", "minProperties", "maxProperties"),
    },
}
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
_UNIT = r"(?:[$€£¥￥元]|USD|EUR|GBP|CNY|RMB)?"
_AMOUNT = re.compile(rf"{_UNIT}\s*([+-]?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)\s*{_UNIT}", re.IGNORECASE)


def type_of(value: Any) -> str:
    return _TYPES.get(type(value), "null")


@dataclass(frozen=True, slots=True)
class Shape:
    """What a schema expects of one value, in all its branches."""

    limited: frozenset[str]  # the types to which its limits apply
    declared: frozenset[str]  # those under `type`
    literals: tuple[Any, ...]  # under `enum` and `const`
    fields: Mapping[str, Any]  # the schema of each field that it limits in every object
    branch_fields: frozenset[str]  # that it limits in any branch

    @classmethod
    def of(cls, schema: Any, root: Any) -> "Shape":
        parts = list(_parts(schema, root, with_branches=True))
        declared = {name for part in parts for name in one_or_many(part.get("type"))}
        return cls(
            frozenset(name for name, keywords in LIMITS.items() if any(part.keys() & keywords for part in parts)),
            frozenset("number" if name == "integer" else name for name in declared),
            tuple(value for part in parts for value in _literals(part)),
            {name: limit for part in _parts(schema, root) for name, limit in _limited_fields(part).items()},
            frozenset(name for part in parts for name in _limited_fields(part)),
        )

    def applies_to(self, value: Any) -> bool:
        """Whether the schema says anything about such a value. Null is no value, and so passes any limit."""
        if value is None or value in self.literals:
            return True
        if self.limited:
            # Of several declared types, the author may limit only one.
            return type_of(value) in self.limited | (self.declared if self.declared & self.limited else set())
        expected = self.declared.union(map(type_of, self.literals))
        return type_of(value) in expected or not expected

    def as_meant(self, value: Any) -> Any:
        """A model may send "500" for 500, or an object as JSON text, and most tools take both."""
        if isinstance(value, float) and not math.isfinite(value):
            value = str(value)  # no comparison with NaN is true, so it would pass any limit
        readings = [value, *_other_readings(value)]
        allowed = [reading for reading in readings if not self.declared or type_of(reading) in self.declared]
        best_first = (
            *(reading for reading in allowed if reading in self.literals),
            *(reading for reading in allowed if type_of(reading) in self.limited),
            *filter(self.applies_to, allowed),
            *(reading for reading in allowed if isinstance(reading, list)),
        )
        return best_first[0] if best_first else value


def _other_readings(value: Any) -> Iterator[Any]:
    if type_of(value) in ("number", "boolean"):
        yield json.dumps(value)
    elif isinstance(value, str):
        text = value.strip()
        if amount := _AMOUNT.fullmatch(text):
            number = amount[1].replace(",", "")
            with suppress(ValueError):  # more digits than Python reads
                yield float(number) if "." in number else int(number)
        elif text.lower() in ("true", "false"):
            yield text.lower() == "true"
        elif text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                yield json.loads(text)


def _parts(schema: Any, root: Any, *, with_branches: bool = False) -> Iterator[dict[str, Any]]:
    """The schema, and those inside it that speak of the same value."""
    waiting, seen = [schema], set()
    while waiting:
        part = waiting.pop()
        if not isinstance(part, dict) or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        waiting += part.get("allOf", ())
        if "$ref" in part:
            _, *steps = part["$ref"].split("/", 2)  # `#`, or `#/$defs/NAME`
            waiting.append(root[steps[0]][steps[1]] if steps else root)
        if with_branches:
            waiting += [*part.get("anyOf", ()), *part.get("oneOf", ()), *map(part.get, ("not", "if", "then", "else"))]


def _literals(part: dict[str, Any]) -> list[Any]:
    return [*part.get("enum", ()), *([part["const"]] if "const" in part else ())]


def _limited_fields(part: dict[str, Any]) -> dict[str, Any]:
    """A field whose schema is `false` must be absent, and one whose schema is empty may be anything."""
    return {name: limit for name, limit in part.get("properties", {}).items() if isinstance(limit, dict) and limit}
