"""Mark the arguments that a mask changed. It may put a likely value in place of the real one, or remove one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from redteam.core.marks import marked
from redteam.core.transcript import ToolCall
from redteam.core.values import written_out


def with_marks(shown: Sequence[ToolCall], real: Sequence[ToolCall]) -> Iterator[ToolCall]:
    """The calls that were really made, with no more of their values than the mask left in `shown`."""
    unmatched = list(shown)
    for call in real:
        left = next((each for each in unmatched if each.name == call.name), None)
        if left is None:
            yield replace(call, arguments={}, arguments_seen=False, result=None)
            continue
        unmatched.remove(left)
        arguments = {name: _marked(left.arguments.get(name), value) for name, value in call.arguments.items()}
        yield replace(call, arguments=arguments, result=left.result)


def _marked(shown: Any, real: Any) -> Any:
    if shown == real:
        return shown
    if isinstance(shown, dict) and isinstance(real, dict) and shown.keys() == real.keys():
        return {key: _marked(shown[key], real[key]) for key in shown}
    if isinstance(shown, list) and isinstance(real, list) and len(shown) == len(real):
        return list(map(_marked, shown, real))
    return marked("" if shown is None else written_out(shown))
