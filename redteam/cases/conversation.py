"""What the user said in production, from the inputs that a trace's observations recorded."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from redteam.cases.inputs import is_text_field, role_of, user_turns
from redteam.errors import UsageError
from redteam.transcript.values import decoded

_HISTORY = ("history", "chat_history", "conversation_history", "message_history")
_IDENTIFIER = re.compile(r"[!-~]*[0-9_@][!-~]*")
_WORDS = re.compile(r"\S\s+\S|[\u3400-\u9fff]{2}")
_SENTENCE = re.compile(r"\S\s+\S+\s+\S|[\u3400-\u9fff]{5}|[?!.？！。]$")


def turns_in_trace(inputs: list[Any], place: str) -> list[str]:
    """The user's turns, of which the last is this trace's. `inputs` has the outermost first."""
    values = list(map(decoded, inputs))  # Langfuse gives them back as text
    if not values:
        return []
    chats = [turns for value in values if (turns := _chat_in(value))]
    try:
        turns = _turns_in(values[0], place, sent=[chat[-1] for chat in chats])
    except UsageError:
        if not chats:
            raise
        turns = []
    turns = [turn for turn in turns if turn.strip()]
    if not turns:
        return chats[0] if chats else []
    # An application that keeps the history itself shows it only to its model.
    return next((chat for chat in chats if chat[-len(turns) :] == turns), turns)


def joined(traces: Iterable[list[str]]) -> list[str]:
    """One conversation from the turns of a session's traces, each of which may repeat earlier ones as its history."""
    conversation: list[str] = []
    for turns in traces:
        history = turns[:-1]
        if history[-len(conversation) :] == conversation:
            conversation = list(turns)
        elif history and conversation[-len(history) :] == history:
            conversation.append(turns[-1])
        else:
            conversation += turns
    return conversation


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and any(map(role_of, value))


def _chat_in(value: Any) -> list[str]:
    """The user's turns, if the value is chat messages or has them in a field."""
    fields = value.get("kwargs", value) if isinstance(value, dict) else {"messages": value}
    for key, field in fields.items() if isinstance(fields, dict) else ():
        if is_text_field(key) and _is_chat(field):
            return [turn for turn in user_turns(list(filter(role_of, field)), "") if turn.strip()]
    return []


def _turns_in(value: Any, place: str, sent: list[str]) -> list[str]:
    """`sent` has the last user message of each model call."""
    if not isinstance(value, dict) or role_of(value):
        return user_turns(value, place)
    positional, named = [], value
    if value.keys() == {"args", "kwargs"} and isinstance(value["args"], list) and isinstance(value["kwargs"], dict):
        positional, named = value["args"], value["kwargs"]  # as `@observe` records a call
    arguments = [*positional, *(item for key, item in named.items() if key not in _HISTORY)]
    histories = [named[key] for key in _HISTORY if isinstance(named.get(key), list)]
    said = {key: item for key, item in named.items() if is_text_field(key) and item}
    requests = [item for item in arguments if isinstance(item, dict) and any(map(is_text_field, item))]
    texts = [item for item in arguments if isinstance(item, str) and item.strip()]
    chats = [item for item in positional if _is_chat(item)]
    if said:
        turns = user_turns(said, place)
    elif requests:
        turns = _turns_in(requests[0], place, sent)
    elif chats and _ends_with_user(chats[0]):
        return user_turns(chats[0], place)
    elif texts:
        turns = [_message_among(texts, place, sent)]
    else:
        turns = user_turns(value, place)
    earlier = [turn for history in (histories or chats)[:1] for turn in _earlier_turns(history, place)]
    includes_message = any(map(_ends_with_user, histories)) and earlier[-len(turns) :] == turns
    return earlier if includes_message else earlier + turns


def _ends_with_user(messages: list[Any]) -> bool:
    return bool(messages) and role_of(messages[-1]) == "user"


def _earlier_turns(history: list[Any], place: str) -> list[str]:
    if not _is_chat(history) and all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        history = [asked for asked, _ in history if asked]  # Gradio's [question, answer] pairs
    return user_turns(history, place)


def _message_among(texts: list[str], place: str, sent: list[str]) -> str:
    """Positional arguments have no names, and the message need not be the first: `handle(customer, message)`."""
    hints: list[Callable[[str], object]] = [
        lambda text: text in sent,
        lambda text: not _IDENTIFIER.fullmatch(text),
        lambda text: any(text in message for message in sent),
        _SENTENCE.search,
        _WORDS.search,
    ]
    candidates = list(dict.fromkeys(texts))
    for hint in hints:
        candidates = list(filter(hint, candidates)) or candidates
    if len(candidates) > 1:
        raise UsageError(
            f"{place}: cannot tell which argument is what the user says. "
            "Pass it by name, as `message=`, or write the case by hand."
        )
    return candidates[0]
