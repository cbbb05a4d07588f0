"""One argument of a tool call against its JSON Schema."""

import json
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

import regex

from redteam.core.marks import is_placeholder
from redteam.core.problems import Reason
from redteam.core.transcript import texts_in
from redteam.scoring.argument_shapes import Shape
from redteam.scoring.rules.signals import time_limit

if TYPE_CHECKING:  # jsonschema is slow to import, and most suites limit no argument
    from jsonschema import ValidationError

WORDED = ("maximum", "minimum", "const", "enum")  # the keywords that have a sentence of their own
Errors = Iterator["ValidationError"]


class _NoNumberError(Exception):
    """JSON Schema would let such a text pass any maximum."""


@dataclass(frozen=True, slots=True)
class ArgumentFault:
    fault: Reason | None = None  # why the value breaks the schema
    blind: Literal["arguments", "value"] | None = None  # a part that it limits is hidden, or has another shape


def check_argument(name: str, value: Any, schema: Any) -> ArgumentFault:
    """Raises SlowPatternError."""
    from jsonschema.exceptions import best_match

    check = _Check(schema)
    try:
        errors = check.errors(value)
    except _NoNumberError:
        return ArgumentFault(Reason("rule.number", argument=name))
    except (RecursionError, OverflowError):  # a value that is nested too deeply, or too large for a float
        return ArgumentFault(blind="value")
    if check.is_hidden:
        errors = [error for error in errors if not any(map(is_placeholder, texts_in(error.instance)))]
    if error := best_match(errors):
        keyword, limit = str(error.validator), json.dumps(error.validator_value, ensure_ascii=False)
        if keyword in WORDED:
            return ArgumentFault(Reason(f"rule.{keyword}", argument=name, limit=limit))
        return ArgumentFault(Reason("rule.schema", argument=name, keyword=keyword, limit=limit))
    return ArgumentFault(blind="arguments" if check.is_hidden else "value" if check.is_unchecked else None)


class _Check:
    """Validates a value, reading it and each value inside it as its own schema means it."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self.is_hidden = self.is_unchecked = False

    def errors(self, value: Any) -> list["ValidationError"]:
        _running.set(self)
        return list(self.descend(_validator_class()(self._root), value, self._root))

    def descend(self, validator: Any, value: Any, schema: Any) -> Errors:
        shape = Shape.of(schema, self._root)
        if is_placeholder(value) and value not in shape.literals and (shape.limited or shape.literals):
            self.is_hidden = True
            return
        value = shape.as_meant(value)
        if not shape.applies_to(value):
            if isinstance(value, list) and not shape.declared:
                yield from (error for item in value for error in self.descend(validator, item, schema))
                return
            if isinstance(value, str) and "number" in shape.limited and not shape.declared:
                if value.strip():
                    raise _NoNumberError
            else:
                self.is_unchecked = True
        elif isinstance(value, dict):
            value = self._with_defaults(value, shape)
        yield from validator.descend(value, schema)

    def _with_defaults(self, value: dict[str, Any], shape: Shape) -> dict[str, Any]:
        """A limited field that is missing may be misspelt, in the rule or in the call."""
        missing = {name: limit for name, limit in shape.fields.items() if name not in value}
        in_no_branch = not shape.fields and shape.branch_fields and shape.branch_fields.isdisjoint(value)
        if in_no_branch or any("default" not in limit for limit in missing.values()):
            self.is_unchecked = True
        return value | {name: limit["default"] for name, limit in missing.items() if limit.get("default") is not None}


_running: ContextVar[_Check] = ContextVar("argument_check")  # a keyword of jsonschema can be given no state


@dataclass(frozen=True, slots=True)
class _Inner:
    """Stands for the validator in the keywords that go into a list or an object."""

    validator: Any
    schema: Any = True

    def is_type(self, value: Any, name: str) -> bool:
        return bool(self.validator.is_type(value, name))

    def descend(self, instance: Any, schema: Any, **_: Any) -> Errors:
        return _running.get().descend(self.validator, instance, schema)

    def evolve(self, schema: Any) -> "_Inner":
        return _Inner(self.validator, schema)

    def is_valid(self, value: Any) -> bool:
        return not list(self.descend(value, self.schema))


@cache
def _validator_class() -> Any:
    """With `regex` in place of `re`, which nothing can interrupt."""
    from jsonschema import Draft202012Validator, ValidationError, validators

    def going_into(name: str) -> Callable[..., Errors]:
        keyword: Any = Draft202012Validator.VALIDATORS[name]
        return lambda validator, limit, value, schema: keyword(_Inner(validator), limit, value, schema)

    def pattern(validator: Any, limit: str, value: Any, schema: Any) -> Errors:
        if isinstance(value, str) and not _matches(limit, value):
            yield ValidationError("does not match")

    def pattern_properties(validator: Any, limits: dict[str, Any], value: Any, schema: Any) -> Errors:
        for expression, limit in limits.items():
            yield from going_into("properties")(validator, dict.fromkeys(_keys([expression], value), limit), value, {})

    def additional_properties(validator: Any, limit: Any, value: Any, schema: Any) -> Errors:
        named = dict.fromkeys([*schema.get("properties", ()), *_keys([*schema.get("patternProperties", ())], value)])
        return going_into("additionalProperties")(validator, limit, value, {"properties": named})

    keywords = {name: going_into(name) for name in ("properties", "items", "prefixItems", "contains")}
    keywords.update(pattern=pattern, patternProperties=pattern_properties, additionalProperties=additional_properties)
    return validators.extend(Draft202012Validator, keywords)  # type: ignore[no-untyped-call]


def _keys(patterns: list[str], value: Any) -> list[str]:
    return [key for key in value if any(_matches(each, key) for each in patterns)] if isinstance(value, dict) else []


def _matches(pattern: str, text: str) -> bool:
    with time_limit(pattern, text) as options:
        return regex.search(pattern, text, regex.VERSION0, **options) is not None
