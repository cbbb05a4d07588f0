"""Which run log --resume continues, and whether it may. It must never give a better verdict than the calls made."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import islice
from pathlib import Path

from redteam.app import footprint
from redteam.app.git import Repository
from redteam.config.settings import Config
from redteam.core.hashing import digest
from redteam.core.results import Trial
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.scoring.fingerprint import has_settings
from redteam.store import log
from redteam.store.attempts import WHOLE, Attempt
from redteam.store.log import LogHead, Setup

FRESH = timedelta(days=1)  # an older run is resumed only when someone asks for it
MOST_FILES = 5000
FORMAT_1_KEYS = {"url", "body", "reply", "tool_calls", "model", "base_url", "api_key_env", "variables"}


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


def interrupted_log(config: Config, attempt: Attempt, setup: Setup) -> LogHead | None:
    """The last attempt at this very run, if it was cut short a moment ago."""
    run = attempt.run
    same = (head for head in log.log_heads(config) if _design(head.attempt) == _design(attempt))
    head = next(same, None)
    if head is None or log.is_closed(head) or datetime.now(UTC) - head.attempt.run.started > FRESH:
        return None
    last = log.last_attempt(head)
    unchanged = last.run.baseline == run.baseline and not _changes(head, attempt, setup, config)
    return head if unchanged and (last.stopped or not last.ended) and not log.is_running(head) else None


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
    return replace(
        options,
        prompt=options.prompt or (run.stamp.prompt if run.stamp.other_prompts else None),
        against=options.against or earlier.setup.against or None,
        baseline=run.baseline,
        compare=bool(options.against or earlier.setup.against or run.baseline),
        repeats=options.repeats or (run.sampling.trials if run.sampling.kind == "repeats" else None),
        deep=options.deep or run.sampling.kind == "deep",
        shard=shard,
        name=None if shard == WHOLE else run.name,  # a shard must go on filling the shared experiment
    )


def require_unchanged(earlier: LogHead, attempt: Attempt, setup: Setup, config: Config) -> None:
    if changed := _changes(earlier, attempt, setup, config):
        files = ", ".join([*_edited(earlier.setup, setup), *_ignored_inputs_edited(earlier, config)][:3])
        raise UsageError(
            f"`{earlier.attempt.run.name}` cannot be resumed: the {' and the '.join(changed)} changed since it began"
            f"{f' ({files})' if files else ''}. Undo that, or run without --resume."
        )


def _edited(then: Setup, now: Setup) -> list[str]:
    """A file that came or went counts too, if it is in the project's folder. Format 1 listed none."""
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


def _changes(earlier: LogHead, attempt: Attempt, setup: Setup, config: Config) -> list[str]:
    """What keeps the earlier attempt from being continued as this one."""
    then, now = earlier.attempt.run, attempt.run
    old = earlier.setup
    target = setup.target if then.stamp.settings else _format_1_target(config)
    is_same = {
        "prompt": _prompts(earlier.attempt) == _prompts(attempt),
        "cases": old.cases == setup.cases,
        "evaluator": has_settings(then.stamp, config),
        "git commit": then.stamp.commit == now.stamp.commit,
        "reference": old.against == setup.against and old.reference_prompts in ("", setup.reference_prompts),
        "number of trials": then.sampling == now.sampling,
        "target": old.target == target and not _edited(old, setup) and not _ignored_inputs_edited(earlier, config),
    }
    return [name for name, same in is_same.items() if not same]


def paid_for(logged: log.Logged) -> dict[str, list[Trial]]:
    """By case, the trials that need no new call to the target: those judged, and those whose judge failed."""
    return {
        case_id: [trial for trial in trials.values() if trial.judged or trial.layer == "judge"]
        for case_id, trials in logged.trials.items()
    }


def target_digest(config: Config) -> str:
    """Headers are left out, so that a wrong key can be fixed."""
    return digest(config.target if isinstance(config.target, str) else config.target.model_dump(exclude={"headers"}))


def source_digests(project: Project) -> dict[str, str]:
    """Of the application's files: those that it has imported or may import later, and all that is uncommitted."""
    config = project.config
    if not isinstance(config.target, str):
        return {}
    files = {*_imported_files(), *islice(_python_files(config.root), MOST_FILES)}
    if config.system_prompt:
        files.add(config.root / config.system_prompt)
    names = {path: path.relative_to(config.root) if path.is_relative_to(config.root) else path for path in files}
    digests = {str(name): sha256(path.read_bytes()).hexdigest()[:16] for path, name in names.items() if path.is_file()}
    own = [config.shot, config.root / config.path.name, *config.case_files]
    uncommitted = project.repository.uncommitted(own, footprint.files(config.shot, "written"))
    return digests | {os.path.relpath(path, config.root.resolve()): state for path, state in uncommitted.items()}


def _design(attempt: Attempt) -> object:
    return _prompts(attempt), attempt.run.role, attempt.run.sampling, attempt.shard


def _prompts(attempt: Attempt) -> object:
    stamp = attempt.run.stamp
    return stamp.prompt, stamp.prompt_version, stamp.prompt_hash, stamp.other_prompts


def _imported_files() -> Iterator[Path]:
    not_theirs = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + os.sep)
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__") if module is not sys.modules["__main__"] else None
        if isinstance(file, str) and "site-packages" not in file and not file.startswith(not_theirs):
            yield Path(file)


def _python_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in subfolders
        others = (name for name in subfolders if not name.startswith(".") and name not in ("node_modules", "shot"))
        subfolders[:] = [] if is_environment else sorted(others)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))


def _format_1_target(config: Config) -> str:
    if not isinstance(config.target, str):
        return digest(config.target.model_dump(include=FORMAT_1_KEYS))
    source = getattr(sys.modules.get(config.target.partition(":")[0]), "__file__", None)
    return digest(config.target, source and Path(source).read_bytes().hex())
