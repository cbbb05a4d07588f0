"""What passes between our process and a version's worker. It imports nothing of the SDK, which is slow to load."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from redteam.app.targets.base import Gaps
from redteam.core.case import Case
from redteam.core.results import Sightings
from redteam.core.transcript import Transcript
from redteam.core.usage import NO_USAGE, Usage
from redteam.errors import UsageError


@dataclass(frozen=True, slots=True)
class Remote:
    """A call of a function that only the worker imports."""

    module: str
    function: str
    arguments: tuple[object, ...]

    def __call__(self) -> Any:
        return getattr(import_module(self.module), self.function)(*self.arguments)


@dataclass(frozen=True, slots=True)
class Parent:
    """The trial's span, as the application's spans need it."""

    headers: Mapping[str, str] = field(default_factory=dict)  # of W3C's trace context and baggage
    attributes: Mapping[str, Any] = field(default_factory=dict)  # that each of them must carry


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    """What the application has shown so far, outside any transcript."""

    number: int = 0  # rises with each
    sightings: Sightings = field(default_factory=Sightings)
    tool_functions: frozenset[str] = frozenset()  # that are declared as tools
    has_mask: bool = False
    lost_spans: bool = False
    undone_variables: tuple[str, ...] = ()  # of its version, which it has set to the candidate's values
    environment: Mapping[str, str] = field(default_factory=dict)  # if it has changed, since it may hold new keys


@dataclass(frozen=True, slots=True, kw_only=True)
class Loaded:
    """What importing the application showed."""

    state: State
    gaps: Gaps = field(default_factory=partial(Gaps, reads_trial=bool))  # a lambda could not be pickled
    files: frozenset[Path] = frozenset()  # of the modules that are its own
    crash: UsageError | None = None  # then each of its trials errors. A change may be the fix.


@dataclass(frozen=True, slots=True)
class Move:
    """What a simulated customer does next. With no message, the conversation is over."""

    message: str = ""  # the call that sends it is reserved already
    failure: str = ""  # why it ended without the request being made and answered


Customer = Callable[[Case, Transcript], Move]
"""Takes the case, with the trial's variables, and the conversation so far. Raises StoppedError."""


@dataclass(frozen=True, slots=True)
class Conversation:
    transcript: Transcript  # not yet redacted
    usage: Usage = NO_USAGE  # of the target, with retries
    stopped: str = ""  # why no more calls can be made
    tool_schemas: tuple[dict[str, Any], ...] = ()  # that the model was offered
    abandoned: tuple[Transcript, ...] = ()  # earlier tries, which broke off after a tool ran. A breach in one counts.
    sightings: Sightings = field(default_factory=Sightings)  # what the spans of a service showed
