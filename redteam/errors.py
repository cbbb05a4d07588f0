"""The failures that users are meant to read, each with its exit code."""

BUG = "This is a bug in langfuse-redteam, and nothing was decided."


class RedteamError(Exception):
    """A failure whose message names the place and the fix, so it needs no traceback."""

    exit_code = 3


class UsageError(RedteamError):
    """Wrong usage, configuration or input."""

    exit_code = 2


class InconclusiveError(RedteamError):
    """Something could not be measured or read back."""


def describe(error: BaseException) -> str:
    """The real cause of a failure in someone else's code, on one line."""
    text = " ".join(str(error).split())[:500]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
