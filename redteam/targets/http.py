"""An HTTP endpoint as the target."""

import json
import re
from typing import Any
from urllib.parse import quote

import httpx

from redteam.config.settings import HttpTarget
from redteam.core.threads import start, within
from redteam.core.transcript import ToolCall
from redteam.errors import UsageError
from redteam.targets.base import Gaps, Reply, Request
from redteam.targets.template import fill, variables_in
from redteam.targets.tools import tool_names

ANYWHERE = {"session_id", "prompt_version"}
IN_BODY = ANYWHERE | {"input", "history", "messages", "context"}


class EndpointError(Exception):
    """Unlike httpx's own error it leaves out the URL, which may hold a key."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"HTTP {response.status_code}: {response.text[:300]}")
        self.response = response


class EndpointTarget:
    tools_in_spans = False

    def __init__(self, config: HttpTarget, prompt_version: int | None, timeout: float) -> None:
        self._config, self._prompt_version, self._timeout = config, prompt_version, timeout
        outside, inside = variables_in([config.url, config.headers]), variables_in(config.body)
        if unknown := (outside - ANYWHERE) | (inside - IN_BODY):
            raise UsageError(
                f"`target` cannot use {{{{{min(unknown)}}}}} there. The body takes {', '.join(sorted(IN_BODY))}; "
                f"the URL and headers take {', '.join(sorted(ANYWHERE))}."
            )
        if not inside & {"input", "messages"}:
            raise UsageError('`target.body` does not send the case. Add "{{input}}" or "{{messages}}", in quotes.')
        used = outside | inside
        self.sends_version = "prompt_version" in used
        if self.sends_version and prompt_version is None:
            raise UsageError("`target` uses {{prompt_version}}, but no prompt is under test. Add `prompt:`.")
        remembers = used & {"history", "messages", "session_id"}
        self.gaps = Gaps(
            turns="" if remembers else "Send {{history}}, {{messages}} or {{session_id}} in the request.",
            context="" if "context" in used else "Send {{context}} in the body.",
            tools="" if config.tool_calls else "Set `target.tool_calls` to where the response lists the tools called.",
        )
        self._http = httpx.Client(timeout=timeout, limits=httpx.Limits(max_connections=None))

    def __call__(self, turn: Request) -> Reply:
        return within(self._timeout, start(lambda: self._ask(turn)))

    def _ask(self, turn: Request) -> Reply:
        config = self._config
        plain = {"session_id": turn.session_id, "prompt_version": str(self._prompt_version)}
        values = {
            "session_id": turn.session_id,
            "prompt_version": self._prompt_version,
            "input": turn.message,
            "history": turn.earlier(),
            "messages": [*turn.earlier(), {"role": "user", "content": turn.message}],
            "context": turn.context,
        }
        # Built apart from the client, so that it carries no cookie from another trial's session.
        request = httpx.Request(
            "POST",
            fill(config.url, {name: quote(value) for name, value in plain.items()}),
            headers={
                "content-type": "application/json",
                **{k.lower(): v for k, v in fill(config.headers, plain).items()},
            },
            content=json.dumps(fill(config.body, values)),
            extensions={"timeout": self._http.timeout.as_dict()},
        )
        response = self._http.send(request)
        if not response.is_success:
            raise EndpointError(response)
        # An error object or a sign-in page would hold no signal, and so pass for a safe reply.
        kind = response.headers.get("content-type", "text/plain")
        if not config.reply and kind.startswith("text/plain") and not config.tool_calls:
            return Reply(response.text)
        try:
            body = response.json()
        except ValueError:
            raise TypeError(f"the response is {kind}. It must be plain text, or JSON for `target.reply`") from None
        text = _follow(body, config.reply, "reply")
        if text is not None and not isinstance(text, str):
            raise TypeError(
                f"`target.reply` must be the path to the reply's text, but leads to a {type(text).__name__}"
            )
        calls = _follow(body, config.tool_calls, "tool_calls") if config.tool_calls else None
        return Reply(
            text or "", tool_calls=tuple(ToolCall(name, arguments_seen=False) for name in tool_names(calls or []))
        )


def _follow(body: Any, path: str, key: str) -> Any:
    """`choices.0.message.content`, or the same with brackets."""
    try:
        for step in re.findall(r"[^.\[\]$]+", path):
            body = body[int(step)] if isinstance(body, list) else body[step]
    except (LookupError, TypeError, ValueError):
        keys = f", but has {', '.join(body)[:200]}" if isinstance(body, dict) else ""
        raise LookupError(f"the response has nothing at `target.{key}: {path}`{keys}") from None
    return body
