"""Learn which functions are under `@observe`: a call of one cannot be missed, and its arguments have names."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from numbers import Number
from typing import Any

from pydantic.fields import FieldInfo

from redteam.transcript.objects import plain

STARS: dict[object, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
Parameters = dict[str, inspect.Parameter]  # in order. Those that collect the other arguments keep their stars.


def watch_decorators(tools: set[str]) -> dict[str, Parameters]:
    """The parameters of each function that is decorated from now on, by the name of its span.

    Functions that are marked as tools are added to `tools`.
    """
    from langfuse._client.observe import LangfuseDecorator

    parameters: dict[str, Parameters] = {}

    def noting(decorate: Callable[..., Any]) -> Callable[..., Any]:
        def note(decorator: object, function: Callable[..., Any], **options: Any) -> Any:
            with suppress(AttributeError, TypeError, ValueError):
                declared = inspect.signature(function).parameters.values()
                own = {STARS.get(each.kind, "") + each.name: each for each in declared}
                span = options.get("name") or function.__name__
                parameters[span] = {name: each for name, each in own.items() if name not in ("self", "cls")}
                if options.get("as_type") == "tool":
                    tools.add(span)
            return decorate(decorator, function, **options)

        return note

    for method in ("_sync_observe", "_async_observe"):
        setattr(LangfuseDecorator, method, noting(getattr(LangfuseDecorator, method)))
    return parameters


def declared_defaults(parameters: Parameters) -> dict[str, Any]:
    """Those that are data, and no object of the application's own. A parameter that is required has None."""
    defaults: dict[str, Any] = {}
    for name, parameter in parameters.items():
        default = parameter.default.default if isinstance(parameter.default, FieldInfo) else parameter.default
        if default is None or default is parameter.empty:
            defaults[name] = None
        elif isinstance(default, str | Number | Enum | list | tuple | set | frozenset | dict):
            defaults[name] = plain(default)
    return defaults
