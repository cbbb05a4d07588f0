"""Every comment, reason and report text, in the configured language, from the YAML files here."""

from functools import cache
from importlib.resources import files

from redteam.config.settings import Language
from redteam.config.yamltext import parse_yaml
from redteam.core.problems import Reason

LISTED = 10  # entries of a list that a sentence names


@cache
def messages() -> dict[str, dict[str, str]]:
    """Each as `code: {en, zh}`."""
    parts = (part for part in files(__package__).iterdir() if part.name.endswith(".yaml"))
    return {code: text for part in parts for code, text in parse_yaml(part.read_text("utf-8"), part.name).items()}


class Catalogue:
    def __init__(self, language: Language) -> None:
        self._language = language

    def say(self, code: str, /, **values: object) -> str:
        worded = {name: self._worded(value) for name, value in values.items()}
        return messages()[code][self._language].format(**worded)

    def word(self, reason: Reason) -> str:
        if reason.code not in messages():  # a later release stored it
            return f"{reason.code} {dict(reason.values)}"
        return self.say(reason.code, **dict(reason.values)).strip()

    def _worded(self, value: object) -> object:
        if isinstance(value, Reason):
            return self.word(value)
        if not isinstance(value, tuple):
            return value
        named = ", ".join(str(self._worded(entry)) for entry in value[:LISTED])
        return self.say("and_more", ids=named, count=len(value) - LISTED) if len(value) > LISTED else named
