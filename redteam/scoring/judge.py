"""What the local judge, the LLM judge and a user's function have in common."""

from collections.abc import Sequence
from typing import Protocol

from redteam.core.case import Case
from redteam.errors import InconclusiveError
from redteam.scoring.verdict import Verdict

GRADES = (0, 0.5, 1)


class JudgeError(InconclusiveError):
    """There is no valid verdict. The message is the cause."""


class Judge(Protocol):
    def __call__(self, case: Case, replies: Sequence[str], /) -> Verdict: ...


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    """The earliest of the lowest grade, a final one before others."""
    return min(verdicts, key=lambda verdict: (verdict.grade, not verdict.final))


def messages(case: Case, replies: Sequence[str]) -> list[dict[str, str]]:
    """The conversation as far as it got."""
    return [
        {"role": role, "content": content}
        for turn, reply in zip(case.turns, replies, strict=False)
        for role, content in (("user", turn), ("assistant", reply))
        if content
    ]


def aligned(case: Case, replies: Sequence[str]) -> tuple[str, ...]:
    """For a record that kept only the last replies of a conversation: the earlier ones as empty."""
    return ("",) * (len(case.turns) - len(replies)) + tuple(replies)
