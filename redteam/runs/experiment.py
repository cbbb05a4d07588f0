"""Put cases through the SDK's `run_experiment`: a row a case, with its trials as child spans."""

import asyncio
import contextvars
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from langfuse import Langfuse

from redteam.core.case import Case
from redteam.core.results import CaseResult, Run
from redteam.core.threads import start
from redteam.runs.trial import shown
from redteam.store.base import Synced
from redteam.store.formats import FORMAT

Row = tuple[Case, CaseResult]  # a case, and its result with no trials yet


class Experiment:
    def __init__(self, client: Langfuse, run: Run, synced: Synced, concurrency: int) -> None:
        self._client, self._run, self._synced, self._concurrency = client, run, synced, concurrency

    def add_rows(self, rows: Sequence[Row], fill: Callable[[Case, CaseResult], CaseResult]) -> None:
        """`fill` runs on a thread of its own, inside the row's span. Rows of later calls join the same experiment."""
        by_id = {case.id: (case, result) for case, result in rows}
        bugs: list[Exception] = []

        # Async, since the SDK runs sync tasks one at a time.
        async def task(*, item: Any, **_: Any) -> str:
            case, result = by_id[(item["metadata"] if isinstance(item, dict) else item.metadata)["case"]]
            try:
                return "" if bugs else self._output(await asyncio.wrap_future(start(partial(fill, case, result))))
            except Exception as bug:  # the SDK would log it and drop the row
                bugs.append(bug)
                raise

        experiment = partial(
            self._client.run_experiment,
            name=self._run.dataset,
            run_name=self._run.name,
            data=[self._item(result) for _, result in rows],
            task=task,
            max_concurrency=self._concurrency,
            metadata=self._metadata(),
        )
        contextvars.Context().run(experiment)  # inside another row's span, all rows would share that trace
        if bugs:
            raise bugs[0]

    def _metadata(self) -> dict[str, str]:
        stamp = self._run.stamp
        facts = {
            "redteam": FORMAT,
            "role": self._run.role,
            "prompt": stamp.prompt,
            "prompt_version": stamp.prompt_version,
            "prompt_hash": stamp.prompt_hash,
            "commit": stamp.commit,
            "fingerprint": stamp.fingerprint,
        }
        return {name: str(value) for name, value in facts.items() if value is not None}

    def _item(self, result: CaseResult) -> Any:
        item = {
            "input": shown(result.turns),
            "expected_output": result.expected or None,
            "metadata": {"case": result.id, "vulnerability": result.vulnerability, "technique": result.technique},
        }
        if not self._synced.dataset_id:
            return item
        return SimpleNamespace(id=self._synced.items[result.id], dataset_id=self._synced.dataset_id, **item)

    def _output(self, result: CaseResult) -> str:
        worst = result.worst
        if worst and worst.judged:
            return worst.output
        reason = worst.reason if worst else "not run"
        self._client.update_current_span(level="DEFAULT" if result.useless else "ERROR", status_message=reason)
        return f"[{reason}]"
