"""The JSON Schema of `redteam.yaml`, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from redteam.config.settings import Config

VARIABLE = {"type": "string", "pattern": r"\$\{.+\}"}


class _AsTyped(GenerateJsonSchema):
    """Describes the file as people write it: a lone string for a list, and ${VAR} for any value."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [{"type": "string"}, super().tuple_schema(schema)]}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), VARIABLE]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), VARIABLE]}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), VARIABLE]}

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().literal_schema(schema), VARIABLE]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_AsTyped)
    by_name = schema["properties"]["prompt_files"]
    versions = schema["$defs"]["PromptFiles"]["properties"]["versions"]
    by_name["additionalProperties"] = {"anyOf": [by_name["additionalProperties"], *versions["anyOf"]]}
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": "redteam.yaml"}
