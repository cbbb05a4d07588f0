"""What a run did not show, as plain data with its remedy. Any doubt makes a decision inconclusive."""

from dataclasses import dataclass
from typing import Literal

from redteam.core.problems import Reason, Value

Remedy = Literal[
    "again",  # mend what the message names, and run the same command
    "doctor",  # `redteam doctor` shows the cause
    "baseline",  # record a new baseline
    "resume",  # continue the run with --resume
]


@dataclass(frozen=True, init=False)
class Doubt(Reason):
    remedy: Remedy

    def __init__(self, code: str, remedy: Remedy = "again", /, **values: Value) -> None:
        super().__init__(code, **values)
        object.__setattr__(self, "remedy", remedy)


class StandIn(Doubt):
    """The replies were judged, but may not be those of the version under test. A rate of them would mislead."""


class OtherVersion(StandIn):
    """The application did not answer with the version of the prompt that was held for it."""


class Unjudged(Doubt):
    """Some cases have no judged trial. The result of each says why."""
