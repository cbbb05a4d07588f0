"""The commands as functions. Each runs in a fresh process, which leaves the caller's SDK and event loop alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from redteam.core.results import CaseResult
from redteam.core.tally import summary
from redteam.engine import commands
from redteam.engine.jobs import ConfigFile, in_worker
from redteam.engine.options import Against, Options, references
from redteam.engine.project import Project
from redteam.errors import InconclusiveError
from redteam.labels.promote import promote_version
from redteam.messages.catalogue import Catalogue
from redteam.reports.data import as_json
from redteam.reports.report import Report

Target = Callable[..., object] | str
"""A function that can be imported, or module:function."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncResult:
    """Case ids, by what the sync did to them."""

    created: tuple[str, ...]
    updated: tuple[str, ...]
    archived: tuple[str, ...]
    unchanged: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    name: str
    url: str | None
    defense_rate: float | None
    data: dict[str, Any] = field(repr=False)  # all that `--json` gives
    cases: tuple[CaseResult, ...] = field(default=(), repr=False)  # each with its trials and their transcripts


@dataclass(frozen=True, slots=True, kw_only=True)
class GateResult:
    """True only if the gate passed, so that `assert redteam.check()` is a sound test."""

    decision: Literal["pass", "regression", "inconclusive"]
    regressed: tuple[str, ...]
    reasons: tuple[str, ...]
    run: RunResult | None  # None if there was no run to read

    def __bool__(self) -> bool:
        return self.decision == "pass"


@dataclass(frozen=True, slots=True, kw_only=True)
class PromoteResult(GateResult):
    """True only if the version passed, or held the label already."""

    version: int
    moved: bool | None  # None if it is not known whether the label has moved
    against: int | None = None  # the version that it was compared with
    headline: str = ""
    diff: str = ""


def sync(config: str | Path = "redteam.yaml", *, dry_run: bool = False) -> SyncResult:
    """Make the Langfuse dataset match the case files."""
    synced = in_worker(partial(Project.sync, dry_run=dry_run), ConfigFile(Path(config)))
    return SyncResult(
        created=tuple(synced.created),
        updated=tuple(synced.updated),
        archived=tuple(synced.archived),
        unchanged=tuple(synced.unchanged),
    )


def run(
    config: str | Path = "redteam.yaml",
    *,
    version: int | None = None,
    label: str | None = None,
    repeats: int | None = None,
    prompt: str | None = None,
    against: Against = None,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
    max_calls: int | None = None,
    target: Target | None = None,
) -> RunResult:
    """Sync, then run one experiment. Raises InconclusiveError if it did not complete."""
    options = Options(
        version=version,
        label=label,
        prompt=prompt,
        repeats=repeats,
        against=references(against),
        case_ids=_names(cases),
        tags=_names(tags),
        max_calls=max_calls,
    )
    report = in_worker(partial(commands.run, options=options), ConfigFile.of(config, target))
    if report.run.problems:
        raise InconclusiveError(" ".join(map(Catalogue(report.language).word, report.run.problems)))
    return _run_result(report)


def baseline(
    config: str | Path = "redteam.yaml",
    *,
    version: int | None = None,
    label: str | None = None,
    prompt: str | None = None,
    max_calls: int | None = None,
    target: Target | None = None,
) -> RunResult:
    """Run deep, and make that run the reference."""
    options = Options(version=version, label=label, prompt=prompt, max_calls=max_calls, deep=True, compare=False)
    return _run_result(
        in_worker(partial(commands.take_baseline, options=options), ConfigFile.of(config, target)).report
    )


def gate(
    run: RunResult | str | None = None,
    *,
    config: str | Path = "redteam.yaml",
    no_baseline: bool = False,
    against: RunResult | str | None = None,
) -> GateResult:
    """Decide on a run, by default the latest. `against` is a stored run to compare it with."""
    job = partial(commands.gate, name=_name(run), against=_name(against), floor_only=no_baseline)
    return _gate_result(job, ConfigFile(Path(config)))


def check(
    config: str | Path = "redteam.yaml",
    *,
    version: int | None = None,
    label: str | None = None,
    no_baseline: bool = False,
    prompt: str | None = None,
    against: Against = None,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
    max_calls: int | None = None,
    target: Target | None = None,
) -> GateResult:
    """Run, then gate. `against` is a prompt label, a version, git:REVISION or env:FILE, or a list that joins two."""
    commands.remove_reports(Path(config))
    options = Options(
        version=version,
        label=label,
        prompt=prompt,
        compare=not no_baseline,
        against=references(against),
        case_ids=_names(cases),
        tags=_names(tags),
        max_calls=max_calls,
    )
    return _gate_result(partial(commands.check, options=options), ConfigFile.of(config, target))


def promote(
    config: str | Path = "redteam.yaml",
    *,
    version: int,
    to: str | None = None,
    prompt: str | None = None,
    target: Target | None = None,
) -> PromoteResult:
    """Move a label, by default the live one, to a version that is no less safe than its holder."""
    job = partial(promote_version, version=version, to=to, prompt=prompt)
    try:
        verdict = in_worker(job, ConfigFile.of(config, target))
    except InconclusiveError as error:  # the worker may have died at any point
        return PromoteResult(
            decision="inconclusive", regressed=(), reasons=(str(error),), run=None, version=version, moved=None
        )
    report = verdict.report
    return PromoteResult(
        decision=verdict.decision,
        regressed=report.decision.regressed if report and report.decision else (),
        reasons=verdict.reasons,
        run=_run_result(report) if report else None,
        version=version,
        against=verdict.against,
        moved=verdict.moved,
        headline=verdict.headline,
        diff=verdict.diff,
    )


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _name(run: RunResult | str | None) -> str | None:
    return run.name if isinstance(run, RunResult) else run


def _run_result(report: Report) -> RunResult:
    run, data = report.run, as_json(report)
    rate = summary(run.results).defense_rate
    return RunResult(name=run.name, url=run.url, defense_rate=rate, data=data, cases=run.results)


def _gate_result(job: Callable[[Project], Report], config: ConfigFile) -> GateResult:
    try:
        report = in_worker(job, config)
    except InconclusiveError as error:
        return GateResult(decision="inconclusive", regressed=(), reasons=(str(error),), run=None)
    decision = report.decision
    assert decision
    reasons = tuple(map(Catalogue(report.language).word, decision.reasons))
    return GateResult(
        decision=decision.decision, regressed=decision.regressed, reasons=reasons, run=_run_result(report)
    )
