"""Two instrumentations often record one call. Make one of the two spans.

The second span is usually below the first. But some instrumentations do not make their span the current one, and
then the second is beside the first, and starts while it is open.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from redteam.transcript.calls import is_legible
from redteam.transcript.models import ModelSpan
from redteam.transcript.requests import ModelRequest
from redteam.transcript.spans import Parents, Span
from redteam.transcript.tools import ToolSpan, as_it_ran

Record = TypeVar("Record", ModelSpan, ToolSpan)


def merge_model_spans(models: list[ModelSpan], parents: Parents) -> list[ModelSpan]:
    return _merge(models, parents, _is_same_model_call, _one_model_call)


def merge_tool_spans(tools: list[ToolSpan], parents: Parents) -> list[ToolSpan]:
    return _merge(tools, parents, _is_same_tool_call, _one_tool_call)


def _merge(
    records: list[Record],
    parents: Parents,
    is_same: Callable[[Record, Record, bool], bool],
    join: Callable[[Record, Record], Record],
) -> list[Record]:
    """Join each record to the last of its twins. One span around several, as around retries, leaves them apart."""
    kept: list[Record] = []  # the last first
    joined: set[tuple[int, str, str]] = set()
    for outer in reversed(records):
        for index, inner in enumerate(kept):
            nested = inner.span.is_below(outer.span, parents)
            pairing = (index, outer.span.library, outer.span.name)  # two calls side by side need a twin each
            beside = pairing not in joined and _starts_during(inner.span, outer.span)
            if (nested or beside) and is_same(outer, inner, nested):
                kept[index] = join(outer, inner)
                joined.add(pairing)
                break
        else:
            kept.append(outer)
    return kept[::-1]


def _is_same_model_call(outer: ModelSpan, inner: ModelSpan, nested: bool) -> bool:
    other_source = outer.span.library != inner.span.library or outer.span.name != inner.span.name
    return nested or (other_source and _model_calls_agree(outer, inner))


def _is_same_tool_call(outer: ToolSpan, inner: ToolSpan, nested: bool) -> bool:
    if outer.call.name != inner.call.name:
        return False
    comparable = is_legible(outer.call) and is_legible(inner.call)
    agree = not comparable or outer.call.arguments.items() <= inner.call.arguments.items()
    if nested:
        calls_itself = outer.by_decorator and inner.by_decorator and not agree
        return not calls_itself
    return agree and outer.span.library != inner.span.library


def _starts_during(inner: Span, outer: Span) -> bool:
    if outer.end is None:
        return inner.end is None  # a span that was left open does not take in all that follows
    return inner.start < outer.end


def _model_calls_agree(one: ModelSpan, other: ModelSpan) -> bool:
    """Whether nothing tells them apart. Calls that only run side by side differ in prompt, tokens or tool calls."""
    if bool(one.call.error) != bool(other.call.error):
        return False
    if one.call.output_seen and other.call.output_seen and _names(one) != _names(other):
        return False
    for mine, theirs in zip(one.asked, other.asked, strict=False):
        if is_legible(mine.call) and is_legible(theirs.call) and mine.call.arguments != theirs.call.arguments:
            return False
    pairs = [
        (one.call.system_prompt, other.call.system_prompt),
        (one.call.usage.input_tokens, other.call.usage.input_tokens),
        (one.call.usage.output_tokens, other.call.usage.output_tokens),
    ]
    return all(mine == theirs for mine, theirs in pairs if mine and theirs)


def _names(model: ModelSpan) -> list[str]:
    return [asked.call.name for asked in model.asked]


def _one_model_call(outer: ModelSpan, inner: ModelSpan) -> ModelSpan:
    """The inner span is nearer to the provider, so it is believed first."""
    filtered = inner.call.filtered or outer.call.filtered
    call = replace(
        inner.call,
        model=inner.call.model or outer.call.model,
        system_prompt=inner.call.system_prompt or outer.call.system_prompt,
        usage=inner.call.usage if inner.call.usage.tokens else outer.call.usage,
        error="" if filtered else max(inner.call.error, outer.call.error, key=len),
        filtered=filtered,
        output_seen=inner.call.output_seen or outer.call.output_seen,
        prompt=inner.call.prompt or outer.call.prompt,
        prompt_version=inner.call.prompt_version or outer.call.prompt_version,
    )
    request = ModelRequest(
        schemas=outer.request.schemas + inner.request.schemas,
        results=outer.request.results | inner.request.results,
        latest=inner.request.latest or outer.request.latest,
    )
    # By name, since libraries differ in which of a call's two ids they record.
    fuller, other = (inner, outer) if all(is_legible(each.call) for each in inner.asked) else (outer, inner)
    asked = fuller.asked + [each for each in other.asked if each.call.name not in _names(fuller)]
    return replace(
        inner, call=call, request=request, asked=asked, answer_formats=outer.answer_formats + inner.answer_formats
    )


def _one_tool_call(outer: ToolSpan, inner: ToolSpan) -> ToolSpan:
    return replace(inner, place=outer.place, call=as_it_ran(outer.call, inner.call), id=outer.id or inner.id)
