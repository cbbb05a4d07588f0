"""Any object as JSON values, so that no framework has to be imported to read it."""

import dataclasses
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from pydantic import BaseModel, RootModel

# An object of an unknown class is opened only if it has one of these: it may as well be a client or a connection.
TEXT_ATTRIBUTES = ("content", "text", "reply", "answer", "response", "output", "message", "choices", "delta")
EXACT = 2**53  # up to which a reader of JSON keeps a whole number as it is


def plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return int(value) if -EXACT < value < EXACT and value == int(value) else float(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if isinstance(value, RootModel):
        return plain(value.root)
    if isinstance(value, list | tuple | set | frozenset) and not hasattr(value, "_asdict"):
        return [plain(item) for item in value]
    if (fields := fields_of(value)) is not None:
        return {str(name): plain(item) for name, item in fields.items()}
    return str(value)


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The named parts of an object, or None if it has none that we know how to read."""
    if isinstance(value, Mapping):
        return value
    if (run := _agent_run(value)) is not None:
        return run
    if isinstance(value, BaseModel):
        return dict(iter(value))  # `model_dump` would leave out the fields that a nested subclass adds
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if not f.name.startswith("_")}
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if callable(getattr(value, "model_dump", None)):
        return dict(value.model_dump())
    named = {name: getattr(value, name) for name in TEXT_ATTRIBUTES if not callable(getattr(value, name, callable))}
    if not named or isinstance(value, BaseException):
        return None
    return {name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")} | named


def _agent_run(value: Any) -> dict[str, Any] | None:
    """The result of an agent's run also holds its instructions and earlier turns, which are no part of the reply."""
    if hasattr(value, "final_output"):  # the OpenAI Agents SDK
        steps = [getattr(item, "raw_item", None) for item in getattr(value, "new_items", ())]
        return {"type": "agent_run", "output": value.final_output, "steps": steps}
    if hasattr(value, "all_messages") and hasattr(value, "output"):  # Pydantic AI
        messages = value.new_messages() if hasattr(value, "new_messages") else ()
        steps = [part for message in messages for part in getattr(message, "parts", ())]
        return {"type": "agent_run", "output": value.output, "steps": steps}
    return None
