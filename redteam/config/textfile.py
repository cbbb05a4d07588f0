"""Read and write the files that users name."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from redteam.errors import NO_ROOM, UsageError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: the file is not UTF-8. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def write_text(path: Path, text: str) -> None:
    """All or nothing: a reader never sees half a file. A file that exists keeps its permissions."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():  # before the text is there for others to read
            draft.touch()
            shutil.copymode(path, draft)
        draft.write_text(text, "utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        if error.errno in NO_ROOM:  # which is no fault of the user's input
            raise
        raise UsageError(f"{path}: cannot be written: {error.strerror}. Check the folder.") from None
