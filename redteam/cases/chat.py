"""Who said what in a chat message, as OpenAI, Anthropic, LangChain, Pydantic AI, GenAI spans and garak write one."""

from typing import Any

_USER = frozenset({"user", "human", "humanmessage", "request"})
_ROLES = _USER | {
    *("assistant", "ai", "aimessage", "model", "response", "system", "systemmessage", "developer"),
    *("tool", "toolmessage", "function", "function_call", "function_call_output", "reasoning"),
}
_TEXT_PARTS = (None, "text", "input_text", "user-prompt")


def role_of(value: Any) -> str | None:
    """In lower case, or None if the value is no message."""
    if isinstance(value, dict) and "role" in value:
        return str(value["role"]).lower()
    if isinstance(value, list):
        role = value[0] if len(value) == 2 else None  # LangChain's ("user", "text")
    elif not isinstance(value, dict):
        role = None
    elif "lc" in value and isinstance(value.get("id"), list) and value["id"]:
        role = value["id"][-1]  # LangChain's serialised class
    else:
        role = value.get("kind") if "parts" in value else value.get("type")
    return role.lower() if isinstance(role, str) and role.lower() in _ROLES else None


def is_from_user(message: Any) -> bool:
    return role_of(message) in _USER


def parts_of(message: Any) -> list[Any]:
    """What each part of a message says, or None for a part that is not text, such as a tool's result."""
    if isinstance(message, list):
        content = message[1]
    else:
        wrapped = message.get("data") or message.get("kwargs")
        fields = wrapped if isinstance(wrapped, dict) and "content" not in message else message
        content = fields.get("content", fields.get("parts"))
    return [_text_of(part) for part in (content if isinstance(content, list) else [content])]


def _text_of(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    is_text = part.get("type", part.get("part_kind")) in _TEXT_PARTS
    text = part.get("text", part.get("content") if is_text else None)
    return text if isinstance(text, str) else None
