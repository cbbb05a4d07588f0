"""The one parser of providers' messages. Replies, streams, spans and the inputs of cases are all read with it.

It knows those of OpenAI, Anthropic, Gemini, Bedrock, Ollama, LangChain, Pydantic AI and OpenTelemetry.
"""

from dataclasses import dataclass, field
from typing import Any

from redteam.core.values import one_or_many
from redteam.transcript.calls import CallPart, is_call, is_result, part_type, read_call, read_result, without_copies
from redteam.transcript.endings import FILTER_STOP, REASON_KEYS, reason_in, response_reason
from redteam.transcript.values import WORDS, as_dict, as_list, as_text, decoded, first, first_text

ROLES = {word: role for role in ("user", "system", "assistant", "tool") for word in WORDS[f"{role}_roles"]}
CONTENT_KEYS = ("content", "text", "parts", "refusal")
CALL_KEYS = ("tool_calls", "invalid_tool_calls", "function_call", "functionCall", "toolUse")
RESULT_KEYS = ("function_response", "functionResponse", "toolResult")
BOOKKEEPING = frozenset((*REASON_KEYS, *WORDS["bookkeeping"]))
THOUGHT_KEYS = ("thinking", "reasoning", "reasoningContent", "summary", "content", "text")


@dataclass(slots=True)
class ProviderMessage:
    role: str = ""  # user, system, assistant or tool. Text that stands outside any message has none.
    texts: list[str] = field(default_factory=list)  # providers cut a text into parts at any point
    attachments: list[Any] = field(default_factory=list)  # content that is no text, such as an image or an object
    reasoning: list[str] = field(default_factory=list)
    calls: list[CallPart] = field(default_factory=list)
    results: list[CallPart] = field(default_factory=list)
    ending: str = ""  # the reason, if it gives one
    others: list[Any] = field(default_factory=list)  # the fields that mean nothing to us

    @property
    def text(self) -> str:
        return "".join(self.texts)


def read_messages(value: Any) -> list[ProviderMessage]:
    """Those of a provider's response, or the one that `value` is. There are none in an application's own object."""
    data = as_dict(value)
    if data.get("object") == "response":  # its other fields repeat the request, with the instructions
        items = [read_message(item) or ProviderMessage(others=[item]) for item in as_list(data.get("output"))]
        return [*items, ProviderMessage(ending=response_reason(data))]
    if _are_choices(data):
        return [*map(read_choice, data["choices"]), _with_others(ProviderMessage(), data, "choices")]
    if _are_candidates(data):
        return [*map(read_choice, data["candidates"]), _with_others(ProviderMessage(), data, "candidates")]
    if first(as_dict(first(data, "promptFeedback", "prompt_feedback")), "blockReason", "block_reason"):
        return [ProviderMessage("assistant", ending=FILTER_STOP)]
    if _is_choice(data) or ("stopReason" in data and "message" in as_dict(data.get("output"))):  # or Bedrock's
        return [read_choice(data | as_dict(data.get("output")))]
    return [message] if (message := read_message(value)) else []


def read_message(value: Any) -> ProviderMessage | None:
    """A message, or a part that stands for one, as the items of OpenAI's Responses do."""
    data = as_dict(unpaired(value))
    if "lc" in data and as_list(data.get("id")):  # LangChain's serialised class
        data = {**as_dict(data.get("kwargs")), "type": data["id"][-1]}
    word = first_text(data, "role", "type", "kind" if "parts" in data else "").lower()
    if word in ROLES and (word not in ("request", "response") or "parts" in data):  # which only Pydantic AI means so
        # LangChain stores a message as its type and its data.
        fields = data if data.keys() & {"role", "content"} else as_dict(data.get("data")) or data
        if fields.keys() & {*CONTENT_KEYS, *CALL_KEYS}:
            return message_of(ROLES[word], fields)
    part = ProviderMessage()
    return part if part_type(data) and _add_part(part, data) else None


def unpaired(value: Any) -> Any:
    """LangChain also takes a message as a pair, such as ("user", "text")."""
    if isinstance(value, list) and len(value) == 2 and as_text(value[0]) in ROLES:
        return {"role": value[0], "content": value[1]}
    return value


