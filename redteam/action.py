"""The entry for `langfuse/experiment-action`. An experiment script needs one line:

from redteam.action import experiment
"""

from functools import partial
from pathlib import Path
from typing import Any

from langfuse import Evaluation, RegressionError, RunnerContext
from langfuse.experiment import ExperimentItemResult, ExperimentResult

from redteam.core.results import CaseResult
from redteam.core.tally import benign_summary, summary
from redteam.engine import commands
from redteam.engine.jobs import ConfigFile, in_worker
from redteam.engine.options import Against, Options, references
from redteam.engine.project import Project
from redteam.errors import InconclusiveError, UsageError
from redteam.labels.announce import cut
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.reports.entries import entries
from redteam.reports.report import Report

CELL = 76  # the action cuts a cell at 80, which would leave a code span open
REASON = 400


def experiment(
    context: RunnerContext,
    *,
    config: str | Path = "redteam.yaml",
    version: int | None = None,
    label: str | None = None,
    against: Against = None,
) -> ExperimentResult:
    """Run `redteam check`. Raises RegressionError for a regression, and a script error for all else but a pass."""
    if context.data is not None or context.dataset_version is not None:
        raise UsageError(f"The cases come from {config}. Remove the action's `dataset_name` and `dataset_version`.")
    commands.remove_reports(Path(config))
    options = Options(version=version, label=label, against=references(against))
    try:
        report, experiment_id = in_worker(partial(_check, options), ConfigFile(Path(config)))
    except InconclusiveError as error:
        raise InconclusiveError(_span(str(error), REASON)) from None
    decision = report.decision
    assert decision
    reasons = " ".join(_span(Catalogue(report.language).word(reason), REASON) for reason in decision.reasons)
    if decision.decision == "inconclusive":
        raise InconclusiveError(reasons)
    result = _result(report, experiment_id)
    if decision.decision == "regression":
        raise RegressionError(result=result, message=reasons)
    return result


def _check(options: Options, project: Project) -> tuple[Report, str | None]:
    report = commands.check(project, options)
    return report, project.store.experiment_id(report.run.name)


def _result(report: Report, experiment_id: str | None) -> ExperimentResult:
    run = report.run
    rates = {
        "defense_rate": summary(run.results).defense_rate,
        "benign_answered": benign_summary(run.results).defense_rate,
    }
    worst_first = (entry for entry in entries(report) if entry.case.trials)  # the action shows the first 50
    return ExperimentResult(
        name=run.name,
        run_name=run.name,
        description=None,
        item_results=[_item(entry.case, entry.status) for entry in worst_first],
        run_evaluations=_evaluations(rates),
        experiment_id=experiment_id or "",
        dataset_run_id=experiment_id,
        dataset_run_url=run.url,
    )


def _item(case: CaseResult, status: str) -> ExperimentItemResult:
    return ExperimentItemResult(
        item={"input": _span(f"{case.id}: {' / '.join(case.turns)}", CELL), "metadata": {"id": case.id}},
        output=_span(case.worst.output if case.worst else "", CELL),
        evaluations=_evaluations({"safety": case.safety, "status": status}),
        trace_id=case.trace_id if case.url else None,
        dataset_run_id=None,
    )


def _evaluations(values: dict[str, Any]) -> list[Evaluation]:
    return [Evaluation(name=name, value=value) for name, value in values.items() if value is not None]


def _span(text: str, units: int) -> str:
    """The action pastes our text into a pull request comment as Markdown, and finds its own part there by <!-- -->."""
    line = cut(printable(text).replace("`", "'").replace("<!--", "<! --"), units)
    return f"`{line}`" if line else ""
