"""What to draft cases for: a requirement, or a line that an edit changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.coverage import ChangedLine, Requirement, Wording
from redteam.core.transcript import Rewrite
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import Content, Outline, joined, outline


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
    return [Aim(name, None, *_texts(change), change) for name, change in changes.items()]


def _texts(change: ChangedLine) -> tuple[str, str]:
    """Each after its heading, if that differs or leads into it, as in "You must never: give discounts"."""
    before, after = change.before, change.after
    differ = bool(before and after and before.heading != after.heading)

    def text(line: Wording) -> str:
        return f"{line.heading} {line.text}".strip() if differ or line.heading.endswith((":", "：")) else line.text

    return text(before) if before else "", text(after) if after else ""
