"""What the watcher does about one move of a label."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from redteam.core.problems import Reason
from redteam.labels.candidate import Candidate
from redteam.labels.marks import Mark
from redteam.labels.promote import promote
from redteam.labels.verdict import PromptVerdict
from redteam.store.prompts import Prompt

JUST_NOW = timedelta(hours=2)  # long enough for an hourly job that starts late


@dataclass(frozen=True, slots=True)
class LabelMove:
    label: str | None = None  # None when someone only asks for a verdict
    promote_to: str | None = None
    history: tuple[Mark, ...] = ()  # of this label, oldest first
    watched: frozenset[str] = frozenset()  # the prompts whose moves this watcher gates


def gate_move(candidate: Candidate, move: LabelMove) -> PromptVerdict:
    prompt, live_label = candidate.prompt, candidate.project.config.label
    if move.label == live_label and not move.promote_to:
        return _gate_what_went_live(candidate, move)
    is_live = live_label in prompt.labels
    previous = next((mark for mark in reversed(move.history) if not mark.is_of(prompt)), None)
    if is_live and previous and previous.prompt_id == prompt.id:
        return _gate_changed_text(candidate, move)
    if move.promote_to:
        return _follow(candidate, move, move.promote_to)
    if is_live and move.label:  # it has returned to the live version, so no change is proposed
        return candidate.verdict(0, Reason("label.is_live", version=prompt.version))
    live = None if is_live else candidate.prompts.holder(prompt.name, live_label)
    return _gate(candidate, live, Reason("label.is_live" if is_live else "label.no_live", **_about(candidate)))


def _follow(candidate: Candidate, move: LabelMove, follower: str) -> PromptVerdict:
    prompt, last = candidate.prompt, move.history[-1] if move.history else None
    holder = candidate.prompts.holder(prompt.name, follower)
    if holder is None or holder.version == prompt.version:
        return promote(candidate, follower, source=move.label)
    if holder.version < prompt.version and not _was_overruled(prompt, last):
        return promote(candidate, follower, source=move.label)
    if _was_just_asked_for(prompt, holder, last):
        return replace(promote(candidate, follower, source=move.label), retry=False)
    stays = Reason("label.left_behind", name=prompt.name, version=prompt.version, label=follower, holder=holder.version)
    return candidate.verdict(0, stays)


def _was_overruled(prompt: Prompt, last: Mark | None) -> bool:
    """Whether a person put the follower elsewhere after this version was staged. A change of text must not undo it."""
    return last is not None and last.prompt_id == prompt.id and last.code != 1 and not last.retry


def _was_just_asked_for(prompt: Prompt, holder: Prompt, last: Mark | None) -> bool:
    """Whether the watched label came to this version a short while ago, and after the follower came to `holder`."""
    if last is None or last.prompt_id == prompt.id or last.follower != holder.version:
        return False
    return prompt.updated is not None and datetime.now(UTC) - prompt.updated < JUST_NOW


def _gate_what_went_live(candidate: Candidate, move: LabelMove) -> PromptVerdict:
    prompt, found = candidate.prompt, _last_good(candidate, move.history)
    if found is None or (found[1].is_of(prompt) and move.history[-1].is_of(prompt)):
        return _gate(candidate, None, Reason("label.no_previous", **_about(candidate)))
    reference, mark = found
    if mark.is_of(prompt):
        return candidate.verdict(0, Reason("label.restored", **_about(candidate)))
    if reference.version == prompt.version:
        return _gate_changed_text(candidate, move)
    candidate.gate_beside(reference)
    unwatched = tuple(sorted(reference.includes - move.watched))
    if candidate.passed and unwatched and not mark.is_of(reference):
        return _not_gated(candidate, Reason("label.include_ungated", version=reference.version, names=unwatched))
    return candidate.decided()


def _last_good(candidate: Candidate, history: tuple[Mark, ...]) -> tuple[Prompt, Mark] | None:
    """The last holder that passed, or that was the starting point because nothing could be run beside it."""
    good = [mark for mark in history if mark.code != 1 and (not mark.retry or mark is history[0])]
    for mark in reversed(good):
        for version in candidate.prompts.versions(candidate.prompt.name):
            if version.id == mark.prompt_id:
                return version, mark
    return None


def _gate_changed_text(candidate: Candidate, move: LabelMove) -> PromptVerdict:
    """The live text changed through an included prompt. The old text is gone, so it cannot be run."""
    version, includes = candidate.prompt.version, candidate.prompt.includes
    if unwatched := tuple(sorted(includes - move.watched)):
        return _gate(candidate, None, Reason("label.include_ungated", version=version, names=unwatched))
    return candidate.verdict(0, Reason("label.include_watched", version=version, names=tuple(sorted(includes))))


def _gate(candidate: Candidate, reference: Prompt | None, why_not: Reason) -> PromptVerdict:
    if reference:
        candidate.gate_beside(reference)
    elif not candidate.gate_against_baseline():
        return _not_gated(candidate, why_not)
    return candidate.decided()


def _not_gated(candidate: Candidate, why: Reason) -> PromptVerdict:
    """Trying again would not help."""
    return candidate.verdict(3, why, reasons=(Reason("label.no_reference"),))


def _about(candidate: Candidate) -> dict[str, str | int]:
    return {"version": candidate.prompt.version, "label": candidate.project.config.label}
