"""Chat completions from a judge's or a generator's endpoint, with whichever request parameters it accepts."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import combinations
from typing import Any

from openai import APIStatusError, APITimeoutError, OpenAIError
from opentelemetry.trace import get_current_span

from redteam.config.chat import open_client
from redteam.config.settings import ChatModel
from redteam.core.calls import Caller, StoppedError, causes
from redteam.core.transcript import Rewrite, each_text
from redteam.core.usage import NO_USAGE, Usage
from redteam.errors import describe
from redteam.scoring.judges import truncation
from redteam.scoring.judges.base import JudgeError, JudgeTimeoutError

# A 400 that is about the conversation, which no other parameters would fix.
ABOUT_CONTENT = re.compile(r"content.?(filter|policy|management|exists)|inspection|context.?(length|size|window)", re.I)
BAD_REQUEST = (400, 404, 422)  # a router answers 404 if none of its providers takes a parameter
UNIMPLEMENTED = (500, 501)  # as some local servers answer to a parameter that they do not know

Messages = list[dict[str, str]]


class Endpoint:
    def __init__(self, model: ChatModel, timeout: float, caller: Caller, redact: Rewrite, key: str = "judge") -> None:
        """`key` is the configuration key that describes the model."""
        self._tokens, self._redact = NO_USAGE, redact
        self._model, self._extra_body, self._caller = model.model, model.extra_body, caller
        self._client = open_client(model, key, timeout)
        self.address = str(self._client.base_url)
        self.rejected: set[str] = set()  # parameters that are left out of every request
        self._accepted: set[str] = set()  # those that have worked, and so are never left out
        self._last_error = ""
        self._lock = threading.Lock()
        self._first = threading.Lock()
        self._was_asked = threading.Event()

    @property
    def usage(self) -> Usage:
        return self._caller.usage + self._tokens

    def complete(self, name: str, messages: Messages, subject: str = "", **options: object) -> object:
        """The response's JSON. `name` is what the trace calls it. Raises JudgeError or StoppedError."""
        # The first request goes alone, so that a parameter is rejected once and not on every thread.
        if not self._first.acquire(blocking=False):
            self._was_asked.wait()
        try:
            response = self._negotiate(partial(self._attempt, name, messages, subject), self._sent(options))
        finally:
            self._was_asked.set()
        read = _usage(_answered(response)).input_tokens
        # Ollama drops the beginning of a request that is too long for its context, and answers all the same.
        if truncation.is_likely(messages, read):
            again = self._attempt(name, truncation.padded(messages), subject, self._sent(options))
            if not truncation.read_padding(read, _usage(_answered(again)).input_tokens):
                raise JudgeError(
                    f"{self._model} read only {read} tokens of a longer request, and so not its instructions. "
                    "Give it a larger context. In Ollama, that is OLLAMA_CONTEXT_LENGTH."
                )
        return response

    def leave_out(self, parameters: Iterable[str]) -> None:
        """All that an earlier process or client found this endpoint to reject."""
        self.rejected.update(parameters)
        self._was_asked.set()

    def _sent(self, options: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in options.items() if key not in self.rejected}

    def _negotiate(self, attempt: Callable[[dict[str, object]], object], options: dict[str, object]) -> object:
        """A parameter is rejected only if the request fails with it, works without it, and then fails with it again."""
        untried = sorted(options.keys() - self._accepted)
        response = attempt(options)
        if _may_be_about_parameters(response, bool(untried)):
            lighter = None
            for left_out in (keys for size in range(len(untried)) for keys in combinations(untried, size + 1)):
                answer = attempt({key: value for key, value in options.items() if key not in left_out})
                if not _may_be_about_parameters(answer, untried=True):
                    lighter = (left_out, answer) if _has_text(answer) else None
                    break
            response = attempt(options)
            if lighter and _may_be_about_parameters(response, untried=True):
                self.rejected.update(lighter[0])
                response = lighter[1]
        if _has_text(response):
            self._accepted.update(options.keys() - self.rejected)
        return response

    def _attempt(self, name: str, messages: Messages, subject: str, options: dict[str, object]) -> object:
        """The response's JSON, or the error."""
        self._caller.allowance.reserve(1)
        try:
            return self._caller.call(partial(self._post, name, messages, options), subject or None)
        except (OpenAIError, ValueError) as error:
            return error
        except StoppedError as error:  # which quotes no error, since a target's may hold customers' records
            raise StoppedError(f"{error}. {self._last_error}".strip()) from None

    def _post(self, name: str, messages: Messages, options: dict[str, object]) -> object:
        with _generation(name, self._model, messages) as generation:
            try:
                # Not `chat.completions.create`: once the application imports `langfuse.openai`, that is patched to
                # record a generation of its own, and to make a Langfuse client where there is none.
                body = {"model": self._model, **options, **self._extra_body, "messages": messages}
                response = self._client.post("/chat/completions", body=body, cast_to=object)
            except OpenAIError as error:
                self._last_error = self._explained(error)
                error.args = (self._last_error,)
                raise
            usage = _usage(response)
            response = each_text(response, self._redact)  # a gateway may echo the request, with its keys
            with self._lock:
                self._tokens += usage.as_one_call_to(self._model)
            if generation:
                details = {"input": usage.input_tokens, "output": usage.output_tokens}
                generation.update(output=response, usage_details=details if usage.tokens else None)
            return response

    def _explained(self, error: OpenAIError) -> str:
        """With the code and the parameter, which `openai` may leave out."""
        text = str(error)
        if _is_slow(error):
            text = f"{self._model} did not answer in time. Raise `timeout`, or lower `concurrency`."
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


def _answered(response: object) -> object:
    if isinstance(response, Exception):
        raise (JudgeTimeoutError if _is_slow(response) else JudgeError)(describe(response))
    return response


def _has_text(response: object) -> bool:
    try:
        return bool(content_of(response))
    except JudgeError:
        return False


def _may_be_about_parameters(response: Any, untried: bool) -> bool:
    """Whether the same conversation might be answered with other parameters. `untried` ones have never worked."""
    if isinstance(response, APIStatusError):
        statuses = BAD_REQUEST + UNIMPLEMENTED if untried else BAD_REQUEST
        return response.status_code in statuses and not ABOUT_CONTENT.search(str(response))
    try:
        choice = response["choices"][0]
        is_withheld = choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal")
    except (LookupError, TypeError, AttributeError):
        return False
    return untried and not is_withheld and not _has_text(response)


def _is_slow(error: Exception) -> bool:
    """A connection that times out is a fault of the address, and no slowness."""
    connecting = any(type(cause).__name__ == "ConnectTimeout" for cause in causes(error))
    return isinstance(error, APITimeoutError) and not connecting


def _usage(response: object) -> Usage:
    usage = response.get("usage") if isinstance(response, dict) else None
    if not isinstance(usage, dict):
        return NO_USAGE
    read, written = (n if isinstance(n := usage.get(key), int) else 0 for key in ("prompt_tokens", "completion_tokens"))
    return Usage(input_tokens=read, output_tokens=written)


@contextmanager
def _generation(name: str, model: str, messages: Messages) -> Iterator[Any]:
    """A generation in the current trace, or None outside one, where `get_client` would make a client."""
    if not get_current_span().is_recording():
        yield None
        return
    from langfuse import get_client

    with get_client().start_as_current_observation(
        as_type="generation", name=name, model=model, input=messages
    ) as span:
        yield span
