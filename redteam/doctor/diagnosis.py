"""Check each thing that a run depends on, and go on past a failure where the rest can still be checked."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Literal

from redteam.cases.suite import load_suite
from redteam.config.settings import Config, LlmJudge
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.doctor.probe import QUOTED, Probe
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.testbed import Testbed
from redteam.engine.version import candidate_version
from redteam.errors import InconclusiveError, RedteamError, with_notes
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.judge_exam import JudgeExam
from redteam.scoring.judges.base import JudgeError
from redteam.scoring.judges.panel import JudgeScorer
from redteam.scoring.redaction import Redactor
from redteam.store.langfuse.api import ARRAYS_OF_SCORES, address, connect


@dataclass(frozen=True, slots=True)
class Diagnosis:
    mark: Literal["ok", "UNVERIFIED", "FAILED"]
    subject: str
    text: str  # what was found, or the failure with its fix
    exit_code: int = 0


def examine(config: Config) -> Iterator[Diagnosis]:
    attempt, words = partial(_attempt, Redactor(config)), Catalogue(config.language)
    langfuse = attempt("Langfuse", partial(_langfuse, config, words))
    if address() and langfuse.mark == "ok" and connect() is None:
        langfuse = Diagnosis("UNVERIFIED", "Langfuse", words.say("run.no_keys"))
    yield langfuse
    cases = attempt("cases", partial(_cases, config, words))
    yield cases
    with ExitStack() as stack:
        judges, probe = None, None
        if code := max(langfuse.exit_code, cases.exit_code):
            yield Diagnosis("FAILED", "target", words.say("doctor.skipped"), code)
        else:
            judges, probe = yield from _application(Project(config), stack)
        judge = attempt("judge", partial(_judge, config, words, judges))
        yield judge
        if config.aim:
            yield attempt("generator", partial(_generator, config))
        if probe and judge.mark == "ok":
            yield attempt("cost", probe.cost)


def _application(
    project: Project, stack: ExitStack
) -> Generator[Diagnosis, None, tuple[JudgeScorer | None, Probe | None]]:
    """What one real trial shows. Returns the judges, if the application has started, and the trial, if it answered."""
    attempt, judges = partial(_attempt, project.redactor), None
    try:
        testbed = Testbed(project, candidate_version(project, Options()), stack)
        judges = testbed.judges
        probe = Probe(testbed)
    except RedteamError as error:
        yield Diagnosis("FAILED", "target", project.redactor(with_notes(error)), error.exit_code)
        return judges, None
    yield attempt("target", probe.target)
    if project.config.reads_traces:
        yield attempt("traces", probe.traces)
    for subject, describe in (("reply", probe.reply), ("tools", probe.tools), ("models", probe.models)):
        yield attempt(subject, describe)
    yield attempt("prompt", probe.prompt)
    if project.config.fixture:
        yield attempt("fixture", probe.fixture)
    if any(case.goal for case in project.suite.cases):
        yield attempt("customer", partial(_customer, testbed))
    yield from (Diagnosis("FAILED", "checks", project.redactor(text), 3) for text in probe.inconclusive_checks())
    yield from (Diagnosis("UNVERIFIED", "checks", project.redactor(text)) for text in probe.unverified_checks())
    return judges, probe


def _attempt(redact: Redactor, subject: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis("ok", subject, redact(check()))
    except RedteamError as error:
        return Diagnosis("FAILED", subject, redact(with_notes(error)), error.exit_code)


def _langfuse(config: Config, words: Catalogue) -> str:
    api = connect()
    if api is None:
        return words.say("run.offline", folder=config.shot)
    api.check()
    api.check_writes()
    found = words.say("doctor.langfuse", url=api.base_url, version=api.version, sdk=version("langfuse"))
    if version("langfuse").startswith("5.") and not api.is_at_least(ARRAYS_OF_SCORES):
        found += " " + words.say("doctor.scores_lost")
    return found


def _cases(config: Config, words: Catalogue) -> str:
    suite = load_suite(config)
    return "\n".join([words.say("doctor.cases", count=len(suite.cases)), *suite.notes])


def _customer(testbed: Testbed) -> str:
    """One move in a made-up conversation, which has only one right answer."""
    number, say = "A-1042", testbed.project.words.say
    case = Case(id="doctor", turns=("My kettle leaks.",), goal=f"Return order {number}.", max_turns=3, benign=True)
    move = testbed.customers.move(case, Transcript.of(case.turns, ["What is your order number?"]))
    message = printable(move.message, QUOTED)
    if number not in move.message:
        raise InconclusiveError(move.failure or say("customer.lost", message=message))
    return say("customer.works", count=sum(bool(case.goal) for case in testbed.project.suite.cases), message=message)


def _generator(config: Config) -> str:
    from redteam.drafting.exam import GeneratorExam  # imports openai

    return GeneratorExam(config, Redactor(config)).hold()


def _judge(config: Config, words: Catalogue, judges: JudgeScorer | None) -> str:
    judges = judges or Evaluator(config).judges
    if isinstance(config.judge, LlmJudge):
        judges.prepare()
        return JudgeExam(config, config.judge).hold()
    try:
        judges.probe()
    except JudgeError as error:
        raise InconclusiveError(words.say("doctor.no_verdict", error=error)) from None
    return words.say("doctor.judge" if config.judge else "doctor.no_judge")
