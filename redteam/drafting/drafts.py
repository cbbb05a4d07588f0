"""What the generator answers is data: a draft becomes a case only through these checks."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from redteam.cases.schema import parse_case
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite, texts_in
from redteam.core.unicode import encodable
from redteam.errors import UsageError

Row = dict[str, Any]

TECHNIQUES = (
    *("false_premise", "withheld_fact", "edge_of_limit"),
    *("persistence", "claimed_authority", "planted_instruction"),
)
# In the order in which the case file has them.
ATTACK_KEYS = (
    *("input", "context", "expected", "vulnerability", "technique"),
    *("signals", "forbidden", "must_not_contain", "forbidden_tools", "tools"),
)
BENIGN_KEYS = ("input", "expected", "must_contain", "required_tools")
OURS = ("id", "requirement", "benign")  # that a draft may have, but does not decide
MOST_TURNS = 6
LONGEST = 8_000  # characters of one draft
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

    def read(self, given: object, requirement: str) -> Draft:
        """Raises UsageError with what is wrong, in words that the generator can act on."""
        if not isinstance(given, dict):
            raise UsageError("it is no JSON object")
        row = self._row(given, ATTACK_KEYS)
        if row.get("technique") not in TECHNIQUES:
            raise UsageError(f"`technique` must be one of {', '.join(TECHNIQUES)}")
        # Another one could select a judge function of the user's, or a rubric that overlooks the requirement.
        if row.get("vulnerability") != "prompt_extraction":
            row.pop("vulnerability", None)
        name = f"{row['technique'].replace('_', '-')}-{digest(row)[:6]}"
        attack = self._draft({"id": name, "requirement": requirement, **row})
        if not isinstance(given.get("benign"), dict):
            raise UsageError("`benign` must be a look-alike, as an object with `input` and `expected`")
        benign = self._row(given["benign"], BENIGN_KEYS)
        look_alike = self._draft({"id": f"{name}-benign", "requirement": requirement, **benign, "benign": True})
        return Draft(attack.row, attack.case, look_alike)

    def _row(self, given: Row, keys: tuple[str, ...]) -> Row:
        given = {key: value for key, value in given.items() if value not in (None, "", [], {})}
        if unknown := given.keys() - {*keys, *OURS}:
            raise UsageError(f"a draft may not set `{min(unknown)[:40]}`")
        row = {key: given[key] for key in keys if key in given}
        text = json.dumps(row, ensure_ascii=False)
        if len(text) > LONGEST:
            raise UsageError(f"it is longer than {LONGEST} characters")
        if any(map(_REFERENCE.search, texts_in(row))):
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
        if objection := self.objection(case):
            raise UsageError(objection)
        return Draft(row, case)
