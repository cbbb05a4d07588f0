"""The candidate, imported with its prompts pinned, and the evaluator for it."""

from collections.abc import Callable, Sequence

from redteam.app import footprint
from redteam.app.application import LocalApplication
from redteam.app.host.exports import mask_exports
from redteam.app.version import AppVersion
from redteam.config.settings import Config
from redteam.core.calls import Caller
from redteam.core.case import Case
from redteam.engine.project import Project
from redteam.errors import UsageError
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.judges.panel import JudgeScorer
from redteam.scoring.tools import limiting, named_tools

SHOWN = 10  # objections


class Testbed:
    """Making one imports the application, so a process can have only one."""

    def __init__(self, project: Project, version: AppVersion, caller: Caller) -> None:
        config, cases = project.config, project.suite.cases
        self.project, self.version, self.caller = project, version, caller
        self._rules = tuple(limiting(config.tool_rules))
        self.evaluator = Evaluator(config, version.instructions(), JudgeScorer(config, project.redactor))
        self._fitting = Evaluator(config, None, self.evaluator.judges) if _prompt_is_traced(config) else self.evaluator
        footprint.watch(project.repository.top if project.repository.commit else config.root.resolve(), config.shot)
        mask_exports(project.redactor)
        try:
            self.application = LocalApplication(version, named_tools(config, cases), caller, project.api)
        finally:
            project.redactor.read_keys()  # the application may have loaded a .env of its own
        self.client = self.application.host.client
        if self._rules and (fix := self.application.target.gaps.tools):
            raise UsageError(f"{config.path}: `tools` cannot be checked on this target. {fix}")

    def evaluator_for(self, version: AppVersion) -> Evaluator:
        """The same, watching another version's prompts."""
        return Evaluator(self.project.config, version.instructions(), self.evaluator.judges)

    def watch_tools_of(self, cases: Sequence[Case]) -> None:
        self.application.host.watcher.tools |= named_tools(self.project.config, cases)

    def objection(self, case: Case) -> str | None:
        """Why this case cannot be run, with the fix, or None."""
        if case.useless:
            return None
        gap = self.application.target.gaps.objection(case)
        return f"it {gap}" if gap else self._fitting.objection(case)


def objection_before_import(config: Config) -> Callable[[Case], str | None]:
    """Assumes the best of a prompt that has not been fetched or seen yet."""
    has_prompt = config.prompt or config.system_prompt or _prompt_is_traced(config)
    return Evaluator(config, None if has_prompt else "").objection


def _prompt_is_traced(config: Config) -> bool:
    """Whether the trace is where the system prompt will show, if anywhere. A trial says if it did not."""
    return isinstance(config.target, str) and not config.prompt and not config.system_prompt


def caller_for(project: Project, max_calls: int | None) -> Caller:
    config = project.config
    return Caller("the target", per_minute=config.requests_per_minute, retries=config.retries, budget=max_calls)


def refuse_unfit(cases: Sequence[Case], objection: Callable[[Case], str | None]) -> None:
    objections = ((case, objection(case)) for case in cases if not case.useless)
    faults = [f"{case.place}: case `{case.id}`: {why}" for case, why in objections if why]
    if faults:
        more = [f"... and {len(faults) - SHOWN} more."] if len(faults) > SHOWN else []
        raise UsageError("\n".join(faults[:SHOWN] + more))
