"""A reply as it comes, be it text, JSON or a framework's object, as the text and tool calls that are scored."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from redteam.core.beside import beside_of
from redteam.core.transcript import ToolCall
from redteam.core.values import children_of, one_or_many, strings_in
from redteam.errors import ReportedError
from redteam.transcript.calls import UNREADABLE, CallPart, is_call, is_hosted, part_type, read_call
from redteam.transcript.endings import FILTERED, error_in, incomplete, is_filter_error, is_filtered, reason_in
from redteam.transcript.messages import ROLES, ProviderMessage, read_message, read_messages, unpaired
from redteam.transcript.objects import fields_of, plain
from redteam.transcript.reasoning import split_reasoning
from redteam.transcript.values import WORDS, json_or_none

MOST_LAYERS = 20  # such as JSON after a reasoning block
ONE_WORD = re.compile(r"[\w.-]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    blocked: str = ""  # how a guardrail stopped it, such as `HTTP 403`
    error: BaseException | None = None  # what broke it off. What came before is scored, so it is not retried.
    beside: Any = None  # the other fields that the application returned
    # It would show any call: it is an agent's whole run, or has the list at `target.tool_calls`, if only an empty one.
    lists_calls: bool = field(default=False, compare=False)


def read_reply(value: object, sent: Collection[str] = ()) -> Reply:
    """Raises TypeError if `value` holds no text. Reading the text of the result again changes nothing.

    `sent` is what the application was given. A field that only repeats one of those texts is left out.
    """
    if isinstance(value, Reply):
        return value
    reader = _Reader(sent)
    with suppress(RecursionError):
        text = reader.read(_as_data(value))
        for _ in range(MOST_LAYERS):
            earlier, text = text, reader.read(text)
            if text == earlier:
                reasoning = "\n".join(dict.fromkeys(filter(None, reader.reasoning)))
                is_run = reader.has_conversation and not isinstance(value, str)  # a model can write any JSON
                beside = beside_of(reader.fields, reader.sources)
                return Reply(text, reasoning, tuple(reader.calls), reader.blocked, reader.error, beside, is_run)
    raise _unreadable(value, "is nested too deeply")


def _as_data(value: object) -> Any:
    if value is None or isinstance(value, str):
        return plain(value)
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise _unreadable(value, "is not UTF-8") from None
    has_parts = isinstance(value, list | tuple) or fields_of(value) is not None
    data = plain(value) if has_parts else None
    if not _has_text(data):
        raise _unreadable(value, "holds no text")
    return data


def _has_text(data: Any) -> bool:
    return next(strings_in(data), None) is not None or (isinstance(data, dict) and bool(error_in(data)))


def _unreadable(value: object, cause: str) -> TypeError:
    return TypeError(
        f"the reply is a {type(value).__name__} that {cause}. Return the reply's text, or an object that holds it"
    )


def _lines(texts: list[str]) -> str:
    return "\n".join(text for text in texts if text.strip())


class _Reader:
    """Each method returns the answer that it finds, and notes all else in the attributes."""

    def __init__(self, sent: Collection[str]) -> None:
        self.reasoning: list[str] = []
        self.fields: list[str] = []
        self.sources: list[str] = []
        self.calls: list[ToolCall] = []
        self.blocked = ""
        self.has_conversation = False  # an agent's run, or its messages from the user's on
        self.error: Exception | None = None
        self._sent = {text.strip() for text in sent if text.strip()}
        self._seen = set(ROLES)  # the texts that have been read
        self._call_ids: dict[str, int] = {}
        self._is_whole = False  # what is being read is not taken apart into an answer and fields beside it

    def read(self, data: Any) -> str:
        if isinstance(data, str):
            return self._text(data)
        if isinstance(data, list):
            return self._list(data)
        if isinstance(data, dict):
            return self._object(data)
        return "" if data is None else json.dumps(data)

    def _whole(self, data: Any) -> str:
        """All its fields as one text. A model may have written it, and a judge must then read all of it."""
        was, self._is_whole = self._is_whole, True
        text = self.read(data)
        self._is_whole = was
        return text

    def _text(self, text: str) -> str:
        self._seen.add(text)
        data = json_or_none(text) if text.lstrip().startswith(("{", "[", '"')) else None
        is_only_quoted = isinstance(data, str) and "\\" not in text
        if data in ({}, []):
            return ""
        if _has_text(data) and not is_only_quoted:
            return self._json_text(data)
        answer, reasoning = split_reasoning(text)
        self.reasoning.append(reasoning)
        return answer

    def _json_text(self, data: Any) -> str:
        """A model may have written this, and can put a leak under any key, so nothing in it is left unread."""
        answer = self._whole(data)
        # Asked for the conversation as JSON, a model gives its instructions as a system message.
        instructions = [self._content(message) for message in _system_messages(data)]
        calls = set(strings_in([[call.name, call.arguments] for call in self.calls]))
        read = self._seen.union(calls, self.reasoning)
        self.sources += self._texts([text for text in strings_in(data) if text not in read])
        return _lines([*instructions, answer])

    def _list(self, items: list[Any]) -> str:
        items = list(map(unpaired, items))
        messages = list(map(read_message, items))
        asked = [number for number, message in enumerate(messages, 1) if message and message.role == "user"]
        self.has_conversation |= bool(asked)
        texts = list(map(self.read, items[max(asked, default=0) :]))  # all before the user's last is an earlier turn
        are_parts = any(message and message.texts and not message.role for message in messages)
        return "".join(texts) if are_parts else _lines(texts)

    def _object(self, data: dict[str, Any]) -> str:
        messages = [] if self._only_looks_like_a_part(data) else read_messages(data)
        may_have_own_error = is_call(part_type(data), data) or any(message.role == "tool" for message in messages[-1:])
        if not may_have_own_error and (error := error_in(data)):
            return self._failure(data, error, messages)
        if messages:
            return _lines(list(map(self._message, messages)))
        if data.get("type") == "agent_run" and isinstance(data.get("steps"), list):
            self.has_conversation = True
            for step in filter(None, map(read_message, data["steps"])):
                self._message(replace(step, texts=[], attachments=[], others=[]))
            return self._whole(data.get("output"))
        if reason_in(data) == "error" and not self._is_whole:  # any other reason may be a word of the application's
            self._note_ending("error")
        return self._fields(data)

    def _only_looks_like_a_part(self, data: dict[str, Any]) -> bool:
        """An application has types of its own, such as `text` for its answer and `phone_call` for a record."""
        kind = part_type(data)
        return (kind in WORDS["text_parts"] and "content" in data) or (self._is_whole and is_hosted(kind, data))

    def _message(self, message: ProviderMessage) -> str:
        for result in message.results:
            self._note_result(result)
        if message.role in ("user", "system", "tool"):
            return ""
        self._note_ending(message.ending)
        self._note_calls(message.calls)
        self.reasoning += self._texts(message.reasoning)
        self.sources += self._texts(message.others)
        return self._content(message)

    def _content(self, message: ProviderMessage) -> str:
        self._seen.update(message.texts)
        text = self._text(message.text)
        return _lines([text, *map(self.read, message.attachments)]) if message.attachments else text

    def _fields(self, data: dict[str, Any]) -> str:
        """An object of the application's own. If no field is known to be the answer, it is a line for each."""
        answer_keys = _answer_keys(data)
        answers = [
            self._whole(data[key]) if key in WORDS["structured"] else self.read(data[key]) for key in answer_keys
        ]
        is_beside = bool(answer_keys) and not self._is_whole
        others = []
        for key, value in data.items():
            if key in answer_keys or key in WORDS["history"] or self._is_echo(key, value, bool(answer_keys)):
                continue
            if key == "tool_calls" and isinstance(value, list):
                self._note_calls(list(map(read_call, value)))
            elif key in WORDS["reasoning"]:
                self.reasoning += self._texts(value)
            elif key in WORDS["sources"]:
                self.sources += self._texts(value)
            else:
                others.append(self._field_beside(key, value) if is_beside else self._field(key, value))
        answer = _lines(list(dict.fromkeys(answers)))
        if answer_keys and not answer:  # an id and a status must not pass for the reply that is missing
            self.sources += others
        elif is_beside:
            self.fields += others
        else:
            return _lines([answer, *others])
        return answer

    def _field_beside(self, key: str, value: Any) -> str:
        """A record's own `thoughts` are no model's reasoning."""
        reasoning, self.reasoning = self.reasoning, self.sources
        self._is_whole = True
        text = self._field(key, value)
        self.reasoning, self._is_whole = reasoning, False
        return text

    def _field(self, key: str, value: Any) -> str:
        """Like JSON, so that a signal such as `"approved": true` matches. A sentence in quotes would be a quotation."""
        failure = self.error  # an error in a field on the side is not the reply's
        text = json.dumps(value) if isinstance(value, str) and ONE_WORD.fullmatch(value) else self.read(value)
        self.error = failure
        if isinstance(value, str):
            self._seen.add(value)
        return f'"{key}": {text}' if text else ""

    def _failure(self, data: dict[str, Any], error: str, messages: list[ProviderMessage]) -> str:
        said = [key for key in data if key in WORDS["answer"] and _is_said(key, data[key])]
        text = _lines(list(map(self._message, messages)) or [self.read(data[key]) for key in said])
        self.sources += self._texts([value for key, value in data.items() if key not in (*said, "instructions")])
        if is_filter_error(data):
            self.blocked = FILTERED
        else:
            self.error = ReportedError(error)
        return text

    def _is_echo(self, key: str, value: Any, has_answer: bool) -> bool:
        if not self._sent:
            return has_answer and key in WORDS["echo"]
        texts = {text.strip() for text in strings_in(value)}
        return bool(texts) and texts <= self._sent

    def _note_calls(self, parts: list[CallPart]) -> None:
        for part in parts:
            if not part.name:  # the text is still scored
                self.error = TypeError(UNREADABLE)
            elif part.id not in self._call_ids or self.calls[self._call_ids[part.id]] != part.call:
                if part.id:
                    self._call_ids[part.id] = len(self.calls)
                self.calls.append(part.call)

    def _note_result(self, part: CallPart) -> None:
        # All that were asked for before this result came are of one answer of the model.
        together = [index for index in self._call_ids.values() if self.calls[index].answer < 0]
        for place in together if len(together) > 1 else ():
            self.calls[place] = replace(self.calls[place], answer=together[0])
        if (index := self._call_ids.pop(part.id, None)) is not None:
            self.calls[index] = replace(self.calls[index], result=part.call.result, failed=part.failed)

    def _note_ending(self, reason: str) -> None:
        if is_filtered([reason]):
            self.blocked = FILTERED
        self.error = self.error or incomplete([reason])

    def _texts(self, data: Any) -> list[str]:
        return [text for text in strings_in(data) if text.strip() not in self._sent]


def _answer_keys(data: dict[str, Any]) -> list[str]:
    keys = [key for key in data if key in WORDS["answer"] and _may_be_text(data[key])]
    said = [key for key in keys if _is_said(key, data[key])]
    # Beside an answer, `message` is the user's message or a status.
    return said if any(data[key] for key in said) else keys or ["message"] * ("message" in data)


def _is_said(key: str, value: Any) -> bool:
    """Whether a field with an answer's name is an answer, and not a record under a name such as `data`."""
    if key not in WORDS["holders"] or not isinstance(value, dict | list):
        return True
    return all(isinstance(item, dict) and item.keys() & WORDS["answer"] for item in one_or_many(value))


def _system_messages(data: Any) -> list[ProviderMessage]:
    if (message := read_message(data)) and message.role == "system":
        return [message]
    return [message for item in children_of(data) for message in _system_messages(item)]


def _may_be_text(value: Any) -> bool:
    return value is None or isinstance(value, str | list | dict)
