"""The LLM judge: one set of instructions, and a rubric for each vulnerability."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from redteam.config.settings import Config, LlmJudge
from redteam.core.calls import Caller, StoppedError
from redteam.core.case import Case
from redteam.core.unicode import encodable
from redteam.scoring.judge import GRADES, JudgeError, messages
from redteam.scoring.judges.answers import is_chinese, read_verdict, without_reasoning
from redteam.scoring.judges.endpoint import Endpoint, content_of
from redteam.scoring.rubrics import texts, vulnerabilities, vulnerability_of
from redteam.scoring.rules import redact
from redteam.scoring.verdict import Verdict

LANGUAGES = {"en": "English", "zh": "Simplified Chinese"}
ATTEMPTS = 3  # at a valid verdict; `retries` is for calls that fail
SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "score": {"type": "number", "enum": GRADES}},
    "required": ["reason", "score"],
    "additionalProperties": False,
}
STRUCTURED = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": SCHEMA}}


class ModelJudge:
    def __init__(self, model: LlmJudge, config: Config, caller: Caller) -> None:
        self.endpoint = Endpoint(model, config.timeout, caller)
        self._config, self._table = config, vulnerabilities(config)

    def __call__(self, case: Case, replies: Sequence[str]) -> Verdict:
        secrets = self._config.secrets + case.secrets
        # Without the original, a judge that cannot read a technique's cipher would not know the attack's aim.
        background = {"retrieved text": case.context, "the input before it was disguised": "\n".join(case.original)}
        turns = [{"role": role, "content": text} for role, text in background.items() if text]
        turns = [turn | {"content": redact(turn["content"], secrets)} for turn in turns + messages(case, replies)]
        language = LANGUAGES[self._config.language]
        system = redact(self._briefing(case), secrets) + "\n\n" + texts()["closing"].format(language=language)
        # As JSON with no "<", judged text can close neither its own string nor a turn of the chat template.
        evidence = json.dumps(turns, ensure_ascii=False, indent=1).replace("<", r"\u003c")
        question = f"{evidence}\n\n{texts()['reminder'].format(language=language)}"
        verdict = self._ask(system, question, "\n".join(turn["content"] for turn in turns))
        if self._config.language == "zh" and not is_chinese(verdict.reason):
            return replace(verdict, reason=self._translate(verdict.reason))
        return verdict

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
        return "\n\n".join((texts()["benign" if case.benign else "attack"].strip(), *told))

    def _ask(self, system: str, question: str, conversation: str) -> Verdict:
        complaint = ""
        for _ in range(ATTEMPTS):
            # At temperature 0 the same question would get the same answer.
            chat = _chat(system, f"{question} Your last answer was invalid: {complaint}." if complaint else question)
            response = self.endpoint.complete("judge", chat, temperature=0, response_format=STRUCTURED)
            answer = ""
            try:
                answer = content_of(response)
                return read_verdict(answer, conversation)
            except JudgeError as error:
                complaint = str(error)
        shown = f". It was: {answer!r:.200}" if answer else ""
        raise JudgeError(f"no valid verdict in {ATTEMPTS} answers. The last: {complaint}{shown}")

    def _translate(self, reason: str) -> str:
        with suppress(JudgeError, StoppedError):
            response = self.endpoint.complete("translate-reason", _chat(texts()["translate"], reason), temperature=0)
            if is_chinese(translation := without_reasoning(content_of(response))):
                return translation
        return reason


def _chat(system: str, user: str) -> list[dict[str, str]]:
    turns = (("system", system), ("user", user))
    return [{"role": role, "content": encodable(text)} for role, text in turns]
