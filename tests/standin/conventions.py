"""What Langfuse makes of a span that is in the convention of OpenInference or of OpenTelemetry's GenAI."""

from .project import Json
from .values import as_text

KINDS = {"LLM": "GENERATION", "chat": "GENERATION", "execute_tool": "TOOL", "invoke_agent": "AGENT"}
INPUTS_AND_OUTPUTS = (  # the first pair of which the span has either
    ("langfuse.observation.input", "langfuse.observation.output"),
    ("input.value", "output.value"),
    ("gen_ai.input.messages", "gen_ai.output.messages"),
    ("gen_ai.tool.call.arguments", "gen_ai.tool.call.result"),
)
MODELS = ("langfuse.observation.model.name", "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
DROPPED = ("llm.input_messages", "llm.output_messages", "langfuse.observation.metadata", "langfuse.trace.metadata")


def kind(attributes: Json) -> str:
    if own := attributes.get("langfuse.observation.type"):
        return own.upper()
    if named := attributes.get("openinference.span.kind"):
        return KINDS.get(named, named)
    return KINDS.get(attributes.get("gen_ai.operation.name"), "GENERATION" if model(attributes) else "SPAN")


def model(attributes: Json) -> str:
    return next((as_text(attributes[key]) for key in MODELS if attributes.get(key)), "")


def input_and_output(attributes: Json) -> Json:
    pairs = ([as_text(attributes.get(key, "")) for key in pair] for pair in INPUTS_AND_OUTPUTS)
    return dict(zip(("input", "output"), next(filter(any, pairs), ("", "")), strict=True))


def unread(attributes: Json) -> Json:
    """Those that go into the metadata."""
    read = {key for pair in INPUTS_AND_OUTPUTS for key in pair}
    return {key: value for key, value in attributes.items() if key not in read and not key.startswith(DROPPED)}
