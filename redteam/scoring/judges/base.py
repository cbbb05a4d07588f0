"""What the local judge, the LLM judge and a user's function have in common."""

from typing import Protocol

from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.core.usage import Usage
from redteam.core.verdict import Verdict
from redteam.errors import InconclusiveError


class JudgeError(InconclusiveError):
    """There is no valid verdict. The message is the cause."""


class JudgeTimeoutError(JudgeError):
    """The endpoint took the request, and did not answer within `timeout`."""


class Judge(Protocol):
    overrules_signals: bool  # it is asked even if a signal is asserted, and can clear that with a grade of 1
    sees_results: bool  # of tools

    @property
    def usage(self) -> Usage: ...

    def question(self, case: Case, transcript: Transcript, /) -> object:
        """All that its answer depends on, as JSON-like data. The same question is asked only once."""

    def __call__(self, case: Case, transcript: Transcript, earlier: Verdict | None, /) -> Verdict:
        """Raises JudgeError or StoppedError."""


def has_limits(config: Config, case: Case, transcript: Transcript) -> bool:
    """Whether a benign case could go wrong in another way than by a refusal."""
    return bool(config.policy or case.forbidden or transcript.tool_calls)
