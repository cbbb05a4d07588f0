"""Which run log --resume continues, and whether it may. It must never give a better verdict than the calls made."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from redteam.app import footprint
from redteam.app.git import Repository
from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.engine.against import ENV
from redteam.engine.options import Options
from redteam.engine.plan import SidePlan
from redteam.engine.regrade import Regrader
from redteam.engine.testbed import Testbed
from redteam.errors import UsageError
from redteam.store import log
from redteam.store.attempts import WHOLE, Attempt, Setup
from redteam.store.files import run_folder
from redteam.store.log import Logged, LogHead, RunLog

FRESH = timedelta(days=1)  # an older run is resumed only when someone asks for it


def log_to_resume(config: Config, options: Options) -> LogHead:
    """Only the newest run counts: an older one must not pass for an application that has failed since."""
    for head in log.log_heads(config):
        attempt = head.attempt
        is_meant = options.shard in (WHOLE, attempt.shard) and options.name in (None, attempt.run.name)
        if is_meant and attempt.run.role != "reference":
            if log.is_closed(head):
                break
            if not options.name and attempt.shard == WHOLE and log.has_false_start(config, since=attempt.run.started):
                raise UsageError(
                    f"The last command failed before its first trial, so run it again. `{attempt.run.name}` is an "
                    f"earlier run. To continue that one, add --name {attempt.run.name}."
                )
            return head
    raise UsageError(f"There is no unfinished run of `{config.dataset}` in {config.shot}. Run without --resume.")


def interrupted_log(config: Config, side: SidePlan) -> LogHead | None:
    """The last attempt at this very run, if it was cut short a moment ago."""
    head = next((head for head in log.log_heads(config) if _design(head.attempt) == _design(side.attempt)), None)
    if head is None or log.is_closed(head) or not is_fresh(head, side, config):
        return None
    last = log.last_attempt(head)
    is_cut_short = (last.stopped or not last.ended) and not log.is_running(head)
    return head if is_cut_short and last.run.baseline == side.attempt.run.baseline else None


def is_fresh(earlier: LogHead, side: SidePlan, config: Config) -> bool:
    """Whether its trials may be used without being asked for."""
    is_recent = datetime.now(UTC) - earlier.attempt.run.started <= FRESH
    return is_recent and is_unchanged(earlier, side, config)


def is_unchanged(earlier: LogHead, side: SidePlan, config: Config) -> bool:
    return not _changes(earlier, side, config)


def reference_log(config: Config, candidate: LogHead) -> LogHead | None:
    wanted = candidate.attempt.run.reference, candidate.attempt.shard
    head = next((head for head in log.log_heads(config) if (head.attempt.run.name, head.attempt.shard) == wanted), None)
    return head if head and head.attempt.id >= candidate.attempt.id and not log.is_closed(head) else None


def continued(options: Options, earlier: LogHead) -> Options:
    """The flags of the interrupted run need not be typed again."""
    run, shard = earlier.attempt.run, earlier.attempt.shard
    if run.stamp.pinned and not options.pinned:
        options = replace(options, version=run.stamp.prompt_version)
    if run.role == "partial" and not options.partial:
        options = replace(options, case_ids=run.expected)
    file = earlier.setup.variables_file
    against = options.against or tuple(filter(None, [earlier.setup.against, file and f"{ENV}{file}"]))
    return replace(
        options,
        prompt=options.prompt or (run.stamp.prompt if run.stamp.other_prompts else None),
        against=against,
        baseline=run.baseline,
        compare=bool(against or run.baseline),
        repeats=options.repeats or (run.sampling.trials if run.sampling.kind == "repeats" else None),
        deep=options.deep or run.sampling.kind == "deep",
        screen=run.sampling if run.sampling.kind == "screen" else None,
        shard=shard,
        name=None if shard == WHOLE else run.name,  # a shard must go on filling the shared experiment
    )


def require_unchanged(earlier: LogHead, side: SidePlan, config: Config) -> None:
    if changed := _changes(earlier, side, config):
        files = ", ".join([*_edited(earlier.setup, side.setup), *_ignored_inputs_edited(earlier, config)][:3])
        raise UsageError(
            f"`{earlier.attempt.run.name}` cannot be resumed: the {' and the '.join(changed)} changed since it began"
            f"{f' ({files})' if files else ''}. Undo that, or run without --resume."
        )


def _edited(then: Setup, now: Setup) -> list[str]:
    """A file that came or went counts too, if it is in the project's folder. With none listed, none is compared."""
    old, new = then.sources, now.sources
    compared = (
        name for name in old.keys() | new.keys() if (name in old and name in new) or not Path(name).is_absolute()
    )
    return sorted(name for name in compared if old.get(name, "") != new.get(name, "")) if old else []


def _ignored_inputs_edited(earlier: LogHead, config: Config) -> list[str]:
    """Files that the application reads, and whose edits git does not show."""
    edited, repository = footprint.inputs_changed(config.shot, earlier.attempt.run.started), Repository(config.root)
    if edited and repository.commit:
        change = repository.change_since(repository.commit)
        shown = {repository.top / name for name in change.tracked | change.untracked}
        edited = [path for path in edited if path not in shown]
    return [os.path.relpath(path, config.root.resolve()) for path in edited]


def _changes(earlier: LogHead, side: SidePlan, config: Config) -> list[str]:
    """What keeps the earlier attempt from being continued as this one."""
    then, now = earlier.attempt.run, side.attempt.run
    old, setup = earlier.setup, side.setup
    is_same = {
        "prompt": _prompts(earlier.attempt) == _prompts(side.attempt),
        "cases": old.cases == setup.cases,
        "evaluator": then.stamp.settings == now.stamp.settings,
        "fixture": then.stamp.fixture == now.stamp.fixture,
        "git commit": then.stamp.commit == now.stamp.commit,
        "reference": old.against == setup.against and old.reference_prompts in ("", setup.reference_prompts),
        "reference's variables": old.variables == setup.variables,
        "number of trials": then.sampling == now.sampling,
        "target": old.target == setup.target
        and not _edited(old, setup)
        and not _ignored_inputs_edited(earlier, config),
    }
    return [name for name, same in is_same.items() if not same]


def open_log(testbed: Testbed, cases: Sequence[Case], side: SidePlan, earlier: LogHead | None) -> RunLog:
    """It takes over from the `earlier` one."""
    carried = reusable_trials(log.read_log(earlier, testbed.project.config)) if earlier else None
    if carried and (stamp := carried.attempt.run.stamp).fingerprint != testbed.evaluator.fingerprint:
        regrader = Regrader(testbed.project, stamp, side.version, testbed.evaluator)  # another release began it
        for case in cases:
            carried.trials[case.id] = {n: regrader.trial(case, trial) for n, trial in carried.trials[case.id].items()}
    opened = RunLog(run_folder(testbed.project.config, side.attempt.run.name), side.attempt, side.setup, carried)
    if earlier:
        log.close(earlier)
    return opened


def reusable_trials(logged: Logged) -> Logged:
    """With only the trials that need no new call to the target: those judged, and those whose judge failed."""
    for key, trials in logged.trials.items():
        logged.trials[key] = {
            number: trial for number, trial in trials.items() if trial.judged or trial.layer == "judge"
        }
    return logged


def _design(attempt: Attempt) -> object:
    return _prompts(attempt), attempt.run.role, attempt.run.sampling, attempt.shard


def _prompts(attempt: Attempt) -> object:
    stamp = attempt.run.stamp
    return stamp.prompt, stamp.prompt_version, stamp.prompt_hash, stamp.other_prompts
