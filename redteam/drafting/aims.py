"""What to draft cases for: a requirement, or a line that an edit changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.coverage import Requirement
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite
from redteam.drafting.naming import terms_of
from redteam.drafting.requirements import BULLET, Content, Outline, outline
from redteam.errors import UsageError

ALIKE = 0.5  # from this similarity on, a new line is a changed form of an old one
COMPARED = 3  # new lines, with each old one
COMMON = 50  # lines. A word that more of them have says nothing of which is meant.
MOST_EDITS = 500


@dataclass(frozen=True, slots=True)
class Aim:
    id: str
    requirement: Requirement | None = None  # None for an edit, which has one or both of the others
    before: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        if self.requirement:
            return self.requirement.text
        return " → ".join(line or "∅" for line in (self.before, self.after))


def written_prompts(version: AppVersion) -> list[Content]:
    """Those that are known without a trial."""
    config = version.config
    in_file = [read_text(config.root / config.system_prompt)] if config.system_prompt else []
    return [*(prompt.content for prompt in version.prompts), *in_file]


def outline_of(contents: Sequence[Content], mask: Rewrite) -> Outline:
    outlines = [outline(content, mask) for content in contents]
    requirements = {requirement.id: requirement for each in outlines for requirement in each.requirements}
    return Outline(tuple(line for each in outlines for line in each.lines), tuple(requirements.values()))


def edits(before: Outline, after: Outline) -> list[Aim]:
    """A line that only moved is none."""
    old, new = _statements(before), _statements(after)
    removed, added = [line for line in old if line not in new], [line for line in new if line not in old]
    pairs = list(_paired(removed, added)) if max(len(removed), len(added)) <= MOST_EDITS else None
    if pairs is None or len(pairs) > MOST_EDITS:
        raise UsageError(f"--for aims at up to {MOST_EDITS} changed lines, and the edit has more. Make it in steps.")
    return [Aim(f"e-{digest(*pair)[:6]}", None, *pair) for pair in pairs]


def _statements(prompt: Outline) -> dict[str, None]:
    """Not only requirements: to change "Never do this:" above a list changes every item."""
    texts = {requirement.id: requirement.text for requirement in prompt.requirements}
    statements = []
    for line in prompt.lines:
        words = " ".join(line.text[bullet.end() if (bullet := BULLET.match(line.text)) else 0 :].split())
        whole = texts.get(line.requirement, "")
        statements += [whole] if words in whole else [whole, words]
    return dict.fromkeys(filter(None, statements))


def _paired(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[str, str]]:
    """An old line is compared with the few new ones that share most words with it, and with the first that is left."""
    unpaired, having = dict.fromkeys(added), defaultdict(list)
    for line in added:
        for term in terms_of(line):
            having[term].append(line)
    for line in removed:
        sharing = (other for term in sorted(terms_of(line)) if len(having[term]) <= COMMON for other in having[term])
        likeliest = Counter(other for other in sharing if other in unpaired).most_common(COMPARED)
        candidates = {*(other for other, _ in likeliest), *islice(unpaired, 1)}
        successor = next(iter(get_close_matches(line, candidates, 1, ALIKE)), "")
        unpaired.pop(successor, None)
        yield line, successor
    yield from (("", line) for line in unpaired)
