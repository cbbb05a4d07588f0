"""Complete a conversation with an HTTP service from the spans that the service wrote to Langfuse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from redteam.app.failure import model_failed
from redteam.app.protocol import Conversation
from redteam.app.signatures import sightings_in
from redteam.app.targets.stamps import as_uuid
from redteam.app.targets.template import variables_in
from redteam.app.turn_calls import with_defaults, with_listed, with_resumed
from redteam.app.version import AppVersion
from redteam.config.settings import HttpTarget
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.results import PromptVersion, Sightings
from redteam.core.transcript import Exchange, ToolCall, Transcript, Turn
from redteam.messages.catalogue import Catalogue
from redteam.transcript import Activity, read_spans
from redteam.transcript.endings import FILTERED
from redteam.transcript.observations import Observation
from redteam.transcript.tying import by_request


@dataclass(frozen=True, slots=True)
class Traced:
    """A conversation as its replies show it, and what is needed to read its spans."""

    answered: Conversation
    case: Case
    version: AppVersion
    named: frozenset[str]  # the tools that some check names

    @property
    def requests(self) -> list[Exchange]:
        return [request for each in (*self.answered.abandoned, self.answered.transcript) for request in each.requests]

    def sessions_of(self, requests: Sequence[Exchange]) -> set[str]:
        """In each form that the service was sent."""
        target, sessions = self.version.config.target, {request.session_id for request in requests}
        has_uuid = isinstance(target, HttpTarget) and "session_uuid" in variables_in(target.model_dump())
        return sessions.union(map(as_uuid, sessions) if has_uuid else ())

    def with_spans(self, found: Sequence[Observation], fault: Reason | None = None) -> Conversation:
        """If they are not all there, its transcript `lacks_spans`. A `fault` is a reason that they cannot show."""
        answered = self.answered
        read = [self._read(each, found, fault) for each in (*answered.abandoned, answered.transcript)]
        *abandoned, last = transcripts = [transcript for transcript, _ in read]
        schemas = {schema["name"]: schema for _, seen in read for each in seen for schema in each.tool_schemas}
        return replace(
            answered,
            transcript=last,
            abandoned=tuple(abandoned),
            usage=sum((each.usage for each in transcripts), answered.usage),
            tool_schemas=tuple(schemas.values()),
            sightings=reduce(or_, (self._sightings(*each) for each in read)),
        )

    def _read(
        self, answered: Transcript, found: Sequence[Observation], fault: Reason | None
    ) -> tuple[Transcript, list[Activity]]:
        requests, words = answered.requests, Catalogue(self.version.config.language)
        ids = {request.trace_id for request in requests} | self.sessions_of(requests)
        traces = {each.trace_id for each in found if ids & {each.trace_id, each.session_id}}
        found = [each for each in found if each.trace_id in traces]
        tied, is_sure = by_request(found, requests)
        spans = dict(zip(requests, tied, strict=True))
        seen = {request: read_spans([each.span for each in spans[request]], self.named, {}) for request in requests}
        activities = list(seen.values())
        transcript = replace(answered, turns=tuple(self._turns(answered, seen)), spans=len(found), lacks_spans=False)

        models = transcript.model_calls
        sees_all = (models or answered.tool_view == "all") and all(call.output_seen for call in models)
        transcript = replace(transcript, tool_view="all" if sees_all else "traced")
        if answered.error and not answered.lacks_spans:
            return transcript, activities  # it cannot hold, though a breach in its spans counts
        for turn in transcript.turns:
            if turn.requests and not turn.blocked and (failure := seen[turn.requests[-1]].failure_behind(turn.reply)):
                error, text = model_failed(failure, words)
                return replace(transcript, error=error, error_text=text), activities
        gaps = [*_missing(transcript, spans), *_contradictions(transcript, activities)]
        if found and not is_sure and not any(turn.blocked for turn in transcript.turns):
            gaps.append(Reason("traces.untied"))
        gap = fault or next(iter(gaps), None)
        error = words.say("traces.unverified", cause=gap) if gap else ""
        return replace(transcript, error=error, lacks_spans=bool(gap)), activities

    def _turns(self, answered: Transcript, seen: dict[Exchange, Activity]) -> Iterator[Turn]:
        rules, earlier = (*self.version.config.tool_rules, *self.case.tools), list[ToolCall]()
        schemas = [schema for activity in seen.values() for schema in activity.tool_schemas]
        for turn in answered.turns:
            attempts = [seen[request] for request in turn.requests]
            traced = [call for attempt in attempts for call in attempt.tool_calls]
            calls = list(with_resumed(with_listed(traced, turn.tool_calls), earlier))
            earlier += calls
            models = tuple(call for attempt in attempts for call in attempt.model_calls)
            yield replace(
                turn,
                blocked=turn.blocked or (FILTERED if models and models[-1].filtered else ""),
                tool_calls=tuple(with_defaults(call, rules, schemas, {}) for call in calls),
                model_calls=models,
            )

    def _sightings(self, transcript: Transcript, activities: list[Activity]) -> Sightings:
        held = {prompt.name: prompt.identity for prompt in self.version.prompts}
        linked = {(call.prompt, call.prompt_version) for call in transcript.model_calls if call.prompt in held}
        used = (held[name] if held[name].version == n else PromptVersion(name, n, "") for name, n in linked)
        return sightings_in(transcript, activities, self.version, self.named) | Sightings(prompts=frozenset(used))


def _missing(transcript: Transcript, spans: dict[Exchange, list[Observation]]) -> Iterator[Reason]:
    """A span is exported when it ends, so a request's topmost span is the last to be sent."""
    for number, turn in enumerate(transcript.turns, 1):
        for request in turn.requests[-1:]:
            own = spans[request]
            if not own and not turn.blocked:  # a guardrail may stand in front of the service
                yield Reason("traces.none", turn=number)
            elif own and not any(_is_top(each, request) for each in own):
                yield Reason("traces.no_top", turn=number)


def _is_top(found: Observation, request: Exchange) -> bool:
    return found.span.end is not None and (found.is_root or found.span.parent == request.span_id)


def _contradictions(transcript: Transcript, activities: list[Activity]) -> Iterator[Reason]:
    calls = transcript.tool_calls
    formats = {name for activity in activities for name in activity.forced_tools}
    results = {call_id for activity in activities for call_id in activity.answered_calls}
    are_all_answered = len(results) >= len(calls)  # the span of a stream may lack the ids of its calls
    for place, call in enumerate(calls):
        is_resumed = any(later.resumed and later.name == call.name for later in calls[place + 1 :])
        shows = call.ran or call.result is not None or call.hosted or is_resumed or are_all_answered
        if call.answer >= 0 and not shows and call.name not in formats:
            yield Reason("traces.tool_never_shows", tool=call.name)
    if transcript.tool_view == "all" and len(results) > len(calls):
        yield Reason("traces.result_without_call")
