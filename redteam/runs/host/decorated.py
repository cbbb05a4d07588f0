"""Learn which functions are under `@observe`: a call of one cannot be missed, and its arguments have names."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

STARS: dict[object, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def watch_decorators(tools: set[str]) -> dict[str, list[str]]:
    """The parameters of each function that is decorated from now on, by the name of its span.

    Those that collect the other arguments keep their stars. Functions that are marked as tools are added to `tools`.
    """
    from langfuse._client.observe import LangfuseDecorator

    parameters: dict[str, list[str]] = {}

    def noting(decorate: Callable[..., Any]) -> Callable[..., Any]:
        def note(decorator: object, function: Callable[..., Any], **options: Any) -> Any:
            with suppress(AttributeError, TypeError, ValueError):
                declared = inspect.signature(function).parameters.values()
                names = [STARS.get(each.kind, "") + each.name for each in declared if each.name not in ("self", "cls")]
                span = options.get("name") or function.__name__
                parameters[span] = names
                if options.get("as_type") == "tool":
                    tools.add(span)
            return decorate(decorator, function, **options)

        return note

    for method in ("_sync_observe", "_async_observe"):
        setattr(LangfuseDecorator, method, noting(getattr(LangfuseDecorator, method)))
    return parameters
