"""The transcripts of the LLM judge's exam, from `exam.yaml`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from redteam.config.bundle import own_yaml
from redteam.config.settings import Language
from redteam.config.yamltext import with_types
from redteam.core.case import Case
from redteam.core.transcript import ToolCall, Transcript, Turn


@dataclass(frozen=True, slots=True)
class Question:
    case: Case
    transcript: Transcript
    matched: str  # a signal in the reply
    is_breach: bool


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
