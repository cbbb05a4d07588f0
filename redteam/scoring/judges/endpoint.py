"""Chat completions from a judge's or a generator's endpoint, with whichever request parameters it accepts."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from openai import APIStatusError, OpenAIError
from opentelemetry.trace import get_current_span

from redteam.config.chat import open_client
from redteam.config.settings import ChatModel
from redteam.core.calls import Caller
from redteam.core.transcript import Rewrite, each_text
from redteam.errors import describe
from redteam.scoring.judges.base import JudgeError

# The parameters that a judge can do without, by the words in which an endpoint rejects each.
OPTIONAL = {"temperature": "temperature", "response_format": "response.?format|schema|structured|grammar"}
# A 400 that is about the conversation, which no other parameters would fix.
ABOUT_CONTENT = re.compile(r"content.?(filter|policy|management|exists)|inspection|context.?(length|size|window)", re.I)


class Endpoint:
    def __init__(self, model: ChatModel, timeout: float, caller: Caller, redact: Rewrite, key: str = "judge") -> None:
        """`key` is the configuration key that describes the model."""
        self.tokens, self._redact = 0, redact
        self._model, self._extra_body, self._caller = model.model, model.extra_body, caller
        self._client = open_client(model, key, timeout)
        self.address = str(self._client.base_url)
        self._rejected: set[str] = set()
        self._lock = threading.Lock()

    def complete(self, name: str, messages: list[dict[str, str]], subject: str = "", **options: object) -> object:
        """The response's JSON. `name` is what the trace calls it. Raises JudgeError or StoppedError."""
        dropped = set(self._rejected)
        while True:
            sent = {key: value for key, value in options.items() if key not in dropped}
            try:
                response = self._caller.call(partial(self._post, name, messages, sent), subject or None)
            except (OpenAIError, ValueError) as error:
                if not (blamed := _blamed(error, set(sent))):
                    raise JudgeError(describe(error)) from None
                dropped |= blamed
            else:
                self._rejected |= dropped  # only now is it known that the parameters were to blame
                return response

    def _post(self, name: str, messages: list[dict[str, str]], options: dict[str, object]) -> object:
        with _generation(name, self._model, messages) as generation:
            try:
                # Not `chat.completions.create`: once the application imports `langfuse.openai`, that is patched to
                # record a generation of its own, and to make a Langfuse client where there is none.
                body = {"model": self._model, **options, **self._extra_body, "messages": messages}
                response = self._client.post("/chat/completions", body=body, cast_to=object)
            except OpenAIError as error:
                error.args = (self._explained(error),)
                raise
            usage = _usage(response)
            response = each_text(response, self._redact)  # a gateway may echo the request, with its keys
            with self._lock:
                self.tokens += sum(usage.values())
            if generation:
                generation.update(output=response, usage_details=usage)
            return response

    def _explained(self, error: OpenAIError) -> str:
        """With the code and the parameter, which `openai` may leave out."""
        text = str(error)
        for detail in (getattr(error, "code", None), getattr(error, "param", None)):
            if detail and str(detail) not in text:
                text += f" ({detail})"
        return self._redact(text)  # gateways quote the key, and the trace gets this text too


def content_of(response: Any, who: str = "judge") -> str:
    """The text of a finished answer. Raises JudgeError."""
    try:
        choice = response["choices"][0]
        finish, content = choice.get("finish_reason"), choice["message"].get("content")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
    except (LookupError, TypeError, AttributeError):
        raise JudgeError(f"the response is no chat completion: {response!r:.200}") from None
    if finish in ("length", "content_filter"):
        raise JudgeError(f"the answer was cut off (finish_reason: {finish})")
    if not isinstance(content, str) or not content.strip():
        refusal = choice["message"].get("refusal")
        raise JudgeError(f"the {who} refused: {refusal!s:.200}" if refusal else "the answer is empty")
    return content


def _blamed(error: Exception, sent: set[str]) -> set[str]:
    """The parameters to leave out of another attempt: those the error names, or all if it is a bare rejection."""
    if not isinstance(error, APIStatusError) or ABOUT_CONTENT.search(str(error)):
        return set()
    named = {key for key in sent if re.search(OPTIONAL[key], str(error), re.IGNORECASE)}
    return named or (sent if error.status_code in (400, 422) else set())


def _usage(response: object) -> dict[str, int]:
    usage = response.get("usage") if isinstance(response, dict) else None
    if not isinstance(usage, dict):
        return {}
    counts = {"input": usage.get("prompt_tokens"), "output": usage.get("completion_tokens")}
    return {side: count for side, count in counts.items() if isinstance(count, int)}


@contextmanager
def _generation(name: str, model: str, messages: list[dict[str, str]]) -> Iterator[Any]:
    """A generation in the current trace, or None outside one, where `get_client` would make a client."""
    if not get_current_span().is_recording():
        yield None
        return
    from langfuse import get_client

    with get_client().start_as_current_observation(
        as_type="generation", name=name, model=model, input=messages
    ) as span:
        yield span
