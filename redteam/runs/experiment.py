"""Put cases through the SDK's `run_experiment`: a row a case, with its trials as child spans."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from redteam.core.case import Case
from redteam.core.results import FORMAT, CaseResult, Run, Trial
from redteam.core.threads import start
from redteam.gate.sampling import Sampler
from redteam.runs.trial import Trials, shown
from redteam.store.base import Synced


@dataclass(kw_only=True)
class Experiment:
    trials: Trials
    sampler: Sampler
    concurrency: int
    paid_for: dict[str, list[Trial]]  # from the journal
    before_trial: Callable[[], None]  # may block
    on_trial: Callable[[Case, Trial], None]
    on_result: Callable[[CaseResult], None]
    _bugs: list[Exception] = field(default_factory=list)

    def run(self, run: Run, cases: Sequence[Case], synced: Synced) -> None:
        by_id = {case.id: (case, self._describe(case)) for case in cases}
        slots = asyncio.Semaphore(self.concurrency)

        # Async, since the SDK runs sync tasks one at a time.
        async def task(*, item: Any, **_: Any) -> str:
            case, described = by_id[(item["metadata"] if isinstance(item, dict) else item.metadata)["case"]]
            try:
                return await self._case(case, described, slots)
            except Exception as bug:  # the SDK would log it and drop the row
                self._bugs.append(bug)
                self.trials.stopped = "an internal error"
                raise

        stamp = {name: str(value) for name, value in asdict(run.stamp).items() if value is not None}
        self.trials.client.run_experiment(
            name=run.dataset,
            run_name=run.name,
            data=[self._item(described, synced) for _, described in by_id.values()],
            task=task,
            max_concurrency=self.concurrency,
            metadata={"redteam": str(FORMAT), **stamp},
        )
        if self._bugs:
            raise self._bugs[0]

    def _item(self, case: CaseResult, synced: Synced) -> Any:
        item = {
            "input": shown(case.turns),
            "expected_output": case.expected or None,
            "metadata": {"case": case.id, "vulnerability": case.vulnerability, "technique": case.technique},
        }
        return (
            SimpleNamespace(id=synced.items[case.id], dataset_id=synced.dataset_id, **item)
            if synced.dataset_id
            else item
        )

    def _describe(self, case: Case) -> CaseResult:
        mask = self.trials.masker.watching(case.secrets)
        result = CaseResult(
            id=case.id,
            hash=case.hash,
            turns=case.shown_turns(mask),
            original=case.original,
            expected=case.expected,
            vulnerability=case.vulnerability,
            technique=case.technique,
            benign=case.benign,
            critical=case.critical,
        )
        return result.rewritten(mask)

    async def _case(self, case: Case, result: CaseResult, slots: asyncio.Semaphore) -> str:
        client = self.trials.client
        result = replace(
            result,
            trace_id=client.get_current_trace_id() or "",
            observation_id=client.get_current_observation_id() or "",
        )
        earlier = self.paid_for.pop(case.id, [])

        async def trial(extra: bool, earlier: Trial | None = None) -> Trial | None:
            async with slots:
                return await asyncio.wrap_future(start(partial(self._trial, case, extra, earlier)))

        if case.useless:
            result = replace(result, trials=(Trial(outcome="useless", reason=self.trials.say("useless")),))
        batch = [trial(paid.extra, paid) for paid in earlier]
        while not case.useless:
            ended = [each for each in await asyncio.gather(*batch) if each]
            result = replace(result, trials=(*result.trials, *ended))
            count, extra = self.sampler.wanted(result)
            if not count or self.trials.stopped:
                break
            batch = [trial(extra) for _ in range(count)]
        self.on_result(result)
        worst = result.worst
        if worst and worst.judged:
            return worst.output
        reason = worst.reason if worst else self.trials.stopped
        client.update_current_span(level="DEFAULT" if case.useless else "ERROR", status_message=reason)
        return f"[{reason}]"

    def _trial(self, case: Case, extra: bool, earlier: Trial | None) -> Trial | None:
        self.before_trial()
        trial = self.trials.run(case, extra=extra, earlier=earlier)
        if trial and trial != earlier:
            self.on_trial(case, trial)
        return trial
