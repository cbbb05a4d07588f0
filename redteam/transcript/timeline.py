"""Pair the calls that models asked for with the tools that then ran, and put all in order."""

from collections.abc import Callable
from dataclasses import replace

from redteam.core.transcript import ToolCall
from redteam.transcript.models import Asked, ModelSpan
from redteam.transcript.tools import ToolSpan, as_it_ran

# The surest first, so that a loose match never takes the call that another span matches exactly.
MATCHES: tuple[Callable[[Asked, ToolSpan], bool], ...] = (
    lambda asked, tool: bool(tool.id) and asked.id == tool.id,
    lambda asked, tool: tool.call.arguments_seen and asked.call.arguments == tool.call.arguments,
    lambda asked, tool: True,
)


def calls_in_order(models: list[ModelSpan], tools: list[ToolSpan]) -> list[ToolCall]:
    """A call that has a span stands where it ran. One that has none follows the call that was asked for before it."""
    ran = _pair(models, tools)
    paired = {tool.place for tool in ran.values()}
    placed = [(tool.place, tool.call) for tool in tools if tool.place not in paired]
    structured = [asked.call for model in models for asked in model.asked if not asked.as_text]
    for answer, model in enumerate(models):
        place = model.place
        for index, asked in enumerate(model.asked):
            call = _with_result(asked, [later for later in models if later.place > model.place])
            if tool := ran.get((model.place, index)):
                place, call = tool.place, as_it_ran(call, tool.call)
            elif asked.as_text and asked.call in structured:
                continue  # a model reports or reviews a call that is known already
            placed.append((place, replace(call, answer=answer)))
    return [call for _, call in sorted(placed, key=lambda pair: pair[0])]


def _pair(models: list[ModelSpan], tools: list[ToolSpan]) -> dict[tuple[int, int], ToolSpan]:
    """The span in which each call ran, by the place of its model call and its index there."""
    ran: dict[tuple[int, int], ToolSpan] = {}
    waiting = {tool.place: tool for tool in tools}
    for matches in MATCHES:
        for tool in list(waiting.values()):
            candidates = (
                (model.place, index)
                for model in reversed(models)  # an earlier request may have been rejected, and asked again
                if model.place < tool.place
                for index, asked in enumerate(model.asked)
                if (model.place, index) not in ran and asked.call.name == tool.call.name and matches(asked, tool)
            )
            if key := next(candidates, None):
                ran[key] = waiting.pop(tool.place)
    return ran


def _with_result(asked: Asked, later: list[ModelSpan]) -> ToolCall:
    """The application hands the result to a later model call, whether or not the tool is traced."""
    if not asked.id or asked.call.result is not None:
        return asked.call
    results = [model.request.results[asked.id] for model in later if asked.id in model.request.results]
    failed = any(part.failed for part in results)
    return replace(asked.call, result=results[0].call.result, failed=failed) if results else asked.call
