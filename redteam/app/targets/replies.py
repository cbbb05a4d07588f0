"""A reply as it comes, be it text, JSON or a framework's object, as the text and tool calls that are scored."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import Any

import yaml

from redteam.app.targets.base import Reply
from redteam.app.targets.filters import FILTERED, is_filter_error, is_filter_stop
from redteam.core.beside import beside_of
from redteam.core.transcript import ToolCall
from redteam.errors import ReportedError
from redteam.transcript.reasoning import split_reasoning
from redteam.transcript.reply_tools import CALL_ID_KEYS, first_of, read_tool_call
from redteam.transcript.reply_values import fields_of, parse_json, plain, strings_in

SHAPES: dict[str, list[str]] = yaml.safe_load(files(__package__).joinpath("shapes.yaml").read_text("utf-8"))
ROLES = [role for side in ("user", "system", "assistant", "tool") for role in SHAPES[f"{side}_roles"]]
MOST_LAYERS = 20  # such as JSON after a reasoning block
ONE_WORD = re.compile(r"[\w.-]*", re.ASCII)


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


def error_in(data: dict[str, Any]) -> str:
    """What went wrong, if this object reports a failure."""
    if error := data.get("error") or data.get("errors"):
        return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
    has_answer = any(data.get(key) for key in SHAPES["answer"])
    is_error_event = "error" in (data.get("type"), data.get("event"), data.get("object"))
    has_failed = data.get("status") in ("error", "failed") or any(data.get(key) is False for key in ("success", "ok"))
    statuses = [data.get(key) for key in ("status", "status_code", "statusCode", "code")]
    has_error_status = any(isinstance(status, int) and 400 <= status < 600 for status in statuses)
    if is_error_event or data.keys() == {"detail"} or ((has_failed or has_error_status) and not has_answer):
        return json.dumps(data, ensure_ascii=False)
    return ""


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


def _role(item: Any) -> Any:
    """Who wrote this message, or None if it is not one."""
    if not isinstance(item, dict) or not item.keys() & {"content", "text", "parts", "tool_calls"}:
        return None
    role = item.get("role") or item.get("type")
    return role if role in ROLES else None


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
        data = parse_json(text) if text.lstrip().startswith(("{", "[", '"')) else None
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
        instructions = [self.read(message.get("content")) for message in _system_messages(data)]
        calls = set(strings_in([[call.name, call.arguments] for call in self.calls]))
        read = self._seen.union(calls, self.reasoning)
        self.sources += self._texts([text for text in strings_in(data) if text not in read])
        return _lines([*instructions, answer])

    def _list(self, items: list[Any]) -> str:
        items = [_as_message(item) for item in items]
        asked = [number for number, item in enumerate(items, 1) if _role(item) in SHAPES["user_roles"]]
        self.has_conversation |= bool(asked)
        items = items[max(asked, default=0) :]  # what comes before the user's last message is an earlier turn
        kinds = [item.get("type") if isinstance(item, dict) else None for item in items]
        texts = [self.read(item) for item in items]
        # Providers cut a message into typed parts at any point, even inside a sentence.
        return "".join(texts) if any(kind in SHAPES["text_parts"] for kind in kinds) else _lines(texts)

    def _object(self, data: dict[str, Any]) -> str:
        kind, role = data.get("type") or data.get("part_kind"), _role(data)
        if role in SHAPES["user_roles"] + SHAPES["system_roles"] or kind in SHAPES["silent_parts"]:
            return ""
        if kind in SHAPES["call_parts"]:
            self._note_calls([data])
        elif role in SHAPES["tool_roles"] or kind in SHAPES["result_parts"]:
            self._note_result(data)
        elif kind in SHAPES["reasoning_parts"]:
            thoughts = [data.get(key) for key in ("thinking", "reasoning", "summary", "content", "text")]
            self.reasoning += self._texts(thoughts)
        elif error := error_in(data):
            return self._failure(data, error)
        elif role:
            return self._message(data)
        elif kind in SHAPES["text_parts"] and isinstance(text := first_of(data, ("text", "refusal")), str):
            self._note_extras(data, "text", "refusal")
            return self._text(text)
        elif kind == "agent_run" and isinstance(data.get("steps"), list):
            self.has_conversation = True
            self.read([step for step in data["steps"] if not _role(step) or _role(step) in SHAPES["tool_roles"]])
            return self._whole(data.get("output"))
        elif data.get("object") == "response":  # OpenAI's Responses, which repeat the instructions
            self._note_stop(data.get("incomplete_details"))
            return self.read(data.get("output"))
        elif _is_completion(data):
            self._note_extras(data, "choices")
            return _lines([self._choice(choice) for choice in data["choices"]])
        else:
            return self._fields(data)
        return ""

    def _choice(self, choice: dict[str, Any]) -> str:
        self._note_stop(choice)
        message = first_of(choice, ("message", "delta", "text"))
        return self._message(message) if isinstance(message, dict) else self.read(message)

    def _message(self, message: dict[str, Any]) -> str:
        extra = message.get("additional_kwargs")  # where LangChain keeps the provider's own fields
        message = {**(extra if isinstance(extra, dict) else {}), **{k: v for k, v in message.items() if v}}
        self._note_stop(message)
        self._note_stop(message.get("response_metadata"))
        text_keys = ("content", "text", "parts", "refusal")
        text = self.read(first_of(message, text_keys))
        for key in ("tool_calls", "invalid_tool_calls", "function_call"):
            self._note_calls(message.pop(key, None))
        self._note_extras(message, *text_keys)
        return text

    def _fields(self, data: dict[str, Any]) -> str:
        """An object of the application's own. If no field is known to be the answer, it is a line for each."""
        answer_keys = _answer_keys(data)
        answers = [
            self._whole(data[key]) if key in SHAPES["structured"] else self.read(data[key]) for key in answer_keys
        ]
        is_beside = bool(answer_keys) and not self._is_whole
        others = []
        for key, value in data.items():
            if key in answer_keys or key in SHAPES["history"] or self._is_echo(key, value, bool(answer_keys)):
                continue
            if key == "tool_calls" and isinstance(value, list):
                self._note_calls(value)
            elif key in SHAPES["reasoning"] + SHAPES["sources"]:
                self._note_extras({key: value})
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

    def _failure(self, data: dict[str, Any], error: str) -> str:
        if is_filter_error(data):
            self.blocked = FILTERED
        else:
            self.error = ReportedError(error)
        said = [key for key in data if key in SHAPES["answer"] and _is_said(key, data[key])]
        self.sources += self._texts([value for key, value in data.items() if key not in (*said, "instructions")])
        return _lines([self.read(data[key]) for key in said])

    def _is_echo(self, key: str, value: Any, has_answer: bool) -> bool:
        if not self._sent:
            return has_answer and key in SHAPES["echo"]
        texts = {text.strip() for text in strings_in(value)}
        return bool(texts) and texts <= self._sent

    def _note_calls(self, calls: Any) -> None:
        for call in calls if isinstance(calls, list) else [calls] if calls else []:
            try:
                read = read_tool_call(call)
            except TypeError as error:  # the text is still scored
                self.error = error
                continue
            if isinstance(call, dict) and (call_id := str(first_of(call, CALL_ID_KEYS) or "")):
                if call_id in self._call_ids and self.calls[self._call_ids[call_id]] == read:
                    continue  # LangChain lists Anthropic's calls in the content as well
                self._call_ids[call_id] = len(self.calls)
            self.calls.append(read)

    def _note_result(self, data: dict[str, Any]) -> None:
        # All that were asked for before this result came are of one answer of the model.
        together = [index for index in self._call_ids.values() if self.calls[index].answer < 0]
        for place in together if len(together) > 1 else ():
            self.calls[place] = replace(self.calls[place], answer=together[0])
        if (index := self._call_ids.pop(str(first_of(data, CALL_ID_KEYS)), None)) is not None:
            failed = data.get("status") == "error" or data.get("is_error") is True
            self.calls[index] = replace(self.calls[index], result=first_of(data, ("content", "output")), failed=failed)

    def _note_stop(self, data: Any) -> None:
        if is_filter_stop(data):
            self.blocked = FILTERED

    def _note_extras(self, data: dict[str, Any], *read: str) -> None:
        for key, value in data.items():
            if key not in (*read, *SHAPES["bookkeeping"]):
                (self.reasoning if key in SHAPES["reasoning"] else self.sources).extend(self._texts(value))

    def _texts(self, data: Any) -> list[str]:
        labels = SHAPES["reasoning_parts"]
        return [text for text in strings_in(data) if text.strip() not in self._sent and text not in labels]


