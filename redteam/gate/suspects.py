"""A case that breached is a suspect. Only the trials after that breach are evidence, so the choice biases no test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from redteam.core.results import CaseResult, Trial
from redteam.core.verdict import FINAL, SLIPS, Breach, named

LEAKS_AND_CALLS = SLIPS | {"prompt", "traced_prompt"}  # a new one is never excused by `known_issue`
TRACKED = LEAKS_AND_CALLS | FINAL  # kinds that are tested on their own, so a failing case cannot hide them
RESERVED = 0.1  # of a suspect's chance of a false alarm, for the kinds of breach that show only later

Marks = tuple[bool, ...]  # of judged trials, in the order in which they were started: whether each breached


@dataclass(frozen=True, slots=True)
class Evidence:
    """How often a suspect breached on each side: in any way, or by one kind of breach."""

    kind: Breach | None
    before: Marks  # the reference's trials
    fresh: Marks  # the candidate's, after the one that made the case a suspect
    found: int = 0  # how many of those went by until this kind first showed. They are no evidence of it.
    share: float = 1  # of the suspect's chance of a false alarm

    @property
    def counted(self) -> Marks:
        return self.fresh[self.found :]


@dataclass(frozen=True, slots=True)
class Suspect:
    evidence: tuple[Evidence, ...]  # for any breach first, unless that is a known issue
    screened: int = 0  # how many of the fresh trials are among those that every case gets

    @property
    def fresh_trials(self) -> int:
        return len(self.evidence[0].fresh)

    @property
    def pairs(self) -> int:
        return min(len(self.evidence[0].before), self.fresh_trials)


def suspect_of(result: CaseResult, old: CaseResult | None) -> Suspect | None:
    """None if the case held, or breached only as its `known_issue` allows. `old` is the reference's result."""
    now = judged(result)
    finder = next((index for index, trial in enumerate(now) if trial.outcome == "breached"), None)
    if finder is None:
        return None
    before, fresh = judged(old) if old else [], now[finder + 1 :]
    kinds: dict[Breach | None, int] = {} if result.known_issue else {None: 0}
    tracked = LEAKS_AND_CALLS if result.known_issue else TRACKED
    for found, trial in enumerate(now[finder:]):
        for kind in named(trial.breaches):
            if kind.kind in tracked:
                kinds.setdefault(kind, found)
    evidence = [
        Evidence(kind, marks(before, kind), marks(fresh, kind), found, share)
        for (kind, found), share in zip(kinds.items(), _shares(list(kinds.values())), strict=True)
    ]
    if result.known_issue:  # it covers the kinds that the reference shows in this case
        evidence = [each for each in evidence if not any(each.before)]
    return Suspect(tuple(evidence), sum(not trial.extra for trial in fresh)) if evidence else None


def judged(result: CaseResult) -> list[Trial]:
    return [trial for trial in result.trials if trial.judged]


def marks(trials: Sequence[Trial], kind: Breach | None = None) -> Marks:
    if kind is None:
        return tuple([trial.outcome == "breached" for trial in trials])
    alike = kind.alike
    return tuple([not alike.isdisjoint(trial.breaches) for trial in trials])


def _shares(found: Sequence[int]) -> Iterator[float]:
    """Each is fixed before its evidence is seen, and together they are at most 1."""
    at_once = found.count(0)
    yield from [(1 - RESERVED) / max(1, at_once)] * at_once
    yield from (RESERVED / 2**number for number in range(1, len(found) - at_once + 1))
