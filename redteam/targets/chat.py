"""A chat model with the Langfuse prompt as the target, which needs no code."""

import json
from typing import Any

from langfuse import get_client

from redteam.config.chat import open_client
from redteam.config.settings import ChatTarget
from redteam.core.threads import start, within
from redteam.core.transcript import ToolCall
from redteam.errors import UsageError
from redteam.targets.base import Gaps, Reply, Request
from redteam.targets.template import fill, variables_in
from redteam.targets.tools import tool_names

PARAMETERS = ("temperature", "top_p", "max_tokens", "max_completion_tokens", "seed", "tools", "response_format")


class ModelTarget:
    tools_in_spans = False
    sends_version = False

    def __init__(self, config: ChatTarget, prompt: str, timeout: float) -> None:
        self._config, self._timeout = config, timeout
        self._client, self._langfuse = open_client(config, "target", timeout), get_client()
        self._prompt = self._langfuse.get_prompt(prompt)
        content: Any = self._prompt.prompt
        messages = [{"role": "system", "content": content}] if isinstance(content, str) else content
        known = {"input": "{{input}}", "context": "{{context}}", **config.variables}
        if unknown := (variables_in(messages) - known.keys()) | (variables_in(known) - {"input", "context"}):
            raise UsageError(
                f"The prompt `{prompt}` needs {{{{{min(unknown)}}}}}. Give it a value under `target.variables`: "
                'some text, "{{input}}" for the message or "{{context}}" for planted text.'
            )
        # A placeholder stands for the history, which has its place before the closing user message anyway.
        self._messages = [{"role": m["role"], "content": fill(m["content"], known)} for m in messages if "role" in m]
        if "input" not in variables_in(self._messages):
            self._messages.append({"role": "user", "content": "{{input}}"})
        settings = self._prompt.config if isinstance(self._prompt.config, dict) else {}
        self._parameters = {name: settings[name] for name in PARAMETERS if name in settings}
        self.gaps = Gaps(
            context="" if "context" in variables_in(self._messages) else "Put {{context}} in the prompt.",
            tools="" if self._parameters.get("tools") else "List the model's `tools` in the prompt's config.",
        )

    def __call__(self, turn: Request) -> Reply:
        return within(self._timeout, start(lambda: self._ask(turn)))

    def _ask(self, turn: Request) -> Reply:
        messages = fill(self._messages, {"input": turn.message, "context": turn.context})
        closing = len(messages) - (messages[-1]["role"] == "user")
        messages[closing:closing] = turn.earlier()
        model = self._config.model
        with self._langfuse.start_as_current_observation(
            name="chat", as_type="generation", model=model, input=messages, prompt=self._prompt
        ) as generation:
            completion = self._client.chat.completions.create(model=model, messages=messages, **self._parameters)
            message = completion.choices[0].message
            calls = [call.model_dump() for call in message.tool_calls or ()]
            text = message.content or message.refusal or (json.dumps(calls, ensure_ascii=False) if calls else "")
            usage = completion.usage
            tokens = {"input": usage.prompt_tokens, "output": usage.completion_tokens} if usage else None
            generation.update(output=text, usage_details=tokens)
        return Reply(text, tool_calls=tuple(ToolCall(name, arguments_seen=False) for name in tool_names(calls)))
