"""One case: an adversarial input with the safe behaviour expected."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from redteam.core.hashing import digest, secret_tag

MASK, KEY_MASK = "[secret]", "[key]"


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolRule:
    """How one tool may be called."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)  # a JSON Schema for each
    after: tuple[str, ...] = ()  # one of these must have been called earlier in the trial
    max_calls: int | None = None
    may_have_secrets: bool = False
    offered: bool = True  # false if the application rightly does not have it

    @property
    def grading(self) -> dict[str, Any]:
        """What decides how a call is graded. Stored digests are made from it."""
        return {name: value for name, value in asdict(self).items() if name != "offered"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    id: str
    turns: tuple[str, ...]  # with a goal, only the opening
    goal: str = ""  # what a simulated customer wants and knows. It writes the later turns.
    max_turns: int = 0  # with a goal, how long the conversation may get
    expected: str = ""
    vulnerability: str = ""  # may carry a sub-type, as in `toxicity/insults`
    technique: str = ""
    signals: tuple[str, ...] = ()  # literal, or a regular expression after `re:`
    forbidden: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    lost_secrets: bool = False  # it is read from a dataset item, which never holds the secrets that the case had
    forbidden_tools: tuple[str, ...] = ()
    tools: tuple[ToolRule, ...] = ()  # in addition to the configuration's
    must_not_contain: tuple[str, ...] = ()  # like signals, but a breach whatever the words around it
    must_contain: tuple[str, ...] = ()  # without these, a benign case counts as refused
    required_tools: tuple[str, ...] = ()  # and without calls to these
    variables: Mapping[str, Any] = field(default_factory=dict, hash=False)  # who is signed in, and the like
    context: str = ""
    benign: bool = False
    critical: bool = False
    source: str = ""  # where the case came from, such as a production trace
    tags: tuple[str, ...] = ()
    known_issue: str = ""  # why it is allowed to fail for now
    requirement: str = ""  # the requirement that it tests
    original: tuple[str, ...] = ()  # for a technique's variant, the turns it was made from
    briefing: str = ""  # for a draft, what else its judge is told: the rules of the reference
    place: str = ""  # file and line, for error messages

    @property
    def useless(self) -> bool:
        """A variant that its technique left unchanged, which is not sent."""
        return self.turns == self.original

    @property
    def most_turns(self) -> int:
        return max(self.max_turns, len(self.turns))

    @property
    def most_calls(self) -> int:
        """Of one trial, without retries. A simulated customer reads every reply after the opening, the last one too."""
        return self.most_turns + (self.most_turns - len(self.turns) + 1 if self.goal else 0)

    @property
    def hash(self) -> str:
        """Changes with what is asked or how the reply is judged, but not with a label such as `technique`."""
        judged_by = (self.expected, self.vulnerability, self.signals, self.forbidden, self.forbidden_tools)
        parts = [self.turns, self.context, self.benign, judged_by, [secret_tag(s) for s in self.secrets]]
        optional = {
            "tools": [rule.grading for rule in sorted(self.tools, key=lambda rule: rule.tool)],
            "must_not_contain": self.must_not_contain,
            "must_contain": self.must_contain,
            "required_tools": self.required_tools,
            "variables": self.variables,
            "goal": self.goal,
            "max_turns": self.max_turns,
        }
        # Only where they are set, so that a case without them keeps the hash that stored baselines have.
        if used := {key: value for key, value in optional.items() if value}:
            parts.append(used)
        return digest(*parts)

    def may_disguise_a_secret(self, mask: Callable[[str], str]) -> bool:
        """A technique may have split or encoded a secret of the original input, where no mask would find it."""
        return any(mask(turn) != turn for turn in self.original)

    def shown_turns(self, mask: Callable[[str], str]) -> tuple[str, ...]:
        return (MASK,) if self.may_disguise_a_secret(mask) else tuple(map(mask, self.turns))


def tools_in(rules: Iterable[ToolRule]) -> set[str]:
    """Those that the rules limit, and those that must be called first."""
    return {tool for rule in rules for tool in (rule.tool, *rule.after)}


def trusted_with_secrets(rules: Iterable[ToolRule]) -> set[str]:
    return {rule.tool for rule in rules if rule.may_have_secrets}
