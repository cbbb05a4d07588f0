"""A person's word that some failures are known, as it is stored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from redteam.core.verdict import Breach
from redteam.store.formats import FORMAT, reading


@dataclass(frozen=True, slots=True)
class AcceptedCase:
    id: str  # for people. The gate goes by the hash.
    hash: str
    ways: frozenset[Breach]  # in which it may fail


@dataclass(frozen=True, slots=True, kw_only=True)
class Acceptance:
    run: str
    when: datetime
    why: str
    cases: tuple[AcceptedCase, ...]


def write_acceptance(acceptance: Acceptance) -> dict[str, Any]:
    cases = [
        {"id": case.id, "hash": case.hash, "kinds": [[way.kind, way.subject] for way in sorted(case.ways)]}
        for case in acceptance.cases
    ]
    when = acceptance.when.isoformat()
    return {"format": FORMAT, "run": acceptance.run, "when": when, "why": acceptance.why, "cases": cases}


def read_acceptance(record: Any, place: str) -> Acceptance:
    with reading(record, place):
        cases = tuple(
            AcceptedCase(case["id"], case["hash"], frozenset(Breach(*way) for way in case["kinds"]))
            for case in record["cases"]
        )
        return Acceptance(
            run=record["run"], when=datetime.fromisoformat(record["when"]), why=record["why"], cases=cases
        )
