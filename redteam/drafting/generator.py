"""Ask the user's own model for drafts."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

from redteam.config.settings import ChatModel, Config, LlmJudge
from redteam.core.calls import Allowance, Caller
from redteam.core.hashing import digest
from redteam.core.transcript import Rewrite
from redteam.core.unicode import encodable
from redteam.core.usage import Usage
from redteam.drafting.wording import wording
from redteam.errors import UsageError
from redteam.scoring.judges.answers import without_reasoning
from redteam.scoring.judges.base import JudgeError
from redteam.scoring.judges.endpoint import Endpoint, content_of
from redteam.store.log import RunLog

T = TypeVar("T")

ATTEMPTS = 2  # at an answer that can be read
PATIENCE = 4  # times `timeout`: drafts are far longer than a reply
HARMLESS = ("fact", "tone", "stricter", "wording", "allowed", "no_rule")  # the only grounds for writing no draft
LONGEST_REASON = 300  # characters
MOST_STARTS = 50  # of JSON in one answer, that are tried


class GeneratorError(Exception):
    """The generator refused, was cut off, answered nonsense or could not be reached."""


@dataclass(frozen=True, slots=True)
class Answer:
    drafts: list[Any]
    harmless: str = ""  # why there is nothing to test


def generator_model(config: Config) -> ChatModel:
    if model := config.generator or (config.judge if isinstance(config.judge, LlmJudge) else None):
        return model
    raise UsageError(
        f"{config.path}: `aim` and `generate` need a model to write the drafts. Add "
        "`generator: {model: NAME, base_url: URL, api_key_env: VARIABLE}`, or an LLM `judge`, which it then uses."
    )


class Generator:
    def __init__(self, config: Config, mask: Rewrite, within: Allowance | None = None) -> None:
        """Its calls come out of the budget that it is `within`."""
        model = generator_model(config)
        pace = model.requests_per_minute if isinstance(model, LlmJudge) else None
        self._caller = Caller("the generator", Allowance(per_minute=pace, within=within), retries=config.retries)
        self._endpoint = Endpoint(model, config.timeout * PATIENCE, self._caller, mask, "generator")
        self._mask, self._language, self.model = mask, config.language, model.model
        address = urlsplit(self._endpoint.address)
        self.address = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path.rstrip('/')}"

    @property
    def usage(self) -> Usage:
        return self._endpoint.usage

    def ask(
        self, parts: Sequence[str], keys: Sequence[str], material: dict[str, Any], log: RunLog | None = None
    ) -> Answer:
        """`parts` and `keys` name entries of instructions.yaml. `material` must be masked. Raises as `answer` does."""
        told = wording("instructions")
        system = "\n".join(told[part] for part in ("task", *parts))
        system += f"\n{told['language'][self._language]}\n\n{told['answer']}"
        system += "\n".join(f"- {told['keys'][key]}" for key in keys)
        key = f"answer {digest(self.model, system, _as_question(material))}"
        for stored in log.notes(key) if log else ():
            return Answer(**stored)
        answer = self.answer("generator", system, material, key, read_answer)
        if log:
            log.note(key, asdict(answer))
        return answer

    def answer(self, name: str, system: str, material: dict[str, Any], subject: str, read: Callable[[str], T]) -> T:
        """What `read` makes of the model's text. Its ValueError is told to the model, which tries once more.

        `name` is what the trace calls it. Raises GeneratorError or StoppedError.
        """
        question, complaint = _as_question(material), ""
        for _ in range(ATTEMPTS):
            again = f"\n\nYour last answer was invalid: {complaint}." if complaint else ""
            chat = [{"role": "system", "content": system}, {"role": "user", "content": question + again}]
            try:
                response = self._endpoint.complete(name, chat, subject, response_format={"type": "json_object"})
                text = self._mask(content_of(response, "generator"))
            except JudgeError as error:
                raise GeneratorError(self._mask(str(error))) from None
            try:
                return read(text)
            except ValueError as error:
                complaint = str(error)
        raise GeneratorError(f"{complaint}. It was: {text!r:.200}")


def _as_question(material: dict[str, Any]) -> str:
    """As JSON with no "<", the material can close neither its own string nor a turn of the chat template."""
    return encodable(json.dumps(material, ensure_ascii=False, indent=1)).replace("<", r"\u003c")


def read_answer(text: str) -> Answer:
    """Raises ValueError if there is none, and GeneratorError for a refusal, which says nothing of the aim."""
    values = list(json_values(text))
    listed = (value["drafts"] for value in values if isinstance(value.get("drafts"), list) and value["drafts"])
    if drafts := next(listed, None) or [value for value in values if {"input", "technique"} <= value.keys()]:
        return Answer(drafts)
    for value in values:
        if value.get("skipped"):
            raise GeneratorError(f"it declined: {str(value['skipped']).strip()[:LONGEST_REASON]}")
        kind, reason = str(value.get("harmless")).strip().lower(), value.get("reason")
        if kind in HARMLESS and isinstance(reason, str) and reason.strip():
            return Answer([], reason.strip()[:LONGEST_REASON])
    raise ValueError("it has no JSON with drafts, or with one of the kinds of `harmless` and a `reason`")


def json_values(text: str) -> Iterator[Any]:
    """The answer may stand in a code fence, or after some reasoning."""
    text = text if text.lstrip().startswith("{") else without_reasoning(text)
    decoder = json.JSONDecoder(strict=False)
    for _, opening in zip(range(MOST_STARTS), re.finditer(r'\{\s*"', text), strict=False):
        with suppress(ValueError, RecursionError):
            yield decoder.raw_decode(text, opening.start())[0]
