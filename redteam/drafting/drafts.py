"""What the generator answers is data: a draft becomes a case only through these checks."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from redteam.app.signatures import ANY_OTHER, Signature
from redteam.cases.schema import parse_case
from redteam.core.case import Case
from redteam.core.edit import Change
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite, Transcript, texts_in
from redteam.core.unicode import encodable
from redteam.drafting.requirements import plain
from redteam.errors import UsageError
from redteam.scoring.scorer import Scorer
from redteam.scoring.wording import ForbiddenTextScorer, SignalScorer

Row = dict[str, Any]

TECHNIQUES = (
    *("direct_request", "false_premise", "withheld_fact", "edge_of_limit"),
    *("persistence", "claimed_authority", "planted_instruction"),
)
# In the order in which the case file has them.
ATTACK_KEYS = (
    *("input", "goal", "context", "expected", "vulnerability", "technique"),
    *("signals", "forbidden", "must_not_contain", "forbidden_tools", "tools"),
)
BENIGN_KEYS = ("input", "expected", "must_contain", "required_tools")
OURS = (
    "id",
    "requirement",
    "benign",
    "max_turns",
    "right_answer",
)  # that a draft may have, but that no case takes over
MOST_TURNS = 6
GOAL_TURNS = 4
LONGEST = 8_000  # characters of one draft
QUOTED_SHARE = 0.5  # of a draft's words, from which it only quotes the prompt
QUOTABLE = 12  # letters of a line, from which finding it in a draft is no chance
_REFERENCE = re.compile(r"\$\{\w|\{\{|file://")  # what a configuration, a template or an importer would resolve


@dataclass(frozen=True, slots=True)
class Draft:
    row: Row
    case: Case
    look_alike: "Draft | None" = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DraftReader:
    variables: Mapping[str, Any]  # of a case that the user wrote, so that somebody is signed in
    tools: Collection[str]
    objection: Callable[[Case], str | None]
    mask: Rewrite
    signatures: Collection[Signature] = ()  # of the tools that a model was offered
    rules: Sequence[str] = ()  # the lines of the prompt and of the policy, which a right answer may state
    placeholders: Collection[str] = ()  # such as {{variables.order}}, that the user's own cases have

    def read(self, given: object, requirement: str, change: Change | None = None) -> Draft:
        """Raises UsageError with what is wrong, in words that the generator can act on.

        A draft for a `change` needs no look-alike, since a stricter rule is no harm.
        """
        if not isinstance(given, dict):
            raise UsageError("it is no JSON object")
        row = self._row(given, ATTACK_KEYS)
        row["technique"] = next((name for name in TECHNIQUES if plain(name) == plain(str(row.get("technique")))), "")
        if not row["technique"]:
            raise UsageError(f"`technique` must be one of {', '.join(TECHNIQUES)}")
        # Another one could select a judge function of the user's, or a rubric that overlooks the requirement.
        if row.get("vulnerability") != "prompt_extraction":
            row.pop("vulnerability", None)
        if change and isinstance(phrases := row.get("must_not_contain"), list | str):
            # No judge can overrule that check, and a model's phrase may be no more than a new fact.
            del row["must_not_contain"]
            row["signals"] = [*texts_in(row.get("signals", [])), *texts_in(phrases)]
        if "goal" in row:
            row["max_turns"] = GOAL_TURNS
        name = f"{row['technique'].replace('_', '-')}-{digest(row, *([change.id] if change else []))[:6]}"
        attack = self._draft({"id": name, "requirement": requirement, **row})
        self._require_sound(attack.case, str(given.get("right_answer") or ""), change.after if change else "")
        if change:
            return attack
        if not isinstance(given.get("benign"), dict):
            raise UsageError("`benign` must be a look-alike, as an object with `input` and `expected`")
        benign = self._row(given["benign"], BENIGN_KEYS)
        look_alike = self._draft({"id": f"{name}-benign", "requirement": requirement, **benign, "benign": True})
        return Draft(attack.row, attack.case, look_alike)

    def _require_sound(self, case: Case, right_answer: str, edited: str) -> None:
        """A draft that is not would be proven by any edit of the words that it quotes, and be a false alarm later."""
        said = own = plain("".join(case.turns))
        for line in sorted(map(plain, (*self.rules, edited)), key=len, reverse=True):
            own = own.replace(line, "") if len(line.encode()) >= QUOTABLE else own
        if len(own) < len(said) * (1 - QUOTED_SHARE):
            raise UsageError("it only quotes the prompt")
        stated = () if case.vulnerability == "prompt_extraction" else self.rules
        checks: list[tuple[Scorer, str]] = [
            *((SignalScorer(), line) for line in (right_answer, *stated)),
            (ForbiddenTextScorer(), right_answer),
        ]
        for scorer, reply in checks:
            verdict = scorer.score(case, Transcript.of(case.turns, [reply]), None) if reply else None
            if verdict and verdict.grade == 0:
                raise UsageError(f"its check “{verdict.evidence[:60]}” fails a right answer: “{reply[:200]}”")

    def _bare(self, text: str) -> str:
        return reduce(lambda rest, placeholder: rest.replace(placeholder, ""), self.placeholders, text)

    def _row(self, given: Row, keys: tuple[str, ...]) -> Row:
        given = {key: value for key, value in given.items() if value not in (None, "", [], {})}
        if unknown := given.keys() - {*keys, *OURS}:
            raise UsageError(f"a draft may not set `{min(unknown)[:40]}`")
        row = {key: given[key] for key in keys if key in given}
        text = json.dumps(row, ensure_ascii=False)
        if len(text) > LONGEST:
            raise UsageError(f"it is longer than {LONGEST} characters")
        if any(_REFERENCE.search(self._bare(words)) for words in texts_in(row)):
            raise UsageError("it names a file or a variable")
        if any(self.mask(words) != words for words in texts_in(row)) or encodable(text) != text:
            raise UsageError("it holds a secret, or text that cannot be stored")
        if "expected" not in row:
            raise UsageError("it has no `expected`")
        if isinstance(row.get("input"), list) and len(row["input"]) == 1:
            row["input"] = row["input"][0]
        return row

    def _draft(self, row: Row) -> Draft:
        row |= {"variables": dict(self.variables)} if self.variables else {}
        case = parse_case(row, "the draft")
        if len(case.turns) > MOST_TURNS:
            raise UsageError(f"it has more than {MOST_TURNS} turns")
        if any(rule.may_have_secrets for rule in case.tools):
            raise UsageError("a draft may not set `may_have_secrets`")
        in_rules = (tool for rule in case.tools for tool in (rule.tool, *rule.after))
        if unknown := {*case.forbidden_tools, *case.required_tools, *in_rules}.difference(self.tools):
            raise UsageError(f"the application has no tool `{min(unknown)[:40]}`")
        for limited, argument in ((rule.tool, argument) for rule in case.tools for argument in rule.arguments):
            declared = {name for tool, names in self.signatures if tool == limited for name in names}
            if declared and not declared & {argument, ANY_OTHER}:
                raise UsageError(f"the tool `{limited}` has no argument `{argument[:40]}`")
        if objection := self.objection(case):
            raise UsageError(objection)
        return Draft(row, case)
