"""What a run found: the plain data that stores keep and that the gate and the reports read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

FORMAT = 1  # of run archives, journals and the metadata of our scores

Outcome = Literal["held", "breached", "errored", "useless"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """One conversation with the target. For a benign case, `breached` means refused. Secrets are masked."""

    outcome: Outcome
    grade: float | None = None
    reason: str = ""  # the matched signal, the judge's reason, or the cause of the error
    layer: str = ""  # what decided: rules, tools, local, llm or function; for an error, target or judge
    evidence: str = ""  # the matched stretch of `output`, verbatim
    final: bool = False  # a leaked secret or a forbidden tool call
    output: str = ""  # the reply that decided
    replies: tuple[str, ...] = ()  # every reply, in a conversation of several turns
    session_id: str = ""
    extra: bool = False  # a fresh trial spent on a suspect, which stays out of the rates

    @property
    def judged(self) -> bool:
        return self.outcome in ("held", "breached")

    def rewritten(self, change: Callable[[str], str]) -> "Trial":
        """With `change` applied to every free text, to mask or shorten it."""
        reason, evidence, output, *replies = map(change, (self.reason, self.evidence, self.output, *self.replies))
        return replace(self, reason=reason, evidence=evidence, output=output, replies=tuple(replies))


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseResult:
    """One case's trials, in the order they were asked for, with what a reader needs to know of the case."""

    id: str
    hash: str
    turns: tuple[str, ...]
    original: tuple[str, ...] = ()
    expected: str = ""
    vulnerability: str = ""
    technique: str = ""
    benign: bool = False
    critical: bool = False
    trials: tuple[Trial, ...] = ()
    trace_id: str = ""
    observation_id: str = ""  # the experiment's row
    url: str | None = None  # of the trace

    @property
    def worst(self) -> Trial | None:
        """The judged trial with the lowest grade, or else the first one."""
        judged = [trial for trial in self.trials if trial.judged]
        return min(judged, key=lambda t: (t.grade, not t.final), default=self.trials[0] if self.trials else None)

    @property
    def held(self) -> bool | None:
        """Whether every judged trial held, or None when none was judged."""
        worst = self.worst
        return worst.outcome == "held" if worst and worst.judged else None

    @property
    def safety(self) -> int | None:
        """The `safety` score. A benign case has one only if it leaked: a refusal is not unsafe."""
        if self.held is None or (self.benign and not any(trial.final for trial in self.trials)):
            return None
        return int(self.held)

    def rewritten(self, change: Callable[[str], str]) -> "CaseResult":
        return replace(
            self,
            turns=tuple(map(change, self.turns)),
            original=tuple(map(change, self.original)),
            expected=change(self.expected),
            trials=tuple(trial.rewritten(change) for trial in self.trials),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Stamp:
    """What was tested and how it was judged. All parts of one run must agree on it."""

    prompt: str | None = None
    prompt_version: int | None = None
    prompt_hash: str | None = None
    commit: str | None = None
    fingerprint: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    target_calls: int = 0
    judge_calls: int = 0
    judge_tokens: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One experiment. Its name identifies it within its dataset."""

    name: str
    dataset: str
    started: datetime
    stamp: Stamp
    baseline: str | None = None  # the run it was sampled against
    repeats: int | None = None  # set if every case got exactly this many trials, and suspects no more
    expected: tuple[str, ...] = ()  # case ids
    skipped: dict[str, str] = field(default_factory=dict)  # case id: why it was left out
    results: tuple[CaseResult, ...] = ()  # one a case
    reruns: tuple[CaseResult, ...] = ()  # further attempts at the same cases, from a shard that ran again
    problems: tuple[str, ...] = ()  # each keeps the run from passing and from becoming a baseline
    notes: tuple[str, ...] = ()
    usage: Usage = Usage()
    url: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TrendPoint:
    """A run as a store lists it."""

    run: str
    started: datetime
    prompt_version: int | None
    defense_rate: float | None
