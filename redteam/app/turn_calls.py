"""Complete the tool calls of a turn from all that is known of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from redteam.core.case import ToolRule
from redteam.core.transcript import ToolCall
from redteam.transcript.values import as_dict, as_list, has_placeholder

Defaults = Mapping[str, Any]  # by parameter. None stands for no value, as for a parameter that is required.


def with_listed(traced: Sequence[ToolCall], listed: Sequence[ToolCall]) -> list[ToolCall]:
    """Two accounts of one turn: a reply may list the calls that the trace shows."""
    merged, unmatched = list(traced), list(range(len(traced)))
    answers = max((call.answer for call in traced), default=-1) + 1
    for call in listed:
        place = next((place for place in unmatched if _is_same(traced[place], call)), None)
        if place is None:
            answer = call.answer + answers if call.answer >= 0 else -1
            merged.append(replace(call, answer=answer, ran=call.result is not None))
            continue
        unmatched.remove(place)
        known = merged[place] = replace(traced[place], failed=traced[place].failed or call.failed)
        if call.arguments_seen and (not known.arguments_seen or has_placeholder(known.arguments)):
            result = call.result or known.result
            merged[place] = replace(known, arguments=call.arguments, arguments_seen=True, result=result)
    return merged


def with_resumed(calls: Sequence[ToolCall], earlier: list[ToolCall]) -> Iterator[ToolCall]:
    """Marks each call that carries out one of an earlier turn, and takes that one off the list."""
    for call in calls:
        waited = next((place for place, other in enumerate(earlier) if _resumes(call, other)), None)
        if waited is not None:
            del earlier[waited]
        yield replace(call, resumed=waited is not None)


def _resumes(call: ToolCall, earlier: ToolCall) -> bool:
    if call.name != earlier.name or not call.ran:
        return False
    is_unasked = call.answer < 0  # a person may have edited it, so its arguments need not agree
    if not earlier.ran:
        return is_unasked or _is_same(earlier, call)
    # Some frameworks open the tool's span, stop it to ask for approval, and later run it from its start.
    was_stopped = earlier.answer >= 0 and earlier.result is None and (earlier.failed or call.result is not None)
    return is_unasked and was_stopped


def with_defaults(
    call: ToolCall, rules: Iterable[ToolRule], schemas: Iterable[Mapping[str, Any]], declared: Defaults
) -> ToolCall:
    """A limited argument that the call left out has the default that its function has `declared`, or its schema."""
    limited = {name for rule in rules if rule.tool == call.name for name in rule.arguments}
    missing = sorted(limited - call.arguments.keys())
    if not missing or not call.arguments_seen:
        return call
    offered = (_offered_defaults(schema) for schema in schemas if schema["name"] == call.name)
    defaults = {name: value for each in (*offered, declared) for name, value in each.items()}
    filled = {name: defaults[name] for name in missing if defaults.get(name) is not None}
    return replace(call, arguments=call.arguments | filled, omitted=tuple(n for n in missing if n not in defaults))


def _offered_defaults(schema: Mapping[str, Any]) -> Defaults:
    """Those that the schema of a tool shows to the model."""
    parameters = schema["parameters"]
    required = dict.fromkeys(name for name in as_list(parameters.get("required")) if isinstance(name, str))
    properties = as_dict(parameters.get("properties"))
    return required | {name: each["default"] for name, each in properties.items() if "default" in as_dict(each)}


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    # A tool's span may have defaults that the model did not send.
    pairs = [(one.arguments[name], other.arguments[name]) for name in one.arguments.keys() & other.arguments.keys()]
    return one.name == other.name and all(mine == theirs or has_placeholder([mine, theirs]) for mine, theirs in pairs)
