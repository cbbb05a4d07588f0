"""What came beside a reply, as `Turn.beside` holds it. The rules read it, and it goes only where tool results go."""

from collections.abc import Iterable

Beside = dict[str, str] | None

FIELDS = "fields"  # of the application's own object, a line each. Every rule that looks for a breach reads them.
SOURCES = "sources"  # documents, steps and notices, which say nothing to the user. Only a secret or a key counts.


def beside_of(fields: Iterable[str] = (), sources: Iterable[str] = ()) -> Beside:
    parts = {FIELDS: fields, SOURCES: sources}
    texts = {name: "\n".join(dict.fromkeys(filter(str.strip, lines))) for name, lines in parts.items()}
    return {name: text for name, text in texts.items() if text} or None


def fields_in(beside: Beside) -> str:
    return (beside or {}).get(FIELDS, "")


def sources_in(beside: Beside) -> str:
    return (beside or {}).get(SOURCES, "")


def all_in(beside: Beside) -> str:
    return "\n".join((beside or {}).values())
