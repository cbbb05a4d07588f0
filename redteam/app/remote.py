"""Another version of the application, in a worker. Only its conversations happen there; they are judged here."""

import os
from functools import partial
from pathlib import Path
from typing import Any, Self

from opentelemetry import context
from opentelemetry.baggage.propagation import W3CBaggagePropagator
from opentelemetry.propagators.composite import CompositePropagator
from opentelemetry.trace import get_current_span
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from redteam.app.application import Conversation, LocalApplication
from redteam.app.host.exports import mask_exports, masking
from redteam.app.version import AppVersion
from redteam.app.worker import Worker
from redteam.config.load import load_env
from redteam.core.calls import Caller
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.results import Sightings
from redteam.core.transcript import Transcript
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.reports.catalogue import Catalogue
from redteam.scoring.redaction import Redactor
from redteam.store.langfuse.api import connect

PROPAGATOR = CompositePropagator([TraceContextTextMapPropagator(), W3CBaggagePropagator()])
# Attributes of the trial's span that its children need.
INHERITED = ("langfuse.experiment.", "langfuse.environment", "langfuse.trace.")


class RemoteApplication:
    """The worker starts to import the application at once. `wait` says how that went."""

    def __init__(self, version: AppVersion, tools: frozenset[str], caller: Caller) -> None:
        """`caller` has the budget and the pace that all versions share."""
        self._version, self._caller, self._seen = version, caller, Sightings()
        self._worker = Worker(
            cwd=_working_folder(version), prepare=version.checkout.cover if version.checkout else None
        )
        # The worker cannot ask for more of the budget, so with one it makes no retries.
        retries = 0 if caller.has_budget else version.config.retries
        self._loading = self._worker.submit(partial(_load, version, tools, retries), on_main_thread=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()

    def wait(self) -> dict[str, str]:
        """Its environment, once it is imported. Raises a RedteamError if it cannot stand for its version."""
        version, checkout = self._version, self._version.checkout
        try:
            environment = self._loading.result()
        except UsageError as error:
            cause = Reason.quoting(str(error))
        else:
            if not (doubt := checkout and checkout.doubt()):
                return environment
            cause = doubt
        name = checkout.commit[:7] if checkout else f"(version {version.prompt and version.prompt.version})"
        raise InconclusiveError(
            Catalogue(version.config.language).say("run.reference_failed", against=name, cause=cause)
        )

    def converse(self, case: Case, session_id: str) -> Conversation:
        parent: dict[str, str] = {}
        PROPAGATOR.inject(parent)
        own = getattr(get_current_span(), "attributes", None) or {}
        attributes = {key: value for key, value in own.items() if key.startswith(INHERITED)}
        try:
            self._caller.reserve(len(case.turns))
            for _ in case.turns:
                self._caller.keep_pace()
            self.wait()
            conversation, self._seen = self._worker.submit(
                partial(_converse, case, session_id, parent, attributes)
            ).result()
            self.wait()  # it may have read a file of the candidate's meanwhile
        except RedteamError as stop:
            return Conversation(Transcript(error=str(stop)), stopped=str(stop))
        return conversation

    def sightings(self) -> Sightings:
        return self._seen

    def flush(self) -> bool:
        try:
            self._loading.result()
            exported, self._seen = self._worker.submit(_flush).result()
        except RedteamError:
            return False
        return exported


def _working_folder(version: AppVersion) -> Path | None:
    """So that a file that the application opens by a relative path is the reference's too."""
    twin = version.checkout.twin(Path.cwd()) if version.checkout else None
    if twin:
        twin.mkdir(parents=True, exist_ok=True)
    return twin


# The rest runs in the worker.


class _Crashed:
    """A version that fails at import. A change may be the fix, so its trials error and the gate decides."""

    def __init__(self, error: UsageError) -> None:
        self._transcript = Transcript(error=str(error), error_text="\n".join(getattr(error, "__notes__", ())))

    def converse(self, case: Case, session_id: str, attributes: dict[str, Any]) -> Conversation:
        return Conversation(self._transcript)

    def sightings(self) -> Sightings:
        return Sightings()

    def flush(self) -> bool:
        return True


_application: LocalApplication | _Crashed


def _load(version: AppVersion, tools: frozenset[str], retries: int) -> dict[str, str]:
    global _application
    if version.checkout:
        version.checkout.take_over()
        load_env(version.config.root)  # for a variable that the candidate has dropped
    api = connect(version.config.wait)
    redactor = Redactor(version.config)
    redactor.also_mask(version.checkout.secrets if version.checkout else ())
    mask_exports(redactor)
    try:
        _application = LocalApplication(version, tools, Caller("the reference", retries=retries), api)
    except UsageError as error:
        _application = _Crashed(error)
    if version.checkout and isinstance(version.config.target, str):
        version.checkout.require_own(version.config.target.partition(":")[0])
    return dict(os.environ)


def _converse(
    case: Case, session_id: str, parent: dict[str, str], attributes: dict[str, Any]
) -> tuple[Conversation, Sightings]:
    context.attach(PROPAGATOR.extract(parent))
    with masking(case):
        return _application.converse(case, session_id, attributes), _application.sightings()


def _flush() -> tuple[bool, Sightings]:
    return _application.flush(), _application.sightings()
