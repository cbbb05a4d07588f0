"""What the watcher does about one move of a label."""

from dataclasses import dataclass

from redteam.core.problems import Reason
from redteam.prompts.baselines import required, stored_baseline
from redteam.prompts.candidate import Candidate
from redteam.prompts.marks import Mark
from redteam.prompts.promote import promote
from redteam.prompts.verdict import PromptVerdict
from redteam.store.prompts import Prompt


@dataclass(frozen=True, slots=True)
class Move:
    label: str | None = None  # None when someone only asks for a verdict
    promote_to: str | None = None
    previous: Mark | None = None  # of the label's holder before this move, if the watcher saw that one


def gate_move(candidate: Candidate, move: Move) -> PromptVerdict:
    config, prompt = candidate.project.config, candidate.prompt
    is_live = config.label in prompt.labels
    only_text_changed = move.previous is not None and move.previous.prompt_id == prompt.id
    if config.against and is_live and only_text_changed:  # the old text is gone, so it cannot be run
        return _against_baseline(candidate, otherwise="label.include_ungated")
    if move.promote_to:
        return promote(candidate, move.promote_to, source=move.label)
    if not config.against:
        return _against_baseline(candidate)
    if not is_live:
        return _beside(candidate, candidate.prompts.holder(prompt.name, config.label), otherwise="label.no_live")
    if move.label == config.label:
        return _beside(candidate, _previous_holder(candidate, move.previous), otherwise="label.no_previous")
    if move.label:  # it has returned to the live version, so no change is proposed
        return candidate.verdict(0, Reason("label.is_live", version=prompt.version))
    return _against_baseline(candidate, otherwise="label.is_live")


def _beside(candidate: Candidate, reference: Prompt | None, *, otherwise: str) -> PromptVerdict:
    if reference is None or reference.version == candidate.prompt.version:
        return _against_baseline(candidate, otherwise=otherwise)
    candidate.gate_beside(reference)
    return candidate.decided()


def _against_baseline(candidate: Candidate, *, otherwise: str = "") -> PromptVerdict:
    """`otherwise` is the headline if there is none, and none is to be kept. Trying again would not help then."""
    project = candidate.project
    baseline = stored_baseline(project)
    if baseline is None and otherwise:
        why = Reason(otherwise, version=candidate.prompt.version, label=project.config.label)
        return candidate.verdict(3, why, reasons=(Reason("label.no_reference"),))
    candidate.gate_against(required(project, baseline))
    return candidate.decided()


def _previous_holder(candidate: Candidate, mark: Mark | None) -> Prompt | None:
    if mark is None:
        return None
    holder = next(
        (each for each in candidate.prompts.versions(candidate.prompt.name) if each.id == mark.prompt_id), None
    )
    if holder and mark.code == 1:
        candidate.note("label.previous_regressed", version=holder.version)
    if holder and holder.hash != mark.text:
        candidate.note("label.previous_changed", version=holder.version)
    return holder
