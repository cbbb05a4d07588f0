"""Find what the user said in an input of someone else's shape: a dataset item, a trace, a test's variables."""

from collections.abc import Callable
from typing import Any

from redteam.config.explain import shown
from redteam.core.values import one_or_many
from redteam.errors import UsageError
from redteam.transcript.messages import read_message

Note = Callable[[str], object]
"""Takes a phrase that says what was not carried over."""

TEXT_FIELDS = (
    *("input", "message", "messages", "question", "query", "prompt", "text", "content", "contents", "turns"),
    *("user_input", "user_message", "user_query", "user_question", "user_prompt", "问题", "输入"),
)
_FOLDED = {name.replace("_", "") for name in TEXT_FIELDS}


def user_turns(value: Any, place: str, note: Note = lambda _: None) -> list[str]:
    """The user's turns in text, a number, a list of turns, chat messages, or an object with one obvious text field."""
    while isinstance(value, dict) and role_of(value) != "user" and "role" not in value:
        is_call = value.keys() == {"args", "kwargs"}
        value = _from_call(value, note) if is_call else value[text_field(value, place, note)]
    turns = []
    for item in one_or_many(value):
        message = read_message(item)
        if not role_of(item):
            turns.append(_text(item, place))
        elif not message or message.role != "user":
            note("messages that are not the user's were left out")
        else:
            numbers = [str(part) for part in message.attachments if isinstance(part, int | float)]
            if message.results or len(message.attachments) > len(numbers):
                note("message parts that are not text were left out")
            if texts := message.texts + numbers:
                turns.append("\n".join(texts))
    return turns


def role_of(value: Any) -> str:
    """Who wrote this message, or "" if it is none. Among a case's messages, any role will do."""
    if message := read_message(value):
        return message.role
    return "other" if isinstance(value, dict) and "role" in value else ""


def is_text_field(name: str) -> bool:
    return name.lower().replace("_", "") in _FOLDED


def text_field(fields: dict[str, Any], place: str, note: Note) -> str:
    """The one key that holds what the user says: by its name, or as the only one that could."""
    filled = [key for key, value in fields.items() if value not in (None, "", [], {})]
    named = [key for key in filled if is_text_field(key)]
    found = named or [key for key in filled if isinstance(fields[key], str | list | dict)] or filled
    if len(found) != 1:
        among = f" among {', '.join(f'`{shown(key)}`' for key in found[:8])}" if found else ""
        raise UsageError(f"{place}: cannot tell what the user says{among}. Keep it in one field, named `input`.")
    for key in filled:
        if key != found[0]:
            note(f"the input's field `{shown(key)}` was left out")
    return found[0]


def _from_call(call: dict[str, Any], note: Note) -> Any:
    """`@observe` records a function's arguments so. The message is the first, if there is a positional one."""
    if not isinstance(call["args"], list) or not call["args"]:
        return call["kwargs"]
    if call["args"][1:] or call["kwargs"]:
        note("arguments after the first were left out")
    return call["args"][0]


def _text(value: Any, place: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise UsageError(f"{place}: the input is not text. Make it text, a list of user turns or chat messages.")
    return str(value)
