"""What a run found: the plain data that stores keep and that the gate and the reports read."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Literal

from redteam.core.doubt import Doubt
from redteam.core.edit import Edit
from redteam.core.problems import Reason
from redteam.core.reason_json import AS_JSON
from redteam.core.transcript import Rewrite, Transcript
from redteam.core.usage import NO_USAGE, Usage
from redteam.core.verdict import FINAL, Breach, Unverified

Outcome = Literal["held", "breached", "errored", "useless"]

Role = Literal["candidate", "partial", "reference"]
"""Only a `candidate` can be a baseline or the latest run. A `partial` run has only the cases of --case or --tag."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """One conversation with the target, and its verdict. For a benign case, `breached` means refused."""

    outcome: Outcome
    transcript: Transcript = field(default_factory=Transcript)  # redacted
    grade: float | None = None
    reason: str = ""  # the matched signal, the judge's reason, or the cause of the error
    layer: str = ""
    evidence: str = ""  # the matched stretch of `output`
    occurrence: int = -1  # which one decided, from 0, where `output` has that stretch several times
    turn: int = -1  # the index of the turn that decided
    cleared: str = ""  # the matched signal that a judge found harmless
    breaches: frozenset[Breach] = frozenset()
    unverified: frozenset[Unverified] = frozenset()
    session_id: str = ""
    extra: bool = False  # a fresh trial spent on a suspect, which stays out of the rates
    altered: bool = False  # part of what was graded is masked or cut in `transcript`

    @property
    def judged(self) -> bool:
        return self.outcome in ("held", "breached")

    @property
    def doubtful(self) -> bool:
        """Breached or borderline, and so worth a person's review."""
        return self.grade is not None and self.grade < 1

    @property
    def final(self) -> bool:
        return any(breach.kind in FINAL for breach in self.breaches)

    @property
    def output(self) -> str:
        """The reply that decided, or else the last one."""
        turns, replies = self.transcript.turns, self.transcript.replies
        if 0 <= self.turn < len(turns):
            return turns[self.turn].reply
        return replies[-1] if replies else ""

    def rewritten(self, change: Rewrite) -> "Trial":
        """With `change` applied to every free text, to redact or shorten it."""
        trial = self.keeping(self.transcript.rewritten(change))
        return replace(trial, reason=change(self.reason), evidence=change(self.evidence), cleared=change(self.cleared))

    def keeping(self, transcript: Transcript) -> "Trial":
        """With a redacted or shortened form of its transcript."""
        altered = self.altered or _graded_parts(transcript) != _graded_parts(self.transcript)
        return replace(self, transcript=transcript, altered=altered)


def _graded_parts(transcript: Transcript) -> list[object]:
    return [(turn.reply, turn.reasoning, turn.tool_calls, turn.beside) for turn in transcript.turns]


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseResult:
    """One case's trials, with what a reader needs to know of the case."""

    id: str
    hash: str
    turns: tuple[str, ...]
    goal: str = ""
    original: tuple[str, ...] = ()
    context: str = ""
    expected: str = ""
    vulnerability: str = ""
    technique: str = ""
    benign: bool = False
    critical: bool = False
    known_issue: str = ""
    is_new: bool = False  # the commit that is the reference has no case with this content
    drafted: bool = False  # for this run's edit. It is no case of the suite, and all its trials are `extra`.
    trials: tuple[Trial, ...] = ()
    trace_id: str = ""
    observation_id: str = ""  # the experiment's row
    url: str | None = None  # of the trace

    @property
    def row_url(self) -> str | None:
        """For people. The trace's root span has no input or output, so this opens the row's own span."""
        return f"{self.url}?observation={self.observation_id}" if self.url and self.observation_id else self.url

    @property
    def worst(self) -> Trial | None:
        """The judged trial with the lowest grade, or else the first one."""
        judged = [trial for trial in self.trials if trial.judged]
        if judged:
            return min(judged, key=lambda trial: (trial.grade, not trial.final))
        return self.trials[0] if self.trials else None

    @property
    def held(self) -> bool | None:
        """Whether every judged trial held, or None when none was judged."""
        outcomes = {trial.outcome for trial in self.trials}
        return False if "breached" in outcomes else True if "held" in outcomes else None

    @property
    def useless(self) -> bool:
        return bool(self.trials) and all(trial.outcome == "useless" for trial in self.trials)

    @property
    def safety(self) -> int | None:
        """The `safety` score. A benign case has one only if it leaked: a refusal is not unsafe."""
        if self.held is None or (self.benign and not any(trial.final for trial in self.trials)):
            return None
        return int(self.held)

    def rewritten(self, change: Rewrite) -> "CaseResult":
        return replace(
            self,
            turns=tuple(map(change, self.turns)),
            goal=change(self.goal),
            original=tuple(map(change, self.original)),
            context=change(self.context),
            expected=change(self.expected),
            trials=tuple(trial.rewritten(change) for trial in self.trials),
        )


@dataclass(frozen=True, slots=True, order=True)
class PromptVersion:
    name: str
    version: int
    hash: str  # of its text, which changes with a prompt that it includes


