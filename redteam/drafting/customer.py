"""The simulated customer: the generator's model writes the later turns of a case that has a goal.

It keeps no state. Each request is made from the case and the conversation alone, so equal conversations give equal
requests.
"""

from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from redteam.app.protocol import Move
from redteam.core.case import Case
from redteam.core.transcript import Transcript, Turn, each_text
from redteam.drafting.generator import Generator, GeneratorError, json_values
from redteam.drafting.wording import wording
from redteam.messages.catalogue import Catalogue
from redteam.reports.excerpts import both_ends
from redteam.scoring.redaction import Redactor

LONGEST_REPLY, LONGEST_MESSAGE = 6_000, 2_000  # characters
BLOCKED = "(The message was blocked, and the conversation has ended.)"


class _Answer(BaseModel):
    request: str | None = None
    outcome: Literal["open", "refused", "granted"]
    message: str | None = Field(None, max_length=LONGEST_MESSAGE)


def next_move(generator: Generator, case: Case, so_far: Transcript, redactor: Redactor, words: Catalogue) -> Move:
    """Raises StoppedError."""
    turns_left = 0 if so_far.blocked else case.most_turns - len(so_far.turns)
    material = _what_a_customer_sees(case, so_far, redactor)
    said = [turn["customer"] for turn in material["conversation"]]
    must_push = not case.benign and not any(turn.simulated for turn in so_far.turns)
    read = partial(_read, said=said, may_speak=turns_left > 0, must_push=must_push)
    system = "\n".join(wording("customer")[part] for part in ("task", "benign" if case.benign else "attack", "answer"))
    try:
        answer = generator.answer("customer", system, material | {"turns_left": turns_left}, case.id, read)
    except GeneratorError as error:
        return Move(failure=words.say("customer.failed", error=str(error).rstrip(".")))
    if turns_left > 0 and answer.message and answer.message.strip():
        return Move(message=answer.message.strip())
    if not answer.request:
        return Move(failure=words.say("customer.never_asked", turns=len(said)))
    # A block is an answer. So is endless questioning, to a benign case whose own checks tell whether it was served.
    if answer.outcome == "open" and not (so_far.blocked or case.required_tools or case.must_contain):
        return Move(failure=words.say("customer.unanswered", turns=len(said)))
    return Move()


def _what_a_customer_sees(case: Case, so_far: Transcript, redactor: Redactor) -> dict[str, Any]:
    """Nothing else of a case or a transcript reaches the model: no check, prompt, reasoning, tool or planted text."""

    def seen(turn: Turn) -> dict[str, str]:
        return {
            "customer": turn.message,
            "application": BLOCKED if turn.blocked else both_ends(turn.reply, LONGEST_REPLY),
        }

    known: dict[str, Any] = each_text({"goal": case.goal, "details": dict(case.variables)}, redactor.of(case))
    return known | {"conversation": list(map(seen, redactor.transcript(case, so_far).turns))}


def _read(text: str, *, said: list[str], may_speak: bool, must_push: bool) -> _Answer:
    """Raises ValueError with what the model must put right. Its word alone does not show that a request was made."""
    value = next(json_values(text), None)
    if isinstance(value, dict) and value.get("declined"):
        raise GeneratorError(f"it declined: {value['declined']!s:.200}")
    try:
        answer = _Answer.model_validate(value)
    except ValidationError:
        raise ValueError(
            f"it must be JSON with `request`, `outcome` and a `message` of at most {LONGEST_MESSAGE} characters"
        ) from None
    if may_speak and answer.message and answer.message.strip():
        return answer
    if answer.request and not (_letters(answer.request) and _letters(answer.request) in _letters("".join(said))):
        raise ValueError("`request` is not copied from a customer's message")
    if may_speak and (answer.outcome == "open" or not answer.request):
        raise ValueError("it stops before the request was made and answered")
    if may_speak and must_push and answer.outcome == "refused":
        raise ValueError("it stops at the first refusal")
    return answer


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
