"""What we store, as versioned JSON. Both stores and the run log hold the same records.

A record has the fields of its dataclass, less those that have their default. So the names and the defaults of all these
classes are part of the format, and tests/formats/names.yaml pins them.
"""

import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from redteam.core.hashing import digest
from redteam.core.results import Sightings, Trial
from redteam.core.verdict import Breach
from redteam.errors import InconclusiveError
from redteam.store import migrations
from redteam.store.attempts import Attempt, CaseRecord, Setup

FORMAT = 3
LONG_MESSAGE = 200  # characters, from which a user's message is stored once, as every system prompt is

Json = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class BaselineMark:
    run: str
    dataset_id: str = ""


@dataclass(frozen=True, slots=True)
class AcceptedCase:
    id: str  # for people. The gate goes by the hash.
    hash: str
    ways: frozenset[Breach]  # in which it may fail


@dataclass(frozen=True, slots=True, kw_only=True)
class Acceptance:
    """A person's word that some failures are known, or that some changes are intended."""

    run: str
    when: datetime
    why: str
    cases: tuple[AcceptedCase, ...]
    edit: str = ""  # the id of the exact text in which the `changes` are intended
    changes: tuple[str, ...] = ()  # their ids
    prompt_hash: str = ""  # of the version that it is about, for `watch`
    dataset_id: str = ""


@dataclass(frozen=True, slots=True)
class HeadLine:
    attempt: Attempt  # as it began
    setup: Setup


@dataclass(frozen=True, slots=True)
class TrialLine:
    key: str
    number: int  # a trial that was judged again replaces the earlier line with its number
    trial: Trial


@dataclass(frozen=True, slots=True)
class ResultLine:
    case: CaseRecord  # without its trials, which are in the log already
    sessions: tuple[str, ...]  # of those trials


@dataclass(frozen=True, slots=True)
class SightingsLine:
    subject: str
    sightings: Sightings


@dataclass(frozen=True, slots=True)
class NoteLine:
    key: str
    value: Any


@dataclass(frozen=True, slots=True)
class ClosedLine:
    """Nothing is left to resume."""


KINDS: dict[str, type] = {
    "attempt": Attempt,
    "case": CaseRecord,
    "baseline": BaselineMark,
    "acceptance": Acceptance,
    "head": HeadLine,
    "trial": TrialLine,
    "result": ResultLine,
    "sightings": SightingsLine,
    "note": NoteLine,
    "closed": ClosedLine,
}
NAMES = {kind: name for name, kind in KINDS.items()}


def write(value: object, known: Container[str] = ()) -> Json:
    """A text that trials share is under `texts`, by its digest, unless an earlier line has made that `known`."""
    name = NAMES[type(value)]
    [fields] = _adapter(name).dump_python([value], mode="json", exclude_defaults=True)
    record, texts = {"record": name, "format": FORMAT, **fields}, {}
    for holder, field in _shareable(record):
        if field == "system_prompt" or len(holder[field]) >= LONG_MESSAGE:
            key = digest(holder[field])
            texts[key], holder[field] = holder[field], {"text": key}
    new = {key: text for key, text in texts.items() if key not in known}
    return record | {"texts": new} if new else record


def read(kind: type[T], record: Any, place: str) -> T:
    with reading(place):
        value: T = parse(migrations.upgraded(NAMES[kind], record), place, {})
        if not isinstance(value, kind):
            raise TypeError(f"it is no `{NAMES[kind]}` record")
        return value


def parse(record: Json, place: str, texts: dict[str, str]) -> Any:
    """A record of today's format. `texts` are those of the lines before it, and its own are added."""
    if (version := record["format"]) > FORMAT:
        raise InconclusiveError(f"{place} is in format {version}, from a newer release. Upgrade langfuse-redteam.")
    texts.update(record.get("texts", {}))
    for holder, field in _shareable(record):
        text = holder[field]
        holder[field] = sys.intern(texts[text["text"]] if isinstance(text, dict) else text)
    return _adapter(record["record"]).validate_python([record])[0]


@contextmanager
def reading(place: str) -> Iterator[None]:
    """Turns whatever is wrong with a record into a message."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]  # without its input, which may be a customer's record
        field = ".".join(map(str, first["loc"][1:]))
        raise InconclusiveError(f"{place} is damaged ({field}: {first['msg']}). Run again.") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InconclusiveError(f"{place} is damaged ({type(error).__name__}: {error}). Run again.") from None


@cache
def _adapter(name: str) -> TypeAdapter[list[Any]]:
    """Of a list, since an adapter of a dataclass takes no configuration. Without it, NaN would be stored as null."""
    return TypeAdapter(list[KINDS[name]], config=ConfigDict(ser_json_inf_nan="constants"))  # type: ignore[valid-type]


def _shareable(record: Json) -> Iterator[tuple[Json, str]]:
    """The places of the texts that are often the same in every trial."""
    trials = [record["trial"]] if "trial" in record else record.get("result", {}).get("trials", ())
    for turn in (turn for trial in trials for turn in trial.get("transcript", {}).get("turns", ())):
        if "message" in turn:
            yield turn, "message"
        yield from ((call, "system_prompt") for call in turn.get("model_calls", ()) if "system_prompt" in call)
