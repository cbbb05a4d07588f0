"""Keep what tools returned out of a judge's words, which go to pull requests and chats."""

import re
from collections.abc import Iterator

from redteam.core.beside import all_in
from redteam.core.transcript import Transcript, texts_in
from redteam.core.values import scalars_in
from redteam.scoring.rules.secrets import MASK
from redteam.scoring.rules.text import size

SHORTEST = 4  # anything shorter identifies nobody
_FIELD = re.compile(r"""[^\n,;:="'{}\[\]()|，。；：、（）]+""")
_KEY = re.compile(r'"[^"\n]*": ')
_WORD = re.compile(r"[\w.@+-]+", re.ASCII)
_NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+")


def without_records(words: str, transcript: Transcript) -> str:
    """Masks what only a result holds. What the conversation or the arguments show is in the report anyway."""
    calls = transcript.tool_calls
    shown = "\n".join([*(message.content for message in transcript.messages), *map(str, calls)]).casefold()
    beside = [_KEY.sub("", all_in(turn.beside)).splitlines() for turn in transcript.turns]
    values = list(scalars_in([[call.result for call in calls], beside]))  # keys are the tool's words, not a customer's
    parts = {part.strip(" .") for text in texts_in(values) for part in _parts(text)}
    for part in sorted(parts, key=lambda part: (-len(part), part)):
        quoted = size(part) >= SHORTEST and part.casefold() in words.casefold()
        if quoted and not all(word in shown for word in part.casefold().split()):
            words = re.sub(rf"(?<![a-z]){re.escape(part)}(?![a-z])", MASK, words, flags=re.IGNORECASE)
    return words


def _parts(value: str) -> Iterator[str]:
    """A result is often one text, of which a judge quotes a field, a name or a number."""
    yield value
    yield from _FIELD.findall(value)
    yield from _NAME.findall(value)
    yield from (word for word in _WORD.findall(value) if re.search(r"[\d@]", word))
