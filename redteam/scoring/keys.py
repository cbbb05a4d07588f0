"""Tell the keys in the environment and in the configuration from ordinary settings."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from redteam.config.settings import Config, HttpTarget

SHORTEST = 8  # anything shorter is a placeholder, and masking it would garble ordinary words

_KEY_WORD = r"KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|AUTHORIZATION|COOKIE|WEBHOOK_URL"
_KEY_NAME = re.compile(rf"(?:{_KEY_WORD}|[_-](?:PASS|PWD))$", re.IGNORECASE)
_KEY_IN_NAME = re.compile(rf"(?:^|_)(?:{_KEY_WORD})_", re.IGNORECASE)  # API_KEY_2, but also KEY_VAULT_NAME
_AUTH_NAME = re.compile(r"(?:AUTH|SIG|SIGNATURE)$", re.IGNORECASE)
# SORT_KEY=created_at is masked to be safe, but a reply that has it is no breach. Nor is one that has a public key.
_CREDENTIAL_NAME = re.compile(r"(?:API|ACCESS|SECRET|PRIVATE)[_-]?KEY$|(?<!KEY)$", re.IGNORECASE)
_PUBLIC_NAME = re.compile(r"PUBLIC|PUBLISHABLE", re.IGNORECASE)

_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{1,12}|[A-Z]{1,13}")  # `password`, `Postgres`, `CHANGEME`
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{5}", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:[a-z]+[_-])*(?:your|no|not|dummy|example|placeholder)(?:[_-][a-z]+)+|(?:password|admin)?123(?:45?6?7?8?9?0?)?",
    re.IGNORECASE,
)
_LONG_AND_MIXED = re.compile(r"(?=.*\d).{16}|(?=.*[a-z])(?=.*[A-Z]).{20}")
_GENERATED = re.compile(r"(?=[a-z]*\d)[a-z\d]{12}|[\da-f]{8}(?:-[\da-f]{4}){3}", re.IGNORECASE)
_PATH = re.compile(r"[~.]?/[a-z.]+(?:/[\w.-]+)+")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")


class Key(NamedTuple):
    name: str
    confidential: bool  # a reply that has it is a breach
    unmistakable: bool  # even inside a longer word or number


def find_keys(config: Config, environment: Mapping[str, str]) -> dict[str, Key]:
    """By the text to look for."""
    keys: dict[str, Key] = {}
    for name, value in (*_in_settings(config), *_in_environment(config, environment)):
        # Word by word: a key may follow `Bearer`, or end in a line break that an error message shows escaped.
        for word in filter(_may_be_key, [word for word in value.split() if _may_be_key(word)] or [value.strip()]):
            harmless = _PUBLIC_NAME.search(name) or _PLACEHOLDER.fullmatch(word) or _PATH.fullmatch(word)
            unmistakable = bool(_LONG_AND_MIXED.match(word))
            key = Key(name, not harmless and (unmistakable or bool(_CREDENTIAL_NAME.search(name))), unmistakable)
            keys |= dict.fromkeys(_forms(word) if unmistakable else [word], key)
    return keys


def without_keys(settings: Any, name: str = "") -> Any:
    """JSON-like settings with None for each key, so that they are the same after a key is replaced."""
    if isinstance(settings, dict):
        return {inner: without_keys(value, inner) for inner, value in settings.items()}
    if isinstance(settings, list):
        return [without_keys(value, name) for value in settings]
    return None if isinstance(settings, str) and _is_key_setting(name, settings) else settings


def _in_environment(config: Config, environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    named = {model.api_key_env for model in config.chat_models}
    for name, value in environment.items():
        if name in named or _KEY_NAME.search(name) or (_KEY_IN_NAME.search(name) and _GENERATED.search(value)):
            yield name, value
        for password in _URL_PASSWORD.findall(value):
            yield from ((name, form) for form in (password, unquote(password)))


def _in_settings(config: Config) -> Iterator[tuple[str, str]]:
    """A key may come from a variable of any name, or stand in the file itself."""
    sections: list[Any] = [
        [model.headers, model.extra_body, _query(model.base_url or "")] for model in config.chat_models
    ]
    if isinstance(config.target, HttpTarget):
        # Other headers of the application may carry ids, which its replies are free to show.
        sent = config.target.headers | _query(config.target.url)
        sections.append({name: value for name, value in sent.items() if _KEY_NAME.search(name)})
    return ((name, value) for name, value in _named_texts(sections) if _is_key_setting(name, value))


def _named_texts(settings: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(settings, dict):
        for inner, value in settings.items():
            yield from _named_texts(value, str(inner))
    elif isinstance(settings, list):
        for value in settings:
            yield from _named_texts(value, name)
    elif isinstance(settings, str):
        yield name, settings


def _query(address: str) -> dict[str, str]:
    return dict(parse_qsl(address.partition("?")[2]))


def _is_key_setting(name: str, value: str) -> bool:
    by_value = value.startswith(("Bearer ", "sk-")) or (name != "model" and _GENERATED.search(value))
    return bool(_KEY_NAME.search(name) or _AUTH_NAME.search(name) or by_value)


def _may_be_key(text: str) -> bool:
    is_word = _PLAIN_WORD.fullmatch(text) and not _UNPRONOUNCEABLE.search(text)
    return len(text) >= SHORTEST and not is_word


def _forms(key: str) -> list[str]:
    """Only what one comparison finds: every text is searched for every key, and there is always one for Langfuse."""
    data = key.encode(errors="replace")
    return [
        key,
        key[::-1],
        " ".join(key),
        quote(data, safe=""),
        base64.b64encode(data).decode().rstrip("="),
        data.hex(),
    ]
