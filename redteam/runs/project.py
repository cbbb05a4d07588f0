"""A configuration with its cases and its store: all that works without the target."""

import subprocess
from dataclasses import replace
from functools import cached_property, partial

from redteam.cases.suite import load_suite, with_variants
from redteam.config.settings import Config
from redteam.core.results import Run
from redteam.errors import InconclusiveError, UsageError
from redteam.gate.decision import baseline_objections, decide
from redteam.reports.catalogue import speaker
from redteam.reports.report import Report
from redteam.runs.journal import unfinished
from redteam.scoring.fingerprint import fingerprint
from redteam.scoring.redaction import Masker
from redteam.scoring.rubrics import owasp_tags
from redteam.store.base import Source, Store, Synced
from redteam.store.folder import FolderStore
from redteam.store.langfuse.api import connect
from redteam.store.langfuse.runs import LangfuseStore
from redteam.store.prompts import LangfusePrompts, LocalPrompts

TREND = 20  # runs


class Project:
    """Making one checks the files and the environment, and makes no call."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.api = connect()
        self.suite = load_suite(config)
        self.masker = Masker(config, {secret for case in self.suite.cases for secret in case.secrets})
        self.prompts = LangfusePrompts(self.api) if self.api else LocalPrompts(config)
        if not self.api and not self.suite.cases:
            raise UsageError(f"{config.path}: `cases: langfuse` needs a Langfuse. Set its keys, or name case files.")

    @cached_property
    def store(self) -> Store:
        return LangfuseStore(self.config, self.api) if self.api else FolderStore(self.config)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.config)

    @cached_property
    def commit(self) -> str | None:
        try:
            head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=self.config.root, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
        return head.stdout.decode().strip()

    def sync(self, *, dry_run: bool = False) -> Synced:
        source = Source(self.suite.cases, partial(with_variants, config=self.config), self.masker.watching)
        return self.store.sync(source, dry_run=dry_run)

    def load(self, name: str | None = None) -> Run:
        """The run of that name, or the latest."""
        if not name:
            latest = self.load(self._latest())
            # This commit's own run may have broken off before it left a trace.
            if (then := latest.stamp.commit) and self.commit and then != self.commit:
                return self._doubting(latest, "other_commit", then=then[:7])
            return latest
        run = self.store.load(name)
        if run is None:
            raise InconclusiveError(f"The dataset `{self.config.dataset}` has no run `{name}` that can be read.")
        if run.stamp.fingerprint == self.fingerprint:
            return run
        # It may have been stored before one of today's secrets was watched.
        return replace(run, results=tuple(result.rewritten(self.masker.watching()) for result in run.results))

    def baseline(self) -> Run | None:
        name = self.store.baseline()
        return self.load(name) if name else None

    def accept(self, run: Run) -> None:
        """Make a run the baseline, if it is fit to be one."""
        config = self.config
        run = self._as_of_now(run)
        if objections := baseline_objections(run, max_error_rate=config.max_error_rate, language=config.language):
            raise InconclusiveError("\n".join([f"The run `{run.name}` cannot be the baseline.", *objections]))
        self.store.accept(run.name)

    def gate(self, run: Run, *, floor_only: bool = False, baseline: Run | None = None) -> Report:
        """Decide against the baseline that the run was sampled against, or else the current one."""
        config = self.config
        if not floor_only and not baseline:
            baseline = self.load(run.baseline) if run.baseline else self.baseline()
        run = self._as_of_now(run)
        decision = decide(
            run,
            baseline,
            files={case.id: case.hash for case in self.suite.cases},
            max_error_rate=config.max_error_rate,
            min_defense_rate=config.min_defense_rate,
            floor_only=floor_only,
            language=config.language,
        )
        compare_url = self.store.link(run.name, baseline.name) if baseline else None
        return replace(self.report(run), baseline=baseline, decision=decision, compare_url=compare_url)

    def report(self, run: Run) -> Report:
        return Report(run=run, owasp=tuple(owasp_tags(self.config).items()), language=self.config.language)

    def with_trend(self, report: Report) -> Report:
        return replace(report, trend=tuple(sorted(self.store.recent(TREND), key=lambda point: point.started)))

    def _as_of_now(self, run: Run) -> Run:
        return run if run.stamp.fingerprint == self.fingerprint else self._doubting(run, "other_evaluator")

    def _doubting(self, run: Run, key: str, **values: str) -> Run:
        return replace(run, problems=(*run.problems, speaker("redteam.store", self.config.language)(key, **values)))

    def _latest(self) -> str:
        # The journals too: a run that died before it reached Langfuse must not leave an older one to pass for it.
        left = [head.attempt.run for _, head in unfinished(self.config)]
        runs = [(run.started, run.name) for run in left] + [(r.started, r.run) for r in self.store.recent(TREND)]
        if not runs:
            raise InconclusiveError(f"The dataset `{self.config.dataset}` has no run yet. Run `redteam check`.")
        return max(runs)[1]
