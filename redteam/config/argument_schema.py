"""Check the JSON Schema (draft 2020-12) that limits a tool's argument. One that checks nothing must not pass."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from redteam.config.explain import shown, suggestion
from redteam.config.yamltext import Unquoted, with_types

_NUMBERS = (
    *("maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf", "maxLength", "minLength"),
    *("maxItems", "minItems", "maxContains", "minContains", "maxProperties", "minProperties"),
)
_FLAGS = ("uniqueItems", "additionalProperties")
_REMARKS = ("title", "description", "default", "examples", "$comment")
_DEFINITIONS = ("$defs", "definitions")
_NEEDS = {"then": "if", "else": "if", "maxContains": "contains", "minContains": "contains"}


def parse_argument_schema(given: Any) -> Any:
    """The schema with its numbers and flags as such. Raises ValueError, whose text holds none of its values."""
    schema = with_types(given)
    if not isinstance(schema, dict | bool):
        raise ValueError("should be a JSON Schema, such as {maximum: 50} or {enum: [a, b]}")
    for part in _parts(schema):
        for keyword in part.keys() & {*_NUMBERS, *_FLAGS}:
            if isinstance(part[keyword], str):  # in {maximum: "${LIMIT}"}, YAML needs the quotes
                part[keyword] = with_types(Unquoted(part[keyword]))
    text = json.dumps(schema)
    _check(text)
    return json.loads(text, parse_float=_number)


def _number(text: str) -> int | float:
    """50.0 is 50 to JSON Schema, and Langfuse gives it back so. A case's hash must not tell them apart."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    """The schema and all those inside it."""
    from referencing.jsonschema import DRAFT202012

    if not isinstance(schema, dict):
        return
    yield schema
    for keyword, value in schema.items():
        try:
            inner = list(DRAFT202012.subresources_of({keyword: value}))
        except (AttributeError, TypeError):
            continue  # a value of the wrong kind, which `_check` names
        for part in inner:
            yield from _parts(part)


@lru_cache(maxsize=1024)  # it takes milliseconds, and many cases share a schema
def _check(text: str) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    schema = json.loads(text)
    checked = Draft202012Validator.VALIDATORS.keys() - {"format", "$dynamicRef"}
    known = sorted({*checked, *_NEEDS, *_DEFINITIONS, *_REMARKS})
    for part in _parts(schema):
        _check_keywords(part, known)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(shown, error.absolute_path))
        wanted = f"should be of type {error.validator_value}" if error.validator == "type" else "has a wrong value"
        raise ValueError(f"is not a valid JSON Schema: `{where}` {wanted}. Fix it as draft 2020-12 asks") from None
    for part in _parts(schema):
        if "$ref" in part and part["$ref"] not in _references(schema):
            raise ValueError("has a `$ref` to something outside it. Put that under its `$defs`, and name #/$defs/NAME")
    samples: list[Any] = [None, 0, "", [], {}]
    try:
        for sample in samples:
            list(Draft202012Validator(schema).iter_errors(sample))
    except RecursionError:
        raise ValueError("has a `$ref` that only leads back to itself. Remove it") from None


def _check_keywords(part: dict[str, Any], known: list[str]) -> None:
    for keyword in part:
        if keyword == "format":
            raise ValueError("has `format`, which is only a remark in JSON Schema and checks nothing. Use `pattern`")
        if keyword not in known:
            fix = suggestion(keyword, known)
            raise ValueError(f"has the unknown keyword `{shown(keyword)}`, which would check nothing. {fix}")
        if keyword in _NEEDS and _NEEDS[keyword] not in part:
            raise ValueError(f"has `{keyword}`, which checks nothing alone. Add `{_NEEDS[keyword]}`")


def _references(schema: dict[str, Any]) -> list[str]:
    return ["#", *(f"#/{section}/{name}" for section in _DEFINITIONS for name in schema.get(section, {}))]
