"""A configuration with its cases and its store: all that works without the target."""

from dataclasses import replace
from functools import cached_property, partial

from redteam.app import footprint
from redteam.app.git import Repository
from redteam.cases.suite import load_suite, with_variants
from redteam.config.settings import Config
from redteam.core.doubt import Doubt
from redteam.core.results import Run
from redteam.errors import InconclusiveError, UsageError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.fingerprint import settings_digest
from redteam.scoring.redaction import Redactor
from redteam.store import log
from redteam.store.base import Source, Store, Synced
from redteam.store.folder import FolderStore
from redteam.store.langfuse.api import connect
from redteam.store.langfuse.prices import Prices
from redteam.store.langfuse.prompts import LangfusePrompts
from redteam.store.langfuse.runs import LangfuseStore
from redteam.store.prompts import LocalPrompts

RECENT = 20  # runs


class Project:
    """Making one checks the files and the environment, and makes no call."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.api = connect(config.wait)
        self.suite = load_suite(config)
        self.redactor = Redactor(config, self.suite.cases)
        self.words = Catalogue(config.language)
        self.prices = Prices(self.api)
        self.repository = Repository(config.root)
        self.prompts = LangfusePrompts(self.api) if self.api else LocalPrompts(config)
        if not self.api and not self.suite.cases:
            raise UsageError(f"{config.path}: `cases: langfuse` needs a Langfuse. Set its keys, or name case files.")

    @cached_property
    def store(self) -> Store:
        return LangfuseStore(self.config, self.api) if self.api else FolderStore(self.config)

    def edits(self) -> str:
        """A digest of what is not committed, or "" if there is nothing."""
        return self.repository.edits([self.config.shot], footprint.files(self.config.shot, "written"))

    def sync(self, *, dry_run: bool = False) -> Synced:
        source = Source(self.suite.cases, partial(with_variants, config=self.config), self.redactor.of)
        return self.store.sync(source, dry_run=dry_run)

    def load(self, name: str | None = None) -> Run:
        """The run of that name, or the latest."""
        if not name:
            latest, commit = self.load(self._latest()), self.repository.commit
            # This commit's own run may have broken off before it left a trace.
            if (then := latest.stamp.commit) and commit and then != commit:
                return latest.with_problems(Doubt("run.other_commit", then=then[:7]))
            if log.has_false_start(self.config, since=latest.started):
                return latest.with_problems(Doubt("run.false_start"))
            return latest
        return self.redacted(self.as_stored(name))

    def find(self, name: str) -> Run | None:
        run = self.store.load(name)
        return self.redacted(run) if run else None

    def named(self, name: str) -> Run:
        """By a name that a person typed."""
        if run := self.find(name):
            return run
        raise UsageError(f"The dataset `{self.config.dataset}` has no run `{name}`. `check` prints the run's name.")

    def as_stored(self, name: str) -> Run:
        if run := self.store.load(name):
            return run
        raise InconclusiveError(f"The dataset `{self.config.dataset}` has no run `{name}` that can be read.")

    def redacted(self, run: Run) -> Run:
        """It may have been stored before one of today's secrets was watched."""
        if run.stamp.settings == settings_digest(self.config):
            return run
        results, reruns = (tuple(r.rewritten(self.redactor) for r in some) for some in (run.results, run.reruns))
        return replace(run, results=results, reruns=reruns)

    def _latest(self) -> str:
        runs = [(point.started, point.run) for point in self.store.recent(RECENT)]
        # The logs too: a run that died before it reached Langfuse must not leave an older one to pass for it.
        candidates = (head for head in log.log_heads(self.config) if head.attempt.run.role == "candidate")
        newest = next((head for head in candidates if head.setup.published or not self.api), None)
        if newest and not log.is_closed(newest):
            runs.append((newest.attempt.run.started, newest.attempt.run.name))
        if not runs:
            raise InconclusiveError(f"The dataset `{self.config.dataset}` has no run yet. Run `redteam check`.")
        return max(runs)[1]
