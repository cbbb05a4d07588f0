"""One version of the application, as our own process knows it. It runs in a worker, and we never import it."""

from contextvars import copy_context
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

from redteam.app.checkout import Checkout
from redteam.app.host import process
from redteam.app.host.children import own_environment
from redteam.app.protocol import Conversation, Customer, Loaded, Move, Parent, Remote, State
from redteam.app.targets.base import Gaps
from redteam.app.version import AppVersion
from redteam.app.worker import SERVICE, Worker, take_spare
from redteam.core.calls import Allowance
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.transcript import Transcript
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.redaction import Redactor


class _Home:
    """What the worker can ask of our process."""

    def __init__(self, allowance: Allowance) -> None:
        self.reserve, self.keep_pace = allowance.reserve, allowance.keep_pace
        self.customers: dict[str, Customer] = {}  # by session

    def next_move(self, session_id: str, case: Case, so_far: Transcript) -> Move:
        return self.customers[session_id](case, so_far)


class Application:
    """The worker starts to import the application at once. `loaded` says how that went."""

    def __init__(self, version: AppVersion, tools: frozenset[str], allowance: Allowance, redactor: Redactor) -> None:
        """`tools` are those that some check names. All versions share the `allowance`."""
        self._version, self._redactor, checkout = version, redactor, version.checkout
        self.state = State()  # as of its last answer
        if checkout:
            self._worker = Worker(cwd=_working_folder(checkout), env=version.variables, prepare=checkout.cover)
        elif version.variables:
            self._worker = Worker(env=version.variables)
        else:
            self._worker = take_spare() or Worker()
        self._worker.home = self._home = _Home(allowance)
        if version.config.fixture:
            self._worker.patience = process.LAST_CHANCE + version.config.timeout
            process.before_exit(self._worker.close)  # this process may be a job, which is ended without unwinding
        load = Remote(SERVICE, "load", (version, tools, allowance.is_limited, own_environment()))
        self._loading = self._worker.submit(load, on_main_thread=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    @cached_property
    def loaded(self) -> Loaded:
        """Waits for the import. Raises a RedteamError if the process cannot stand for its version."""
        try:
            loaded: Loaded = self._loading.result()
        except UsageError as error:
            is_reference = self._version.checkout or self._version.variables
            raise self._unsound(Reason.quoting(str(error))) if is_reference else error from None
        self._update(loaded.state)
        self._require_sound()
        return loaded

    @cached_property
    def gaps(self) -> Gaps:
        gaps = replace(self.loaded.gaps, reads_trial=cache(partial(self.call, "reads_trial")))
        if self._version.config.fixture:  # it may set or use any variable, and plant the context. Each trial tells.
            return replace(gaps, context="", needed_variables=frozenset(), takes_other_variables=True)
        return gaps

    def converse(self, case: Case, session_id: str, parent: Parent, customer: Customer | None = None) -> Conversation:
        """The one way to talk to an application. Its spans become children of `parent`. A goal needs a `customer`."""
        if customer:
            context = copy_context()  # so that its calls join the trial's span
            self._home.customers[session_id] = lambda *seen: context.run(customer, *seen)
        try:
            answer: tuple[Conversation, State] = self.call("converse", case, session_id, parent)
            self._update(answer[1])
            self._require_sound()  # it may have read a file of the candidate's meanwhile
        except RedteamError as stop:
            return Conversation(Transcript(error=str(stop)), stopped=str(stop))
        finally:
            self._home.customers.pop(session_id, None)
        return answer[0]

    def mask(self, text: str) -> str:
        """By the application's own rules for what may be sent to Langfuse."""
        try:
            return self.call("mask", text) if text and self.state.has_mask else text
        except RedteamError:
            return "<masked: the application's process has ended>"

    def flush(self) -> bool:
        """Whether all its spans have reached Langfuse."""
        try:
            self._update(self.call("flush"))
        except RedteamError:
            return False
        return not self.state.lost_spans

    def call(self, function: str, *arguments: object) -> Any:
        """A function of the service, in the worker."""
        self.loaded  # noqa: B018, for the wait
        return self._worker.submit(Remote(SERVICE, function, arguments)).result()

    def _update(self, state: State) -> None:
        if state.environment:
            self._redactor.read_keys(state.environment)
        if state.number > self.state.number:  # answers may overtake each other
            self.state = replace(state, environment={})

    def _require_sound(self) -> None:
        if doubt := self._version.checkout and self._version.checkout.doubt():
            raise self._unsound(doubt)
        if undone := self.state.undone_variables:
            raise self._unsound(Reason("deployment.undone", ids=undone))

    def _unsound(self, cause: Reason) -> InconclusiveError:
        version = self._version
        if version.checkout and version.checkout.is_edited:
            return InconclusiveError(Catalogue(version.config.language).say("coverage.copy_failed", cause=cause))
        name = version.checkout.commit[:7] if version.checkout else version.variables_file
        return InconclusiveError(
            Catalogue(version.config.language).say("run.reference_failed", against=name, cause=cause)
        )


def _working_folder(checkout: Checkout) -> Path | None:
    """So that a file that the application opens by a relative path is the reference's too."""
    if twin := checkout.twin(Path.cwd()):
        twin.mkdir(parents=True, exist_ok=True)
    return twin