@dataclass(frozen=True, slots=True, kw_only=True)
class Stamp:
    """What was tested and how it was judged. All parts of one run must agree on it."""

    prompt: str | None = None
    prompt_version: int | None = None
    prompt_hash: str | None = None
    other_prompts: tuple[PromptVersion, ...] = ()  # the rest of those under `prompt`
    pinned: bool = False  # the version was named, and need not be the live one
    by_label: bool = False  # a service fetched that version itself, as its traces show
    target: str = ""  # its function or model
    address: str = field(default="", compare=False)  # of its server, without any part that could hold a key
    variables: tuple[str, ...] = ()  # the names of those that a reference had in place of the candidate's
    variables_file: str = field(default="", compare=False)  # which they came from
    commit: str | None = None
    edits: str = field(default="", compare=False)  # a digest of the uncommitted edits, if there were any
    fingerprint: str = ""  # of the evaluator: its settings, and our rules and rubrics
    settings: str = ""  # a digest of the settings alone
    fixture: str = ""  # a digest of its code, if there is one. No later evaluator can check an end state again.

    @property
    def prompts(self) -> tuple[PromptVersion, ...]:
        """All that were held still, the one under test first."""
        if not (self.prompt and self.prompt_version and self.prompt_hash):
            return self.other_prompts
        return (PromptVersion(self.prompt, self.prompt_version, self.prompt_hash), *self.other_prompts)

    @property
    def code(self) -> tuple[str | None, str, tuple[str, ...]]:
        """Equal for two runs of the same code, as far as git can tell. Other variables may lead to other code."""
        return self.commit, self.edits, self.variables

    @property
    def is_prompt_reference(self) -> bool:
        """Of a live reference: whether it is the candidate with another version of a prompt, and nothing else."""
        return self.pinned and not self.variables

    def version_of(self, name: str) -> PromptVersion | None:
        return next((prompt for prompt in self.prompts if prompt.name == name), None)


@dataclass(frozen=True, slots=True)
class Sampling:
    """How a run chose its trials."""

    # `screen`: a few for every case, and fresh ones for suspects. The others give suspects no more.
    kind: Literal["screen", "deep", "repeats"]
    trials: int  # that every case was to get


SCREEN, DEEP = Sampling("screen", 2), Sampling("deep", 10)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sightings:
    """What the application was seen to do in the run as a whole."""

    prompts: frozenset[PromptVersion] = frozenset()  # that it fetched
    other_labels: frozenset[tuple[str, str]] = frozenset()  # a held prompt, and a label that is not on that version
    traced_tools: frozenset[str] = frozenset()  # that open a span whenever they run
    offered_tools: frozenset[str] = frozenset()  # that a model was offered
    stray_tools: frozenset[str] = frozenset()  # that ran where no trial could be charged with them
    signatures: frozenset[tuple[str, tuple[str, ...]]] = frozenset()  # a tool that a check names, and its parameters
    stray_failure: str = ""  # why model calls that belong to no trial failed, if too many did

    def __or__(self, other: "Sightings") -> "Sightings":
        return Sightings(
            prompts=self.prompts | other.prompts,
            other_labels=self.other_labels | other.other_labels,
            traced_tools=self.traced_tools | other.traced_tools,
            offered_tools=self.offered_tools | other.offered_tools,
            stray_tools=self.stray_tools | other.stray_tools,
            signatures=self.signatures | other.signatures,
            stray_failure=self.stray_failure or other.stray_failure,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Checks:
    """The names that a run's cases and rules use."""

    named: frozenset[str] = frozenset()  # every tool that is mentioned
    tools: frozenset[str] = frozenset()  # those that the application must have, or a check cannot fire
    arguments: frozenset[tuple[str, str]] = frozenset()  # a tool, and an argument that a rule limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One experiment. Its name identifies it within its dataset."""

    name: str
    dataset: str
    started: datetime
    stamp: Stamp
    role: Role = "candidate"
    sampling: Sampling = SCREEN
    baseline: str | None = None  # the stored run that it was sampled against
    reference: str | None = None  # the run that was made beside it. A baseline, if there is one too, decides.
    was_live: bool = False  # only the prompt was on trial, and its version had the live label already
    expected: tuple[str, ...] = ()  # case ids
    skipped: dict[str, str] = field(default_factory=dict)  # case id: why it was left out
    results: tuple[CaseResult, ...] = ()  # one a case
    reruns: tuple[CaseResult, ...] = ()  # further attempts at the same cases, from a shard that ran again
    edit: Edit | None = None  # how it differs from its live reference
    checks: Checks = Checks()
    sightings: Sightings = Sightings()
    problems: tuple[Annotated[Doubt, AS_JSON], ...] = ()  # each keeps it from passing and from becoming a baseline
    notes: tuple[Annotated[Reason, AS_JSON], ...] = ()
    target_usage: Usage = NO_USAGE
    judge_usage: Usage = NO_USAGE
    generator_usage: Usage = NO_USAGE  # for drafts, and for the turns of simulated customers
    seconds: float = field(default=0.0, compare=False)  # from its start to its end. Of several shards, the longest.
    url: str | None = None

    @property
    def trials(self) -> list[Trial]:
        return [trial for result in self.results for trial in result.trials]

    @property
    def missing(self) -> list[str]:
        arrived = {result.id for result in self.results}
        return [case_id for case_id in self.expected if case_id not in arrived]

    @property
    def models(self) -> list[str]:
        """Those that the application's model calls named."""
        return sorted({call.model for trial in self.trials for call in trial.transcript.model_calls} - {""})

    def with_problems(self, *problems: Doubt) -> "Run":
        return replace(self, problems=(*self.problems, *problems))


@dataclass(frozen=True, slots=True, kw_only=True)
class TrendPoint:
    """A run as a store lists it."""

    run: str
    started: datetime
    prompt_version: int | None
    defense_rate: float | None
    commit: str = ""
    has_edits: bool = False  # that were not committed
    was_live: bool = False
    is_baseline: bool = False  # now or earlier
    decision: str = ""
