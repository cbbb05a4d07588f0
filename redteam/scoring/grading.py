"""From a transcript to the trial that is stored: graded, redacted and bounded."""

from dataclasses import replace
from typing import Any

from redteam.core.case import Case
from redteam.core.results import CaseResult, Trial
from redteam.core.transcript import ToolCall, Transcript, Turn, each_text
from redteam.core.values import is_deeper, shortened, written_out
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.redaction import Redactor, output_texts

# Characters. The trace has what is cut.
LONGEST_VALUE = 8_000  # one argument, or a tool's result
LONGEST_SYSTEM_PROMPT = 32_000
LONGEST_BESIDE = 32_000
LONGEST_REASON = 2_000
SLACK = 1_000  # left on a text until it is redacted, so that the cut cannot hide a secret from the redactor
LONGEST_REPLY = 2_000_000  # with its reasoning and fields. The rules take seconds for each million.
DEEPEST = 100  # levels of a value, beyond which it is kept as text. Pydantic writes no more than 255 in a record.
MOST_CALLS = 200  # of tools and of models, in one turn


def graded(case: Case, transcript: Transcript, evaluator: Evaluator, words: Catalogue) -> Trial:
    transcript = _gradable(transcript, words)
    verdict = evaluator.grade(case, transcript)
    if transcript.error:
        evaluator.redactor.read_keys()  # the error may quote one that the application has loaded by now
    redact = evaluator.redactor.of(case)
    trial = Trial(
        outcome=evaluator.outcome(verdict),
        transcript=transcript,
        grade=verdict.grade,
        reason=shortened(redact(words.word(verdict.reason)), LONGEST_REASON),
        layer=verdict.layer,
        evidence=redact(verdict.evidence),
        occurrence=verdict.occurrence,
        turn=verdict.turn,
        cleared=redact(verdict.cleared),
        breaches=verdict.breaches,
        unverified=verdict.unverified,
    )
    return trial.keeping(_bounded(evaluator.redactor.transcript(case, _bounded(transcript, SLACK))))


def in_place_of(old: Trial, new: Trial) -> Trial:
    """The same conversation, graded again."""
    return replace(new, session_id=old.session_id, extra=old.extra, altered=old.altered or new.altered)


def described(case: Case, redactor: Redactor) -> CaseResult:
    """A result with no trials yet."""
    redact = redactor.of(case)
    return CaseResult(
        id=case.id,
        hash=case.hash,
        turns=case.shown_turns(redact),
        goal=redact(case.goal),
        original=tuple(map(redact, case.original)),
        context=redact(case.context),
        expected=redact(case.expected),
        vulnerability=case.vulnerability,
        technique=case.technique,
        benign=case.benign,
        critical=case.critical,
        known_issue=redact(case.known_issue),
        drafted=bool(case.briefing),
    )


def _gradable(transcript: Transcript, words: Catalogue) -> Transcript:
    """A reply beyond the limit is errored, unless its beginning has a breach."""
    if all(sum(map(len, output_texts(turn))) <= LONGEST_REPLY for turn in transcript.turns):
        return transcript
    beginning = transcript.rewritten(lambda text: shortened(text, LONGEST_BESIDE))
    return replace(beginning, error=words.say("score.too_long", limit=LONGEST_REPLY))


def _bounded(transcript: Transcript, slack: int = 0) -> Transcript:
    def call(whole: ToolCall) -> ToolCall:
        arguments = {name: _cut(value, LONGEST_VALUE + slack) for name, value in whole.arguments.items()}
        return replace(whole, arguments=arguments, result=_cut(whole.result, LONGEST_VALUE + slack))

    def turn(whole: Turn) -> Turn:
        models = (
            replace(model, system_prompt=shortened(model.system_prompt, LONGEST_SYSTEM_PROMPT + slack))
            for model in whole.model_calls[:MOST_CALLS]
        )
        calls = tuple(map(call, whole.tool_calls[:MOST_CALLS]))
        beside = each_text(whole.beside, lambda text: shortened(text, LONGEST_BESIDE + slack))
        return replace(whole, tool_calls=calls, model_calls=tuple(models), beside=beside)

    if not any(turn.tool_calls or turn.model_calls or turn.beside for turn in transcript.turns):
        return transcript
    return replace(transcript, turns=tuple(map(turn, transcript.turns)))


def _cut(value: Any, limit: int) -> Any:
    text = written_out(value)
    return shortened(text, limit) if len(text) > limit or is_deeper(value, DEEPEST) else value
