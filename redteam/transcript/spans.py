"""A span as plain data, whether it was watched in the application's process or read back from a server."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from redteam.transcript.values import Attributes, as_text

Parents = Mapping[str, str]  # by the id of the child
# Attributes for what was seen of a model call in the application's process.
CLOSED_EARLY = "redteam.closed_early"  # the application itself stopped reading the stream
ENDING = "redteam.ending"  # the reason in the provider's response


@dataclass(frozen=True, slots=True)
class Span:
    name: str
    attributes: Attributes = field(default_factory=dict)  # under their names in OpenTelemetry
    id: str = ""
    parent: str = ""
    start: int = 0  # in nanoseconds
    end: int | None = None  # None while it is open
    library: str = ""  # the instrumentation that wrote it
    error: str | None = None  # the description of its status, if that is an error
    events: tuple[tuple[str, Attributes], ...] = ()  # each with its name

    @property
    def failure(self) -> str:
        """Why the call failed, or "" if it did not."""
        fields = self.attributes
        if self.error is None and fields.get("langfuse.observation.level") != "ERROR" and "error.type" not in fields:
            return ""
        messages = [fields.get("langfuse.observation.status_message"), self.error]
        messages += [event.get("exception.message") for _, event in self.events]
        return next(filter(None, map(as_text, [*messages, fields.get("error.type")])), "ERROR")

    def is_below(self, outer: "Span", parents: Parents) -> bool:
        span_id = self.id
        for _ in parents:  # bounded, as an application may set any parent
            if span_id not in parents:
                break
            span_id = parents[span_id]
            if span_id == outer.id:
                return True
        return False
