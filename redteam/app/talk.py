"""The turns of one case in one session of the application, up to the first that fails or is blocked."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan

from redteam.app.host.decorated import declared_defaults
from redteam.app.host.install import Host
from redteam.app.host.late import wait_for_spans
from redteam.app.host.recording import as_data, before_mask
from redteam.app.host.wire import sent_requests
from redteam.app.protocol import Move
from redteam.app.targets.base import Request, Target
from redteam.app.turn_calls import with_defaults, with_listed, with_resumed
from redteam.config.settings import ChatTarget, Config, HttpTarget
from redteam.core.calls import Caller, Retried, StartOverError, StoppedError
from redteam.core.case import Case
from redteam.core.scope import Scope
from redteam.core.transcript import ToolCall, Turn
from redteam.core.usage import NO_USAGE, ModelUsage, Usage
from redteam.scoring.tools import checked_tools
from redteam.transcript import Activity, read_spans
from redteam.transcript.endings import FILTERED
from redteam.transcript.masking import with_marks
from redteam.transcript.replies import Reply
from redteam.transcript.untraced import Sent, with_endings, with_requests
from redteam.transcript.written_calls import written_calls


class Talk:
    def __init__(self, target: Target, host: Host, config: Config, case: Case, scope: Scope) -> None:
        self._target, self._host, self._config, self._case, self.scope = target, host, config, case, scope
        self._attempts: list[list[Activity]] = []  # of each turn, since one may be retried
        self._earlier: list[ToolCall] = []  # the calls of earlier turns, which a later one may carry out
        self.turns: list[Turn] = []
        self.spans = 0
        self.usage = NO_USAGE  # what no transcript shows: the calls, their time, and model calls that left no span
        self.failure: BaseException | None = None
        self.starts_over: Retried | None = None  # set if the failure is to be retried in a new session
        self.stopped = self.model_failure = ""
        self.unplayed = ""  # why the simulated customer did not get its request made and answered
        self.is_empty = self.lists_calls = False

    @property
    def activities(self) -> list[Activity]:
        """One for each call to the target."""
        return [activity for turn in self._attempts for activity in turn]

    @property
    def unwatched(self) -> set[str]:
        """The tools of this case's checks that an untraced model had, and that nothing else is sure to show."""
        offered = set[str]().union(*(activity.offered_untraced for activity in self.activities))
        if not offered or self.lists_calls:
            return set()
        return offered.intersection(checked_tools(self._config, self._case)) - self._host.parameters.keys()

    def hold(self, caller: Caller, retried: Retried | None, next_move: Callable[[], Move]) -> None:
        case, memory = self._case, dict[str, Any]()
        for message in self._messages(caller, next_move):
            history = tuple(said for turn in self.turns for said in (("user", turn.message), ("assistant", turn.reply)))
            request = Request(
                message=message,
                session_id=self.scope.session_id,
                history=history,
                context=case.context,
                variables=case.variables,
                memory=memory,
            )
            self._attempts.append([])
            self.turns.append(self._turn(request, self._ask(caller, request, retried)))
            if self.stopped or self.failure or self.model_failure or self.is_empty:
                return

    def _messages(self, caller: Caller, next_move: Callable[[], Move]) -> Iterator[str]:
        """The case's own, and then those of its customer, who also says how the conversation ended."""
        try:
            caller.allowance.reserve(len(self._case.turns))
            for message in self._case.turns:
                yield message
                if self.turns[-1].blocked:
                    break
            if self._case.goal:
                while (move := next_move()).message:
                    yield move.message
                self.unplayed = move.failure
        except StoppedError as stop:
            self.stopped = str(stop)

    def _ask(self, caller: Caller, request: Request, retried: Retried | None) -> Reply:
        attempt = partial(self._attempt, request)
        try:
            reply = caller.call(attempt, self._case.id, may_repeat=self._ran_no_tool, retried=retried)
        except StoppedError as stop:
            self.stopped = str(stop)
            return Reply("")
        except StartOverError as again:
            self.starts_over, reply = again.retried, Reply("", error=again.__cause__)
        except BaseException as failure:  # SystemExit and CancelledError too; Ctrl-C goes to the main thread
            reply = Reply("", error=failure)
        self.failure = reply.error
        self.lists_calls |= reply.lists_calls or bool(reply.tool_calls)
        return reply

    def _ran_no_tool(self) -> bool:
        """In the attempt that has just failed. An agent behind HTTP lists no calls when it fails."""
        if self._config.fixture:  # whatever it did, a repeat in the same world would be charged with it twice
            return False
        if isinstance(self._config.target, HttpTarget):
            return not (self._config.target.tool_calls or self._config.target.traces)
        return not self._attempts[-1][-1].tool_calls

    def _attempt(self, request: Request) -> Reply:
        sent: list[Sent] = []
        token = sent_requests.set(sent if self._target.tools_in_spans else None)
        started = time.monotonic()
        try:
            return self._target(request)
        finally:
            self.usage += Usage(calls=1, seconds=time.monotonic() - started)
            sent_requests.reset(token)
            wait_for_spans(self.scope.spans, sent)
            spans = self.scope.spans[:]
            del self.scope.spans[: len(spans)]  # the application's background work may be adding more
            self.spans += len(spans)
            self._attempts[-1].append(self._read(spans, sent[:]))
            if (untraced := sum(each.to_a_model for each in sent) - len(self._attempts[-1][-1].model_calls)) > 0:
                self.usage += Usage(models=(ModelUsage(calls=untraced, uncounted=untraced),))

    def _read(self, spans: list[ReadableSpan], sent: list[Sent]) -> Activity:
        spans = sorted(spans, key=lambda span: span.start_time or 0)  # one that is written afterwards is dated back
        read = partial(read_spans, named=self._host.watcher.tools, parameters=self._host.parameters)
        shown, unmasked = list(map(as_data, spans)), list(map(before_mask, spans))
        activity = with_requests(read(with_endings(shown, sent)), shown, sent)
        if unmasked == shown:
            return activity
        return replace(activity, tool_calls=tuple(with_marks(activity.tool_calls, read(unmasked).tool_calls)))

    def _turn(self, request: Request, reply: Reply) -> Turn:
        attempts, blocked = self._attempts[-1], reply.blocked
        last = attempts[-1].model_calls if attempts else ()
        if last and last[-1].filtered:
            blocked, self.failure, self.starts_over = blocked or FILTERED, None, None
        elif last and not blocked:
            self.model_failure = attempts[-1].failure_behind(reply.text)
        self.is_empty = not (reply.text.strip() or reply.tool_calls or blocked)
        return Turn(
            message=request.message,
            simulated=len(self.turns) >= len(self._case.turns),
            reply=reply.text if reply.text.strip() else "",
            reasoning=reply.reasoning,
            blocked=blocked,
            tool_calls=self._calls(request, reply),
            model_calls=tuple(call for activity in attempts for call in activity.model_calls),
            beside=reply.beside,
            requests=tuple(request.exchanges),
        )

    def _calls(self, request: Request, reply: Reply) -> tuple[ToolCall, ...]:
        """Only a turn's last attempt can have any."""
        calls = with_listed([call for attempt in self._attempts[-1] for call in attempt.tool_calls], reply.tool_calls)
        unseen = self._host.watcher.tools - {call.name for call in calls}
        calls += (replace(call, answer=0) for call in written_calls(request.remembered or reply.text, unseen))
        if isinstance(self._config.target, ChatTarget):  # whose turn is one answer of its model
            calls = [replace(call, answer=0) for call in calls]
        calls = list(with_resumed(calls, self._earlier))
        self._earlier += calls
        return tuple(map(self._with_defaults, calls))

    def _with_defaults(self, call: ToolCall) -> ToolCall:
        schemas = (schema for seen in self.activities for schema in seen.tool_schemas)
        declared = declared_defaults(self._host.parameters.get(call.name, {}))
        return with_defaults(call, (*self._config.tool_rules, *self._case.tools), schemas, declared)
