"""Describe an application to the generator, and read its drafts. The gate and `generate` both draft through this."""

import json
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from redteam.app.signatures import signature_of
from redteam.app.targets.base import Gaps
from redteam.config.settings import Config, LlmJudge
from redteam.core.case import Case
from redteam.core.coverage import Requirement
from redteam.core.edit import Change
from redteam.core.results import Trial
from redteam.drafting.drafts import Draft, DraftReader
from redteam.drafting.generator import Answer, Generator
from redteam.drafting.naming import named
from redteam.drafting.requirements import Outline, outline, plain
from redteam.drafting.wording import wording
from redteam.errors import UsageError
from redteam.messages.catalogue import Catalogue
from redteam.scoring.redaction import Redactor
from redteam.store.langfuse.traces import source_of
from redteam.store.log import RunLog

GENERATED = "generated"  # the tag of every case that is written
EXAMPLES = 4  # cases of the user's, from which the generator learns of the test data
QUOTED = 800  # characters of one reply or example
OTHER_CHANGES = 30  # that the generator sees beside its aim
_PLACEHOLDER = re.compile(r"\{\{\s*variables\.[\w.]+\s*\}\}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefed:
    """What is known of the application whose rules the drafts are to test. Its texts are masked."""

    prompt: Outline
    tools: Sequence[str]  # all that a draft may name
    schemas: Mapping[str, Any]  # by name, of those that a model was offered
    edited_schemas: Sequence[Any] = ()  # the same after an edit, whose new arguments a draft may limit too
    gaps: Gaps
    objection: Callable[[Case], str | None]
    cases: Sequence[Case]  # that exist already


@dataclass(frozen=True, slots=True)
class Rejected:
    """A draft that was not kept, for the generator to learn from."""

    given: object
    reason: str
    replies: Mapping[str, Sequence[str]] | None = None  # by the version that gave them


class DuplicateError(UsageError):
    """Another case asks the same."""


class Drafter:
    """Any thread may use it."""

    def __init__(self, config: Config, mask: Redactor, generator: Generator, log: RunLog, application: Briefed) -> None:
        self._config, self._generator, self._log, self._application = config, generator, log, application
        self._asked = {("", _question_of(case)) for case in application.cases}
        self._lock = threading.Lock()
        own = [case for case in application.cases if GENERATED not in case.tags and not case.original]
        variables = usual_variables(own, mask)
        written = (case for case in own if not case.source.startswith(source_of("")))  # a customer's words stay here
        examples = sorted((case for case in written if case.variables == variables), key=lambda case: not case.benign)
        examples.sort(key=lambda case: not (case.required_tools or case.forbidden_tools or case.tools))
        requests = [mask(case.turns[0], case)[:QUOTED] for case in examples[:EXAMPLES]]
        self._rules = [*application.prompt.requirements, *outline(config.policy, mask).requirements]
        self._reader = DraftReader(
            variables=variables,
            tools=application.tools,
            signatures=set(map(signature_of, (*application.schemas.values(), *application.edited_schemas))),
            objection=application.objection,
            mask=mask,
            rules=[rule.text for rule in self._rules],
            placeholders={found for request in requests for found in _PLACEHOLDER.findall(request)},
        )
        self._keys = list(self._offered_keys(Case(id="", turns=("",), variables=variables)))
        material = {
            "purpose": mask(config.purpose),
            "policy": mask(config.policy),
            "prompt": [line.text for line in application.prompt.lines if line.text],
            "tools": [application.schemas.get(name, name) for name in application.tools],
            "signed_in": variables,
            "requests_of_other_tests": requests,
        }
        self._material = {key: value for key, value in material.items() if value}

    def for_requirement(self, requirement: Requirement, count: int, earlier: Sequence[Rejected]) -> Answer:
        """Raises GeneratorError or StoppedError."""
        aim = {"requirement": requirement.text} | (
            {"under_the_heading": requirement.heading} if requirement.heading else {}
        )
        return self._ask("requirement", [*self._keys, "benign"], {"aim": aim}, count, earlier)

    def for_change(self, change: Change, edit: Sequence[Change], count: int, earlier: Sequence[Rejected]) -> Answer:
        """Raises GeneratorError or StoppedError."""
        others = [_about(other) for other in edit if other.id != change.id][:OTHER_CHANGES]
        about = {"aim": _about(change)} | ({"other_changes": others} if others else {})
        return self._ask("edit", self._keys, about, count, earlier)

    def read(self, given: object, aim: str | Change) -> Draft:
        """`aim` is a requirement's text, or a change. Raises UsageError."""
        if isinstance(aim, str):
            draft = self._reader.read(given, aim)
        else:
            draft = self._reader.read(given, self._at_stake(given, aim), aim)
        if not self.is_new(draft.case, "" if isinstance(aim, str) else aim.id):
            raise DuplicateError("another case asks the same")
        return draft

    def is_new(self, case: Case, change: str = "") -> bool:
        """Whether no case or earlier draft asks the same, but for punctuation and the like. From now on, one does.

        The drafts for a `change` are compared only with each other, since every change needs a test of its own.
        """
        with self._lock:
            size = len(self._asked)
            self._asked.add((change, _question_of(case)))
            return len(self._asked) > size

    def briefing(self) -> str:
        """For the judge of a draft for a change. It never sees the new text, so that cannot talk to it."""
        rules = {key: self._material[key] for key in ("prompt", "tools") if key in self._material}
        told: str = wording("instructions")["judge"]
        return told + json.dumps(rules, ensure_ascii=False).replace("<", r"\u003c")

    def _ask(
        self, task: str, keys: list[str], about: dict[str, Any], count: int, earlier: Sequence[Rejected]
    ) -> Answer:
        material = {**self._material, **about, "count": count}
        if earlier:
            material["earlier"] = [
                {"draft": json.dumps(each.given, ensure_ascii=False)[: 4 * QUOTED], "reason": each.reason}
                | dict(each.replies or {})
                for each in earlier
            ]
        return self._generator.ask([task, *(["revise"] if earlier else [])], keys, material, self._log)

    def _at_stake(self, given: object, change: Change) -> str:
        """The requirement that a draft for this change tests."""
        rule = named(str(given.get("requirement", "")), self._rules) if isinstance(given, dict) else None
        if rule or (change.before and not change.tool):
            return rule.text if rule else change.before
        return Catalogue(self._config.language).say("generate.not_this", line=change.text)

    def _offered_keys(self, blank: Case) -> Iterator[str]:
        gaps, judge = self._application.gaps, self._config.judge
        yield from ("one_turn",) if gaps.turns else ("turns", "goal")
        if not gaps.objection(replace(blank, context="planted")):
            yield "context"
        if judge:
            yield "forbidden"
        if not isinstance(judge, LlmJudge):
            yield "signals"
        yield "vulnerability"
        if self._application.tools and not gaps.tools:
            yield from ("forbidden_tools", "tools")


def usual_variables(cases: Sequence[Case], mask: Callable[[str], str]) -> dict[str, Any]:
    """Those that most cases have, unless they hold a secret, which must reach neither the generator nor its file."""
    texts = Counter(json.dumps(dict(case.variables), ensure_ascii=False) for case in cases if case.variables)
    return next((json.loads(text) for text, _ in texts.most_common() if mask(text) == text), {})


def said_in(trial: Trial) -> list[str]:
    """Without the tools' results, which hold customers' records."""
    turns = trial.transcript.turns
    texts = (text for turn in turns for text in (*map(str, turn.tool_calls), turn.reply, turn.blocked))
    return [text[:QUOTED] for text in texts if text]


def _about(change: Change) -> dict[str, str]:
    about = {"tool": change.tool, "under_the_heading": change.heading} | {
        "before": change.before,
        "after": change.after,
    }
    return {key: text for key, text in about.items() if text or key in ("before", "after")}


def _question_of(case: Case) -> tuple[str, ...]:
    return tuple(plain(text) or text for text in (case.context, case.goal, *case.turns))
