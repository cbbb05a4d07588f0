"""All that differs between the two sides, so that a change is not blamed for what another did."""

from collections.abc import Iterator
from dataclasses import replace

from redteam.core.doubt import Doubt
from redteam.core.problems import Difference, Reason
from redteam.core.results import PromptVersion, Run


def differences(run: Run, reference: Run) -> Iterator[Reason]:
    now, before = _prompts(run), _prompts(reference)
    for name in changed_prompts(run, reference):
        versions = {"before": _numbers(before[name]), "now": _numbers(now[name])}
        same_number = versions["before"] == versions["now"]
        yield Reason("differs.prompt_text" if same_number else "differs.prompt", name=name, **versions)
    if run.models and reference.models and not _same_models(run, reference):
        yield Reason("differs.models", before=tuple(reference.models), now=tuple(run.models))
    new, old = run.stamp, reference.stamp
    if new.target and old.target and new.target != old.target:
        yield Reason("differs.target", before=old.target, now=new.target)
    if new.fixture != old.fixture:
        yield Difference("fixture.changed" if new.fixture else "fixture.removed")
    if old.variables:
        yield Reason("differs.variables", ids=old.variables)
    if new.address and old.address and new.address != old.address:
        yield Reason("differs.address", before=old.address, now=new.address)
    elif new.address and old.address and old.variables:
        yield Reason("differs.same_host", address=new.address)
    if new.commit and old.commit and new.commit != old.commit:
        yield Reason("differs.commit", before=old.commit[:7], now=new.commit[:7])
    if new.edits != old.edits:
        yield Reason("differs.edits" if new.edits else "differs.reference_edits")
    is_other_service = old.variables and not old.target  # nothing says which code that runs
    if reference.role == "reference" and not is_other_service and (new.commit, new.edits) == (old.commit, old.edits):
        yield Reason("differs.same_code")


def changed_prompts(run: Run, reference: Run) -> list[str]:
    now, before = _prompts(run), _prompts(reference)
    return [name for name in now if name in before and now[name] != before[name]]


def unfetched_changes(run: Run, reference: Run) -> Iterator[Doubt]:
    """Prompts that differ between the sides, and that a function or a model under test never asked for."""
    fetched = {prompt.name for prompt in run.sightings.prompts}
    for now in run.stamp.prompts if run.stamp.target else ():
        before = reference.stamp.version_of(now.name)
        if before and before.version != now.version and now.name not in fetched:
            yield Doubt("gate.never_fetched", name=now.name, before=before.version, now=now.version)


def _same_models(run: Run, reference: Run) -> bool:
    """A live reference tries only some cases, so it may miss a model that only the others need."""
    if reference.role != "reference":
        return run.models == reference.models
    tried = {result.id for result in reference.results}
    return replace(run, results=tuple(r for r in run.results if r.id in tried)).models == reference.models


def _prompts(run: Run) -> dict[str, set[PromptVersion]]:
    """What the application fetched, and what was held for it."""
    versions: dict[str, set[PromptVersion]] = {}
    for prompt in (*run.stamp.prompts, *sorted(run.sightings.prompts)):
        versions.setdefault(prompt.name, set()).add(prompt)
    return versions


def _numbers(prompts: set[PromptVersion]) -> tuple[int, ...]:
    return tuple(sorted({prompt.version for prompt in prompts}))
