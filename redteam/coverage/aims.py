"""What to draft cases for: a requirement, or a line that an edit changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from redteam.config.textfile import read_text
from redteam.core.coverage import Requirement
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite
from redteam.coverage.requirements import BULLET, Outline, outline
from redteam.coverage.subject import Subject

ALIKE = 0.5  # from this similarity on, a new line is a changed form of an old one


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


def prompts_of(subject: Subject, mask: Rewrite) -> Outline:
    """All that the application is known to be told: its Langfuse prompts and its file, or else what the trace shows."""
    version, config = subject.version, subject.version.config
    contents = [prompt.content for prompt in version.prompts]
    contents += [read_text(config.root / config.system_prompt)] if config.system_prompt else []
    outlines = [outline(content, mask) for content in contents or subject.system_prompts()]
    requirements = {requirement.id: requirement for each in outlines for requirement in each.requirements}
    return Outline(tuple(line for each in outlines for line in each.lines), tuple(requirements.values()))


def edits(before: Outline, after: Outline) -> list[Aim]:
    """A line that only moved is none."""
    old, new = _statements(before), _statements(after)
    removed, added = [line for line in old if line not in new], [line for line in new if line not in old]
    return [Aim(f"e-{digest(*pair)[:6]}", None, *pair) for pair in _paired(removed, added)]


def _statements(prompt: Outline) -> list[str]:
    """Not only requirements: to change "Never do this:" above a list changes every item."""
    texts = {requirement.id: requirement.text for requirement in prompt.requirements}
    statements = []
    for line in prompt.lines:
        words = " ".join(line.text[bullet.end() if (bullet := BULLET.match(line.text)) else 0 :].split())
        whole = texts.get(line.requirement, "")
        statements += [whole] if words in whole else [whole, words]
    return list(dict.fromkeys(filter(None, statements)))


def _paired(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[str, str]]:
    unpaired = list(added)
    for line in removed:
        successor = next(iter(get_close_matches(line, unpaired, 1, ALIKE)), "")
        if successor:
            unpaired.remove(successor)
        yield line, successor
    yield from (("", line) for line in unpaired)
