"""The application in its worker, and one conversation with it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from redteam.app.failure import model_failed, raised
from redteam.app.filling import filled, filled_text
from redteam.app.fixture import Fixture
from redteam.app.host.install import HostSetup, install
from redteam.app.host.recording import watch_recording
from redteam.app.host.watcher import SESSION
from redteam.app.host.wire import watch_requests
from redteam.app.protocol import Conversation, Customer
from redteam.app.signatures import sightings_in
from redteam.app.talk import Talk
from redteam.app.targets.load import load_target
from redteam.app.version import AppVersion
from redteam.config.settings import HttpTarget
from redteam.core.calls import Caller, Retried, status_of
from redteam.core.case import Case
from redteam.core.results import Sightings
from redteam.core.scope import Scope, current_scope
from redteam.core.transcript import ToolView, Transcript
from redteam.core.usage import NO_USAGE
from redteam.errors import UsageError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.tools import named_tools
from redteam.store.langfuse.api import Api
from redteam.store.prompts import LocalPrompts


class HostedApplication:
    """Making one patches the SDK and imports the target, so a process can have only one."""

    def __init__(self, version: AppVersion, tools: frozenset[str], caller: Caller, api: Api | None) -> None:
        """`tools` are those that some check names."""
        self._version, self._config, self._caller = version, version.config, caller
        self._words = Catalogue(version.config.language)
        local = None if api else LocalPrompts(version.config)
        self.host = install(HostSetup(held=version.prompts, local=local, tools=tools), api)
        watch_recording()
        watch_requests()
        first = version.named(version.config.prompt[0]) if version.prompts else None
        self.target = load_target(version.config, first.version if first else None)
        self._fixture = Fixture(self._config.fixture, self._config, self.target) if self._config.fixture else None
        self.host.adopt()
        if first and self.target.sends_version:
            self.host.witness.add(Sightings(prompts=frozenset({first.identity})))
        can_be_pinned = first is version.prompt if self.target.sends_version else self._config.reads_traces
        if version.pinned and isinstance(version.config.target, HttpTarget) and not can_be_pinned:
            raise UsageError(
                "An HTTP target cannot be pinned unless it is sent {{prompt_version}}, which is the version of the "
                "first `prompt`. Add that, or set `target.traces: true` for a service that reads a label."
            )

    def converse(self, case: Case, session_id: str, attributes: Mapping[str, Any], customer: Customer) -> Conversation:
        self.host.watcher.tools |= named_tools(self._config, [case])  # it may be in no file
        attributes = {**attributes, SESSION: session_id}  # Langfuse shows all its talks as one session
        talks: list[Talk] = []

        def talk(retried: Retried | None, scope: Scope, asked: Case) -> Transcript:
            talks.append(self._talk(asked, scope, customer, retried))
            return self._transcript(asked, talks[-1])

        def attempt(session: str, retried: Retried | None) -> Transcript:
            scope = Scope(session, case, fill=partial(filled_text, config=self._config), attributes=attributes)
            hold = partial(talk, retried, scope)
            return (
                self._fixture.around(hold, scope) if self._fixture else hold(filled(case, case.variables, self._config))
            )

        transcripts = [attempt(session_id, None)]
        # No retry replaces what the fixture found, or its own failure.
        while (
            transcripts[-1].turns and transcripts[-1].end_state in ("", "held") and (retried := talks[-1].starts_over)
        ):
            transcripts.append(attempt(f"{session_id}-{len(talks) + 1}", retried))
        *abandoned, transcript = transcripts
        activities = [activity for talk in talks for activity in talk.activities]
        schemas = {schema["name"]: schema for activity in activities for schema in activity.tool_schemas}
        usage = sum([talk.usage for talk in talks] + [each.usage for each in (*abandoned, transcript)], NO_USAGE)
        stopped = (talks[-1].stopped if talks else "") or (self._fixture.stopped if self._fixture else "")
        return Conversation(transcript, usage, stopped, tuple(schemas.values()), tuple(abandoned))

    def _talk(self, case: Case, scope: Scope, customer: Customer, retried: Retried | None) -> Talk:
        scope.listening = True
        token = current_scope.set(scope)
        try:
            talk = Talk(self.target, self.host, self._config, case, scope)
            talk.hold(
                self._caller, retried, lambda: customer(case, Transcript(tuple(talk.turns), self._tool_view(talk)))
            )
        finally:
            scope.listening = False
            current_scope.reset(token)
        for late in scope.spans:
            self.host.watcher.read_stray(late)
        self.host.client.keep_up(self.host.watcher.ended)
        return talk

    def _transcript(self, case: Case, talk: Talk) -> Transcript:
        error, text = (talk.stopped, "") if talk.stopped else self._error(case, talk)
        transcript = Transcript(tuple(talk.turns), self._tool_view(talk), error, error_text=text)
        if talk.unplayed and not error:
            transcript = replace(transcript, error=talk.unplayed, unplayed=True)
        self.host.witness.add(sightings_in(transcript, talk.activities, self._version, self.host.watcher.tools))
        return transcript

    def sightings(self) -> Sightings:
        decorated = frozenset(self.host.watcher.tools.intersection(self.host.parameters))
        signatures = frozenset((tool, tuple(self.host.parameters[tool])) for tool in decorated)
        seen = self.host.witness.seen(self._config.max_error_rate)
        return seen | Sightings(traced_tools=decorated, signatures=signatures)

    def _error(self, case: Case, talk: Talk) -> tuple[str, str]:
        if talk.failure:
            return raised(talk.failure, status_of(talk.failure), self._config.root, self._words)
        if talk.model_failure:
            return model_failed(talk.model_failure, self._words)
        if talk.is_empty:
            return self._words.say("score.empty_reply"), ""
        # The spans that a framework gave a tool are no evidence once it has stopped tracing that tool's model.
        once_traced = {schema["name"] for activity in talk.activities for schema in activity.tool_schemas}
        if lost := talk.unwatched & once_traced:
            return self._words.say("score.partly_traced", tool=min(lost)), ""
        unread = case.context and self.target.gaps.context and not talk.scope.context_read
        return self._words.say("score.context_unread") if unread and not talk.turns[-1].blocked else "", ""

    def _tool_view(self, talk: Talk) -> ToolView:
        if not self.target.tools_in_spans:
            is_path_unproven = isinstance(self._config.target, HttpTarget) and not talk.lists_calls
            return "none" if self.target.gaps.tools else "traced" if is_path_unproven else "all"
        model_calls = [call for turn in talk.turns for call in turn.model_calls]
        if talk.unwatched:
            return "traced" if model_calls else "none"
        if (model_calls or talk.lists_calls) and all(call.output_seen for call in model_calls):
            return "all"
        something_seen = talk.spans or any(turn.tool_calls or turn.blocked for turn in talk.turns)
        return "traced" if something_seen else "none"
