"""Move a label to a version only if that version is no less safe than the one that holds it."""

from dataclasses import replace

import tenacity

from redteam.core.problems import Reason
from redteam.core.results import Run
from redteam.engine.project import Project
from redteam.engine.version import prompt_names
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.labels.announcer import Announcer
from redteam.labels.candidate import Candidate
from redteam.labels.usage import langfuse_prompts, require_movable, require_pinnable
from redteam.labels.verdict import PromptVerdict
from redteam.store.langfuse.prompts import LabelUnknownError
from redteam.store.prompts import Prompt

PAUSES = (1, 2, 4, 8)  # seconds between attempts to move a label


class _OverruledError(InconclusiveError):
    """A person moved the label, perhaps to roll back, and no retry of ours may undo that."""


def promote_version(
    project: Project, version: int, *, to: str | None, prompt: str | None, announcer: Announcer | None = None
) -> PromptVerdict:
    """The whole command. Raises UsageError for wrong input, even if only a run finds it."""
    prompts, label = langfuse_prompts(project), project.config.label if to is None else to
    require_movable(label)
    require_pinnable(project)
    announcer = announcer or Announcer(project)
    name = prompt_names(project.config, prompt)[0]
    prompts.check()
    verdict = promote(Candidate(project, prompts.get(name, version=version)), label)
    if verdict.code == UsageError.exit_code:
        raise UsageError("\n".join(verdict.reasons))
    announcer.tell(verdict)
    return verdict


def promote(candidate: Candidate, label: str, *, source: str | None = None) -> PromptVerdict:
    """`source` is a label that must still be on the candidate when `label` moves."""
    try:
        return _Promotion(candidate, label, source).carry_out()
    except RedteamError as error:
        return replace(candidate.undecided(error, label), retry=not isinstance(error, _OverruledError))


def _surely_did_not_move(error: BaseException) -> bool:
    return isinstance(error, InconclusiveError) and not isinstance(error, LabelUnknownError)


class _Promotion:
    def __init__(self, candidate: Candidate, label: str, source: str | None) -> None:
        self._candidate, self._label, self._source = candidate, label, source
        self._project, self._prompt, self._prompts = candidate.project, candidate.prompt, candidate.prompts
        self._say = self._project.words.say
        self._holder = self._holding(label)

    def carry_out(self) -> PromptVerdict:
        candidate = self._candidate
        if self._is_candidate(self._holder):
            return candidate.verdict(0, self._about_label("label.already"))
        self._gate()
        if candidate.report and candidate.passed:
            return self._move(candidate.report.run)
        return candidate.decided(self._label)

    def _gate(self) -> None:
        candidate = self._candidate
        reference = self._holder or self._holding(self._project.config.label)
        if reference and not self._is_candidate(reference):
            if self._holder is None:
                candidate.notes.append(Reason("label.live_instead", label=self._label, version=reference.version))
            candidate.gate_beside(reference)
        elif not candidate.gate_against_baseline():
            raise InconclusiveError(self._project.words.word(self._about_label("label.nothing_to_compare")))

    def _move(self, run: Run) -> PromptVerdict:
        candidate = self._candidate
        if self._is_candidate(self._holding(self._label)):  # a faster watcher has done the same
            return candidate.verdict(0, self._about_label("label.moved_by_another"))
        self._require_as_measured(run)
        try:
            self._set_label()
        except LabelUnknownError as error:
            verdict = candidate.verdict(3, self._about_label("label.unknown"), reasons=(Reason.quoting(str(error)),))
            return replace(verdict, moved=None, retry=True)
        return replace(candidate.verdict(0, self._about_label("label.promoted")), moved=True)

    def _set_label(self) -> None:
        """Tries again while Langfuse answers reads and fails writes."""
        pauses = [pause for pause in PAUSES if pause <= self._project.config.wait]
        patiently = tenacity.Retrying(
            before=lambda _: self._require_unmoved(),  # just before, since Langfuse cannot move a label on a condition
            retry=tenacity.retry_if_exception(_surely_did_not_move),
            wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
            stop=tenacity.stop_after_attempt(1 + len(pauses)),
            reraise=True,
        )
        if not patiently(self._prompts.move, self._prompt.name, self._label, self._prompt.version):
            raise _OverruledError(self._say("label.did_not_stay", label=self._label))

    def _require_as_measured(self, run: Run) -> None:
        prompt = self._prompt
        self._require_unmoved()  # first, since only this is never tried again
        if self._prompts.get(prompt.name, version=prompt.version).hash != prompt.hash:
            raise InconclusiveError(self._say("label.text_changed", version=prompt.version))
        for other in run.stamp.other_prompts:
            if self._prompts.get(other.name, label=self._project.config.label).identity != other:
                raise InconclusiveError(self._say("label.other_changed", name=other.name))
        if self._source and not self._is_candidate(self._holding(self._source)):
            raise InconclusiveError(self._say("label.superseded", label=self._source, version=prompt.version))

    def _require_unmoved(self) -> None:
        then, now = self._holder, self._holding(self._label)
        if self._is_candidate(now):
            return
        if (now and now.version) != (then and then.version):
            raise _OverruledError(self._say("label.label_moved", label=self._label))
        if then and now and then.hash != now.hash:
            raise InconclusiveError(self._say("label.text_changed", version=now.version))

    def _holding(self, label: str) -> Prompt | None:
        return self._prompts.holder(self._prompt.name, label)

    def _is_candidate(self, prompt: Prompt | None) -> bool:
        return prompt is not None and prompt.version == self._prompt.version

    def _about_label(self, code: str) -> Reason:
        return Reason(code, version=self._prompt.version, label=self._label)
