"""What we store, as versioned JSON. Both stores and the run log hold the same records."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from redteam.errors import InconclusiveError
from redteam.store.attempts import Attempt, BaselineMark, CaseRecord
from redteam.store.formats import format1, format2
from redteam.store.formats.format2 import FORMAT, write_attempt, write_case

__all__ = ["FORMAT", "read_attempt", "read_case", "read_mark", "reading", "write_attempt", "write_case", "write_mark"]


@contextmanager
def reading(record: Any, place: str) -> Iterator[int]:
    """Gives the record's format, and turns whatever is wrong with it into a message."""
    try:
        version = record["format"]
        if version > FORMAT:
            raise InconclusiveError(f"{place} is in format {version}, from a newer release. Upgrade langfuse-redteam.")
        yield version
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InconclusiveError(f"{place} is damaged ({type(error).__name__}: {error}). Run again.") from None


def read_attempt(record: Any, place: str) -> Attempt:
    with reading(record, place) as version:
        return (format1 if version == 1 else format2).read_attempt(record)  # type: ignore[no-any-return]


def read_case(record: Any, place: str) -> CaseRecord:
    with reading(record, place) as version:
        return (format1 if version == 1 else format2).read_case(record)  # type: ignore[no-any-return]


def write_mark(mark: BaselineMark) -> dict[str, Any]:
    """Still format 1: an older release reads the marks of every dataset in a project, and refuses a newer one."""
    return {"format": 1, "run": mark.run} | ({"dataset_id": mark.dataset_id} if mark.dataset_id else {})


def read_mark(record: Any, place: str) -> BaselineMark:
    with reading(record, place):
        return BaselineMark(run=record["run"], dataset_id=record.get("dataset_id", ""))