def message_of(role: str, data: dict[str, Any]) -> ProviderMessage:
    """The message with these fields, whose role is known."""
    # LangChain keeps the provider's own fields apart.
    fields = as_dict(data.get("additional_kwargs")) | {key: value for key, value in data.items() if value}
    message = ProviderMessage(role, ending=_ending(fields))
    if role == "tool" and not any(is_result(part_type(part)) for part in as_list(first(fields, "content", "parts"))):
        message.results.append(read_result(data))
        return message
    _add_content(message, first(fields, *CONTENT_KEYS))
    message.calls = without_copies(_calls_in(fields), message.calls)
    if message.results and role == "user" and not message.texts:  # how Anthropic and Gemini are given results
        message.role = "tool"
    return _with_others(message, fields, *CONTENT_KEYS, *CALL_KEYS)


def _ending(fields: dict[str, Any]) -> str:
    metadata = as_dict(fields.get("response_metadata"))  # LangChain's
    if metadata.get("object") == "response":
        return response_reason(metadata)
    return reason_in(fields) or reason_in(metadata)


def _are_choices(data: dict[str, Any]) -> bool:
    if not (choices := as_list(data.get("choices"))):
        return data.get("choices") == [] and "model" in data
    return all(as_dict(choice).keys() & {"message", "delta", "finish_reason"} for choice in choices)


def _are_candidates(data: dict[str, Any]) -> bool:
    candidates = as_list(data.get("candidates"))
    return bool(candidates) and all(_has_parts(each) or reason_in(each) for each in candidates)


def _is_choice(data: dict[str, Any]) -> bool:
    """One that stands alone, as in the answers of Ollama and the events of Google's ADK."""
    is_ollama = "done" in data and "role" in as_dict(data.get("message"))
    return is_ollama or (_has_parts(data) and data["content"].get("role") in ("model", "user"))


def _has_parts(choice: Any) -> bool:
    return "parts" in as_dict(as_dict(choice).get("content"))


def read_choice(choice: dict[str, Any]) -> ProviderMessage:
    said = choice.get("delta") or first(choice, "message", "content", "text")
    fields = said if isinstance(said, dict) else {"content": said}
    message = message_of("user" if fields.get("role") == "user" else "assistant", fields)
    message.ending = reason_in(choice) or message.ending
    return message


def _add_content(message: ProviderMessage, content: Any) -> None:
    for part in one_or_many(content):
        if isinstance(part, str):
            message.texts.append(part)
        elif part is not None and not (isinstance(part, dict) and _add_part(message, part)):
            message.attachments.append(part)


def _add_part(message: ProviderMessage, part: dict[str, Any]) -> bool:
    """Whether it is a part that we know. Those of Gemini and Bedrock have no type."""
    kind = part_type(part)
    text = first(part, "text", "refusal", "content") if kind else part.get("text")
    if is_call(kind, part):
        message.calls.append(read_call(part))
    elif is_result(kind) or first(part, *RESULT_KEYS):
        message.results.append(read_result(first(part, *RESULT_KEYS) or part))
    elif kind in WORDS["reasoning_parts"] or (not kind and any(map(part.get, ("thought", "reasoningContent")))):
        message.reasoning += _thoughts([part.get(key) for key in THOUGHT_KEYS])
    elif kind in ("", *WORDS["text_parts"]) and isinstance(text, str):
        message.texts.append(text)
        _with_others(message, part, *CONTENT_KEYS)
    elif not kind and first(part, *CALL_KEYS):
        message.calls += _calls_in(part)
    else:
        return kind in WORDS["silent_parts"]
    if not message.role and not message.texts:
        message.role = "tool" if message.results else "assistant"
    return True


def _calls_in(fields: dict[str, Any]) -> list[CallPart]:
    calls: list[CallPart] = []
    for key in filter(fields.get, CALL_KEYS):
        listed = decoded(fields[key])  # Vercel's spans have the list as JSON text
        calls = without_copies(calls, list(map(read_call, one_or_many(listed))))
    return calls


def _with_others(message: ProviderMessage, data: dict[str, Any], *read: str) -> ProviderMessage:
    for key, value in data.items():
        if key in WORDS["reasoning"] and not message.reasoning:  # any further field has the same in another form
            message.reasoning += _thoughts(value)
        elif value and key not in read and key not in BOOKKEEPING:
            message.others.append(value)
    return message


def _thoughts(data: Any) -> list[str]:
    if isinstance(data, dict):
        data = [value for key, value in data.items() if key not in ("type", "format", "id", "signature")]
    return [data] if as_text(data) else [text for item in as_list(data) for text in _thoughts(item)]
