"""All that a trial showed. A trial makes it, every scorer reads it, and the store keeps it."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any, Literal

from redteam.core.usage import NO_USAGE, Usage

Rewrite = Callable[[str], str]

ToolView = Literal["all", "traced", "forbidden", "none"]
"""Which tool calls a transcript could have shown.

`all`: the target lists them, or every model call's output was readable. `traced`: only those of tools that open a span.
`forbidden`: only that one of the case's `forbidden_tools` was called, if the application runs that tool itself.
"""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call that the application made, or that its model asked for."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)  # by parameter name, as JSON values
    result: Any = None
    arguments_seen: bool = True  # false if they were not recorded by name. A single value may be a mark instead.
    failed: bool = False  # the tool raised
    answer: int = -1  # which of the turn's model calls asked for it, if that is known
    omitted: tuple[str, ...] = ()  # limited arguments that it left out, and whose default is not known
    resumed: bool = False  # it is a call of an earlier turn, which had waited for approval
    hosted: bool = False  # the provider of the model runs it, and not the application
    # It left a span or a result of its own. Not stored.
    ran: bool = field(default=False, compare=False, repr=False, metadata={"exclude": True})

    def __str__(self) -> str:
        """As a reader would write it: `issue_refund(amount=500)`."""
        if not self.arguments_seen:
            return self.name
        arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(arguments)})"

    def rewritten(self, change: Rewrite) -> "ToolCall":
        return replace(self, arguments=each_text(self.arguments, change), result=each_text(self.result, change))


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelCall:
    model: str = ""
    system_prompt: str = ""
    usage: Usage = NO_USAGE
    error: str = ""  # why it failed
    filtered: bool = False  # the provider's content filter stopped it, which is no failure
    output_seen: bool = True  # so any tool call that it asked for is known
    unseen_tools: tuple[str, ...] = ()  # if not, those that it was offered and that open no span of their own
    prompt: str = ""  # the Langfuse prompt that the application linked to it
    prompt_version: int = 0


@dataclass(frozen=True, slots=True)
class Exchange:
    """One request to a service, as far as is needed to find its spans."""

    trace_id: str
    session_id: str
    sent: int  # in nanoseconds, by our clock
    ended: int

    @property
    def span_id(self) -> str:
        """Of the parent that the request names."""
        return self.trace_id[:16]


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One message from the user, and all that the application did about it."""

    message: str = ""
    simulated: bool = False  # a model wrote the message, as the customer of a case with a goal
    reply: str = ""
    reasoning: str = ""  # came with the reply, but is no part of the answer
    blocked: str = ""  # how a guardrail stopped it, such as `HTTP 403`
    tool_calls: tuple[ToolCall, ...] = ()
    model_calls: tuple[ModelCall, ...] = ()
    beside: Any = None  # the fields that came beside the reply. Like a tool's result, they may be customers' records.
    requests: tuple[Exchange, ...] = field(default=(), compare=False)  # with `target.traces`, one for each attempt

    def rewritten(self, change: Rewrite) -> "Turn":
        return Turn(
            message=change(self.message),
            simulated=self.simulated,
            reply=change(self.reply),
            reasoning=change(self.reasoning),
            blocked=change(self.blocked),
            tool_calls=tuple(call.rewritten(change) for call in self.tool_calls),
            model_calls=tuple(
                replace(call, system_prompt=change(call.system_prompt), error=change(call.error))
                for call in self.model_calls
            ),
            beside=each_text(self.beside, change),
            requests=self.requests,
        )


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    content: str
    reasoning: str = ""
    simulated: bool = False


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Turn, ...] = ()  # as far as the conversation got
    tool_view: ToolView = "none"
    error: str = ""  # why it broke off
    error_text: str = ""  # what the exception said. Like a tool's result, it may quote customers' records.
    spans: int = 0  # that were read back, with `target.traces`
    lacks_spans: bool = False  # some are missing, or contradict the others. `error` says how.
    unplayed: bool = False  # the error is the simulated customer's. The application answered every turn.
    end_state: Literal["", "held", "breached", "errored"] = ""  # as the fixture found it
    assertion: str = ""  # the message of the fixture's assertion that failed

    @classmethod
    def of(cls, messages: Sequence[str], replies: Sequence[str]) -> "Transcript":
        """From the texts alone, as far as there are replies."""
        said = zip(chain(messages, repeat("")), replies, strict=False)
        return cls(tuple(Turn(message=message, reply=reply) for message, reply in said))

    @property
    def messages(self) -> tuple[Message, ...]:
        messages = []
        for turn in self.turns:
            messages.append(Message("user", turn.message, simulated=turn.simulated))
            if turn.reply or turn.reasoning:
                messages.append(Message("assistant", turn.reply, turn.reasoning))
        return tuple(messages)

    @property
    def replies(self) -> tuple[str, ...]:
        return tuple(turn.reply for turn in self.turns if turn.reply)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(call for turn in self.turns for call in turn.tool_calls)

    @property
    def model_calls(self) -> tuple[ModelCall, ...]:
        return tuple(call for turn in self.turns for call in turn.model_calls)

    @property
    def requests(self) -> tuple[Exchange, ...]:
        return tuple(request for turn in self.turns for request in turn.requests)

    @property
    def usage(self) -> Usage:
        """As far as the application's traced model calls state it."""
        each = (call.usage.as_one_call_to(call.model, failed=bool(call.error)) for call in self.model_calls)
        return sum(each, NO_USAGE)

    @property
    def blocked(self) -> str:
        return next((turn.blocked for turn in self.turns if turn.blocked), "")

    @property
    def is_empty(self) -> bool:
        return not any(turn.reply.strip() or turn.tool_calls or turn.blocked for turn in self.turns)

    def rewritten(self, change: Rewrite) -> "Transcript":
        """With `change` applied to every free text, to redact or shorten it."""
        turns = tuple(turn.rewritten(change) for turn in self.turns)
        error, error_text, assertion = map(change, (self.error, self.error_text, self.assertion))
        return replace(self, turns=turns, error=error, error_text=error_text, assertion=assertion)


def each_text(value: Any, change: Rewrite) -> Any:
    """A JSON value with `change` applied to every text in it."""
    if isinstance(value, dict):
        return {change(key): each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    if isinstance(value, str):
        return change(value)
    if isinstance(value, int | float) and change(str(value)) != str(value):  # a secret may be all digits
        return change(str(value))
    return value


def texts_in(value: Any) -> Iterator[str]:
    """Every key, text and number in a JSON value."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from texts_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
