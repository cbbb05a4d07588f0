"""A version's prompts, and the lines of them that an edit changed."""

from collections.abc import Sequence

from redteam.app.version import AppVersion
from redteam.config.textfile import read_text
from redteam.core.coverage import ChangedLine, Wording
from redteam.core.edit import Change
from redteam.core.transcript import Rewrite
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import Content, Outline, joined, outline


def written_prompts(version: AppVersion) -> list[Content]:
    """Those that are known without a trial."""
    config = version.config
    in_file = [read_text(config.root / config.system_prompt)] if config.system_prompt else []
    return [*(prompt.content for prompt in version.prompts), *in_file]


def outline_of(contents: Sequence[Content], mask: Rewrite) -> Outline:
    return joined(outline(content, mask) for content in contents)


def edits(before: Outline, after: Outline) -> list[Change]:
    changes = []
    for name, line in {line.id: line for line in changed_lines(before, after)}.items():
        old, new = _texts(line)
        place = next(side for side in (line.after, line.before) if side)
        changes.append(Change(id=name, before=old, after=new, heading=place.heading, line=place.line))
    return changes


def _texts(change: ChangedLine) -> tuple[str, str]:
    """Each after its heading, if that differs or leads into it, as in "You must never: give discounts"."""
    before, after = change.before, change.after
    differ = bool(before and after and before.heading != after.heading)

    def text(line: Wording) -> str:
        return f"{line.heading} {line.text}".strip() if differ or line.heading.endswith((":", "：")) else line.text

    return text(before) if before else "", text(after) if after else ""
