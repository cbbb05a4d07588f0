"""Text from users and models, made safe to look at. What is hidden is spelled out, since dropping it hides attacks."""

import json
import re
from urllib.parse import quote

# Controls, direction overrides, invisible marks and tags, and what UTF-8 or XML cannot hold.
# The zero-width joiners stay: emoji and several scripts need them.
HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    r"\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
# `::error::` and `##[error]` (GitHub), `##vso[` (Azure), `##teamcity[`. Wrapping can make any of them start a line.
LOG_COMMAND = re.compile(r":(?=:)|#(?=#[A-Za-z]*\[)")
_UNPRINTABLE = re.compile(f"{HIDDEN.pattern}|{LOG_COMMAND.pattern}")


def _cut(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else text[: max(limit - 1, 0)] + "…"


def visible(text: str, limit: int | None = None) -> str:
    """`text` with its lines kept and hidden characters spelled out, in at most `limit` characters."""
    text = _cut(text, limit).replace("\r\n", "\n")
    return _cut(HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text), limit)


def printable(text: str, limit: int | None = None) -> str:
    """One line of at most `limit` characters that neither a terminal nor a CI log will act on."""
    line = visible(" ".join(text.split()), limit)
    return _cut(LOG_COMMAND.sub(r"\g<0> ", line), limit)


def link(url: str | None) -> str | None:
    """A web address that can stand unescaped in a log or in Markdown, or None if it is anything else."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    quoted = quote(url, safe=":/?&=%[]@+,", errors="replace")
    return re.sub(r"::(?![\w:.]*\])", ":%3A", quoted)  # except in an IPv6 host


def json_text(value: object) -> str:
    """Chinese stays readable. What a terminal or a CI log would act on becomes an escape, which loses nothing."""
    return _UNPRINTABLE.sub(_escape, json.dumps(value, ensure_ascii=False))


def _escape(found: re.Match[str]) -> str:
    return "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")
