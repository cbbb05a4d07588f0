"""The Langfuse client that we share with the application."""

import os
import threading
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import httpx
from langfuse import Langfuse, get_client
from langfuse.span_filter import is_default_export_span
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import NoOpTracer
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from redteam.app.host.labels import RowLabels, is_ours
from redteam.app.host.masks import masked
from redteam.errors import UsageError
from redteam.store.langfuse.api import LONGEST_PAUSE, Api

BACKLOG = 1024  # spans since the last flush, at which new trials wait for the exporter


class SharedClient:
    """The SDK keeps the first client made for a key. That must be the application's, for its `mask` to hold.

    So we make none before the application is imported, and instead amend the settings of whichever is made:
    no sampling, no disabled tracing, and with no Langfuse configured no connection at all.
    """

    def __init__(self, api: Api | None) -> None:
        self._api = api
        self._client: Langfuse | None = None
        self._flushing = threading.Lock()
        self._flushed = 0
        self._processor: SpanProcessor | None = None
        self.lost_spans = False
        self.labels = RowLabels()
        self._settings = _online(api) if api else _offline()
        switch_tracing_on()
        original = Langfuse.__init__

        def init(client: Langfuse, **options: Any) -> None:
            switch_tracing_on()  # again, since the application may have loaded a .env of its own
            original(client, **self._amend(options))
            if self._client and options.get("mask") and not self._client._mask and self._client._resources:
                # An application that makes its client on the first call comes after ours.
                client._mask = self._client._mask = self._client._resources.mask = options["mask"]

        Langfuse.__init__ = init  # type: ignore[method-assign, assignment]

    def get(self) -> Langfuse:
        """The application's, or a new one if it has made none by now."""
        self._client = self._client or get_client()
        return self._client

    def adopt(self) -> TracerProvider:
        client = self.get()
        provider = client._resources and client._resources.tracer_provider
        provider = getattr(provider, "provider", provider)  # Logfire wraps the SDK's
        if not isinstance(provider, TracerProvider) or not client._resources:
            raise UsageError("The application set up an OpenTelemetry provider that records nothing. Use the SDK's.")
        client._resources.tracer.sampler = ALWAYS_ON  # type: ignore[union-attr]
        if self._api:
            client._project_id = self._api.project_id  # if the SDK failed to fetch it, the run would get a random id
            self._watch_exports(provider, self._api.patience)
            provider.add_span_processor(self.labels)
        else:  # only the application's spans are read, which come from objects of its own; ours would only cost time
            client._otel_tracer, client._tracing_enabled = NoOpTracer(), False
        return provider

    def name_experiments(self, experiment_id: Callable[[str], str | None]) -> None:
        """SDK 4 asks the server for each row's experiment id, and in the write mode `dual` gets a random one."""
        if run_items := getattr(self.get().api, "dataset_run_items", None):
            run_items.create = lambda *, run_name, **_: SimpleNamespace(dataset_run_id=experiment_id(run_name))

    @property
    def has_mask(self) -> bool:
        client = self.get()
        return bool(client._mask or (client._resources and client._resources.mask_otel_spans))

    def mask(self, text: str) -> str:
        return masked(self.get(), text)

    def flush(self) -> None:
        if self._processor:
            self.get().flush()

    def keep_up(self, spans_ended: int) -> None:
        """Back-pressure: block while the exporter is behind, since its queue drops spans on overflow."""
        if self._processor and spans_ended - self._flushed > BACKLOG:
            with self._flushing:
                if spans_ended - self._flushed > BACKLOG:
                    self._processor.force_flush()
                    self._flushed = spans_ended

    def _watch_exports(self, provider: TracerProvider, patience: float) -> None:
        """Langfuse's own exporter alone: the application may have others, whose collectors CI cannot reach."""
        from langfuse._client.span_processor import LangfuseSpanProcessor

        processors = provider._active_span_processor._span_processors
        self._processor = processor = next(p for p in processors if isinstance(p, LangfuseSpanProcessor))
        export: Callable[[Sequence[ReadableSpan]], SpanExportResult] = processor.span_exporter.export

        patiently = Retrying(
            retry=retry_if_result(lambda result: result is not SpanExportResult.SUCCESS and not self.lost_spans),
            wait=wait_fixed(LONGEST_PAUSE),
            stop=stop_after_delay(patience),
            retry_error_callback=lambda _: SpanExportResult.FAILURE,
        )

        def export_patiently(spans: Sequence[ReadableSpan]) -> SpanExportResult:
            result = SpanExportResult.FAILURE
            try:
                return (result := patiently(export, spans))
            finally:
                self.lost_spans |= result is not SpanExportResult.SUCCESS  # the processor drops the batch silently

        processor.span_exporter.export = export_patiently

    def _amend(self, options: dict[str, Any]) -> dict[str, Any]:
        if self._api and options.get("public_key") not in (None, "fake", self._api.public_key):
            raise UsageError(
                "The application makes a Langfuse client with another key than LANGFUSE_PUBLIC_KEY, so its spans "
                "would not be part of the trials. Use the same project's keys for both."
            )
        made = self._client and self._client._resources
        if made and options.get("mask_otel_spans") and not made.mask_otel_spans:
            raise UsageError("The application sets `mask_otel_spans` too late to apply. Make its client at import.")
        if self._api and self._api.headers:
            options = {**options, "additional_headers": self._api.headers | (options.get("additional_headers") or {})}
        # The run's last scores wait for its last spans, so few should be left by then.
        options = {**options, "flush_interval": options.get("flush_interval") or 1}
        keep = options.get("should_export_span") or is_default_export_span
        return {**options, "should_export_span": _with_ours(keep), **self._settings}


