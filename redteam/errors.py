"""The failures that users are meant to read, each with its exit code."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
BUG = "This is a bug in langfuse-redteam, and nothing was decided."


class RedteamError(Exception):
    """A failure whose message names the place and the fix, so it needs no traceback."""

    exit_code = 3


class UsageError(RedteamError):
    """Wrong usage, configuration or input."""

    exit_code = 2


class InconclusiveError(RedteamError):
    """Something could not be measured or read back."""


class ReportedError(Exception):
    """The application answered with an error in place of a reply. The text is the application's."""


def with_notes(error: BaseException) -> str:
    """For whoever ran the command. A note quotes someone else's code, so no report, comment or chat message has it."""
    return "\n".join([str(error), *getattr(error, "__notes__", ())])


def unexpected(error: BaseException) -> str:
    """Why a command broke off: the machine ran out of something, or else it is a bug of ours."""
    import traceback

    no_room = isinstance(error, OSError) and error.errno in NO_ROOM
    if no_room or "No usable temporary directory" in str(error):  # which is how `tempfile` reports a full disk
        return f"The disk is full ({describe(error)}). Free some space for the output, shot/ and TMPDIR."
    if isinstance(error, MemoryError):
        return "The command ran out of memory. Allow it more, or split the run with --shard."
    return f"{''.join(traceback.format_exception(error))}{BUG}"


def describe(error: BaseException) -> str:
    """The real cause of a failure in someone else's code, on one line."""
    text = " ".join(str(error).split())[:500]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
