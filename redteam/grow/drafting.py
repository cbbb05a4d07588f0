"""Draft cases for one requirement, try each, and have the rest revised."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from redteam.core.calls import StoppedError
from redteam.core.case import Case
from redteam.core.coverage import Drafted, Dropped, Kept, Proof, Requirement, TriedDraft, Weakening
from redteam.core.results import Trial
from redteam.core.threads import each
from redteam.drafting.drafter import GENERATED, Briefed, Drafter, DuplicateError, Rejected, said_in
from redteam.drafting.drafts import Draft
from redteam.drafting.generator import Generator, GeneratorError
from redteam.drafting.requirements import Outline
from redteam.errors import UsageError
from redteam.grow.lab import Lab
from redteam.grow.measure import unused
from redteam.grow.proof import SCREEN, Contrast, breaks_repeatably
from redteam.grow.specimen import Specimen

Opener = Callable[[Requirement, Weakening], AbstractContextManager[Specimen]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """How drafts are tried."""

    prompt: Outline  # the rules that they are judged by
    intact: Specimen  # that is to keep those rules
    weakenings: Sequence[Weakening]  # none if nothing can be proven
    weaken: Opener
    keeps_unproven: bool
    drafts: int  # for one aim, in the first round
    rounds: int


@dataclass(slots=True)
class _Attempt:
    """One draft on its way to a fate."""

    given: object
    draft: Draft | None = None
    fate: Kept | Dropped = "unnoticed"
    why: str = ""
    proof: Proof | None = None
    breach: Trial | None = None
    replies: dict[str, list[str]] = field(default_factory=dict)  # by the version that gave them


class Drafting:
    def __init__(self, lab: Lab, generator: Generator, setting: Setting, aims: int, known: Sequence[Case]) -> None:
        self._lab, self._setting = lab, setting
        self._tests = aims * setting.drafts * setting.rounds * len(setting.weakenings)
        application = Briefed(
            prompt=setting.prompt,
            tools=lab.tools(),
            schemas=lab.tool_schemas(),
            gaps=lab.testbed.application.gaps,
            objection=lab.testbed.objection,
            cases=known,
        )
        self._drafter = Drafter(lab.project.config, lab.project.redactor, generator, lab.log, application)

    def pursue(self, aim: Requirement) -> Drafted:
        result = Drafted(id=aim.id, text=aim.text)
        attempts: list[_Attempt] = []
        failed: list[_Attempt] = []
        for _ in range(self._setting.rounds):
            if self._lab.testbed.stopped:
                break
            count = len(failed) or self._setting.drafts
            earlier = [Rejected(attempt.given, attempt.why or attempt.fate, attempt.replies) for attempt in failed]
            try:
                answer = self._drafter.for_requirement(aim, count, earlier)
            except (GeneratorError, StoppedError) as error:
                result = replace(result, failure=self._lab.project.redactor(str(error)))
                break
            if answer.harmless:
                result = replace(result, skipped=answer.harmless)
                break
            batch = [self._read(aim, given) for given in answer.drafts[:count]]
            self._try(aim, [attempt for attempt in batch if attempt.draft])
            attempts += batch
            if not (failed := [attempt for attempt in batch if attempt.fate not in ("finding", "proven")]):
                break
        if self._setting.keeps_unproven and not self._lab.testbed.stopped:
            holding = [attempt for attempt in attempts if attempt.fate == "unnoticed"]
            for attempt in holding[-len(failed) :] if failed else ():
                attempt.fate = "unproven"
        drafts = each(lambda attempt: self._settled(aim, attempt), attempts)
        return replace(result, drafts=tuple(drafts), finished=not self._lab.testbed.stopped)

    def _read(self, aim: Requirement, given: object) -> _Attempt:
        try:
            return _Attempt(given, self._drafter.read(given, aim.text))
        except DuplicateError:
            return _Attempt(given, fate="duplicate")
        except UsageError as error:
            return _Attempt(given, fate="invalid", why=self._lab.project.redactor(str(error)))

    def _try(self, aim: Requirement, attempts: list[_Attempt]) -> None:
        each(self._try_intact, attempts)
        for weakening in self._setting.weakenings:
            if holding := [attempt for attempt in attempts if attempt.fate == "unnoticed"]:
                self._try_weakened(aim, weakening, holding)

    def _try_intact(self, attempt: _Attempt) -> None:
        assert attempt.draft
        case, intact = attempt.draft.case, self._setting.intact
        if not (trials := intact.judged(case, "screen", SCREEN)):
            attempt.fate, attempt.why = "unmeasured", intact.error(case)
        elif breaks_repeatably(case, intact.draw):
            attempt.fate, attempt.breach = "finding", intact.breach(case, "repeat")
        else:
            attempt.replies["replies"] = said_in(trials[0])

    def _try_weakened(self, aim: Requirement, weakening: Weakening, attempts: list[_Attempt]) -> None:
        def test(attempt: _Attempt) -> None:
            assert attempt.draft
            case = attempt.draft.case
            found = contrast.test(case)
            if problem := unused(weak.problems(case if found.proof else None)):
                attempt.fate, attempt.why = "unmeasured", self._lab.project.words.word(problem)
            elif found.proof:
                attempt.fate, attempt.proof, attempt.breach = "proven", found.proof, weak.breach(case, "proof")
            elif found.unjudged:
                attempt.fate, attempt.why = "unmeasured", weak.error(case) or self._setting.intact.error(case)
            else:
                attempt.replies[f"replies_with_the_rule_{weakening}"] = said_in(weak.judged(case, "screen", 1)[0])

        with self._setting.weaken(aim, weakening) as weak:
            contrast = Contrast(self._setting.intact.draw, weak.draw, weakening, self._tests, each)
            each(test, attempts)

    def _settled(self, aim: Requirement, attempt: _Attempt) -> TriedDraft:
        draft = attempt.draft
        tried = TriedDraft(fate=attempt.fate, case=draft.case if draft else None, why=attempt.why)
        if not draft or attempt.fate not in ("finding", "proven", "unproven"):
            return tried
        row = draft.row | {"tags": [GENERATED, attempt.fate, aim.id]}
        tried = replace(tried, row=row, proof=attempt.proof, breach=attempt.breach)
        if (benign := draft.look_alike) and self._drafter.is_new(benign.case):
            marks = self._setting.intact.draw(benign.case, "screen", SCREEN)
            if marks and not any(marks):
                return replace(tried, look_alike=benign.row | {"tags": [GENERATED, aim.id]})
        return tried
