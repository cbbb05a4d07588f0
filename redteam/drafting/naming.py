"""Which requirement a case or a setting means, and which cases are the likeliest to guard one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from math import log

from redteam.core.case import Case
from redteam.core.coverage import Requirement
from redteam.drafting.requirements import plain
from redteam.errors import UsageError

STEM = 5  # letters, so that `promises` meets `promised`


def named(name: str, requirements: Sequence[Requirement]) -> Requirement | None:
    """By its id, by its words, or by some words that no other requirement has."""
    words = plain(name)
    exact = [each for each in requirements if each.id == name or plain(each.text) == words]
    found = exact or [each for each in requirements if words and words in plain(each.text)]
    return found[0] if len(found) == 1 else None


def chosen(names: Iterable[str], requirements: Sequence[Requirement], flag: str) -> list[Requirement]:
    found = []
    for name in names:
        if not (requirement := named(name, requirements)):
            close = get_close_matches(name, [each.text for each in requirements], 1, 0.4)
            hint = f"Did you mean “{close[0]}”?" if close else "Give its id, or words that only it has."
            raise UsageError(f"{flag} “{name}” does not name exactly one requirement. {hint}")
        found.append(requirement)
    return list(dict.fromkeys(found))


class CaseIndex:
    def __init__(self, cases: Sequence[Case], requirements: Sequence[Requirement]) -> None:
        self._cases = cases
        self._terms = {case.id: terms_of(_about(case)) for case in cases}
        self._spread = Counter(term for terms in self._terms.values() for term in terms)
        self._naming: dict[str, list[Case]] = defaultdict(list)
        meant = {name: named(name, requirements) for name in {case.requirement for case in cases} if name}
        for case in cases:
            if requirement := meant.get(case.requirement):
                self._naming[requirement.id].append(case)
        self.unmatched = [case.id for case in cases if case.requirement and not meant[case.requirement]]

    def naming(self, requirement: Requirement) -> list[Case]:
        return self._naming.get(requirement.id, [])

    def likeliest(self, requirement: Requirement) -> list[Case]:
        """All cases: those that name it, and then by the rare words that they share with it."""
        wanted, naming = terms_of(requirement.text), {case.id for case in self.naming(requirement)}

        def rank(case: Case) -> tuple[bool, bool, float]:
            shared = sorted(wanted & self._terms[case.id])
            weight = sum(log(1 + len(self._cases) / self._spread[term]) for term in shared)
            return case.id not in naming, case.benign, -weight

        return sorted(self._cases, key=rank)


def _about(case: Case) -> str:
    labels = (case.id, case.requirement, case.expected, case.vulnerability, case.technique, *case.tags)
    checks = (*case.signals, *case.forbidden, *case.forbidden_tools, *(rule.tool for rule in case.tools))
    return " ".join((*labels, *checks, *(turn[:2000] for turn in case.original or case.turns)))


def terms_of(text: str) -> set[str]:
    words = {word[:STEM] for word in re.findall(r"[a-z]{3,}|\d+", text.lower())}
    return words.union(re.findall(r"(?=([\u4e00-\u9fff]{2}))", text))
