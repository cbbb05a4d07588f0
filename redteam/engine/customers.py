"""The simulated customers of one command. They run in our process, so every version meets the same ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from redteam.app.protocol import Customer, Move
from redteam.config.settings import LlmJudge
from redteam.core.calls import Allowance
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.core.usage import NO_USAGE, Usage
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.scoring.evaluator import Evaluator

if TYPE_CHECKING:
    from redteam.drafting.generator import Generator


class Customers:
    def __init__(self, project: Project, allowance: Allowance) -> None:
        """Their calls come out of the target's `allowance`."""
        self._project, self._allowance = project, allowance
        self._generator: Generator | None = None

    @property
    def usage(self) -> Usage:
        return self._generator.usage if self._generator else NO_USAGE

    def objection(self, case: Case) -> str | None:
        """Why this case's goal cannot be played, with the fix, or None."""
        config, say = self._project.config, self._project.words.say
        if not case.goal:
            return None
        if not (config.generator or isinstance(config.judge, LlmJudge)):
            return say("customer.no_model")
        if self._project.redactor(case.goal, case) != case.goal:
            return say("customer.secret_in_goal")
        try:
            self.generator()
        except UsageError as error:
            return str(error)
        return None

    @contextmanager
    def playing(self, case: Case, evaluator: Evaluator) -> Iterator[Customer | None]:
        """The customer for one conversation, if the case has a goal."""
        if not case.goal:
            yield None
            return
        with self._allowance.room_for(case.most_calls):
            yield partial(self._move, evaluator)

    def move(self, case: Case, so_far: Transcript) -> Move:
        """Raises StoppedError."""
        from redteam.drafting.customer import next_move  # imports openai

        return next_move(self.generator(), case, so_far, self._project.redactor, self._project.words)

    def _move(self, evaluator: Evaluator, case: Case, so_far: Transcript) -> Move:
        if evaluator.is_settled(case, so_far):
            return Move()
        move = self.move(case, so_far)
        self._allowance.reserve(bool(move.message))  # for the target's reply
        return move

    def generator(self) -> "Generator":
        """The command's only one, so that its usage and its pace hold for drafts too. Raises UsageError."""
        from redteam.drafting.generator import Generator  # imports openai

        self._generator = self._generator or Generator(self._project.config, self._project.redactor, self._allowance)
        return self._generator
