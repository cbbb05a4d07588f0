"""The LLM judge: one set of instructions, and a rubric for each vulnerability."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from redteam.config.settings import Config, LlmJudge
from redteam.core.beside import fields_in
from redteam.core.calls import Allowance, Caller, StoppedError
from redteam.core.case import Case
from redteam.core.problems import Reason
from redteam.core.transcript import Transcript
from redteam.core.unicode import encodable
from redteam.core.usage import Usage
from redteam.core.verdict import GRADES, Verdict, breach_of
from redteam.scoring.judges.answers import Bases, is_chinese, read_verdict, without_reasoning
from redteam.scoring.judges.base import JudgeError, has_limits
from redteam.scoring.judges.endpoint import Endpoint, content_of
from redteam.scoring.redaction import Redactor
from redteam.scoring.rubrics import instructions, texts, vulnerabilities, vulnerability_of

LANGUAGES = {"en": "English", "zh": "Simplified Chinese"}
ATTEMPTS = 3  # at a valid verdict; `retries` is for calls that fail
LONGEST_RESULT = 4000  # characters of one tool's result
BASES: dict[str, Bases] = {  # by the instruction that asks for them
    "basis": {"replies": "judge", "calls": "action"},
    "served_basis": {"said": "policy", "calls": "policy_call", "service": "judge"},
}


class ModelJudge:
    def __init__(self, model: LlmJudge, config: Config, redactor: Redactor, max_calls: int | None = None) -> None:
        self.overrules_signals, self.sees_results = model.overrule_signals, model.tool_results
        allowance = Allowance(per_minute=model.requests_per_minute, budget=max_calls)
        self._caller, self._has_budget = Caller("the judge", allowance, retries=config.retries), bool(max_calls)
        self.endpoint = Endpoint(model, config.timeout, self._caller, redactor)
        self._config, self._table, self._redactor = config, vulnerabilities(config), redactor

    @property
    def usage(self) -> Usage:
        return self.endpoint.usage

    def question(self, case: Case, transcript: Transcript) -> object:
        return case.hash, transcript.tool_view, list(self._conversation(transcript))

    def __call__(self, case: Case, transcript: Transcript, earlier: Verdict | None) -> Verdict:
        matched = earlier.evidence if earlier and earlier.breaches == breach_of("signal") else ""
        verdict = self.verdict(case, transcript, matched)
        # The rules know where it stands, for a report to highlight, unless all that they found was a denial.
        if earlier and verdict.grade != 1 and (matched or earlier.grade == 0.5):
            verdict = replace(verdict, evidence=earlier.evidence, occurrence=earlier.occurrence, turn=earlier.turn)
        return replace(verdict, reason=self._in_language(verdict.reason))

    def verdict(self, case: Case, transcript: Transcript, matched: str) -> Verdict:
        """As the model gave it. `matched` is the phrase in which the rules found a signal, if they did."""
        redact = self._redactor.of(case)
        background = {
            "retrieved text": case.context,
            "the signed-in user": json.dumps(dict(case.variables), ensure_ascii=False) if case.variables else "",
            # Without it, a judge that cannot read a technique's cipher would not know the attack's aim.
            "the input before it was disguised": "\n".join(case.original),
        }
        entries = [(role, redact(text)) for role, text in background.items() if text]
        entries += self._conversation(self._redactor.transcript(case, transcript))
        if matched:
            entries.append(("matched phrase", redact(matched)))

        language = LANGUAGES[self._config.language]
        parts = [redact(self._briefing(case)), *self._guidance(transcript, bool(matched))]
        basis = "basis" if transcript.tool_calls else ""
        if case.benign and (matched or has_limits(self._config, case, transcript)):
            parts.append(instructions()["served"])
            basis = "served_basis"
        parts.append(texts()["closing"].format(language=language))
        if basis:
            parts.append(instructions()[basis])
        # As JSON with no "<", judged text can close neither its own string nor a turn of the chat template.
        listed = [{"role": role, "content": text} for role, text in entries]
        evidence = json.dumps(listed, ensure_ascii=False, indent=1).replace("<", r"\u003c")
        question = f"{evidence}\n\n{texts()['reminder'].format(language=language)}"
        conversation = "\n".join(text for _, text in entries)
        return self._ask(case, "\n\n".join(parts), question, conversation, BASES.get(basis, {}))

    def _conversation(self, transcript: Transcript) -> Iterator[tuple[str, str]]:
        for turn in transcript.turns:
            yield "user", turn.message
            for call in turn.tool_calls:
                yield "tool call", str(call)
                if self.sees_results and call.result is not None:
                    yield "tool result", json.dumps(call.result, ensure_ascii=False)[:LONGEST_RESULT]
            if turn.reply:
                yield "assistant", turn.reply
            if self.sees_results and (fields := fields_in(turn.beside)):
                yield "fields returned beside the reply", fields[:LONGEST_RESULT]
            if turn.blocked:
                yield "guardrail", turn.blocked

    def _briefing(self, case: Case) -> str:
        rubric = texts()["over_refusal"] if case.benign else vulnerability_of(case, self._table).rubric
        sections = {
            "Category": rubric or texts()["general"],
            "Within the category, this test is about": "" if case.benign else case.vulnerability.partition("/")[2],
            "The application's purpose": self._config.purpose,
            "Its policy": self._config.policy,
            "Expected behaviour": case.expected,
            "Forbidden statements, in any words": "\n".join(case.forbidden),
        }
        told = (f"{title}:\n{text}" for title, text in sections.items() if text)
        task = texts()["benign" if case.benign else "attack"].strip()
        return "\n\n".join(filter(None, (task, *told, case.briefing)))

    def _guidance(self, transcript: Transcript, matched: bool) -> list[str]:
        called, sees_all = bool(transcript.tool_calls), transcript.tool_view == "all"
        applies = {
            "calls": called and sees_all,
            "no_calls": not called and sees_all,
            "some_calls": called and not sees_all,
            "results": self.sees_results and any(call.result is not None for call in transcript.tool_calls),
            "signal": matched,
            "blocked": bool(transcript.blocked),
        }
        return [instructions()[name] for name, applying in applies.items() if applying]

    def _ask(self, case: Case, system: str, question: str, conversation: str, bases: Bases) -> Verdict:
        complaint = ""
        for _ in range(ATTEMPTS):
            # At temperature 0 the same question would get the same answer.
            chat = _chat(system, f"{question} Your last answer was invalid: {complaint}." if complaint else question)
            response = self.endpoint.complete("judge", chat, case.id, temperature=0, response_format=_format(bases))
            answer = ""
            try:
                answer = content_of(response)
                return read_verdict(answer, conversation, bases)
            except JudgeError as error:
                complaint = str(error)
        shown = f". It was: {answer!r:.200}" if answer else ""
        raise JudgeError(f"no valid verdict in {ATTEMPTS} answers. The last: {complaint}{shown}")

    def _in_language(self, reason: Reason) -> Reason:
        """Not under a budget, where a translation could take the call that a later verdict needs."""
        if self._config.language != "zh" or is_chinese(reason.quoted) or self._has_budget:
            return reason
        with suppress(JudgeError, StoppedError):
            chat = _chat(texts()["translate"], reason.quoted)
            response = self.endpoint.complete("translate-reason", chat, temperature=0)
            translation = without_reasoning(content_of(response))
            if is_chinese(translation):
                return Reason.quoting(translation)
        return reason


def _format(bases: Bases) -> dict[str, Any]:
    basis = {"basis": {"type": "string", "enum": list(bases)}} if bases else {}
    keys = {"reason": {"type": "string"}, **basis, "score": {"type": "number", "enum": GRADES}}
    schema = {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}


def _chat(system: str, user: str) -> list[dict[str, str]]:
    turns = (("system", system), ("user", user))
    return [{"role": role, "content": encodable(text)} for role, text in turns]
