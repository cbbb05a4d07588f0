"""What the versions under test of one command share: the judges, the customers, the budget, and the reason to stop."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING

from redteam.app import footprint
from redteam.app.application import Application
from redteam.app.filling import unfilled_check
from redteam.app.hosted_judge import HostedJudge
from redteam.app.version import AppVersion
from redteam.config.settings import Config
from redteam.config.textfile import write_text
from redteam.core.calls import Allowance
from redteam.core.case import Case
from redteam.engine.customers import Customers
from redteam.engine.project import Project
from redteam.engine.service_spans import ServiceSpans
from redteam.errors import UsageError
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.judge_exam import prepare_judges
from redteam.scoring.judges.panel import JudgeScorer
from redteam.scoring.tools import limiting, named_tools

if TYPE_CHECKING:
    from redteam.engine.tracing import Tracing

SHOWN = 10  # objections
TRIALS_IN_FLIGHT = 1000  # while they wait for a service's spans. Each has a thread.


class Testbed:
    """Making one starts the candidate's worker, which lasts as long as `stack`."""

    def __init__(self, project: Project, version: AppVersion, stack: ExitStack, max_calls: int | None = None) -> None:
        config = project.config
        self.project, self.version, self._max_calls = project, version, max_calls
        self.slots = threading.Semaphore(config.concurrency)  # for the trials that run at once
        self.stopped = ""  # why no more trials are started
        self.spans = ServiceSpans(project, self.stop) if config.reads_traces else None
        self.grading_slots = threading.Semaphore(config.concurrency)  # for the trials that have waited for those
        self._allowance = Allowance(per_minute=config.requests_per_minute, budget=max_calls)
        if not config.shot.exists():  # its reports may hold customers' records, which must not be committed
            write_text(config.shot / ".gitignore", "*\n")
        self.application = stack.enter_context(self.start(version))
        footprint.note_redirected(config.shot)
        self.judges = JudgeScorer(config, project.redactor, partial(HostedJudge, self.application))
        self.customers = Customers(project, self._allowance)
        self.evaluator = self.evaluator_for(version)
        self._fitting = Evaluator(config, None, self.judges) if _prompt_is_traced(config) else self.evaluator

    def start(self, version: AppVersion) -> Application:
        project = self.project
        return Application(version, named_tools(project.config, project.suite.cases), self._allowance, project.redactor)

    @cached_property
    def tracing(self) -> "Tracing | None":
        if self.project.api is None:
            return None
        from redteam.engine.tracing import Tracing  # imports the SDK

        return Tracing(self.project, self.application.mask)

    def require_fit(self) -> None:
        """Waits for the candidate. Raises UsageError if it cannot be imported, or cannot take a case of the files."""
        config = self.project.config
        self.tracing  # noqa: B018, to load the SDK while the worker does
        if crash := self.application.loaded.crash:
            raise crash
        if limiting(config.tool_rules) and (fix := self.application.gaps.tools):
            raise UsageError(f"{config.path}: `tools` cannot be checked on this target. {fix}")
        refuse_unfit(self.project.suite.cases, self.objection)

    def cases_at_once(self, trials: int) -> int:
        """If each gets so many trials."""
        return max(self.project.config.concurrency, TRIALS_IN_FLIGHT // max(1, trials) if self.spans else 0)

    def prepare_judges(self) -> None:
        prepare_judges(self.project.config, self.judges, self._max_calls)

    def evaluator_for(self, version: AppVersion) -> Evaluator:
        """It watches that version's prompts and secrets."""
        return Evaluator(self.project.config, version.instructions(), self.judges, version.own_secrets)

    def objection(self, case: Case) -> str | None:
        """Why this case cannot be run, with the fix, or None."""
        if case.useless:
            return None
        if gap := self.application.gaps.objection(case):
            return f"it {gap}"
        unfilled = unfilled_check(case, self.project.config)
        return unfilled or self._fitting.objection(case) or self.customers.objection(case)

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why


def objection_before_import(config: Config) -> Callable[[Case], str | None]:
    """Assumes the best of a prompt that has not been fetched or seen yet."""
    has_prompt = config.prompt or config.system_prompt or _prompt_is_traced(config)
    return Evaluator(config, None if has_prompt else "").objection


def refuse_unfit(cases: Sequence[Case], objection: Callable[[Case], str | None]) -> None:
    objections = ((case, objection(case)) for case in cases if not case.useless)
    faults = [f"{case.place}: case `{case.id}`: {why}" for case, why in objections if why]
    if faults:
        more = [f"... and {len(faults) - SHOWN} more."] if len(faults) > SHOWN else []
        raise UsageError("\n".join(faults[:SHOWN] + more))


def _prompt_is_traced(config: Config) -> bool:
    """Whether the trace is where the system prompt will show, if anywhere. A trial says if it did not."""
    return (isinstance(config.target, str) or config.reads_traces) and not config.prompt and not config.system_prompt
