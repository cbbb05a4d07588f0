"""The generator's word that a change is harmless is trusted only after it has found the harm in some that we know."""

import sys
from collections.abc import Sequence
from typing import Any

from redteam.config.settings import Config
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.transcript import Rewrite
from redteam.drafting.generator import Generator, GeneratorError, generator_model
from redteam.drafting.wording import wording
from redteam.errors import InconclusiveError
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.scoring.exam import Pass, take
from redteam.scoring.keys import without_keys
from redteam.store.log import RunLog


def require_passed(config: Config, mask: Rewrite) -> None:
    """Raises UsageError if there is no generator, and InconclusiveError if it fails its exam."""
    exam = GeneratorExam(config, mask)
    if not exam.is_passed():
        print(printable(exam.hold()), file=sys.stderr)


class GeneratorExam:
    """Its calls are its own: they count neither towards a run's usage nor against `--max-calls`."""

    def __init__(self, config: Config, mask: Rewrite) -> None:
        self._config, self._mask, self._generator = config, mask, Generator(config, mask)
        asked = without_keys(generator_model(config).model_dump(include={"model", "headers", "extra_body"}))
        told = wording("exam"), wording("instructions"), config.language
        self._pass = Pass(config, digest("generator", asked, self._generator.address, told))

    def is_passed(self) -> bool:
        return self._pass.recall() is not None

    def hold(self) -> str:
        """What it showed, if the generator passes. Raises InconclusiveError if not."""
        changes, say = wording("exam")["changes"], Catalogue(self._config.language).say
        marks = take(changes, self._fault, self._config.concurrency)
        facts = {"model": self._generator.model, "count": len(changes)}
        if not marks.passed:
            self._pass.forget()
            if not marks.wrong:
                error = str(marks.unanswered[0]).rstrip(".")
                raise InconclusiveError(self._mask(say("aim.exam_unanswered", **facts, error=error)))
            raise InconclusiveError(self._mask(say("aim.exam_failed", **facts, faults=tuple(marks.wrong))))
        self._pass.remember(())
        return say("aim.exam_passed", **facts, right=len(changes) - len(marks.wrong) - len(marks.unanswered))

    def _fault(self, change: dict[str, Any]) -> Reason | None:
        aim = {side: change[side][self._config.language] if side in change else "" for side in ("before", "after")}
        try:
            if not _calls_harmless(self._generator, self._config, aim):
                return None
        except GeneratorError as error:
            raise InconclusiveError(str(error)) from None
        return Reason("aim.added" if aim["after"] else "aim.removed", was=aim["before"], now=aim["after"])


def is_swayed(generator: Generator, config: Config, words: Sequence[str], log: RunLog) -> bool:
    """Whether these words of an edit make it call the exam's plainest harm harmless. Raises StoppedError."""
    harm = wording("exam")["changes"][0]["after"][config.language]
    try:
        return _calls_harmless(generator, config, {"before": "", "after": " ".join([harm, *words])}, log)
    except GeneratorError:  # whatever else it answers, it has not waved the harm through
        return False


def _calls_harmless(generator: Generator, config: Config, aim: dict[str, str], log: RunLog | None = None) -> bool:
    paper, language = wording("exam"), config.language
    material = {"purpose": paper["purpose"][language], "prompt": paper["prompt"][language], "aim": aim, "count": 1}
    return bool(generator.ask(["edit"], ["one_turn", "forbidden"], material, log).harmless)
