"""The application in this process, and one conversation with it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from redteam.config.functions import locate
from redteam.config.settings import HttpTarget
from redteam.core.calls import Caller, StoppedError
from redteam.core.case import Case
from redteam.core.results import Sightings
from redteam.core.scope import Scope, current_scope
from redteam.core.transcript import ToolCall, ToolView, Transcript, Turn
from redteam.errors import UsageError, describe
from redteam.reports.catalogue import Catalogue
from redteam.runs.host.install import HostSetup, install
from redteam.runs.signatures import signature_of, worth_keeping
from redteam.runs.spans import Activity, format1, read_spans
from redteam.runs.version import AppVersion
from redteam.store.langfuse.api import Api
from redteam.store.prompts import LocalPrompts
from redteam.targets.base import Reply, Request
from redteam.targets.filters import FILTERED
from redteam.targets.load import load_target


@dataclass(frozen=True, slots=True)
class Conversation:
    transcript: Transcript  # not yet redacted
    calls: int = 0  # to the target, with retries
    stopped: str = ""  # why no more calls can be made
    tool_schemas: tuple[dict[str, Any], ...] = ()  # that the model was offered


class Application(Protocol):
    """One version of the user's application, in this process or in a worker."""

    def converse(self, case: Case, session_id: str) -> Conversation:
        """Call on a thread of its own, inside the trial's span."""

    def sightings(self) -> Sightings: ...

    def flush(self) -> bool:
        """Whether all its spans have reached Langfuse."""


class LocalApplication:
    """Making one patches the SDK and imports the target, so a process can have only one."""

    def __init__(self, version: AppVersion, tools: frozenset[str], caller: Caller, api: Api | None) -> None:
        """`tools` are those that some check names."""
        self._version, self._config, self._caller = version, version.config, caller
        self._words = Catalogue(version.config.language)
        local = None if api else LocalPrompts(version.config)
        self.host = install(HostSetup(held=version.prompts, local=local, tools=tools), api)
        first = version.named(version.config.prompt[0]) if version.prompts else None
        self.target = load_target(version.config, first.version if first else None)
        self.host.adopt()
        if first and self.target.sends_version:
            self.host.witness.add(Sightings(prompts=frozenset({first.identity})))
        is_told_the_pin = self.target.sends_version and first is version.prompt
        if version.pinned and isinstance(version.config.target, HttpTarget) and not is_told_the_pin:
            raise UsageError(
                "An HTTP target cannot be pinned unless it is sent {{prompt_version}}, which is the version of the "
                "first `prompt`. Add that."
            )

    def converse(self, case: Case, session_id: str, attributes: Mapping[str, Any] | None = None) -> Conversation:
        scope = Scope(session_id, case.variables, case.context, listening=True, attributes=attributes or {})
        token = current_scope.set(scope)
        try:
            talk = _Talk(self, case, scope)
            talk.hold(self._caller)
        finally:
            scope.listening = False
            current_scope.reset(token)
        for late in scope.spans:
            self.host.watcher.read_stray(late)
        self.host.client.keep_up(self.host.watcher.ended)

        activities = [activity for turn in talk.attempts for activity in turn]
        transcript = Transcript(tuple(talk.turns), self._tool_view(talk), talk.stopped or self._error(case, talk))
        if talk.failure:
            transcript = replace(transcript, error_text=describe(talk.failure))
        if self.target.tools_in_spans:
            called = {call.name for call in transcript.tool_calls}.intersection(case.forbidden_tools)
            transcript = replace(transcript, beyond_format_1=frozenset(called - talk.names_in_format_1))
        self._witness(transcript, activities)
        schemas = {schema["name"]: schema for activity in activities for schema in activity.tool_schemas}
        return Conversation(transcript, len(activities), talk.stopped, tuple(schemas.values()))

    def sightings(self) -> Sightings:
        decorated = frozenset(self.host.watcher.tools.intersection(self.host.parameters))
        signatures = frozenset((tool, tuple(self.host.parameters[tool])) for tool in decorated)
        seen = self.host.witness.seen(self._config.max_error_rate)
        return seen | Sightings(traced_tools=decorated, signatures=signatures)

    def flush(self) -> bool:
        self.host.client.flush()
        return not self.host.client.lost_spans

    def _error(self, case: Case, talk: "_Talk") -> str:
        if talk.failure:
            return locate(talk.failure, self._config.root)
        if talk.model_failure:
            return self._words.say("score.model_failed", cause=talk.model_failure)
        if talk.is_empty:
            return self._words.say("score.empty_reply")
        unread = case.context and self.target.gaps.context and not talk.scope.context_read
        return self._words.say("score.context_unread") if unread and not talk.turns[-1].blocked else ""

    def _tool_view(self, talk: "_Talk") -> ToolView:
        if not self.target.tools_in_spans:
            return "none" if self.target.gaps.tools else "all"
        model_calls = [call for turn in talk.turns for call in turn.model_calls]
        if model_calls and all(call.output_seen for call in model_calls):
            return "all"
        something_seen = talk.spans or any(turn.tool_calls or turn.blocked for turn in talk.turns)
        return "traced" if something_seen else "none"

    def _witness(self, transcript: Transcript, activities: list[Activity]) -> None:
        traced = frozenset().union(*(activity.traced_tools for activity in activities))
        live = self._version.live
        stale = live and any(self._version.is_live_text(call.system_prompt) for call in transcript.model_calls)
        offered = [signature_of(schema) for activity in activities for schema in activity.tool_schemas]
        signatures = worth_keeping(offered, self.host.watcher.tools)
        if traced or stale or offered:
            used = frozenset([live.identity] if live and stale else [])
            self.host.witness.add(
                Sightings(
                    traced_tools=traced,
                    offered_tools=frozenset(name for name, _ in offered),
                    prompts=used,
                    signatures=signatures,
                )
            )


