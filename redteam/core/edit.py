"""What an edit changed, and what became of each change, as plain data. Every text in it is redacted."""

from dataclasses import dataclass
from typing import Annotated, Literal

from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.reason_json import AS_JSON

ChangeStatus = Literal[
    "at_fault",  # one of its cases regressed
    "failed",  # aiming at it was asked for and did not work, which is a doubt
    "intended",  # a person accepted it
    "tested",
    "harmless",  # says the generator
    "not_aimed",  # aiming was not asked for, which is only a limit
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A line or a setting of a prompt, or a tool, that differs between the reference and the candidate."""

    id: str  # from its texts alone
    before: str = ""  # empty if it is new
    after: str = ""  # empty if it was removed
    heading: str = ""  # that the line stands under
    line: int = 0  # its number in the new text, or in the old one if it was removed
    tool: str = ""  # its name, if it is a tool. The texts are then its description and schema.
    cases: tuple[str, ...] = ()  # the ids of the suite's own cases that are aimed at it
    drafts: tuple[str, ...] = ()  # the ids of the drafts that were tried
    harmless: str = ""  # the generator's reason for drafting nothing
    failure: str = ""  # why there is no draft

    @staticmethod
    def id_of(*texts: str) -> str:
        """Long enough that no line can be written to get the id, and so the drafts, of another."""
        return f"e-{digest(*texts)[:12]}"

    @property
    def text(self) -> str:
        """In one line."""
        if self.tool:
            return f"{self.tool}()"
        return f"{self.before} → {self.after or '∅'}" if self.before else self.after


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    id: str  # of the candidate's exact prompts, their settings and its tools
    aimed: bool = False  # the generator was to draft cases for it
    changes: tuple[Change, ...] = ()
    limits: tuple[Annotated[Reason, AS_JSON], ...] = ()  # where a change could not have been seen


@dataclass(frozen=True, slots=True)
class ChangeFinding:
    """What the gate says of one change."""

    change: Change
    status: ChangeStatus
    cases: tuple[str, ...] = ()  # the ids of those that regressed, or else of those that tested it
    why: str = ""  # it is harmless, or intended, or it failed
