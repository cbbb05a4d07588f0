"""A chat model with the Langfuse prompt as the target, which needs no code."""

import json
import logging
from typing import Any

from langfuse import get_client
from openai import APIStatusError

from redteam.app.targets.base import Gaps, Request
from redteam.app.targets.chat_settings import request_parameters, unknown_settings
from redteam.app.targets.template import as_text, case_values, case_variables_in, fill, fixed_variables_in, variables_in
from redteam.config.chat import open_client
from redteam.config.settings import ChatTarget
from redteam.core.threads import start, within
from redteam.errors import UsageError
from redteam.transcript.endings import FILTERED, raised_by_filter
from redteam.transcript.paths import follow, steps_of
from redteam.transcript.replies import Reply, read_reply

log = logging.getLogger("redteam")


class ModelTarget:
    tools_in_spans = False
    sends_version = False

    def __init__(self, config: ChatTarget, prompt: str, timeout: float) -> None:
        self._config, self._timeout = config, timeout
        self._client, self._langfuse = open_client(config, "target", timeout), get_client()
        self._prompt = self._langfuse.get_prompt(prompt)
        self._messages = _template(self._prompt.prompt, config, prompt)
        self._parameters = _parameters(self._prompt.config, config, prompt)
        has_tools = self._parameters.get("tools") or self._parameters.get("functions")
        self.gaps = Gaps(
            context="" if "context" in variables_in(self._messages) else "Put {{context}} in the prompt.",
            tools="" if has_tools else "List the model's `tools` in the prompt's config.",
            needed_variables=case_variables_in(self._messages),
            takes_other_variables=False,
        )

    def __call__(self, request: Request) -> Reply:
        return within(self._timeout, start(lambda: self._ask(request)))

    def _ask(self, request: Request) -> Reply:
        values = {"input": request.message, "context": request.context, **case_values(request.variables)}
        messages = fill(self._messages, {name: as_text(value) for name, value in values.items()})
        closing = len(messages) - (messages[-1]["role"] == "user")
        messages[closing:closing] = request.earlier()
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
        return read_reply(completion, request.texts)

    def _explain(self, error: APIStatusError) -> None:
        sent, configured = self._parameters["model"], self._config.model
        if sent != configured and error.status_code in (400, 403, 404):
            raise LookupError(f"HTTP {error.status_code}. {_about_model(sent, configured)[:-1]}") from error


def _template(content: Any, config: ChatTarget, prompt: str) -> list[dict[str, Any]]:
    """The prompt's messages, in which only what comes from the case is left to fill."""
    messages = [{"role": "system", "content": content}] if isinstance(content, str) else content
    from_case = {"input", "context"}
    unknown = fixed_variables_in(messages) - config.variables.keys() | fixed_variables_in(config.variables)
    if unknown := unknown - from_case:
        raise UsageError(
            f"The prompt `{prompt}` needs {{{{{min(unknown)}}}}}. Give it a value under `target.variables`: some text, "
            '"{{input}}" for the message, "{{context}}" for planted text or "{{variables.NAME}}" for a case\'s own.'
        )
    values = {name: f"{{{{{name}}}}}" for name in variables_in(messages)} | config.variables
    # A placeholder stands for the history, which has its place before the closing user message anyway.
    filled = [{"role": m["role"], "content": fill(m["content"], values)} for m in messages if "role" in m]
    if "input" not in variables_in(filled):
        filled.append({"role": "user", "content": "{{input}}"})
    return filled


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
