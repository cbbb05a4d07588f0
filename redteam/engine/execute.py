"""Make a run: start the versions, plan, draw the trials and store them."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from rich.console import Console

from redteam.core.edit import Edit
from redteam.core.problems import Limit
from redteam.core.results import Run
from redteam.core.threads import each
from redteam.core.transcript import Rewrite
from redteam.engine import draw, resume
from redteam.engine.against import choose_versions
from redteam.engine.caches import cache_problem
from redteam.engine.edit import Sides
from redteam.engine.files import changed_files
from redteam.engine.history import StoredHistory
from redteam.engine.options import Effort, Options
from redteam.engine.plan import Plan, make_plan
from redteam.engine.project import Project
from redteam.engine.regrade import graded_baseline
from redteam.engine.side import Side
from redteam.engine.testbed import Testbed, objection_before_import, refuse_unfit
from redteam.gate.history import History
from redteam.reports.progress import Progress
from redteam.store import log


@dataclass(frozen=True, slots=True)
class Executed:
    """This process's part of a run. Any problem means that it did not complete."""

    run: Run
    baseline: Run | None
    reference: Run | None  # a live one
    history: History
    stored: bool
    mask: Rewrite  # the application's own, for what else is sent to Langfuse


def execute(project: Project, options: Options, stack: ExitStack, *, gated: bool) -> Executed:
    """The versions' workers last as long as `stack`. A run that is to be `gated` needs a reference."""
    with _noting_false_start(project, options):
        testbed, plan, baseline, sides = _prepare(project, options, stack, gated=gated)
    gc.freeze()  # the imports and the cases stay, so no collection need walk them again
    gc.set_threshold(20_000)  # a trial makes thousands of short-lived objects, against a default of 700
    candidate, live = sides[0], next(iter(sides[1:]), None)
    history = StoredHistory(project, besides=plan.name)
    console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False)
    with Progress(len(plan.cases), console, project.config.language) as progress:
        draw.screen(testbed, plan, candidate, progress)
        draw.pursue(testbed, plan, sides, baseline, history)
        if live and plan.has_edit:
            candidate.edit = _edit(testbed, plan, sides, history, plan.effort)
        elif live and plan.effort:
            both = Sides(project, *sides)
            both.probe(plan.cases)
            candidate.edit = both.for_first_shard()
        elif baseline and plan.effort:
            candidate.edit = Edit(id="", limits=(Limit("aim.no_reference"),))
        if not testbed.stopped and (cached := cache_problem(candidate.so_far(), project.store)):
            candidate.problems.append(cached)
        runs = _end(testbed, sides)
    stored = all(side.stored for side in sides)
    return Executed(runs[0], baseline, runs[1] if live else None, history, stored, testbed.application.mask)


def _edit(testbed: Testbed, plan: Plan, sides: list[Side], history: History, effort: Effort | None) -> Edit:
    if effort is None:
        return Sides(testbed.project, *sides).edit(plan.cases)
    from redteam.engine.aim import Aiming  # imports openai

    return Aiming(testbed, plan, sides, history, effort).pursue()


def _prepare(
    project: Project, options: Options, stack: ExitStack, *, gated: bool
) -> tuple[Testbed, Plan, Run | None, list[Side]]:
    """Every fault that needs no call is found here, before the first one."""
    config = project.config
    resumed = resume.log_to_resume(config, options) if options.resume else None
    if resumed:
        stack.callback(log.release, log.claim(resumed))
        options = resume.continued(options, resumed)
    refuse_unfit(project.suite.cases, objection_before_import(config))
    versions = choose_versions(project, options, stack, gated=gated)
    testbed = Testbed(project, versions.candidate, stack, options.max_calls)
    live = stack.enter_context(testbed.start(versions.live.version)) if versions.live else None
    testbed.require_fit()
    testbed.prepare_judges()
    if live:
        live.loaded  # noqa: B018, which raises if it cannot stand for its version

    plan = make_plan(project, options, versions, project.sync(), testbed)
    if live and plan.effort and plan.has_edit:
        from redteam.drafting.exam import require_passed  # imports openai

        require_passed(config, project.redactor)
    if resumed:
        resume.require_unchanged(resumed, plan.candidate, config)
    elif options.resume_if_interrupted and (resumed := resume.interrupted_log(config, plan.candidate)):
        stack.callback(log.release, log.claim(resumed))
    baseline = graded_baseline(testbed, versions.baseline, plan.cases, options.max_calls) if versions.baseline else None
    checkout = versions.live.version.checkout if versions.live else None
    commit = checkout.commit if checkout else baseline.stamp.commit if baseline else None
    plan = plan.noting(changed_files(project, commit))

    open_log = partial(resume.open_log, testbed, plan.cases)
    sides = [Side(testbed, plan, plan.candidate, testbed.application, open_log(plan.candidate, resumed))]
    if plan.reference and live:
        earlier = resume.reference_log(config, resumed) if resumed else None
        sides.append(Side(testbed, plan, plan.reference, live, open_log(plan.reference, earlier)))
    return testbed, plan, baseline, sides


def _end(testbed: Testbed, sides: list[Side]) -> list[Run]:
    runs = each(Side.end, sides)
    # After errors too: the other trials are paid for, and so are the replies whose judge failed.
    is_resumable = testbed.stopped or any(trial.outcome == "errored" for run in runs for trial in run.trials)
    for side in sides:
        if not is_resumable:
            log.close(side.log.head)
        side.log.release()
    return runs


@contextmanager
def _noting_false_start(project: Project, options: Options) -> Iterator[None]:
    """Or `gate` and --resume would pass on an earlier run."""
    try:
        yield
    except BaseException:
        if not options.resume and not options.partial:
            log.note_false_start(project.config)
        raise
