"""Put cases through the SDK's `run_experiment`: a row a case, with its trials as child spans."""

import asyncio
import contextvars
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from redteam.app.host.labels import PROMPT_SPAN
from redteam.core.case import Case
from redteam.core.results import CaseResult, PromptVersion
from redteam.core.threads import start
from redteam.core.transcript import each_text
from redteam.engine.plan import Plan, SidePlan
from redteam.reports.listing import description, outcome_tag, row_output, shown
from redteam.store.formats import FORMAT

Row = tuple[Case, CaseResult]  # a case, and its result with no trials yet
Fill = Callable[[Case, CaseResult], CaseResult]


class Experiment:
    def __init__(self, plan: Plan, own: SidePlan) -> None:
        self._project, self._shared, self._client = plan.testbed.project, plan.testbed.client, plan.testbed.client.get()
        self._run, self._synced = own.attempt.run, plan.synced
        beside = None if own is plan.candidate else plan.candidate.attempt.run.name
        self._description = description(self._run, self._project.words, candidate=beside)
        self._linked: set[PromptVersion] = set()

    def add_rows(self, rows: Sequence[Row], fill: Fill) -> None:
        """`fill` runs on a thread of its own, inside the row's span. Rows of later calls join the same experiment."""
        if self._project.api:
            self._run_experiment(rows, fill)
            return
        waiting = iter(rows)  # with no Langfuse to show the rows, the SDK would only cost time
        threads = min(self._project.config.concurrency, len(rows))
        for thread in [start(lambda: [fill(*row) for row in waiting]) for _ in range(threads)]:
            thread.result()

    def _run_experiment(self, rows: Sequence[Row], fill: Fill) -> None:
        by_id = {case.id: (case, result) for case, result in rows}
        bugs: list[Exception] = []

        # Async, since the SDK runs sync tasks one at a time.
        async def task(*, item: Any, **_: Any) -> str:
            case, result = by_id[item.metadata["case"]]
            if bugs:
                return ""
            try:
                with self._shared.labels.row(case.id, self._description, self._tags(case)) as tags:
                    result = await asyncio.wrap_future(start(partial(fill, case, result)))
                    tags.append(outcome_tag(result))
                return self._output(result)
            except Exception as bug:  # the SDK would log it and drop the row
                bugs.append(bug)
                raise

        experiment = partial(
            self._client.run_experiment,
            name=self._run.dataset,
            run_name=self._run.name,
            description=self._description,
            data=[self._item(result) for _, result in rows],
            task=task,
            max_concurrency=self._project.config.concurrency,
            metadata=self._metadata(),
        )
        contextvars.Context().run(experiment)  # inside another row's span, all rows would share that trace
        if bugs:
            raise bugs[0]

    def link_prompts(self, used: frozenset[PromptVersion]) -> None:
        """Call this in a row. Langfuse links a prompt to generations alone, so each gets an empty one, once a run."""
        for prompt in used - self._linked:
            self._linked.add(prompt)
            link: Any = SimpleNamespace(name=prompt.name, version=prompt.version, is_fallback=False)
            self._client.start_observation(name=PROMPT_SPAN, as_type="generation", prompt=link).end()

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
            "fingerprint": stamp.fingerprint,
        }
        return {name: str(value) for name, value in facts.items() if value is not None}

    def _item(self, result: CaseResult) -> Any:
        return SimpleNamespace(
            id=self._synced.items[result.id],
            dataset_id=self._synced.dataset_id,
            input=each_text(shown(result.turns), self._shared.mask),
            expected_output=self._shared.mask(result.expected) or None,
            metadata={"case": result.id, "vulnerability": result.vulnerability, "technique": result.technique},
        )

    def _output(self, result: CaseResult) -> str:
        if not result.held and not result.useless:
            reason = self._shared.mask(result.worst.reason) if result.worst else "not run"
            self._client.update_current_span(level="ERROR" if result.held is None else "WARNING", status_message=reason)
        return self._shared.mask(row_output(result))
