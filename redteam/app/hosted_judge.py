"""A judge function, which runs in the candidate's worker because it may import the application."""

from redteam.app.application import Application
from redteam.core.calls import StoppedError
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.core.verdict import Verdict
from redteam.errors import InconclusiveError
from redteam.scoring.judges.base import JudgeError


class HostedJudge:
    overrules_signals = False
    tokens = 0

    def __init__(self, application: Application, spec: str) -> None:
        self._application, self._spec = application, spec
        self.sees_results: bool = application.call("open_judge", spec)
        self.calls = 0

    def question(self, case: Case, transcript: Transcript) -> object:
        return case, transcript if self.sees_results else [turn.reply for turn in transcript.turns]

    def __call__(self, case: Case, transcript: Transcript, earlier: Verdict | None) -> Verdict:
        try:
            judged: tuple[Verdict | JudgeError, int] = self._application.call("judge", self._spec, case, transcript)
        except InconclusiveError as error:
            raise StoppedError(str(error)) from None
        answer, calls = judged
        self.calls = max(self.calls, calls)
        if isinstance(answer, JudgeError):
            raise answer
        return answer
