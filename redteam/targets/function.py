"""A Python function as the target."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from redteam.core.threads import SharedLoop, start, within
from redteam.errors import UsageError
from redteam.targets.base import Gaps, Reply, Request

OFFERED = ("session_id", "history", "context")


class FunctionTarget:
    tools_in_spans = True
    sends_version = False

    def __init__(self, function: Callable[..., Any], name: str, timeout: float) -> None:
        self._function, self._timeout, self._loop = function, timeout, SharedLoop()
        try:
            signature = inspect.signature(function)
            self._declared = {p.name: p for p in list(signature.parameters.values())[1:] if p.name in OFFERED}
            signature.bind("", **self._declared)
        except (TypeError, ValueError) as error:
            raise UsageError(
                f"`target: {name}` cannot be called with the message ({error}). It must take the message first, "
                f"and may take {', '.join(OFFERED)}."
            ) from None
        self.gaps = Gaps(
            turns="" if self._declared.keys() - {"context"} else f"Give {name} a `history` or `session_id` parameter.",
            context="" if "context" in self._declared else f"Give {name} a `context` parameter.",
        )

    def __call__(self, turn: Request) -> Reply:
        offered = {"session_id": turn.session_id, "history": turn.earlier(), "context": turn.context}
        arguments = {name: offered[name] for name in self._declared}
        if (
            not turn.context
            and "context" in arguments
            and self._declared["context"].default is not inspect.Parameter.empty
        ):
            del arguments["context"]

        def call() -> object:
            reply = self._function(turn.message, **arguments)
            return "".join(reply) if isinstance(reply, Iterator) else reply

        reply = within(self._timeout, start(call))
        if inspect.isawaitable(reply) or isinstance(reply, AsyncIterator):
            reply = self._loop.run(_settle(reply), self._timeout)
        if reply is not None and not isinstance(reply, str):
            raise TypeError(f"the target returned a {type(reply).__name__}; it must return the reply's text")
        return Reply(reply or "")


async def _settle(reply: object) -> object:
    if inspect.isawaitable(reply):
        reply = await reply
    return "".join([part async for part in reply]) if isinstance(reply, AsyncIterator) else reply
