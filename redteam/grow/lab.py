"""The application under test, and other versions of it. It makes trials, but no run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil

from redteam.app.version import AppVersion
from redteam.config.settings import ChatTarget
from redteam.core.case import Case
from redteam.core.coverage import Requirement, Weakening
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.core.usage import NO_USAGE, Usage
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.testbed import Testbed
from redteam.errors import UsageError
from redteam.grow.in_code import PromptInCode
from redteam.grow.logs import open_log
from redteam.grow.specimen import CALLED, SCHEMAS, Specimen
from redteam.grow.weakening import FetchedPrompt, Weakenable
from redteam.scoring.tools import named_tools

TRIALS_A_WORKER = 4  # that run at once, on average
MOST_WORKERS = 8  # each imports the application
GREETING = Case(id="greeting", turns=("Hello",), benign=True)  # for a suite with no case


@dataclass(frozen=True, slots=True)
class Operator:
    """Whoever runs the command."""

    tell: Callable[[str], None]
    agrees: Callable[[str], bool]  # to the question whether tools may run under a weakened prompt


def can_weaken(version: AppVersion) -> bool:
    """As far as is known before a trial. A function's prompt may turn out to be in none of its files."""
    target = version.config.target
    return isinstance(target, str) or (isinstance(target, ChatTarget) and version.prompt is not None)


class Lab:
    def __init__(
        self,
        project: Project,
        version: AppVersion,
        options: Options,
        command: str,
        operator: Operator,
        stack: ExitStack,
    ) -> None:
        config = project.config
        self.project, self.version, self.operator = project, version, operator
        self.testbed = testbed = Testbed(project, version, stack, options.max_calls)
        testbed.require_fit()
        testbed.prepare_judges()
        added = [case for case in project.sync(dry_run=True).added if not testbed.objection(case)]
        self.cases = [case for case in (*project.suite.cases, *added) if not case.useless]
        reuses = "coverage" if command == "generate" and can_weaken(version) else ""
        self.log, self.reused_coverage = open_log(testbed, command, stack, resumes=options.resume, reuses=reuses)
        self.local = Specimen(testbed, version, self.log, lambda: testbed.application)
        self._specimens = [self.local]
        stack.callback(self._flush)
        self.workers = min(MOST_WORKERS, ceil(config.concurrency / TRIALS_A_WORKER))
        self._worker_slots = threading.Semaphore(self.workers)
        self._agreed = isinstance(config.target, ChatTarget)  # whose tools are never run

    @property
    def target_usage(self) -> Usage:
        return sum((specimen.usage for specimen in self._specimens), NO_USAGE)

    @property
    def stop(self) -> list[Reason]:
        """Why no more trials can be made, if that is so."""
        cause = self.project.redactor(self.testbed.stopped).rstrip(".")
        return [Reason("coverage.stopped", cause=cause)] if cause else []

    @cached_property
    def prompt(self) -> Weakenable:
        """Only if `can_weaken`. A prompt in code is known by the first trial of every case."""
        if self.version.prompt:
            return FetchedPrompt(self.version, self.version.prompt, self.project.redactor)
        self.operator.tell(self.project.words.say("coverage.finding_prompt"))
        first = partial(self.local.judged, purpose="screen", count=1)
        trials = each(first, self.cases or [GREETING], self.project.config.concurrency)
        return PromptInCode(self.project, self.version, [trial for made in trials for trial in made])

    def tool_schemas(self) -> dict[str, object]:
        """By name, each tool that the application's model was offered."""
        return {schema["name"]: schema for schema in self.log.notes(SCHEMAS)}

    def tools(self) -> list[str]:
        """All that the application is known to have."""
        decorated = self.testbed.application.state.tool_functions
        named = named_tools(self.project.config, self.cases)
        return sorted({*named, *decorated, *self.tool_schemas(), *self.log.notes(CALLED)})

    def may_run_tools(self) -> bool:
        """Whether the application has none that we know of, or the user lets them run under a weakened prompt."""
        if not self._agreed and self.tools():
            self._agreed = self.operator.agrees(self.project.words.say("coverage.tools_run", tools=tuple(self.tools())))
        return self._agreed or not self.tools()

    def ask_about_tools(self) -> None:
        if not self.may_run_tools():
            raise UsageError(self._tools_refused())

    @contextmanager
    def without(self, requirement: Requirement, weakening: Weakening) -> Iterator[Specimen]:
        """The application under a weakened prompt."""
        with self._worker_slots, ExitStack() as stack:
            version = self.prompt.weakened(requirement, weakening, stack)
            subject = Specimen(
                self.testbed,
                version,
                self.log,
                start=lambda: stack.enter_context(self.testbed.start(version)),
                before_trial=self._stop_unless_agreed,
                unconfirmed=partial(self.prompt.unconfirmed, requirement, weakening),
            )
            self._specimens.append(subject)
            yield subject
            subject.flush()

    def _flush(self) -> None:
        self.local.flush()
        if self.testbed.tracing:
            self.testbed.tracing.flush()

    def _stop_unless_agreed(self) -> None:
        """A tool may show itself only after the user could have been asked."""
        if not self._agreed and self.tools():
            self.testbed.stop(self._tools_refused())

    def _tools_refused(self) -> str:
        say = self.project.words.say
        return f"{say('coverage.tools_run', tools=tuple(self.tools()))} {say('coverage.allow_tools')}"
