"""`install()`: the one door to every patch of the SDK. It holds for the rest of the process."""

from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.metadata import version

from redteam.app.host import children
from redteam.app.host.client import SharedClient
from redteam.app.host.decorated import watch_decorators
from redteam.app.host.exports import mask_exports, redactor_of_exports
from redteam.app.host.pin import pin_prompts
from redteam.app.host.watcher import SpanWatcher
from redteam.app.host.witness import Witness
from redteam.config.connection import usable_proxy
from redteam.errors import UsageError
from redteam.store.langfuse.api import Api, connect
from redteam.store.prompts import LocalPrompts, Prompt

SUPPORTED = "langfuse>=4.18,<6"
# What we need of the SDK beyond its public API.
PRIVATE_IN_MODULES = (
    "langfuse._client.span_processor:LangfuseSpanProcessor.span_exporter",
    "langfuse._client.observe:LangfuseDecorator._sync_observe",
    "langfuse._client.observe:LangfuseDecorator._async_observe",
    "langfuse._client.span:LangfuseObservationWrapper._process_media_and_apply_mask",
    "langfuse._client.attributes:_serialize",
    "langfuse._utils.serializer:EventSerializer.default",
)
PRIVATE_IN_CLIENT = (
    *("_mask", "_otel_tracer", "_tracing_enabled", "_project_id"),
    *("_resources.mask", "_resources.mask_otel_spans", "_resources.tracer", "_resources.tracer_provider"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class HostSetup:
    held: tuple[Prompt, ...]  # the version that the application gets of each, whatever label it asks for
    local: LocalPrompts | None  # serves all others, if there is no Langfuse
    tools: frozenset[str]  # that some check names


class Host:
    def __init__(self, setup: HostSetup, api: Api | None, witness: Witness) -> None:
        for name in PRIVATE_IN_MODULES:
            module, _, path = name.partition(":")
            _require(module, path)
        self.witness = witness
        self.tool_functions: set[str] = set()
        self.parameters = watch_decorators(self.tool_functions)  # of each function under `@observe`, by its span's name
        self.watcher = SpanWatcher(setup.tools, witness)
        self.watcher.watch_every_provider()
        with usable_proxy():
            self.client = SharedClient(api)
        pin_prompts(setup.held, setup.local, witness)

    def adopt(self) -> None:
        """Call this once the application is imported."""
        with usable_proxy():
            client = self.client.get()
        for path in PRIVATE_IN_CLIENT:
            _require(client, path)
        self.watcher.watch(self.client.adopt())


def install(setup: HostSetup, api: Api | None) -> Host:
    """Call this before the application is imported. Python processes that it starts get the same patches."""
    return Host(setup, api, Witness(children.bequeath((setup, redactor_of_exports() if api else None))))


def install_in_child() -> None:
    (setup, redactor), notes = children.inherit()
    if redactor:
        mask_exports(redactor)
    Host(setup, connect() if setup.local is None else None, Witness(notes, in_child=True))


def _require(holder: object, path: str) -> None:
    try:
        reduce(getattr, path.split("."), import_module(holder) if isinstance(holder, str) else holder)
    except (ImportError, AttributeError):
        raise UsageError(
            f"The Langfuse SDK {version('langfuse')} is not supported: it has no `{path}`. "
            f"Upgrade langfuse-redteam, or install an SDK that it was tested with ({SUPPORTED})."
        ) from None