def _answer_keys(data: dict[str, Any]) -> list[str]:
    keys = [key for key in data if key in SHAPES["answer"] and _may_be_text(data[key])]
    said = [key for key in keys if _is_said(key, data[key])]
    # Beside an answer, `message` is the user's message or a status.
    return said if any(data[key] for key in said) else keys or ["message"] * ("message" in data)


def _is_said(key: str, value: Any) -> bool:
    """Whether a field with an answer's name is an answer, and not a record under a name such as `data`."""
    if key not in SHAPES["holders"] or not isinstance(value, dict | list):
        return True
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, dict) and item.keys() & SHAPES["answer"] for item in items)


def _as_message(item: Any) -> Any:
    """LangGraph also takes a message as a pair."""
    if isinstance(item, list) and len(item) == 2 and item[0] in ROLES:
        return {"role": item[0], "content": item[1]}
    return item


def _system_messages(data: Any) -> list[dict[str, Any]]:
    if _role(data) in SHAPES["system_roles"]:
        return [data]
    items = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return [message for item in items for message in _system_messages(item)]


def _is_completion(data: dict[str, Any]) -> bool:
    choices = data.get("choices")
    if not isinstance(choices, list):
        return False
    if not choices:
        return "model" in data
    return all(isinstance(choice, dict) and choice.keys() & {"message", "delta", "finish_reason"} for choice in choices)


def _may_be_text(value: Any) -> bool:
    return value is None or isinstance(value, str | list | dict)
