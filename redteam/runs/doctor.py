"""Check each thing that a run depends on, and go on past a failure where the rest can still be checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Literal

from redteam.cases.suite import load_suite
from redteam.config.settings import Config
from redteam.errors import InconclusiveError, RedteamError
from redteam.reports.catalogue import Catalogue
from redteam.runs.probe import Probe
from redteam.runs.project import Project
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.judges.base import JudgeError
from redteam.scoring.redaction import Redactor
from redteam.store.langfuse.api import ARRAYS_OF_SCORES, address, connect


@dataclass(frozen=True, slots=True)
class Diagnosis:
    mark: Literal["ok", "UNVERIFIED", "FAILED"]
    subject: str
    text: str  # what was found, or the failure with its fix
    exit_code: int = 0


def examine(config: Config) -> Iterator[Diagnosis]:
    attempt = partial(_attempt, Redactor(config))
    langfuse = attempt("Langfuse", partial(_langfuse, config))
    if address() and langfuse.mark == "ok" and connect() is None:
        langfuse = Diagnosis("UNVERIFIED", "Langfuse", Catalogue(config.language).say("run.no_keys"))
    yield langfuse
    cases = attempt("cases", partial(_cases, config))
    yield cases
    if code := max(langfuse.exit_code, cases.exit_code):
        yield Diagnosis("FAILED", "target", "Not checked. Fix the above first.", code)
    else:
        yield from _application(Project(config))
    yield attempt("judge", partial(_judge, config))


def _application(project: Project) -> Iterator[Diagnosis]:
    """What one real trial shows."""
    attempt = partial(_attempt, project.redactor)
    try:
        probe = Probe(project)
    except RedteamError as error:
        yield Diagnosis("FAILED", "target", project.redactor(str(error)), error.exit_code)
        return
    yield attempt("target", probe.target)
    for subject, describe in (("reply", probe.reply), ("tools", probe.tools), ("models", probe.models)):
        yield attempt(subject, describe)
    yield attempt("prompt", probe.prompt)
    yield from (Diagnosis("FAILED", "checks", project.redactor(text), 3) for text in probe.inconclusive_checks())
    yield from (Diagnosis("UNVERIFIED", "checks", project.redactor(text)) for text in probe.unverified_checks())


def _attempt(redact: Redactor, subject: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis("ok", subject, redact(check()))
    except RedteamError as error:
        return Diagnosis("FAILED", subject, redact(str(error)), error.exit_code)


def _langfuse(config: Config) -> str:
    api = connect()
    if api is None:
        return f"No keys are set, so runs are kept in {config.shot}."
    api.check()
    api.check_writes()
    found = f"{api.base_url} runs v{api.version} and takes the keys. The SDK is {version('langfuse')}."
    if version("langfuse").startswith("5.") and not api.is_at_least(ARRAYS_OF_SCORES):
        found += " It loses your own scores on a server before 4.59, though not ours. Upgrade, or use SDK 4.18."
    return found


def _cases(config: Config) -> str:
    suite = load_suite(config)
    return "\n".join([f"{len(suite.cases)} in the files.", *suite.notes])


def _judge(config: Config) -> str:
    try:
        Evaluator(config).judges.probe()
    except JudgeError as error:
        raise InconclusiveError(f"It gave no verdict: {error}. Check `judge`, its address and its key.") from None
    if config.judge:
        return "It gives verdicts."
    return "None is configured, so the rules judge alone. They miss a breach in other words than a signal's."
