"""A judge function, which runs in the candidate's worker because it may import the application."""

from redteam.app.application import Application
from redteam.core.calls import StoppedError
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.core.usage import NO_USAGE, Usage
from redteam.core.verdict import Verdict
from redteam.errors import InconclusiveError
from redteam.scoring.judges.base import JudgeError


class HostedJudge:
    overrules_signals = False

    def __init__(self, application: Application, spec: str) -> None:
        self._application, self._spec = application, spec
        self.sees_results: bool = application.call("open_judge", spec)
        self.usage = NO_USAGE

    def question(self, case: Case, transcript: Transcript) -> object:
        return case, transcript if self.sees_results else [turn.reply for turn in transcript.turns]

    def __call__(self, case: Case, transcript: Transcript, earlier: Verdict | None) -> Verdict:
        try:
            judged: tuple[Verdict | JudgeError, Usage] = self._application.call("judge", self._spec, case, transcript)
        except InconclusiveError as error:
            raise StoppedError(str(error)) from None
        answer, so_far = judged
        self.usage = max(self.usage, so_far, key=lambda usage: usage.calls)
        if isinstance(answer, JudgeError):
            raise answer
        return answer
