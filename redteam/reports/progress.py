"""How far a run has got: a bar on a terminal, a few plain lines elsewhere."""

import threading
import time
from typing import Self

from rich import progress
from rich.console import Console

from redteam.config.settings import Language
from redteam.core.results import CaseResult
from redteam.messages.catalogue import Catalogue

STEPS = 5  # plain lines in a run
QUIET_SECONDS = 60  # some CI services stop a job that has been silent for long


class Progress:
    """Counts finished cases, from any thread."""

    def __init__(self, total: int, console: Console, language: Language = "en") -> None:
        self._total, self._console = total, console
        self._say = Catalogue(language).say
        self._done = self._breached = self._errored = 0
        self._spoke = time.monotonic()
        self._lock = threading.Lock()
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=24),
            progress.TextColumn("{task.description}"),
            progress.TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=4,
            # Or else rich would read as markup whatever else is printed meanwhile.
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task(self._line(), total=total)

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_interactive:
            self._bar.stop()

    def advance(self, result: CaseResult) -> None:
        with self._lock:
            self._done += 1
            self._breached += result.held is False
            self._errored += any(trial.outcome == "errored" for trial in result.trials)
            if self._console.is_interactive:
                self._bar.update(self._task, completed=self._done, description=self._line())
            elif self._reached_a_step() or time.monotonic() - self._spoke > QUIET_SECONDS:
                self._spoke = time.monotonic()
                self._console.out(self._line(), highlight=False)

    def _reached_a_step(self) -> bool:
        return self._done * STEPS % max(self._total, 1) < STEPS

    def _line(self) -> str:
        return self._say("progress", done=self._done, total=self._total, breached=self._breached, errored=self._errored)
