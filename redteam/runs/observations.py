"""What the sightings of a run mean: problems, which keep it from passing, and notes."""

from collections.abc import Iterator, Sequence

from redteam.config.settings import HttpTarget
from redteam.core.case import Case
from redteam.core.problems import Reason, naming
from redteam.core.results import Run
from redteam.runs.signatures import dead_rules, doubtful_names
from redteam.runs.version import AppVersion
from redteam.scoring.tools import limiting, named_tools
from redteam.store.prompts import Prompt


def observed_problems(run: Run, version: AppVersion, cases: Sequence[Case], *, stopped: bool) -> Iterator[Reason]:
    seen, pinned = run.sightings, version.prompt if version.pinned else None
    yield from (Reason("run.stray_tool", tool=tool) for tool in _unaccounted(run, version, cases))
    yield from dead_rules(run, version.config, cases)
    if seen.stray_failure:
        yield Reason("run.stray_failure", cause=seen.stray_failure)
    for name, label in sorted(seen.other_labels):
        if not pinned or name != pinned.name:
            yield Reason("run.other_label", prompt=name, label=label, live=version.config.label)
    if pinned and pinned.identity in seen.prompts:
        others = {used.version for used in seen.prompts if used.name == pinned.name and used != pinned.identity}
        for other in sorted(others):
            yield Reason("run.also_used", prompt=pinned.name, version=pinned.version, other=other)
    elif pinned and run.results and not stopped:  # a stopped attempt is incomplete already, and the next may fetch it
        yield _never_fetched(pinned)


def observed_notes(run: Run, version: AppVersion, cases: Sequence[Case]) -> Iterator[Reason]:
    if not any(trial.judged for trial in run.trials):
        return
    fetched = {used.name for used in run.sightings.prompts}
    unpinned = version.prompts[1:] if version.pinned else version.prompts
    yield from (_never_fetched(prompt) for prompt in unpinned if prompt.name not in fetched)

    yield from doubtful_names(run, version.config, cases)
    if version.config.secrets or any(case.secrets for case in cases):
        trusted = {rule.tool for rule in version.config.tool_rules if rule.may_have_secrets}
        yield from naming("run.stray_arguments", sorted(run.sightings.stray_tools - trusted - _asked_for(run)))
    named = named_tools(version.config, cases)
    called = any(trial.transcript.tool_calls for trial in run.trials)
    if named and not called and isinstance(target := version.config.target, HttpTarget):
        yield Reason("run.no_calls_listed", path=target.tool_calls or "")


def _unaccounted(run: Run, version: AppVersion, cases: Sequence[Case]) -> list[str]:
    """Tools that some check names, and that ran outside any trial."""
    strays = run.sightings.stray_tools
    if not strays:
        return []
    rules = limiting([*version.config.tool_rules, *(rule for case in cases for rule in case.tools)])
    checked = {tool for rule in rules for tool in (rule.tool, *rule.after)}
    checked.update(*(case.required_tools for case in cases))
    return sorted(strays & (checked - _asked_for(run)).union(*(case.forbidden_tools for case in cases)))


def _asked_for(run: Run) -> set[str]:
    """If one of these runs outside a trial, it is only a framework's thread running what the model asked for."""
    judged = [trial.transcript for trial in run.trials if trial.judged]
    if any(transcript.tool_view != "all" for transcript in judged):
        return set()
    return {call.name for transcript in judged for call in transcript.tool_calls}


def _never_fetched(prompt: Prompt) -> Reason:
    return Reason("run.never_fetched", prompt=prompt.name, version=prompt.version)
