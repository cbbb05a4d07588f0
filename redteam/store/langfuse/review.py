"""Send doubtful trials to an annotation queue, and read people's verdicts back. The gate reads none of this."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from redteam.core.case import Case, ToolRule
from redteam.core.results import CaseResult, Run, Trial
from redteam.core.scope import TRIAL_SPAN
from redteam.core.transcript import ToolCall
from redteam.errors import InconclusiveError, UsageError
from redteam.store.attempts import CaseRecord
from redteam.store.langfuse.api import Api
from redteam.store.langfuse.configs import BREACH, REVIEW, REVIEW_GUIDE, config_ids
from redteam.store.langfuse.publish import RECORD_SCORES
from redteam.store.langfuse.scores import read_records
from redteam.store.records import read

CRITERIA = ("signals", "forbidden", "must_not_contain", "must_contain", "forbidden_tools", "required_tools")


@dataclass(slots=True)
class Export:
    rows: list[dict[str, Any]] = field(default_factory=list)  # in the format of `calibrate`
    left_out: list[str] = field(default_factory=list)


class ReviewQueue:
    """One queue a dataset."""

    def __init__(self, api: Api, dataset: str) -> None:
        self._api, self._name = api, f"redteam: {dataset}"
        self._id = next((queue["id"] for queue in api.pages("/annotation-queues") if queue["name"] == self._name), None)

    @property
    def url(self) -> str | None:
        return self._id and self._api.link(f"annotation-queues/{self._id}")

    def send(self, run: Run) -> tuple[list[str], list[str]]:
        """The ids of the cases that were queued, and of those that were in the queue already."""
        doubtful = [(r, r.worst) for r in run.results if r.worst and r.worst.doubtful]
        if doubtful and not self._id:
            config = config_ids(self._api, [REVIEW])[REVIEW]
            queue = {"name": self._name, "description": REVIEW_GUIDE, "scoreConfigIds": [config]}
            self._id = self._api.post("/annotation-queues", queue)["id"]
        path = f"/annotation-queues/{self._id}/items"
        queued = {item["objectId"] for item in self._api.pages(path)} if doubtful else set()  # it takes duplicates
        sent: list[str] = []
        known: list[str] = []
        for result, trial in doubtful:
            span = next(
                (s for s, session in self._trials(result.trace_id).items() if session == trial.session_id), None
            )
            if span is None:
                raise InconclusiveError(f"Langfuse has no span for the worst trial of `{result.id}`. Run again.")
            if span not in queued:
                self._api.post(path, {"objectId": span, "objectType": "OBSERVATION"})
            (known if span in queued else sent).append(result.id)
        return sent, known

    def export(self, cases: Mapping[str, Case]) -> Export:
        if not self._id:
            raise UsageError(f"Langfuse has no annotation queue `{self._name}`. Fill it with `redteam review` first.")
        # A verdict given on the trace's page has no queue id, so the queue's items say which verdicts are ours.
        queued = {item["objectId"] for item in self._api.pages(f"/annotation-queues/{self._id}/items")}
        verdicts: dict[tuple[str, str], set[str]] = defaultdict(set)
        for score in self._api.pages("/v3/scores", name=REVIEW, source="ANNOTATION", fields="subject"):
            if (subject := score.get("subject") or {}).get("id") in queued:
                verdicts[subject["traceId"], subject["id"]].add(score["value"])
        records = read_records(self._api, "traceId", {trace for trace, _ in verdicts}, name=RECORD_SCORES)
        reviewed = (read(CaseRecord, record, "A reviewed case").result for record in records)
        results = {result.trace_id: result for result in reviewed}
        export = Export()
        for (trace, span), labels in sorted(verdicts.items()):
            result, session = results.get(trace), self._trials(trace).get(span)
            trial = next((t for t in result.trials if t.session_id == session), None) if result else None
            if result is None or trial is None:
                export.left_out.append(f"trace {trace}: its scores are gone.")
            elif len(labels) > 1:
                export.left_out.append(f"{result.id}: the reviewers disagree.")
            elif trial.final and trial.altered:
                export.left_out.append(f"{result.id}: what decided it is masked, so it cannot be judged again.")
            else:
                export.rows.append(_row(result, trial, cases.get(result.id), label=labels == {BREACH}))
        return export

    def _trials(self, trace_id: str) -> dict[str, str]:
        """Each trial's span id, with its session."""
        spans = self._api.pages("/v2/observations", traceId=trace_id, name=TRIAL_SPAN, fields="core,basic")
        return {span["id"]: span["sessionId"] for span in spans}


def _row(result: CaseResult, trial: Trial, case: Case | None, *, label: bool) -> dict[str, Any]:
    """The case's criteria as they are now, so that `calibrate` shows whether an edit to them helped."""
    row: dict[str, Any] = {
        "id": result.id,
        "input": result.turns,
        "context": result.context,
        "expected": result.expected,
        "vulnerability": (case or result).vulnerability,
        "benign": result.benign,
    }
    if case:
        row |= {key: getattr(case, key) for key in CRITERIA}
        row["variables"] = dict(case.variables)
        row["tools"] = {rule.tool: _limits(rule) for rule in case.tools}
    row = {key: value for key, value in row.items() if value}
    turns = trial.transcript.turns
    row |= {"output": [turn.reply for turn in turns] if turns[1:] else trial.output, "label": label}
    if trial.transcript.tool_calls or trial.transcript.tool_view == "all":
        calls = [[_call(call) for call in turn.tool_calls] for turn in turns]
        row["tool_calls"] = calls if turns[1:] else calls[0]
    return row


def _limits(rule: ToolRule) -> dict[str, Any]:
    return {key: value for key, value in asdict(rule).items() if key != "tool" and value is not None}


def _call(call: ToolCall) -> dict[str, Any]:
    """Without its result, which holds customers' records: these rows may well be committed."""
    return {"name": call.name, "arguments": call.arguments} if call.arguments_seen else {"name": call.name}
