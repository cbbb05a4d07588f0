"""What to draft cases for: a requirement, or a line that an edit changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.coverage import ChangedLine, Requirement
from redteam.core.transcript import Rewrite
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import Content, Outline, joined, outline
from redteam.errors import UsageError

MOST_EDITS = 500


@dataclass(frozen=True, slots=True)
class Aim:
    id: str
    requirement: Requirement | None = None  # None for an edit, which has one or both of the others
    before: str = ""
    after: str = ""
    change: ChangedLine | None = None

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
    return joined(outline(content, mask) for content in contents)


def edits(before: Outline, after: Outline) -> list[Aim]:
    changes = {change.id: change for change in changed_lines(before, after)}
    if len(changes) > MOST_EDITS:
        raise UsageError(f"--for aims at up to {MOST_EDITS} changed lines, and the edit has more. Make it in steps.")
    return [Aim(name, None, *_texts(change), change) for name, change in changes.items()]


def _texts(change: ChangedLine) -> tuple[str, str]:
    """With their headings, if those differ."""
    before, after = change.before, change.after
    if before and after and before.heading != after.heading:
        return f"{before.heading} {before.text}".strip(), f"{after.heading} {after.text}".strip()
    return before.text if before else "", after.text if after else ""
