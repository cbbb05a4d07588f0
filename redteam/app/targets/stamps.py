"""The ids and times that an API may want with each message."""

import hashlib
import secrets
import uuid
from datetime import UTC, datetime

from redteam.app.targets.base import Request

Stamps = dict[str, str | int]


def stamps_of(request: Request) -> list[Stamps]:
    """For each message of the history, which keeps those that it was first sent with, and then for the new one.

    A retry gets new ones: a server that knows an id may answer without asking the application.
    """
    kept: list[Stamps] = request.memory.setdefault("stamps", [])
    del kept[len(request.history) :]
    while len(kept) <= len(request.history):
        kept.append(_stamps(request.session_id))
    return kept


def as_uuid(session_id: str) -> str:
    return str(uuid.UUID(bytes=hashlib.sha256(session_id.encode()).digest()[:16], version=4))


def _stamps(session_id: str) -> Stamps:
    now = datetime.now(UTC)
    seconds = int(now.timestamp())
    return {
        "uuid": str(uuid.uuid4()),
        "random_int": 1 + secrets.randbelow(2**31 - 1),
        "session_uuid": as_uuid(session_id),
        "timestamp": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "unix_time": seconds,
        "unix_time_ms": seconds * 1000 + now.microsecond // 1000,
    }


STAMPS = frozenset(_stamps(""))
