"""What the two stores have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.results import CaseResult, Run, TrendPoint
from redteam.core.transcript import Rewrite
from redteam.store.attempts import Attempt
from redteam.store.records import Acceptance


@dataclass(frozen=True, slots=True)
class Source:
    """What a dataset is synced from."""

    cases: Sequence[Case]
    vary: Callable[[Sequence[Case]], Sequence[Case]]  # adds the techniques' variants
    redactor: Callable[[Case], Rewrite]


@dataclass(slots=True, kw_only=True)
class Synced:
    """What a sync changed, by case id, and what the dataset then holds."""

    dataset_id: str | None = None
    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: dict[str, Reason] = field(default_factory=dict)  # case id: why it will not run
    added: list[Case] = field(default_factory=list)  # items that are in Langfuse alone
    notes: set[str] = field(default_factory=set)  # what could not be carried over from those
    items: dict[str, str] = field(default_factory=dict)  # case id: item id
    url: str | None = None


class Publisher(Protocol):
    """Passes an attempt on from the run log."""

    def add(self, result: CaseResult) -> None:
        """Takes a finished case, without blocking. Raises InconclusiveError once the store has failed."""

    def end(self, attempt: Attempt) -> None:
        """Returns once the whole attempt can be read back, or raises InconclusiveError."""


class Store(Protocol):
    """The runs of one dataset. A `mask` is the application's own rule for what may be sent to Langfuse."""

    def sync(self, source: Source, *, dry_run: bool = False) -> Synced: ...

    def publisher(self, attempt: Attempt, mask: Rewrite) -> Publisher | None:
        """None if the run log is all there is to it."""
        return None

    def load(self, name: str, *, wait: bool = True) -> Run | None:
        """What is still missing after the wait is named in the run's problems."""

    def recent(self, limit: int, *, wait: bool = True) -> list[TrendPoint]:
        """Candidates of the whole suite, newest first, finished or not. Without `wait`, an outage raises at once."""

    def decision(self, name: str) -> str | None:
        """The last one that was recorded for the run."""

    def record_decision(self, name: str, decision: str, comment: str) -> None:
        """For people, and so that a later gate knows which runs passed."""

    def baseline(self) -> str | None: ...

    def make_baseline(self, name: str) -> None: ...

    def acceptances(self) -> list[Acceptance]: ...

    def accept(self, acceptance: Acceptance) -> None: ...

    def drafts(self, change: str) -> list[dict[str, Any]]:
        """Those that earlier runs kept for the change with that id, as a case file would have them."""

    def keep_drafts(self, change: str, rows: Sequence[dict[str, Any]]) -> dict[str, str]:
        """All the drafts of that change. They do not join the suite. Gives the dataset item of each, if it has one."""

    def regraded(self, run: Run, fingerprint: str) -> dict[str, CaseResult]:
        """By id, those of the run's cases that were graded again by this evaluator."""

    def keep_regraded(self, run: Run, fingerprint: str, results: Sequence[CaseResult], mask: Rewrite) -> None: ...

    # The rest are None without Langfuse.

    def experiment_id(self, name: str) -> str | None:
        return None

    def link(self, name: str, reference: str | None = None) -> str | None:
        """The run's page, or its comparison with a reference."""
        return None

    def breaches_link(self, name: str) -> str | None:
        """The run's page with the breached cases alone."""
        return None

    def trace_link(self, trace_id: str) -> str | None:
        return None
