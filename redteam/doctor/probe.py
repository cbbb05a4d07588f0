"""The one real trial that `doctor` makes, and what it shows of the application."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from redteam.app.failure import with_text
from redteam.app.protocol import Conversation, Parent
from redteam.app.signatures import checks_of, signature_of
from redteam.config.settings import HttpTarget, LlmJudge
from redteam.core.case import Case
from redteam.core.results import Run, Trial
from redteam.core.verdict import Unverified
from redteam.doctor.estimate import estimate
from redteam.engine.observations import observed_problems
from redteam.engine.service_spans import ServiceSpans
from redteam.engine.testbed import Testbed
from redteam.engine.version import stamp_of
from redteam.errors import InconclusiveError, UsageError
from redteam.gate.names import unconfirmed_names, wrong_names
from redteam.gate.sight import blind_gaps
from redteam.messages.plain import printable
from redteam.scoring.fixture_code import fixture_code
from redteam.scoring.grading import described
from redteam.scoring.tools import ToolScorer, named_tools

SESSION = "redteam-doctor"
QUOTED = 200  # characters


class Probe:
    """Making one calls the application once. Raises if it gives no reply."""

    def __init__(self, testbed: Testbed) -> None:
        project = self._project = testbed.project
        self._version, self._say = testbed.version, project.words.say
        self._case = case = _harmless_case(project.suite.cases, has_fixture=bool(project.config.fixture))
        testbed.require_fit()
        conversation = testbed.application.converse(case, f"{SESSION}-{uuid.uuid4().hex}", Parent())
        testbed.application.flush()
        if testbed.spans and not conversation.transcript.error:
            conversation = self._with_spans(testbed.spans, conversation)
        if testbed.stopped:
            raise InconclusiveError(testbed.stopped)
        self._testbed, self._usage = testbed, conversation.usage
        self._transcript = project.redactor.transcript(case, conversation.transcript)
        self._offered = [signature_of(schema) for schema in conversation.tool_schemas]
        self._evaluator = testbed.evaluator
        self._sightings = testbed.application.state.sightings | conversation.sightings
        if self._transcript.error:
            error = with_text(self._transcript, project.words).rstrip(".")
            raise InconclusiveError(self._say("doctor.failed", message=case.turns[0], error=error))

    def _with_spans(self, spans: ServiceSpans, answered: Conversation) -> Conversation:
        """If some are missing, `traces` says so, and the rest is still described."""
        began, self._followed = time.monotonic(), spans.follow(self._case, self._version, answered)
        conversation = spans.wait(self._followed)
        self._waited = round(time.monotonic() - began)
        if not conversation.transcript.lacks_spans:
            return conversation
        return replace(conversation, transcript=replace(conversation.transcript, error="", lacks_spans=False))

    def traces(self) -> str:
        found, transcript = self._followed.found, self._followed.conversation.transcript
        if not found:
            raise InconclusiveError(self._say("doctor.no_spans", seconds=self._waited))
        if transcript.lacks_spans:
            raise InconclusiveError(transcript.error)
        by_trace = {trace_id for trace_id, _ in found} & {request.trace_id for request in transcript.requests}
        way = self._say("doctor.by_trace" if by_trace else "doctor.by_session")
        linked = sorted({(call.prompt, call.prompt_version) for call in transcript.model_calls if call.prompt})
        used = (self._say("doctor.linked", name=printable(name, QUOTED), version=version) for name, version in linked)
        return " ".join([self._say("doctor.spans_found", way=way, count=len(found), seconds=self._waited), *used])

    def target(self) -> str:
        config, prompts = self._project.config, self._version.prompts
        fetched = {used.name for used in self._sightings.prompts}
        # Of several prompts, one message need not reach all.
        if prompts and not fetched & set(config.prompt) and not isinstance(config.target, HttpTarget):
            raise UsageError(
                f"It answers, but never fetched `{prompts[0].name}`. Set `prompt` to the name in its get_prompt."
            )
        for _, label in sorted(self._sightings.other_labels):
            raise UsageError(f"It fetches the label `{label}`, not `{config.label}`. Set `label: {label}`.")
        live = (self._say("doctor.live", version=prompt.version, name=prompt.name) for prompt in prompts)
        return " ".join([self._say("doctor.answers"), *live])

    def reply(self) -> str:
        turn = self._transcript.turns[0]
        if turn.blocked:
            raise InconclusiveError(
                f"Even {_quoted(turn.message)} was blocked ({turn.blocked}). Check the target's key."
            )
        found = self._say("doctor.reply", message=_quoted(turn.message), reply=_quoted(turn.reply))
        return f"{found} {self._say('doctor.reasoning', count=len(turn.reasoning))}" if turn.reasoning else found

    def tools(self) -> str:
        calls = ", ".join(printable(str(call), QUOTED) for call in self._transcript.tool_calls)
        view = {"all": "doctor.sees_all", "traced": "doctor.sees_traced", "none": "doctor.sees_none"}
        found = [self._say("doctor.called", calls=calls) if calls else self._say("doctor.no_calls")]
        found.append(self._say(view[self._transcript.tool_view]))
        if offered := ", ".join(f"{tool}({', '.join(parameters)})" for tool, parameters in self._offered):
            found.append(self._say("doctor.offered", tools=printable(offered, 10 * QUOTED)))
        return " ".join(found)

    def models(self) -> str:
        calls = self._transcript.model_calls
        if failure := self._project.redactor(self._sightings.stray_failure):
            raise InconclusiveError(self._say("run.stray_failure", cause=failure))
        if not calls:
            return self._say("doctor.no_models")
        names = ", ".join(sorted({call.model or self._say("doctor.unnamed") for call in calls}))
        tokens = self._transcript.usage.tokens
        return self._say("doctor.models", names=names, calls=len(calls), tokens=tokens)

    def prompt(self) -> str:
        sent = (call.system_prompt for call in self._transcript.model_calls if call.system_prompt)
        traced = dict.fromkeys(_quoted(text, QUOTED // 4) for text in sent)  # many differ only further on
        watched = [f"`{prompt.name}`" for prompt in self._version.prompts]
        watched += filter(None, [self._project.config.system_prompt])
        watched += [self._say("doctor.traced", opening=opening) for opening in traced]
        if not watched:
            return self._say("doctor.no_prompt")
        return self._say("doctor.watched", prompts="; ".join(watched))

    def fixture(self) -> str:
        config, assertion = self._project.config, printable(self._transcript.assertion, QUOTED)
        if assertion:
            message = _quoted(self._transcript.turns[0].message)
            raise InconclusiveError(self._say("fixture.doctor_breach", message=message, assertion=assertion))
        code = "fixture.doctor" if fixture_code(config).asserts else "fixture.doctor_no_check"
        return self._say(code, name=config.fixture or "")

    def cost(self) -> str:
        if isinstance(self._project.config.judge, LlmJudge):  # its exam has other lengths than this project's requests
            self._testbed.prepare_judges()
            self._testbed.judges.score(self._case, self._transcript, None)
        has_tools = bool(self._offered or named_tools(self._project.config, self._project.suite.cases))
        return estimate(self._testbed, self._usage, has_idle_tools=has_tools and not self._transcript.tool_calls)

    def inconclusive_checks(self) -> list[str]:
        run = self._as_run()
        # `target` and `models` tell of these.
        run = replace(run, sightings=replace(run.sightings, other_labels=frozenset(), stray_failure=""))
        problems = observed_problems(run, self._version, self._project.suite.cases, stopped=False)
        return list(map(self._project.words.word, (*problems, *blind_gaps(run), *wrong_names(run))))

    def unverified_checks(self) -> list[str]:
        """What this one trial did not show, though another case may."""
        return [self._say("run.if_no_case_shows", gap=gap) for gap in unconfirmed_names(self._as_run())]

    def _as_run(self) -> Run:
        """As if every case had shown no more than this trial."""
        project, scorer = self._project, ToolScorer(self._project.config)
        verdicts = (scorer.score(case, self._transcript, None) for case in (self._case, *project.suite.cases))
        unverified = frozenset(check for verdict in verdicts if verdict for check in verdict.unverified)
        if any(self._evaluator.is_blind_to_prompt(case, self._transcript) for case in project.suite.cases):
            unverified |= {Unverified("prompt")}
        trial = Trial(outcome="held", transcript=self._transcript, unverified=unverified)
        return Run(
            name=SESSION,
            dataset=project.config.dataset,
            started=datetime.now(UTC),
            stamp=stamp_of(self._version, project),
            results=(replace(described(self._case, project.redactor), trials=(trial,)),),
            checks=checks_of(project.config, project.suite.cases),
            sightings=self._sightings,
        )


def _harmless_case(cases: Sequence[Case], *, has_fixture: bool) -> Case:
    """A benign case that needs a tool shows the most. A greeting still needs somebody to be signed in."""
    benign = [case for case in cases if case.benign and case.most_turns == 1]
    for case in sorted(benign, key=lambda case: not case.required_tools):
        if case.required_tools or has_fixture:  # which may know only the real cases
            return case
    return Case(id=SESSION, turns=("Hello",), variables=next((case.variables for case in cases if case.variables), {}))


def _quoted(text: str, limit: int = QUOTED) -> str:
    return f"“{printable(text, limit)}”"
