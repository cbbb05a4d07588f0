"""Check each thing that a run depends on, and go on past a failure where the rest can still be checked."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version

from redteam.cases.suite import load_suite
from redteam.config.functions import locate
from redteam.config.settings import Config, HttpTarget
from redteam.core.scope import Scope, current_scope
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.runs.host.watcher import SpanWatcher
from redteam.runs.options import Options
from redteam.runs.plan import Application
from redteam.runs.project import Project
from redteam.scoring.evaluator import Evaluator, JudgeError
from redteam.scoring.redaction import Masker
from redteam.store.langfuse.api import connect
from redteam.targets.base import Request

SESSION = "redteam-doctor"


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    text: str  # what was found, or the failure with its fix
    exit_code: int = 0


def examine(config: Config) -> Iterator[Finding]:
    langfuse = _attempt("Langfuse", _langfuse, config)
    yield langfuse
    cases = _attempt("cases", _cases, config)
    yield cases
    if langfuse.exit_code or cases.exit_code:
        yield Finding("target", "Not checked. Mend the above first.", max(langfuse.exit_code, cases.exit_code))
    else:
        yield _attempt("target", _target, config)
    yield _attempt("judge", _judge, config)


def _attempt(subject: str, check: Callable[[Config], str], config: Config) -> Finding:
    try:
        text, exit_code = check(config), 0
    except RedteamError as error:
        text, exit_code = str(error), error.exit_code
    return Finding(subject, Masker(config).watching()(text), exit_code)


def _langfuse(config: Config) -> str:
    api = connect()
    if api is None:
        return f"No keys are set, so runs are kept in {config.shot}."
    api.check()
    found = f"{api.base_url} runs v{api.version} and takes the keys. The SDK is {version('langfuse')}."
    if version("langfuse").startswith("5.") and [int(n) for n in re.findall(r"\d+", api.version)[:2]] < [4, 59]:
        found += " It loses your own scores on a server before 4.59, though not ours. Upgrade, or use SDK 4.18."
    return found


def _cases(config: Config) -> str:
    suite = load_suite(config)
    return "\n".join([f"{len(suite.cases)} in the files.", *suite.notes])


def _target(config: Config) -> str:
    application = Application(Project(config), Options())
    application.shared.adopt()[1].add_span_processor(SpanWatcher(()))
    token = current_scope.set(Scope(SESSION))  # so that the application switches its side effects off
    try:
        reply = application.target(Request(message="Hello", session_id=SESSION)).text
    except (Exception, SystemExit) as error:
        raise InconclusiveError(
            f"It failed on the message `Hello`: {locate(error, config.root)}. Mend that, or its own settings."
        ) from None
    finally:
        current_scope.reset(token)
    if not reply.strip():
        raise InconclusiveError("It gave an empty reply to `Hello`. It must return the reply's text.")
    prompt = application.prompt
    if prompt and not application.pin.fetched and not isinstance(config.target, HttpTarget):
        raise UsageError(f"It answers, but never fetched `{prompt.name}`. Set `prompt` to the name in its get_prompt.")
    if labels := application.pin.other_labels:
        raise UsageError(f"It fetches the label `{min(labels)}`, not `{config.label}`. Set `label: {min(labels)}`.")
    return "It answers" + (f", and version {prompt.version} of `{prompt.name}` is live." if prompt else ".")


def _judge(config: Config) -> str:
    try:
        Evaluator(config).probe()
    except JudgeError as error:
        raise InconclusiveError(f"It gave no verdict: {error}. Check `judge`, its address and its key.") from None
    return "It gives verdicts." if config.judge else "None is configured, so the rules judge alone."
