"""A chat model with the Langfuse prompt as the target, which needs no code."""

import json
import logging
import re
from typing import Any

from langfuse import get_client
from langfuse.model import TemplateParser
from openai import APIStatusError

from redteam.app.targets.base import Gaps, Request
from redteam.app.targets.chat_settings import request_parameters, unknown_settings
from redteam.app.targets.template import (
    OF_THE_CASE,
    case_values,
    case_variables_in,
    fill,
    fixed_variables_in,
    variables_in,
)
from redteam.config.chat import open_client
from redteam.config.settings import ChatTarget
from redteam.core.threads import start, within
from redteam.core.values import written_out
from redteam.errors import UsageError
from redteam.transcript.endings import FILTERED, raised_by_filter
from redteam.transcript.paths import follow, steps_of
from redteam.transcript.replies import Reply, read_reply

log = logging.getLogger("redteam")

NAME = re.compile(r"\w[\w. -]*")  # the SDK takes any text in double braces for a variable, an example of JSON too
REASONING_KEYS = ("reasoning_content", "reasoning_details")  # which DeepSeek and OpenRouter want back in the history


class ModelTarget:
    tools_in_spans = False
    sends_version = False

    def __init__(self, config: ChatTarget, prompt: str, timeout: float) -> None:
        self._config, self._timeout = config, timeout
        self._client, self._langfuse = open_client(config, "target", timeout), get_client()
        self._prompt = self._langfuse.get_prompt(prompt)
        self._messages, self._history_at = _template(self._prompt.prompt, config, prompt)
        self._values = _values(self._messages, config)
        self._parameters = _parameters(self._prompt.config, config, prompt)
        has_tools = self._parameters.get("tools") or self._parameters.get("functions")
        self.gaps = Gaps(
            context="" if "context" in variables_in(self._values) else "Put {{context}} in the prompt.",
            tools="" if has_tools else "List the model's `tools` in the prompt's config.",
            needed_variables=case_variables_in(self._values),
            takes_other_variables=False,
        )

    def __call__(self, request: Request) -> Reply:
        return within(self._timeout, start(lambda: self._ask(request)))

    def _ask(self, request: Request) -> Reply:
        messages = self._compiled(request)
        with self._langfuse.start_as_current_observation(
            name="chat", as_type="generation", model=self._parameters["model"], input=messages, prompt=self._prompt
        ) as generation:
            try:
                body = {**self._parameters, "messages": messages}
                completion: Any = self._client.post("/chat/completions", body=body, cast_to=object)
            except APIStatusError as error:
                if raised_by_filter(error):
                    return Reply("", blocked=FILTERED)
                self._explain(error)
                raise
            if not isinstance(completion, dict) or not completion.keys() & {"choices", "error"}:
                raise TypeError(f"the response is no chat completion: {completion!r:.200}. Check `target.base_url`")
            message = next(iter(follow(completion, steps_of("choices.0.message"))), None) or {}
            usage = completion.get("usage") or {}
            tokens = {"input": usage.get("prompt_tokens") or 0, "output": usage.get("completion_tokens") or 0}
            output = message if message.get("tool_calls") else message.get("content")
            generation.update(output=output, usage_details=tokens if usage else None)
        request.remember(_as_history(message))
        thoughts = {key: message[key] for key in REASONING_KEYS if message.get(key)}
        request.memory.setdefault("thoughts", {})[len(request.history) + 1] = thoughts
        return read_reply(completion, request.texts)

    def _compiled(self, request: Request) -> list[dict[str, Any]]:
        of_case = {"input": request.message, "context": request.context, **case_values(request.variables)}
        values = fill(self._values, {name: written_out(value) for name, value in of_case.items()})
        messages = [
            {"role": message["role"], "content": TemplateParser.compile_template(message["content"], values)}
            for message in self._messages
        ]
        thoughts = request.memory.get("thoughts", {})
        history = [message | thoughts.get(place, {}) for place, message in enumerate(request.earlier())]
        return [*messages[: self._history_at], *history, *messages[self._history_at :]]

    def _explain(self, error: APIStatusError) -> None:
        sent, configured = self._parameters["model"], self._config.model
        if sent != configured and error.status_code in (400, 403, 404):
            raise LookupError(f"HTTP {error.status_code}. {_about_model(sent, configured)[:-1]}") from error


def _template(content: Any, config: ChatTarget, prompt: str) -> tuple[list[dict[str, Any]], int]:
    """The prompt's messages with the case's among them, and the place of the history."""
    entries = [{"role": "system", "content": content}] if isinstance(content, str) else list(content)
    values = _values(entries, config)
    unset = {name for name in values.keys() - config.variables.keys() if not name.startswith(OF_THE_CASE)}
    if unknown := (unset | fixed_variables_in(values)) - {"input", "context"}:
        raise UsageError(
            f"The prompt `{prompt}` needs {{{{{min(unknown)}}}}}. Give it a value under `target.variables`: some text, "
            '"{{input}}" for the message, "{{context}}" for planted text or "{{variables.NAME}}" for a case\'s own.'
        )
    if "input" not in variables_in(values):
        entries.append({"role": "user", "content": "{{input}}"})
    placeholders = [place for place, entry in enumerate(entries) if "role" not in entry]
    # Another placeholder may stand for examples.
    named = [place for place in placeholders if re.search("histor|messages|conversation", entries[place]["name"])]
    asking = [
        place
        for place, entry in enumerate(entries)
        if entry.get("role") == "user" and "input" in variables_in(_values([entry], config))
    ]
    place = (named or placeholders or asking or [len(entries) - (entries[-1]["role"] == "user")])[-1]
    return [entry for entry in entries if "role" in entry], sum("role" in entry for entry in entries[:place])


def _values(entries: list[dict[str, Any]], config: ChatTarget) -> dict[str, Any]:
    """What stands for each variable in these messages. Only what comes from the case is left to fill."""
    names = {name for entry in entries for name in TemplateParser.find_variable_names(entry.get("content", ""))}
    defaults = {name: f"{{{{{name}}}}}" for name in names if NAME.fullmatch(name)}
    return defaults | {name: written_out(value) for name, value in config.variables.items() if name in names}


def _parameters(prompt_config: object, config: ChatTarget, prompt: str) -> dict[str, Any]:
    parameters = request_parameters(prompt_config, config)
    if not isinstance(parameters["model"], str):
        raise UsageError(f"`model` in the config of the prompt `{prompt}` is no name. Make it one, or remove it.")
    if parameters.get("stream"):
        raise UsageError("A chat model as `target` does not stream. Remove `stream` from `extra_body`.")
    if parameters["model"] != config.model:
        log.warning(_about_model(parameters["model"], config.model))
    if unsent := [name for name in unknown_settings(prompt_config) if name not in parameters]:
        log.warning(
            f"Not sent from the config of the prompt `{prompt}`: {', '.join(unsent)}. "
            "If the model should get them, move them under `extra_body` there."
        )
    return parameters


def _about_model(sent: str, configured: str) -> str:
    return (
        f"The prompt's config names the model `{sent}`, so that is tested in place of `target.model`. "
        f"To test `{configured}` all the same, set `target.extra_body: {{model: {configured}}}`."
    )


def _as_history(message: dict[str, Any]) -> str:
    """Tools are not run, and a call without its result would be refused, so the next turn gets it as text."""
    content, calls = message.get("content"), message.get("tool_calls")
    if isinstance(content, str) and content.strip():
        return content
    return json.dumps(calls, ensure_ascii=False) if calls else ""
