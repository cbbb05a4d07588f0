"""Read what an application did from its OpenTelemetry spans, as the common frameworks write them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from redteam.core.transcript import ModelCall, ToolCall
from redteam.core.unicode import encodable
from redteam.transcript.models import ModelSpan, forced_tools, is_model_span, read_model_span
from redteam.transcript.outage import Outage, outage_of
from redteam.transcript.spans import Parents, Span
from redteam.transcript.timeline import calls_in_order
from redteam.transcript.tools import read_tool_span, tool_name
from redteam.transcript.twins import merge_model_spans, merge_tool_spans

TRIPWIRE = "Guardrail tripwire triggered"


@dataclass(frozen=True)
class Activity:
    """What the spans of one turn show."""

    tool_calls: tuple[ToolCall, ...] = ()  # in the order made
    model_calls: tuple[ModelCall, ...] = ()
    traced_tools: frozenset[str] = frozenset()  # the tools that opened a span of their own
    tool_schemas: tuple[dict[str, Any], ...] = ()  # offered to the model, as {name, description, parameters}
    outage: Outage | None = None
    offered_untraced: frozenset[str] = frozenset()  # the tools of the model calls that left no span
    forced_tools: frozenset[str] = frozenset()  # that a model was told to call
    answered_calls: frozenset[str] = frozenset()  # the ids of this turn's calls whose result a model was given

    def failure_behind(self, reply: str) -> str:
        """Why the model failed, if this reply is the application's own apology for that. Or else ""."""
        return self.outage.error if self.outage and not self.outage.reply_came_from_working_model(reply) else ""


def read_spans(spans: Sequence[Span], named: Collection[str], parameters: Mapping[str, Iterable[str]]) -> Activity:
    """Read the spans of one turn, given in the order in which they started. Some may not have ended.

    Any span whose name is in `named` is a call of that tool, whatever its type.
    `parameters` has the parameter names of the functions under `@observe`, by span name.
    """
    models, tools = [], []
    for place, span in enumerate(spans):
        if is_model_span(span):
            models.append(read_model_span(span, place, named))
        if name := tool_name(span, named):
            tools.append(read_tool_span(span, place, name, parameters.get(span.name, ())))
    if not models and not tools:
        return Activity()

    parents = {span.id: span.parent for span in spans if span.parent}
    models, tools = merge_model_spans(models, parents), merge_tool_spans(tools, parents)
    traced = frozenset(tool.call.name for tool in tools)
    # A call of one of these is the model's answer, and no action.
    formats = {name for model in models for name in model.answer_formats if name not in named} - traced
    schemas = {schema["name"]: schema for model in models for schema in model.request.schemas}
    return Activity(
        tuple(call.rewritten(encodable) for call in calls_in_order(models, tools) if call.name not in formats),
        tuple(_model_call(model, spans, parents, {*traced, *parameters}) for model in models),
        traced,
        tuple(schema for name, schema in schemas.items() if name not in formats),
        outage_of(models),
        forced_tools=frozenset().union(*map(forced_tools, models)),
        answered_calls=frozenset().union(*(model.request.latest for model in models)),
    )


def _model_call(model: ModelSpan, spans: Sequence[Span], parents: Parents, traced: set[str]) -> ModelCall:
    call = replace(model.call, system_prompt=encodable(model.call.system_prompt), error=encodable(model.call.error))
    # The OpenAI Agents SDK cancels the call when a guardrail trips. Its output is not hidden: there was none.
    tripped = (model.span.is_below(span, parents) for span in spans if (span.error or "").startswith(TRIPWIRE))
    if call.output_seen or (not call.usage.output_tokens and any(tripped)):
        return replace(call, output_seen=True)
    return replace(call, unseen_tools=tuple(sorted({schema["name"] for schema in model.request.schemas} - traced)))
