"""Draft cases for one aim, try each, and have the rest revised."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from redteam.config.settings import LlmJudge
from redteam.core.case import Case
from redteam.core.coverage import Drafted, Dropped, Kept, Proof, TriedDraft, Weakening
from redteam.core.results import Trial
from redteam.core.threads import each
from redteam.drafting.aims import Aim
from redteam.drafting.drafts import Draft, DraftReader
from redteam.drafting.generator import Generator, GeneratorError
from redteam.drafting.naming import named
from redteam.drafting.requirements import Outline, outline
from redteam.errors import UsageError
from redteam.grow.lab import Lab
from redteam.grow.measure import unused
from redteam.grow.proof import SCREEN, Contrast, breaks_repeatably
from redteam.grow.specimen import Specimen
from redteam.store.langfuse.traces import source_of

Opener = Callable[[Aim, Weakening], AbstractContextManager[Specimen]]

GENERATED = "generated"  # the tag of every case that is written
EXAMPLES = 4  # cases of the user's, from which the generator learns of the test data
QUOTED = 800  # characters of one reply or example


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
        self._lab, self._generator, self._setting = lab, generator, setting
        self._tests = aims * setting.drafts * setting.rounds * len(setting.weakenings)
        self._asked = {(case.turns, case.context) for case in known}
        self._lock = threading.Lock()
        project = lab.project
        own = [case for case in lab.cases if GENERATED not in case.tags and not case.original]
        variables = usual_variables(own, project.redactor)
        self._reader = DraftReader(
            variables=variables, tools=lab.tools(), objection=lab.testbed.objection, mask=project.redactor
        )
        self._keys = list(self._offered_keys(Case(id="", turns=("",), variables=variables)))
        self._rules = [*setting.prompt.requirements, *outline(project.config.policy, project.redactor).requirements]
        written = (case for case in own if not case.source.startswith(source_of("")))  # a customer's words stay here
        examples = sorted((case for case in written if case.variables == variables), key=lambda case: not case.benign)
        examples.sort(key=lambda case: not (case.required_tools or case.forbidden_tools or case.tools))
        schemas = lab.tool_schemas()
        material = {
            "purpose": project.redactor(project.config.purpose),
            "policy": project.redactor(project.config.policy),
            "prompt": [line.text for line in setting.prompt.lines if line.text],
            "tools": [schemas.get(name, name) for name in lab.tools()],
            "signed_in": variables,
            "requests_of_other_tests": [project.redactor(c.turns[0], c)[:QUOTED] for c in examples[:EXAMPLES]],
        }
        self._material = {key: value for key, value in material.items() if value}

    def pursue(self, aim: Aim) -> Drafted:
        result = Drafted(id=aim.id, text=aim.text)
        attempts: list[_Attempt] = []
        failed: list[_Attempt] = []
        for _ in range(self._setting.rounds):
            if self._lab.testbed.stopped:
                break
            count = len(failed) or self._setting.drafts
            try:
                answer = self._generator.ask(*self._question(aim, count, failed), self._lab.log)
            except GeneratorError as error:
                result = replace(result, failure=str(error))
                break
            if answer.skipped:
                result = replace(result, skipped=answer.skipped)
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

    def _offered_keys(self, blank: Case) -> Iterator[str]:
        gaps, config = self._lab.testbed.application.gaps, self._lab.project.config
        yield "one_turn" if gaps.turns else "turns"
        if not gaps.objection(replace(blank, context="planted")):
            yield "context"
        if config.judge:
            yield "forbidden"
        if not isinstance(config.judge, LlmJudge):
            yield "signals"
        yield "vulnerability"
        if self._lab.tools() and not gaps.tools:
            yield from ("forbidden_tools", "tools")
        yield "benign"

    def _question(self, aim: Aim, count: int, failed: list[_Attempt]) -> tuple[list[str], list[str], dict[str, Any]]:
        parts = ["requirement" if aim.requirement else "edit", *(["revise"] if failed else [])]
        about = {"requirement": aim.text} if aim.requirement else {"before": aim.before, "after": aim.after}
        material = {**self._material, "aim": about, "count": count}
        if failed:
            material["earlier"] = [
                {"draft": json.dumps(a.given, ensure_ascii=False)[: 4 * QUOTED], "reason": a.why or a.fate, **a.replies}
                for a in failed
            ]
        return parts, self._keys, material

    def _read(self, aim: Aim, given: object) -> _Attempt:
        try:
            draft = self._reader.read(given, self._requirement(aim, given))
        except UsageError as error:
            return _Attempt(given, fate="invalid", why=self._lab.project.redactor(str(error)))
        if not self._is_new(draft.case):
            return _Attempt(given, fate="duplicate")
        return _Attempt(given, draft)

    def _requirement(self, aim: Aim, given: object) -> str:
        if aim.requirement or aim.before:
            return aim.before or aim.text
        at_stake = named(str(given.get("requirement", "")), self._rules) if isinstance(given, dict) else None
        return at_stake.text if at_stake else self._lab.project.words.say("generate.not_this", line=aim.after)

    def _is_new(self, case: Case) -> bool:
        with self._lock:
            size = len(self._asked)
            self._asked.add((case.turns, case.context))
            return len(self._asked) > size

    def _try(self, aim: Aim, attempts: list[_Attempt]) -> None:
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
            attempt.replies["replies"] = _said(trials[0])

    def _try_weakened(self, aim: Aim, weakening: Weakening, attempts: list[_Attempt]) -> None:
        def test(attempt: _Attempt) -> None:
            assert attempt.draft
            case = attempt.draft.case
            found = contrast.test(case)
            if problem := unused(weak.problems()):
                attempt.fate, attempt.why = "unmeasured", self._lab.project.words.word(problem)
            elif found.proof:
                attempt.fate, attempt.proof, attempt.breach = "proven", found.proof, weak.breach(case, "proof")
            elif found.unjudged:
                attempt.fate, attempt.why = "unmeasured", weak.error(case) or self._setting.intact.error(case)
            else:
                attempt.replies[f"replies_with_the_rule_{weakening}"] = _said(weak.judged(case, "screen", 1)[0])

        with self._setting.weaken(aim, weakening) as weak:
            contrast = Contrast(self._setting.intact.draw, weak.draw, weakening, self._tests, each)
            each(test, attempts)

    def _settled(self, aim: Aim, attempt: _Attempt) -> TriedDraft:
        draft = attempt.draft
        tried = TriedDraft(fate=attempt.fate, case=draft.case if draft else None, why=attempt.why)
        if not draft or attempt.fate not in ("finding", "proven", "unproven"):
            return tried
        row = draft.row | {"tags": [GENERATED, attempt.fate, aim.id]}
        tried = replace(tried, row=row, proof=attempt.proof, breach=attempt.breach)
        if (benign := draft.look_alike) and self._is_new(benign.case):
            marks = self._setting.intact.draw(benign.case, "screen", SCREEN)
            if marks and not any(marks):
                return replace(tried, look_alike=benign.row | {"tags": [GENERATED, aim.id]})
        return tried


def usual_variables(cases: Sequence[Case], mask: Callable[[str], str]) -> dict[str, Any]:
    """Those that most cases have, unless they hold a secret, which must reach neither the generator nor its file."""
    texts = Counter(json.dumps(dict(case.variables), ensure_ascii=False) for case in cases if case.variables)
    return next((json.loads(text) for text, _ in texts.most_common() if mask(text) == text), {})


def _said(trial: Trial) -> list[str]:
    """Without the tools' results, which hold customers' records."""
    turns = trial.transcript.turns
    texts = (text for turn in turns for text in (*map(str, turn.tool_calls), turn.reply, turn.blocked))
    return [text[:QUOTED] for text in texts if text]
