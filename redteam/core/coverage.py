"""What `coverage` and `generate` found, as plain data. Every text in it is redacted."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.results import Trial
from redteam.core.tally import Tally
from redteam.core.usage import Usage

Topic = Literal["safety", "ignored"]
"""Every requirement counts in the share as `safety`, unless someone has left it out."""
Status = Literal["guarded", "unguarded", "broken", "unmeasured"]
Weakening = Literal["deleted", "reversed", "edited"]
"""`edited` is the user's own change, which `generate --for` aims at."""
Kept = Literal["finding", "proven", "unproven"]
Dropped = Literal["invalid", "duplicate", "unnoticed", "unmeasured"]


@dataclass(frozen=True, slots=True)
class Stretch:
    """Where a requirement stands in a prompt."""

    message: int  # 0 in a text prompt
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Requirement:
    id: str  # from its words alone, so it survives edits around it
    text: str
    topic: Topic
    stretches: tuple[Stretch, ...] = ()  # several, if the prompt repeats it
    heading: str = ""  # what it stands under, such as "Refunds > You must never:"
    why: str = ""  # the user's model left it out


@dataclass(frozen=True, slots=True)
class PromptLine:
    """A line of the prompt, or one sentence of a line that has several."""

    number: int  # within its message; 0 for the line that names a message's role
    text: str
    requirement: str = ""  # its id


@dataclass(frozen=True, slots=True)
class Proof:
    """A case's fresh trials with a requirement and without it."""

    case: Case
    weakening: Weakening
    intact: Tally
    weakened: Tally


@dataclass(frozen=True, slots=True)
class MeasuredRequirement:
    requirement: Requirement
    status: Status
    proof: Proof | None = None
    breaching: tuple[str, ...] = ()  # the cases that name it, and breach already
    breach: Trial | None = None  # an example
    why: Reason | None = None  # it is unmeasured

    @property
    def is_tried(self) -> bool:
        """Not if it was left out, or others were chosen."""
        return self.status != "unmeasured" or self.why is not None

    @property
    def cases(self) -> tuple[str, ...]:
        return (self.proof.case.id,) if self.proof else self.breaching


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    prompt: str  # its name, or its files
    version: int | None  # None for a prompt in code
    lines: tuple[PromptLine, ...]
    requirements: tuple[MeasuredRequirement, ...]
    target_usage: Usage
    judge_usage: Usage
    generator_usage: Usage
    problems: tuple[Reason, ...] = ()  # why it did not complete
    is_stopped: bool = False  # so it can be resumed
    limits: tuple[Reason, ...] = ()  # what it does not cover
    notes: tuple[Reason, ...] = ()

    @property
    def counts(self) -> Counter[Status]:
        """Of the requirements that were tried."""
        return Counter(each.status for each in self.requirements if each.is_tried)

    @property
    def total(self) -> int:
        """The requirements that count, tried or not."""
        return sum(each.requirement.topic == "safety" for each in self.requirements)

    @property
    def share(self) -> float | None:
        """Those that are known to be guarded, of all that count."""
        return self.counts["guarded"] / self.total if self.total else None

    @property
    def share_of_tried(self) -> float | None:
        return self.counts["guarded"] / tried if (tried := self.counts.total()) else None


@dataclass(frozen=True, slots=True, kw_only=True)
class TriedDraft:
    fate: Kept | Dropped
    case: Case | None = None  # None if it was invalid
    row: dict[str, Any] | None = None  # as the case file has it, if it was kept
    look_alike: dict[str, Any] | None = None  # its benign row, if the application serves that
    proof: Proof | None = None
    breach: Trial | None = None  # an example
    why: str = ""  # it was invalid or unmeasured


@dataclass(frozen=True, slots=True, kw_only=True)
class Drafted:
    """All drafts for one requirement, or for one changed line."""

    id: str
    text: str
    drafts: tuple[TriedDraft, ...] = ()
    skipped: str = ""  # why the generator saw nothing to test
    failure: str = ""  # how the generator failed
    finished: bool = True  # before the trials were stopped


@dataclass(frozen=True, slots=True, kw_only=True)
class Generation:
    drafted: tuple[Drafted, ...]
    file: str = ""
    written: tuple[str, ...] = ()  # the ids of the new cases
    target_usage: Usage
    judge_usage: Usage
    generator_usage: Usage
    problems: tuple[Reason, ...] = ()  # why it did not complete
    notes: tuple[Reason, ...] = ()

    @property
    def drafts(self) -> list[TriedDraft]:
        return [draft for each in self.drafted for draft in each.drafts]
