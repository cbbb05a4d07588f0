"""All that is settled before the first trial: the prompt, the application, the cases and the run's identity."""

import secrets
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.results import Run, Stamp
from redteam.errors import UsageError
from redteam.runs.host.client import SharedClient
from redteam.runs.host.pin import Pin
from redteam.runs.journal import Head, Journal, journal_path, unfinished
from redteam.runs.options import Options
from redteam.runs.project import Project
from redteam.scoring.evaluator import Evaluator
from redteam.store.attempts import Attempt, suite_digest
from redteam.store.base import Synced
from redteam.store.prompts import LocalPrompts
from redteam.targets.base import Target
from redteam.targets.http import EndpointTarget
from redteam.targets.load import load_target

SHOWN = 10  # objections


class Application:
    """The target, imported with its prompt pinned, and the evaluator for it. A process can hold only one."""

    def __init__(self, project: Project, options: Options) -> None:
        config = project.config
        if options.pinned and not config.prompt:
            raise UsageError(f"{config.path}: --version and --label need the prompt's name. Add `prompt:`.")
        # Every fault that needs no call is found before the first one.
        _refuse(project.suite.cases, Evaluator(config, None if config.prompt else "").objection)
        if project.api:
            project.api.check()
        label = options.label or config.label
        self.prompt = (
            project.prompts.get(config.prompt, version=options.version, label=label) if config.prompt else None
        )
        self.evaluator = Evaluator(config, self.prompt.instructions if self.prompt else "")
        self.shared = SharedClient(project.api)
        self.pin = Pin(self.prompt, project.prompts if isinstance(project.prompts, LocalPrompts) else None)
        try:
            self.target: Target = load_target(config, self.prompt.version if self.prompt else None)
        finally:
            project.masker.read_keys()  # the application may have loaded a .env of its own
        if isinstance(self.target, EndpointTarget):
            self.pin.fetched = self.target.sends_version
            if options.pinned and not self.target.sends_version:
                raise UsageError("An HTTP target cannot be pinned unless it is sent {{prompt_version}}. Add that.")
        _refuse(project.suite.cases, self.objection)
        self.stamp = Stamp(
            prompt=config.prompt,
            prompt_version=self.prompt.version if self.prompt else None,
            prompt_hash=self.prompt.hash if self.prompt else None,
            commit=project.commit,
            fingerprint=self.evaluator.fingerprint,
        )

    def objection(self, case: Case) -> str | None:
        if case.useless:
            return None
        gap = self.target.gaps.objection(case)
        return f"it {gap}" if gap else self.evaluator.objection(case)


@dataclass(frozen=True, slots=True)
class Plan:
    application: Application
    head: Head
    journal: Journal
    synced: Synced
    cases: Sequence[Case]  # of this shard
    suite_size: int
    baseline: Run | None


def make_plan(project: Project, options: Options) -> Plan:
    config = project.config
    path, earlier = _to_resume(config, options) if options.resume else (None, None)
    if earlier:
        options = _continued(options, earlier)
    application = Application(project, options)
    application.evaluator.prepare()

    synced = project.sync()
    mask = project.masker.watching()
    objections = {case.id: why for case in synced.added if (why := application.objection(case))}
    skipped = {case: mask(why) for case, why in (synced.skipped | objections).items()}
    suite = [case for case in (*project.suite.cases, *synced.added) if case.id not in skipped]
    if not suite:
        reasons = [f"{case}: {why}" for case, why in skipped.items()][:SHOWN]
        raise UsageError("\n".join([f"The dataset `{config.dataset}` has no case that can be run.", *reasons]))
    index, count = options.part
    mine = set(sorted(case.id for case in suite)[index - 1 :: count])
    cases = [case for case in suite if case.id in mine]

    current = project.store.baseline()
    if options.name and options.name == current:
        raise UsageError(f"`{current}` is the baseline, which a run of the same name would change. Use another name.")
    sampled_against = earlier.attempt.run.baseline if earlier else current if options.compare else None
    baseline = project.load(sampled_against) if sampled_against else None

    now, version = datetime.now(UTC), application.stamp.prompt_version
    run = Run(
        name=options.name or f"{f'v{version}' if version else 'run'}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        dataset=config.dataset,
        started=now,
        stamp=application.stamp,
        baseline=sampled_against,
        repeats=options.repeats,
        expected=tuple(case.id for case in cases),
        skipped=skipped,
        notes=tuple(map(mask, (*project.suite.notes, *sorted(synced.notes)))),
    )
    attempt = Attempt(
        id=f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(2)}",
        run=run,
        suite=suite_digest(case.id for case in suite),
        shard=options.shard,
    )
    head = Head(
        attempt=attempt,
        cases=digest(sorted((case.id, case.hash) for case in suite)),
        target=_identity(config),
        pinned=options.pinned,
        deep=options.deep,
    )
    if earlier:
        _require_same(earlier, head)
    journal = Journal(path) if path else Journal(journal_path(config, attempt.id), head)
    return Plan(application, head, journal, synced, cases, len(suite), baseline)


def _refuse(cases: Sequence[Case], objection: Callable[[Case], str | None]) -> None:
    faults = [
        f"{case.place}: case `{case.id}`: {why}" for case in cases if not case.useless and (why := objection(case))
    ]
    if faults:
        more = [f"... and {len(faults) - SHOWN} more."] if len(faults) > SHOWN else []
        raise UsageError("\n".join(faults[:SHOWN] + more))


def _identity(config: Config) -> str:
    """Of the target, which is imported by now. Headers are left out, so that a wrong key can be mended."""
    if not isinstance(config.target, str):
        return digest(config.target.model_dump(exclude={"headers"}))
    source = getattr(sys.modules.get(config.target.partition(":")[0]), "__file__", None)
    return digest(config.target, source and Path(source).read_bytes().hex())


def _to_resume(config: Config, options: Options) -> tuple[Path, Head]:
    for path, head in unfinished(config):
        if options.shard in ("1/1", head.attempt.shard) and options.name in (None, head.attempt.run.name):
            return path, head
    raise UsageError(f"There is no unfinished run of `{config.dataset}` in {config.shot}. Run without --resume.")


def _continued(options: Options, earlier: Head) -> Options:
    """The flags of the interrupted run need not be typed again."""
    run, shard = earlier.attempt.run, earlier.attempt.shard
    return replace(
        options,
        version=run.stamp.prompt_version if earlier.pinned and not options.pinned else options.version,
        repeats=options.repeats or run.repeats,
        deep=options.deep or earlier.deep,
        shard=shard,
        name=None if shard == "1/1" else run.name,  # a shard must go on filling the shared experiment
    )


def _require_same(earlier: Head, now: Head) -> None:
    def facts(head: Head) -> dict[str, object]:
        run = head.attempt.run
        return {
            "prompt": (run.stamp.prompt, run.stamp.prompt_version, run.stamp.prompt_hash),
            "cases": head.cases,
            "evaluator": run.stamp.fingerprint,
            "git commit": run.stamp.commit,
            "target": head.target,
            "number of trials": (run.repeats, head.deep),
        }

    if changed := [name for name, fact in facts(now).items() if facts(earlier)[name] != fact]:
        raise UsageError(
            f"`{earlier.attempt.run.name}` cannot be resumed: the {' and the '.join(changed)} changed since it began. "
            "Undo that, or run without --resume."
        )
