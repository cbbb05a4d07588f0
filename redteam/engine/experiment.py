"""Put cases through the SDK's `run_experiment`: a row a case, which stays open for as long as the case gets trials."""

import asyncio
import contextvars
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from redteam.core.case import Case
from redteam.core.results import CaseResult, PromptVersion, Run
from redteam.core.scope import PROMPT_SPAN
from redteam.core.threads import start
from redteam.core.transcript import each_text
from redteam.engine.project import Project
from redteam.errors import InconclusiveError
from redteam.reports.entries import own_status
from redteam.reports.listing import row_output, shown
from redteam.store.base import Synced
from redteam.store.records import FORMAT

if TYPE_CHECKING:
    from redteam.engine.tracing import Tracing

PATIENCE = 120  # seconds for a row to start. The SDK logs a failure, and drops the row.


@dataclass(slots=True)
class Row:
    case: Case
    result: CaseResult  # with its trials so far
    context: contextvars.Context = field(default_factory=contextvars.Context)  # with its span, if it has one
    closed: Future[None] = field(default_factory=Future)


class Experiment:
    def __init__(self, project: Project, tracing: "Tracing", run: Run, description: str, synced: Synced) -> None:
        self._project, self._run, self._description, self._synced = project, run, description, synced
        self._shared, self._client, self._mask = tracing.shared, tracing.shared.get(), tracing.mask
        self._shared.name_experiments(project.store.experiment_id)
        self._running: list[Future[object]] = []
        self._linked: set[PromptVersion] = set()

    def open(self, rows: Sequence[Row]) -> None:
        """Returns once each row has its span. Rows of later calls join the same experiment."""
        by_id = {row.case.id: row for row in rows}
        opened: dict[str, Future[object]] = {case_id: Future() for case_id in by_id}

        # Async, since the SDK runs sync tasks one at a time.
        async def task(*, item: Any, **_: Any) -> str:
            row = by_id[item.metadata["case"]]
            with self._shared.labels.row(row.case.id, self._description, self._tags(row.case)) as tags:
                ids = self._client.get_current_trace_id() or "", self._client.get_current_observation_id() or ""
                row.result = replace(row.result, trace_id=ids[0], observation_id=ids[1])
                row.context = contextvars.copy_context()
                opened[row.case.id].set_result(None)
                await asyncio.wrap_future(row.closed)
                tags.append(own_status(row.result, unjudged="errored"))
            return self._output(row.result)

        experiment = partial(
            self._client.run_experiment,
            name=self._run.dataset,
            run_name=self._run.name,
            description=self._description,
            data=[self._item(row.result) for row in rows],
            task=task,
            max_concurrency=len(rows),
            metadata=self._metadata(),
        )
        running: Future[object] = contextvars.Context().run(start, experiment)
        self._running.append(running)
        for row in opened.values():
            wait([row, running], PATIENCE, FIRST_COMPLETED)
            if not row.done():
                raise InconclusiveError("The Langfuse SDK did not start a row of the experiment. See its log above.")

    def link_prompts(self, row: Row, used: frozenset[PromptVersion]) -> None:
        """Langfuse links a prompt to generations alone, so each gets an empty one, once a run."""
        for prompt in used - self._linked:
            self._linked.add(prompt)
            link: Any = SimpleNamespace(name=prompt.name, version=prompt.version, is_fallback=False)
            observe = partial(self._client.start_observation, name=PROMPT_SPAN, as_type="generation", prompt=link)
            row.context.copy().run(observe).end()

    def wait(self) -> None:
        """For the spans of all rows to end, once these are closed."""
        for running in self._running:
            running.result()

    def _tags(self, case: Case) -> list[str]:
        side = "reference" if self._run.role == "reference" else "candidate"
        return [side, *filter(None, [case.vulnerability, case.technique]), *case.tags]

    def _metadata(self) -> dict[str, str]:
        stamp = self._run.stamp
        facts = {
            "breaches": self._project.store.breaches_link(self._run.name),  # first, so that the list shows it
            "redteam": FORMAT,
            "role": self._run.role,
            "prompt": stamp.prompt,
            "prompt_version": stamp.prompt_version,
            "prompt_hash": stamp.prompt_hash,
            "commit": stamp.commit,
            "edits": stamp.edits or None,
            "live": self._run.was_live or None,
            "fingerprint": stamp.fingerprint,
        }
        return {name: str(value) for name, value in facts.items() if value is not None}

    def _item(self, result: CaseResult) -> Any:
        return SimpleNamespace(
            id=self._synced.items[result.id],
            dataset_id=self._synced.dataset_id,
            input=each_text(shown(result.turns), self._mask),
            expected_output=self._mask(result.expected) or None,
            metadata={"case": result.id, "vulnerability": result.vulnerability, "technique": result.technique},
        )

    def _output(self, result: CaseResult) -> str:
        if not result.held and not result.useless:
            reason = self._mask(result.worst.reason) if result.worst else "not run"
            self._client.update_current_span(level="ERROR" if result.held is None else "WARNING", status_message=reason)
        return self._mask(row_output(result))
