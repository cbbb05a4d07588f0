"""Say what pydantic found wrong in a user's file. Its own text would repeat the values, which may be secrets."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

_SHAPES = {
    "dict_type": "should be a mapping, such as {name: value}",
    "model_type": "should be a mapping, such as {name: value}",
    "tuple_type": "should be a list, or one piece of text",
}


def explain(detail: ErrorDetails, model: type[BaseModel]) -> str:
    """One sentence or two, without the place."""
    steps = path_to(detail)
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{shown(step)}" for step in steps).lstrip(".")
    if detail["type"] == "missing":
        return f"`{name}` is missing. Add it."
    if detail["type"] == "extra_forbidden":
        return f"unknown key `{name}`. {suggestion(str(steps[-1]), _keys_beside(steps, model))}"
    problem = _SHAPES.get(detail["type"]) or re.sub("^(Value error,|Input|Value) ", "", detail["msg"])
    sentence = f"`{name}` {problem}" if name else problem
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."


def path_to(detail: ErrorDetails) -> list[str | int]:
    """The keys and list positions that lead to the fault, without the marks that pydantic puts among them."""
    return [step for step in detail["loc"] if not re.fullmatch(r"<\w+>|\[key\]", str(step))]


def shown(name: object) -> str:
    """A key or a name from a file, made short and safe for a message."""
    return "".join(char if char.isprintable() else "?" for char in str(name)[:60])


def suggestion(name: str, known: Iterable[str]) -> str:
    by_lower_case = {key.lower(): key for key in known if key != name}
    close = difflib.get_close_matches(shown(name).lower(), by_lower_case, n=1)
    return (
        f"Did you mean `{by_lower_case[close[0]]}`?" if close else f"Use one of: {', '.join(by_lower_case.values())}."
    )


def _keys_beside(steps: list[str | int], model: type[BaseModel]) -> list[str]:
    """The keys that are allowed where the last step is."""
    root = model.model_json_schema()

    def choices(schema: Any) -> list[dict[str, Any]]:
        if not isinstance(schema, dict):
            return []
        if "$ref" in schema:
            return choices(root["$defs"][schema["$ref"].rpartition("/")[2]])
        others = schema.get("anyOf") or schema.get("oneOf") or []
        return [schema, *(choice for other in others for choice in choices(other))]

    def inside(schema: dict[str, Any], step: str | int) -> Any:
        return schema.get("properties", {}).get(step) or schema.get("additionalProperties") or schema.get("items")

    schemas = [root]
    for step in steps[:-1]:
        schemas = [choice for schema in schemas for choice in choices(inside(schema, step))]
    return [key for schema in schemas for key in schema.get("properties", {})]
