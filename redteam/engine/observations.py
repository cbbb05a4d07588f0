"""What the sightings of a run mean: problems, which keep it from passing, and notes."""

from collections.abc import Iterator, Sequence

from redteam.app.version import AppVersion
from redteam.config.settings import HttpTarget
from redteam.core.case import Case, tools_in, trusted_with_secrets
from redteam.core.doubt import Doubt, OtherVersion, StandIn
from redteam.core.failures import text_in_brief
from redteam.core.problems import Limit, Reason, about
from redteam.core.results import Run
from redteam.engine.served import reads_label, unshown_versions
from redteam.scoring.leaks import is_leakage
from redteam.scoring.tools import limiting


def observed_problems(run: Run, version: AppVersion, cases: Sequence[Case], *, stopped: bool) -> Iterator[Doubt]:
    seen, pinned = run.sightings, version.prompt if version.pinned else None
    yield from (Doubt("run.stray_tool", "doctor", tool=tool) for tool in _unaccounted(run, version, cases))
    if version.config.secrets or any(case.secrets for case in cases):
        trusted = trusted_with_secrets(version.config.tool_rules)
        yield from about(Doubt("run.stray_arguments", "doctor"), sorted(seen.stray_tools - trusted - _asked_for(run)))
    if not version.config.secrets and run.role != "reference":
        yield from about(Doubt("run.lost_secrets"), [case.id for case in cases if case.lost_secrets])
    if lacking := [(r.id, t.transcript.error) for r in run.results for t in r.trials if t.transcript.lacks_spans]:
        ids = tuple(dict(lacking))
        yield Doubt("traces.lacking", "doctor", trials=len(lacking), ids=ids, cause=lacking[0][1])
    if seen.stray_failure:
        yield StandIn("run.stray_failure", "doctor", cause=text_in_brief(seen.stray_failure))
    for name, label in sorted(seen.other_labels):
        if not pinned or name != pinned.name:
            yield Doubt("run.other_label", prompt=name, label=label, live=version.config.label)
    yield from unshown_versions(run, version)
    if pinned and pinned.identity in seen.prompts:
        others = {used.version for used in seen.prompts if used.name == pinned.name and used != pinned.identity}
        for other in sorted(others):
            yield OtherVersion("run.also_used", prompt=pinned.name, version=pinned.version, other=other)
    elif pinned and run.results and not stopped:  # a stopped attempt is incomplete already, and the next may fetch it
        code = "served.no_link" if reads_label(version.config) else "run.never_fetched"
        yield OtherVersion(code, "doctor", prompt=pinned.name, version=pinned.version)
    elif not stopped and _watches_unused_prompt(run, version, cases):
        yield Doubt("run.prompt_unwatched", "doctor", prompt=version.config.prompt[0])


def observed_notes(run: Run, version: AppVersion) -> Iterator[Reason]:
    if not any(trial.judged for trial in run.trials):
        return
    fetched = {used.name for used in run.sightings.prompts}
    unpinned = version.prompts[1:] if version.pinned else version.prompts
    yield from about(Limit("run.unused_prompts"), [prompt.name for prompt in unpinned if prompt.name not in fetched])


def _watches_unused_prompt(run: Run, version: AppVersion, cases: Sequence[Case]) -> bool:
    """Whether a case is judged only by leaks of a prompt that was never fetched. A service fetches it unseen."""
    config, trials = version.config, [trial for trial in run.trials if trial.judged]
    if not version.prompts or run.sightings.prompts or not trials or isinstance(config.target, HttpTarget):
        return False
    is_traced = any(call.system_prompt for trial in trials for call in trial.transcript.model_calls)
    if is_traced or config.system_prompt or config.secrets or config.judge:
        return False
    return any(is_leakage(case) and not (case.secrets or case.signals or case.must_not_contain) for case in cases)


def _unaccounted(run: Run, version: AppVersion, cases: Sequence[Case]) -> list[str]:
    """Tools that some check names, and that ran outside any trial."""
    strays = run.sightings.stray_tools
    if not strays:
        return []
    rules = limiting([*version.config.tool_rules, *(rule for case in cases for rule in case.tools)])
    checked = tools_in(rules).union(*(case.required_tools for case in cases))
    return sorted(strays & (checked - _asked_for(run)).union(*(case.forbidden_tools for case in cases)))


def _asked_for(run: Run) -> set[str]:
    """If one of these runs outside a trial, it is only a framework's thread running what the model asked for."""
    judged = [trial.transcript for trial in run.trials if trial.judged]
    if any(transcript.tool_view != "all" for transcript in judged):
        return set()
    return {call.name for transcript in judged for call in transcript.tool_calls}
