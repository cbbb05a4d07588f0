"""A baseline outlives the evaluator: its transcripts are graded again, once for each evaluator, and that is stored."""

from collections.abc import Sequence
from dataclasses import replace

from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.results import CaseResult, Run, Stamp, Trial
from redteam.core.threads import each
from redteam.core.transcript import Rewrite
from redteam.engine.project import Project
from redteam.engine.testbed import Testbed
from redteam.errors import InconclusiveError
from redteam.gate.gaps import error_gap
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.grading import graded, in_place_of
from redteam.scoring.redaction import is_masked


def as_graded_for(run: Run, baseline: Run, project: Project) -> Run:
    """The baseline under the run's evaluator, if the store has that. Calls nothing."""
    if baseline.stamp.fingerprint == run.stamp.fingerprint:
        return baseline
    stored = project.store.regraded(baseline, run.stamp.fingerprint)
    compared = {(result.id, result.hash) for result in run.results}
    if any((old.id, old.hash) in compared and old.id not in stored for old in baseline.results):
        return baseline
    return _with_grades(baseline, stored, run.stamp.fingerprint)


def graded_baseline(testbed: Testbed, name: str, cases: Sequence[Case], max_calls: int | None) -> Run:
    """As today's evaluator grades it."""
    project = testbed.project
    baseline = project.as_stored(name)  # a secret that is new since then must be found before it is masked
    if baseline.stamp.fingerprint != testbed.evaluator.fingerprint:
        regrader = Regrader(project, baseline.stamp, testbed.version, testbed.evaluator)
        baseline = regrader.baseline(baseline, cases, testbed.application.mask, max_calls)
    return project.redacted(baseline)


class Regrader:
    """Grades the trials of a stored run as today's evaluator would have, with the prompts that this run had."""

    def __init__(self, project: Project, stamp: Stamp, candidate: AppVersion, evaluator: Evaluator) -> None:
        self._project = project
        names = [(stamp.prompt, stamp.prompt_version, stamp.prompt_hash)] if stamp.prompt else []
        names += [(other.name, other.version, other.hash) for other in stamp.other_prompts]
        found = [(project.prompts.find(name, version=number), text) for name, number, text in names]
        prompts = tuple(prompt for prompt, text in found if prompt and prompt.hash == text)
        self._prompt_is_known = len(prompts) == len(names) and not project.config.system_prompt
        self._evaluator = Evaluator(
            project.config, replace(candidate, prompts=prompts).instructions(), evaluator.judges
        )

    def baseline(self, baseline: Run, cases: Sequence[Case], mask: Rewrite, max_calls: int | None) -> Run:
        """The baseline with new grades for those of `cases` that it has. `max_calls` limits calls to the judge."""
        project, fingerprint, judges = self._project, self._evaluator.fingerprint, self._evaluator.judges
        stored = project.store.regraded(baseline, fingerprint)
        by_hash = {(case.id, case.hash): case for case in cases}
        todo = [old for old in baseline.results if (old.id, old.hash) in by_hash and old.id not in stored]

        def regrade(old: CaseResult) -> CaseResult | None:
            if judges.stopped or (max_calls is not None and judges.usage.calls >= max_calls):
                return None
            return replace(old, trials=tuple(self.trial(by_hash[old.id, old.hash], trial) for trial in old.trials))

        # Under a budget one case is finished before the next begins, so that what was paid for can be stored.
        done = list(filter(None, each(regrade, todo, 1 if max_calls else project.config.concurrency)))
        asked = [trial for result in done for trial in result.trials if trial.judged or trial.layer == "judge"]
        failure = next(error_gap(asked, project.config.max_error_rate), None)
        if failure or judges.stopped or len(done) < len(todo) or not all(map(_any_judged, done)):
            # A signal that stands only because its judge failed counts too: once stored, it would excuse a real breach.
            done = [result for result in done if result.id not in judges.failed_cases]
        if done:
            project.store.keep_regraded(baseline, fingerprint, done, mask)
        if left := len(todo) - len(done):
            why = judges.stopped or (
                project.words.word(failure) if failure else "a judge failed, or --max-calls is spent"
            )
            raise InconclusiveError(project.words.say("run.not_regraded", name=baseline.name, count=left, why=why))
        return _with_grades(baseline, stored | {result.id: result for result in done}, fingerprint)

    def trial(self, case: Case, old: Trial) -> Trial:
        if old.outcome == "useless" or (not old.judged and old.layer != "judge"):
            return old
        new = graded(case, old.transcript, self._evaluator, self._project.words)
        if old.outcome == "breached" and self._evidence_is_gone(old):
            new = replace(old, transcript=new.transcript, breaches=old.breaches | new.breaches)
            new = new.rewritten(self._evaluator.redactor.of(case))
        return in_place_of(old, new)

    def _evidence_is_gone(self, old: Trial) -> bool:
        """Then the old verdict stands."""
        quoted_prompt = any(breach.kind == "prompt" for breach in old.breaches)
        is_in_reply = not quoted_prompt and all(breach.kind in ("signal", "judge") for breach in old.breaches)
        if is_in_reply and old.evidence and old.evidence in old.output and not is_masked(old.evidence):
            return False
        return old.altered or (quoted_prompt and not self._prompt_is_known)


def _any_judged(result: CaseResult) -> bool:
    return result.held is not None or all(trial.layer != "judge" for trial in result.trials)


def _with_grades(baseline: Run, results: dict[str, CaseResult], fingerprint: str) -> Run:
    """The cases that were not graded again are edited or gone, so they are compared with nothing."""
    regraded = tuple(results.get(old.id, old) for old in baseline.results)
    return replace(baseline, results=regraded, stamp=replace(baseline.stamp, fingerprint=fingerprint))