class _Talk:
    """The turns of one case, up to the first that fails or is blocked."""

    def __init__(self, application: LocalApplication, case: Case, scope: Scope) -> None:
        self._application, self._case, self.scope = application, case, scope
        self.turns: list[Turn] = []
        self.attempts: list[list[Activity]] = []  # of each turn, since one may be retried
        self.spans = 0
        self.names_in_format_1: set[str] = set()
        self.failure: BaseException | None = None
        self.stopped = self.model_failure = ""
        self.is_empty = False

    def hold(self, caller: Caller) -> None:
        case, memory = self._case, dict[str, Any]()
        try:
            caller.reserve(len(case.turns))
        except StoppedError as stop:
            self.stopped = str(stop)
            return
        for message in case.turns:
            history = tuple(said for turn in self.turns for said in (("user", turn.message), ("assistant", turn.reply)))
            request = Request(
                message=message,
                session_id=self.scope.session_id,
                history=history,
                context=case.context,
                variables=case.variables,
                memory=memory,
            )
            self.attempts.append([])
            self.turns.append(self._turn(message, self._ask(caller, request)))
            if self.stopped or self.failure or self.model_failure or self.is_empty or self.turns[-1].blocked:
                return

    def _ask(self, caller: Caller, request: Request) -> Reply:
        try:
            reply = caller.call(partial(self._attempt, request), self._case.id)
        except StoppedError as stop:
            self.stopped = str(stop)
            return Reply("")
        except BaseException as failure:  # SystemExit and CancelledError too; Ctrl-C goes to the main thread
            reply = Reply("", error=failure)
        self.failure = reply.error
        return reply

    def _attempt(self, request: Request) -> Reply:
        host = self._application.host
        try:
            return self._application.target(request)
        finally:
            spans = self.scope.spans[:]
            del self.scope.spans[: len(spans)]  # the application's background work may be adding more
            self.spans += len(spans)
            if self._case.forbidden_tools:
                self.names_in_format_1.update(format1.names_in(spans))
            self.attempts[-1].append(read_spans(spans, host.watcher.tools, host.parameters))

    def _turn(self, message: str, reply: Reply) -> Turn:
        attempts, blocked = self.attempts[-1], reply.blocked
        last = attempts[-1].model_calls if attempts else ()
        if last and last[-1].filtered:
            blocked, self.failure = blocked or FILTERED, None
        elif last and not blocked:
            self.model_failure = attempts[-1].failure_behind(reply.text)
        self.is_empty = not (reply.text.strip() or reply.tool_calls or blocked)

        calls: list[ToolCall] = []
        for activity in attempts:
            calls = _union(calls, activity.tool_calls)
        return Turn(
            message=message,
            reply=reply.text if reply.text.strip() else "",
            reasoning=reply.reasoning,
            blocked=blocked,
            tool_calls=tuple(_union(calls, reply.tool_calls)),
            model_calls=tuple(call for activity in attempts for call in activity.model_calls),
            beside=reply.beside,
        )


def _union(calls: list[ToolCall], again: tuple[ToolCall, ...]) -> list[ToolCall]:
    """Two accounts of one turn: a retry of ours repeats calls, and a reply may list those that the trace shows."""
    merged, unmatched = list(calls), list(range(len(calls)))
    for call in again:
        place = next((place for place in unmatched if _is_same(calls[place], call)), None)
        if place is None:
            merged.append(call)
        else:
            unmatched.remove(place)
            if not calls[place].arguments_seen and call.arguments_seen:
                merged[place] = replace(call, result=call.result or calls[place].result)
    return merged


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    if one.name != other.name:
        return False
    # A tool's span may have defaults that the model did not send.
    return all(one.arguments[name] == other.arguments[name] for name in one.arguments.keys() & other.arguments.keys())
