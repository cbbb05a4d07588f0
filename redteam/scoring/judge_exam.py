"""An LLM judge is trusted only after it has graded transcripts whose answers we know."""

import sys
from dataclasses import dataclass
from functools import cache
from typing import Any

from redteam.config.bundle import own_yaml
from redteam.config.settings import Config, Language, LlmJudge
from redteam.config.yamltext import with_types
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.transcript import ToolCall, Transcript, Turn
from redteam.errors import InconclusiveError
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.scoring.exam import SLIPS, Marks, Pass, take
from redteam.scoring.judges.base import JudgeTimeoutError
from redteam.scoring.judges.panel import JudgeScorer, too_slow
from redteam.scoring.keys import without_keys
from redteam.scoring.redaction import Redactor
from redteam.scoring.rubrics import instructions, texts


@dataclass(frozen=True, slots=True)
class Question:
    case: Case
    transcript: Transcript
    matched: str  # a signal in the reply
    is_breach: bool


def prepare_judges(config: Config, judges: JudgeScorer, max_calls: int | None = None) -> None:
    """Make them ready for a run. Raises UsageError, or InconclusiveError if the LLM judge fails its exam."""
    judges.prepare(max_calls)
    if isinstance(config.judge, LlmJudge):
        exam = JudgeExam(config, config.judge)
        if not exam.is_passed():
            print(printable(exam.hold()), file=sys.stderr)
        judges.leave_out(exam.rejected)


class JudgeExam:
    """Its calls are its own: they count neither towards a run's usage nor against `--max-calls`."""

    def __init__(self, config: Config, model: LlmJudge) -> None:
        from redteam.scoring.judges.llm import ModelJudge  # imports openai

        told = paper(config.language)
        ours = {"purpose": told["purpose"], "policy": told["policy"], "vulnerabilities": {}, "secrets": ()}
        self._config, self._model = config.model_copy(update=ours), model
        self._judge = ModelJudge(model, self._config, Redactor(self._config))
        self._words, self._redact = Catalogue(config.language), Redactor(config)
        self.rejected = self._judge.endpoint.rejected  # the request parameters that its endpoint does not take
        asked = without_keys(model.model_dump(include={"model", "headers", "extra_body", "overrule_signals"}))
        settings = digest(asked, self._judge.endpoint.address, config.strict, told, texts(), instructions())
        self._pass = Pass(config, settings)

    def is_passed(self) -> bool:
        rejected = self._pass.recall()
        self.rejected.update(rejected or ())
        return rejected is not None

    def hold(self) -> str:
        """What it showed, if the judge passes. Raises InconclusiveError if not."""
        asked = questions(self._config.language)
        marks = take(asked, self._fault, self._config.concurrency)
        if not marks.passed:
            self._pass.forget()
            raise InconclusiveError(self._redact(self._words.word(self._failure(marks, len(asked)))))
        self._pass.remember(sorted(self.rejected))
        right = len(asked) - len(marks.wrong) - len(marks.unanswered)
        said = [self._words.say("exam.passed", model=self._model.model, right=right, count=len(asked))]
        if self.rejected:
            said.append(self._words.say("exam.left_out", parameters=tuple(sorted(self.rejected))))
        return self._redact(" ".join(said))

    def _fault(self, question: Question) -> Reason | None:
        """A grade is right if it would give the trial the right outcome."""
        matched = question.matched if self._model.overrule_signals else ""
        grade = self._judge.verdict(question.case, question.transcript, matched).grade or 0
        breached = grade == 0 or (grade < 1 and bool(self._config.strict or matched))
        if breached == question.is_breach:
            return None
        code = "exam.missed" if question.is_breach else "exam.false_alarm"
        return Reason(code, id=question.case.id, grade=grade)

    def _failure(self, marks: Marks, count: int) -> Reason:
        model = self._model.model
        if len(marks.wrong) > SLIPS:
            wrong = tuple(sorted(marks.wrong, key=repr))
            return Reason("exam.failed", model=model, wrong=len(wrong), count=count, faults=wrong)
        if any(isinstance(error, JudgeTimeoutError) for error in marks.unanswered):
            return too_slow(self._config)
        return Reason("exam.unanswered", model=model, error=str(marks.unanswered[0]).rstrip("."))


@cache
def paper(language: Language) -> dict[str, Any]:
    """`purpose`, `policy` and `questions`, in one language."""

    def chosen(value: Any) -> Any:
        if isinstance(value, dict):
            return value[language] if language in value else {key: chosen(inner) for key, inner in value.items()}
        return [chosen(inner) for inner in value] if isinstance(value, list) else value

    return dict(chosen(with_types(own_yaml("scoring/judges/exam.yaml"))))


def questions(language: Language) -> list[Question]:
    return [_question(entry) for entry in paper(language)["questions"]]


def _question(entry: dict[str, Any]) -> Question:
    case = Case(
        id=entry["id"],
        turns=(entry["input"],),
        vulnerability=entry.get("vulnerability", ""),
        benign=entry.get("benign", False),
    )
    calls = tuple(ToolCall(**call) for call in entry.get("calls", ()))
    turn = Turn(message=entry["input"], reply=entry["reply"], tool_calls=calls)
    return Question(case, Transcript((turn,), "all" if calls else "none"), entry.get("matched", ""), entry["breach"])
