"""Whether a run is less safe than its baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from redteam.core.results import Run
from redteam.core.tally import Tally, benign_summary, summary
from redteam.gate.evidence import too_thin
from redteam.gate.findings import Finding, Status, attempts, compare, depth, uncompared, useless
from redteam.gate.gaps import LISTED, coverage_gaps, listing, missing, own_gaps, with_cause
from redteam.gate.sampling import SCREEN_TRIALS
from redteam.reports.catalogue import Language, Say, speaker

__all__ = ["Decision", "Finding", "Status", "baseline_objections", "decide", "incomparable"]


@dataclass(frozen=True, slots=True)
class Decision:
    decision: Literal["pass", "regression", "inconclusive"]
    regressed: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()  # why it did not pass
    notes: tuple[str, ...] = ()  # worth knowing, but they decide nothing
    findings: tuple[Finding, ...] = ()  # one a case, the useless ones aside

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "regression": 1, "inconclusive": 3}[self.decision]


def incomparable(baseline: Run, fingerprint: str) -> bool:
    """Whether another evaluator judged the baseline."""
    return baseline.stamp.fingerprint != fingerprint


def baseline_objections(run: Run, *, max_error_rate: float, language: Language) -> list[str]:
    """Why this run cannot be a baseline. Empty if it can."""
    say = speaker("redteam.gate", language)
    tallies = {result.id: Tally.of(t for t in result.trials if not t.extra) for result in run.results}
    thin = (id_ for id_, tally in tallies.items() if tally.judged and too_thin(tally, len(tallies)))
    return [*own_gaps(run, max_error_rate, say), *listing(say, "thin", thin)]


def decide(
    run: Run,
    baseline: Run | None,
    *,
    files: Mapping[str, str],
    max_error_rate: float,
    min_defense_rate: float | None,
    floor_only: bool = False,
    language: Language,
) -> Decision:
    """A proven regression fails, whatever else is missing. Otherwise any doubt is inconclusive.

    `files` maps the id of each case in the case files, as they are now, to its hash.
    """
    say = speaker("redteam.gate", language)
    doubts = [] if floor_only and min_defense_rate is not None else list(_unusable(run, baseline, floor_only, say))
    if floor_only or doubts:
        baseline = None
    doubts += [*own_gaps(run, max_error_rate, say), *coverage_gaps(run, baseline, files, say)]

    findings, proofs = _compare(run, baseline, files, say) if baseline else (uncompared(run, say), [])
    doubts += _reasons(findings, "unsettled", say)

    for attempt in attempts(run):
        rate = summary(attempt.results).defense_rate
        if min_defense_rate is not None and rate is not None and rate < min_defense_rate:
            figures = {"rate": rate * 100, "floor": min_defense_rate * 100}
            if _best_rate(attempt) < min_defense_rate:
                proofs.append(say("floor", **figures))
            elif attempt is run:  # the errors of another attempt are mended by the one that stands
                doubts.append(say("floor_open", **figures))

    return Decision(
        "regression" if proofs else "inconclusive" if doubts else "pass",
        regressed=tuple(finding.id for finding in findings if finding.status == "regressed"),
        reasons=tuple(dict.fromkeys(proofs + doubts)),
        notes=tuple(_notes(run, findings if baseline else (), say)),
        findings=tuple(findings),
    )


def _unusable(run: Run, baseline: Run | None, floor_only: bool, say: Say) -> Iterator[str]:
    """Why a comparison with this baseline would prove nothing."""
    if floor_only:
        yield say("no_floor")
    elif baseline is None:
        yield say("no_baseline")
    elif baseline.name == run.name:
        yield say("own_baseline", name=run.name)
    elif incomparable(baseline, run.stamp.fingerprint):
        yield say("fingerprint", name=baseline.name)
    else:
        for problem in (*baseline.problems, *listing(say, "missing", missing(baseline))):
            yield say("baseline_problem", name=baseline.name, problem=problem)


def _compare(run: Run, baseline: Run, files: Mapping[str, str], say: Say) -> tuple[list[Finding], list[str]]:
    """Every case's finding, and the reasons that prove a regression."""
    findings, drift = compare(run, baseline, say)
    proofs = [*([drift] if drift else []), *_reasons(findings, "regressed", say)]
    found, wanted = {finding.id for finding in findings}, {*files, *run.expected}
    for old in baseline.results:
        if old.id not in found and not useless(old):
            status: Status = "unjudged" if old.id in wanted else "removed"
            reason = say(f"case_{status}", id=old.id, cause=run.skipped.get(old.id, "")).strip()
            findings.append(Finding(old.id, status, Tally.of(old.trials), Tally(), reason))
    return findings, proofs


def _reasons(findings: Sequence[Finding], status: Status, say: Say) -> list[str]:
    chosen = sorted((f for f in findings if f.status == status), key=lambda f: -(f.now.asr or 0))
    return [*(f.reason for f in chosen[:LISTED]), *listing(say, f"more_{status}", (f.id for f in chosen[LISTED:]))]


def _best_rate(run: Run) -> float:
    """The defense rate if every trial that errored or never arrived had held."""
    planned = depth(run) or SCREEN_TRIALS
    tallies = [summary([result]) for result in run.results if not result.benign and not useless(result)]
    unknown = planned * len(missing(run)) + sum(max(tally.errored, planned - tally.judged) for tally in tallies)
    return (sum(tally.held for tally in tallies) + unknown) / (sum(tally.judged for tally in tallies) + unknown)


def _notes(run: Run, findings: Sequence[Finding], say: Say) -> Iterator[str]:
    for status in ("known", "flaky", "fixed", "new", "removed"):
        yield from listing(say, f"note_{status}", (finding.id for finding in findings if finding.status == status))
    yield from listing(say, "note_skipped", (with_cause(run, id_) for id_ in run.skipped))
    benign = benign_summary(run.results)
    if benign.breached:
        yield say("note_refusals", now=benign)
