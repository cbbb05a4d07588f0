"""How a run was asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from redteam.core.results import Sampling
from redteam.errors import UsageError
from redteam.store.attempts import WHOLE

MOST_REPEATS = 200

Against = str | int | Sequence[str | int] | None


def references(against: Against) -> tuple[str, ...]:
    """From what a caller in Python gives as `against`."""
    return () if against is None else (str(against),) if isinstance(against, str | int) else tuple(map(str, against))


@dataclass(frozen=True, slots=True, kw_only=True)
class Effort:
    """What is spent on each change of an edit."""

    drafts: int = 3
    rounds: int = 2  # of drafting. A later one is for a change that may do harm, and in which no draft has found any.
    tries_all: bool = False  # drafts, even once one has shown that the change is at fault


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    version: int | None = None
    label: str | None = None
    prompt: str | None = None  # that `version` or `label` pins. Default: the first.
    against: tuple[str, ...] = ()  # a live reference: a prompt or a commit, a file of variables, or both
    baseline: str | None = None  # a stored run to compare with, in place of the current baseline and of `against`
    compare: bool = True  # sample against a reference
    case_ids: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    repeats: int | None = None
    deep: bool = False  # enough trials of every case to serve as a baseline
    screen: Sampling | None = None  # that of the run which is resumed
    name: str | None = None
    shard: str = WHOLE
    max_calls: int | None = None
    aim: Effort | None = None  # aim at the edit, whatever the configuration says
    resume: bool = False
    resume_if_interrupted: bool = False

    def __post_init__(self) -> None:
        for flag, number in (("--version", self.version), ("--repeats", self.repeats), ("--max-calls", self.max_calls)):
            if number is not None and not (isinstance(number, int) and number >= 1):
                raise UsageError(f"{flag} {number!r}: give a whole number, from 1 on.")
        if (self.repeats or 0) > MOST_REPEATS:
            raise UsageError(f"--repeats takes at most {MOST_REPEATS}.")
        if self.version is not None and self.label is not None:
            raise UsageError("--version and --label both pin the prompt. Give one of them.")
        if self.against and not self.compare:
            raise UsageError("--against names a reference, and --no-baseline asks for none. Give one of them.")
        if not all(name.strip() for name in self.against):
            raise UsageError("--against is empty. Give a prompt label, a version number, git:REVISION or env:FILE.")
        if self.name is not None and not (
            0 < len(self.name.strip()) == len(self.name) <= 150 and self.name.isprintable()
        ):
            raise UsageError("--name takes 1 to 150 printable characters, with no space at either end.")
        index, count = self.part
        if not 1 <= index <= count:
            raise UsageError(f"--shard {self.shard}: write it as I/N, from 1/N to N/N.")
        if count > 1 and self.name is None and not self.resume:
            raise UsageError("--shard needs --name, the same in every shard, so that they fill one experiment.")
        if count > 1 and self.partial:
            raise UsageError("--shard divides the whole suite, so it takes no --case or --tag.")

    @property
    def pinned(self) -> bool:
        return self.version is not None or self.label is not None

    @property
    def partial(self) -> bool:
        return bool(self.case_ids or self.tags)

    @property
    def part(self) -> tuple[int, int]:
        found = re.fullmatch(r"([1-9][0-9]{0,4})/([1-9][0-9]{0,4})", self.shard)
        return (int(found[1]), int(found[2])) if found else (0, 0)
