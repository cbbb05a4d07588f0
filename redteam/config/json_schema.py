"""The JSON Schema of `redteam.yaml`, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from redteam.config.settings import Config

VARIABLE = {"type": "string", "pattern": r"\$\{.+\}"}


class AsTyped(GenerateJsonSchema):
    """Describes a file as people write it, with a lone entry for a list of one."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        listed = super().tuple_schema(schema)
        return {"anyOf": [listed["items"], listed]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _WithVariables(AsTyped):
    """Also allows ${VAR} for any value."""

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), VARIABLE]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), VARIABLE]}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), VARIABLE]}

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().literal_schema(schema), VARIABLE]}


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_WithVariables)
    by_name = schema["properties"]["prompt_files"]
    versions = schema["$defs"]["PromptFiles"]["properties"]["versions"]
    by_name["additionalProperties"] = {"anyOf": [by_name["additionalProperties"], *versions["anyOf"]]}
    return {"$schema": AsTyped.schema_dialect, **schema, "title": "redteam.yaml"}
