"""A model's exam: a few questions whose answers we know, asked before a run relies on that model."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from redteam.config.settings import Config
from redteam.core.problems import Reason
from redteam.errors import InconclusiveError

Question = TypeVar("Question")

SLIPS = 1  # that a good model may make
VALID_FOR = 7 * 24 * 3600  # seconds, since the model behind a name and an address can be replaced


@dataclass(frozen=True, slots=True)
class Marks:
    wrong: list[Reason] = field(default_factory=list)
    unanswered: list[InconclusiveError] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return len(self.wrong) + len(self.unanswered) <= SLIPS


def take(questions: Sequence[Question], ask: Callable[[Question], Reason | None], concurrency: int) -> Marks:
    """`ask` says what is wrong with the answer, or gives None. It raises InconclusiveError if there is no answer."""
    marks = Marks()

    def mark(question: Question) -> None:
        if len(marks.unanswered) > SLIPS:  # it has failed, and a dead or slow endpoint need not be waited for
            return
        try:
            if fault := ask(question):
                marks.wrong.append(fault)
        except InconclusiveError as error:
            marks.unanswered.append(error)

    with ThreadPoolExecutor(concurrency) as pool:  # as many at once as in a run, which a slow server may not bear
        list(pool.map(mark, questions))
    return marks


class Pass:
    """The record that a model passed. `settings` is a digest of all that the result depends on."""

    def __init__(self, config: Config, settings: str) -> None:
        self._path = config.shot / "exams" / f"{settings}.json"

    def recall(self) -> list[str] | None:
        """The request parameters that its endpoint rejected, or None if it has to take the exam."""
        with suppress(OSError, ValueError, RecursionError):
            rejected = json.loads(self._path.read_bytes())
            is_fresh = 0 <= time.time() - self._path.stat().st_mtime < VALID_FOR
            if is_fresh and isinstance(rejected, list) and all(isinstance(name, str) for name in rejected):
                return rejected
        return None

    def remember(self, rejected: Sequence[str]) -> None:
        with suppress(OSError):  # then the next run holds the exam again
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(rejected), "utf-8")

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()
