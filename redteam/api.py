"""The commands as functions. Each runs in a fresh process, which leaves the caller's SDK and event loop alone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from redteam.errors import InconclusiveError, UsageError
from redteam.runs.worker import spawn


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


@dataclass(frozen=True, slots=True, kw_only=True)
class GateResult:
    """True only if the gate passed, so that `assert redteam.check()` is a sound test."""

    decision: Literal["pass", "regression", "inconclusive"]
    regressed: tuple[str, ...]
    reasons: tuple[str, ...]
    run: RunResult | None  # None if there was no run to read

    def __bool__(self) -> bool:
        return self.decision == "pass"


def sync(config: str | Path = "redteam.yaml", *, dry_run: bool = False) -> SyncResult:
    """Make the Langfuse dataset match the case files."""
    data = _completed(config, "sync", *_flags(dry_run=dry_run))
    return SyncResult(**{change: tuple(data[change]) for change in ("created", "updated", "archived", "unchanged")})


def run(
    config: str | Path = "redteam.yaml",
    *,
    version: int | None = None,
    label: str | None = None,
    repeats: int | None = None,
) -> RunResult:
    """Sync, then run one experiment. Raises InconclusiveError if it did not complete."""
    return _run(_completed(config, "run", *_flags(version=version, label=label, repeats=repeats)))


def baseline(config: str | Path = "redteam.yaml", *, version: int | None = None, label: str | None = None) -> RunResult:
    """Run deep, and make that run the reference."""
    return _run(_completed(config, "baseline", *_flags(version=version, label=label)))


def gate(
    run: RunResult | str | None = None, *, config: str | Path = "redteam.yaml", no_baseline: bool = False
) -> GateResult:
    """Decide on a run, by default the latest."""
    name = run.name if isinstance(run, RunResult) else run
    return _gate(config, "gate", *_flags(no_baseline=no_baseline), *(["--", name] if name else []))


def check(
    config: str | Path = "redteam.yaml",
    *,
    version: int | None = None,
    label: str | None = None,
    no_baseline: bool = False,
) -> GateResult:
    """Run, then gate."""
    return _gate(config, "check", *_flags(version=version, label=label, no_baseline=no_baseline))


def _flags(**values: object) -> list[str]:
    given = {
        name.replace("_", "-"): value for name, value in values.items() if value is not None and value is not False
    }
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


def _completed(config: str | Path, *arguments: str) -> dict[str, Any]:
    finished = spawn(Path(config), *arguments)
    if finished.code:
        raise (UsageError if finished.code == 2 else InconclusiveError)(
            finished.error or " ".join(finished.data["problems"])
        )
    return finished.data


def _run(data: dict[str, Any]) -> RunResult:
    return RunResult(name=data["run"], url=data["url"], defense_rate=data["summary"]["defense_rate"], data=data)


def _gate(config: str | Path, *arguments: str) -> GateResult:
    finished = spawn(Path(config), *arguments)
    if finished.code == 2:
        raise UsageError(finished.error)
    if finished.error:
        return GateResult(decision="inconclusive", regressed=(), reasons=(finished.error,), run=None)
    gate = finished.data["gate"]
    return GateResult(
        decision=gate["decision"],
        regressed=tuple(gate["regressed"]),
        reasons=tuple(gate["reasons"]),
        run=_run(finished.data),
    )
