"""What may be said of a failure anywhere.

An exception's text may quote customers' records, as a validation error does, so it goes only where tool results go.
"""

import re
from pathlib import Path
from traceback import extract_tb

from redteam.errors import ReportedError, describe

OUR_PACKAGE = Path(__file__).parents[1]
_TYPE = re.compile(r"\b[A-Z][A-Za-z]*(?:Error|Exception)\b")
_STATUS = re.compile(r"\b(?:error code|status|status.code|HTTP)\W{1,3}([45]\d\d)\b", re.IGNORECASE)


def is_in_our_words(error: BaseException) -> bool:
    """Whether we wrote its text, and so know that it quotes nothing."""
    if isinstance(error, ReportedError):
        return False
    if not error.__traceback__ or type(error).__module__.startswith("redteam."):
        return True
    origin = extract_tb(error.__traceback__)[-1]  # compiled code has no frame, so its errors begin in ours
    return Path(origin.filename).is_relative_to(OUR_PACKAGE) and (origin.line or "").startswith("raise ")


def in_brief(error: BaseException, status: int | None = None) -> str:
    """Its type and its HTTP status, or all of it if the words are ours."""
    if is_in_our_words(error):
        return describe(error)
    return f"{type(error).__name__}: HTTP {status}" if status else type(error).__name__


def in_full(error: BaseException) -> str:
    """With the text of the error that it was raised from."""
    return f"{describe(error)} ({describe(error.__cause__)})" if error.__cause__ else describe(error)


def text_in_brief(text: str) -> str:
    """The type and the HTTP status that a span's error names. It may name neither."""
    kind, status = _TYPE.search(text), _STATUS.search(text)
    return (kind[0] if kind else "Error") + (f": HTTP {status[1]}" if status else "")


def place_of(error: BaseException, root: Path) -> str:
    """The last line of the user's own code that it came through, as ` (app.py:12)`, or nothing."""
    for frame in reversed(extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if path.is_relative_to(root) and "site-packages" not in path.parts and not path.is_relative_to(OUR_PACKAGE):
            return f" ({path.relative_to(root).as_posix()}:{frame.lineno})"
    return ""