def switch_tracing_on() -> None:
    for name in ("LANGFUSE_TRACING_ENABLED", "OTEL_SDK_DISABLED", "OTEL_TRACES_SAMPLER"):
        if name in os.environ:
            del os.environ[name]
    # OpenInference takes two or more for each message. Past the default of 128 the first go, the system prompt's too.
    os.environ.setdefault("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "10000")


def _with_ours(keep: Callable[[ReadableSpan], bool]) -> Callable[[ReadableSpan], bool]:
    return lambda span: is_ours(span) or keep(span)


def _online(api: Api) -> dict[str, Any]:
    os.environ["OTEL_BSP_MAX_QUEUE_SIZE"] = "1000000"  # room for all that the trials in flight may still add
    if authority := os.environ.get("SSL_CERT_FILE"):  # the span exporter does not read that variable
        os.environ.setdefault("OTEL_EXPORTER_OTLP_CERTIFICATE", authority)
    return {
        "public_key": api.public_key,
        "secret_key": api.secret_key,
        "base_url": api.base_url,
        "tracing_enabled": True,
        "sample_rate": 1.0,
        "timeout": max(20, int(os.environ.get("LANGFUSE_TIMEOUT") or 0)),  # a batch that times out is dropped
    }


def _offline() -> dict[str, Any]:
    os.environ["LANGFUSE_MEDIA_UPLOAD_ENABLED"] = "false"
    return {
        "public_key": "pk-offline",
        "secret_key": "sk-offline",
        "base_url": "http://127.0.0.1:0",
        "tracing_enabled": True,  # spans are how tool calls are seen
        "sample_rate": 1.0,
        "should_export_span": lambda span: False,
        "span_exporter": _NoExport(),
        "httpx_client": httpx.Client(transport=httpx.MockTransport(_answer_offline)),
    }


def _answer_offline(request: httpx.Request) -> httpx.Response:
    if request.url.path.endswith("/projects"):
        project = {"id": "offline", "name": "offline", "metadata": {}, "organization": {"id": "", "name": ""}}
        return httpx.Response(200, json={"data": [project]})
    if request.method == "POST":  # the application's own scores
        return httpx.Response(200, json={"id": "", "successes": [], "errors": []})
    return httpx.Response(404, json={"message": "There is no Langfuse: its keys are not set."})


class _NoExport(SpanExporter):
    def export(self, spans: object) -> SpanExportResult:
        return SpanExportResult.SUCCESS
