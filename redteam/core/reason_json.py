"""A reason as JSON, with its type. Pydantic cannot derive this, since reasons nest and are made from keywords."""

from typing import Any

from pydantic import GetPydanticSchema, TypeAdapter
from pydantic_core import core_schema

from redteam.core.doubt import Doubt, OtherVersion, Remedy, StandIn, Unjudged
from redteam.core.problems import Difference, Limit, Reason, Summary, Value

TYPES: dict[str, type[Reason]] = {
    "reason": Reason,
    "difference": Difference,
    "limit": Limit,
    "summary": Summary,
    "doubt": Doubt,
    "stand_in": StandIn,
    "other_version": OtherVersion,
    "unjudged": Unjudged,
}
_NAMES = {kind: name for name, kind in TYPES.items()}


def _written(value: Value) -> Any:
    if isinstance(value, Reason):
        remedy = {"remedy": value.remedy} if isinstance(value, Doubt) else {}
        values = {name: _written(item) for name, item in value.values}
        kind = next(_NAMES[base] for base in type(value).__mro__ if base in _NAMES)
        return {"type": kind, "code": value.code, "values": values, **remedy}
    return [_written(item) for item in value] if isinstance(value, tuple) else value


def _reason(data: dict[str, Any]) -> Reason:
    kind, values = TYPES[data.get("type", "reason")], {name: _value(item) for name, item in data["values"].items()}
    if issubclass(kind, Doubt):
        return kind(data["code"], TypeAdapter(Remedy).validate_python(data["remedy"]), **values)
    return kind(data["code"], **values)


def _value(data: Any) -> Value:
    if isinstance(data, list):
        return tuple(map(_value, data))
    return _reason(data) if isinstance(data, dict) else data


def _schema(*_: object) -> core_schema.CoreSchema:
    writer = core_schema.plain_serializer_function_ser_schema(_written)
    return core_schema.no_info_after_validator_function(_reason, core_schema.dict_schema(), serialization=writer)


AS_JSON = GetPydanticSchema(_schema)
"""For a stored field: `Annotated[Reason, AS_JSON]`."""
