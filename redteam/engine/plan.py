"""All that is settled before the first trial: the two versions, the cases, and the identity of the run."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from difflib import get_close_matches

from redteam.app.remote import RemoteApplication
from redteam.app.signatures import checks_of
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.results import DEEP, SCREEN, Run, Sampling, Sightings, Trial
from redteam.engine import resume
from redteam.engine.against import GIT, LiveReference, live_reference
from redteam.engine.judge_exam import prepare_judges
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.regrade import Regrader
from redteam.engine.testbed import SHOWN, Testbed, caller_for, objection_before_import, refuse_unfit
from redteam.engine.version import candidate_version, require_testable, stamp_of
from redteam.errors import InconclusiveError, UsageError
from redteam.scoring.tools import ToolScorer, named_tools
from redteam.store import log
from redteam.store.attempts import Attempt, suite_digest
from redteam.store.base import Synced
from redteam.store.langfuse.api import address
from redteam.store.log import LogHead, Setup


@dataclass(frozen=True, slots=True, kw_only=True)
class SidePlan:
    """The candidate's experiment, or the reference's."""

    version: AppVersion
    attempt: Attempt
    setup: Setup
    resumed: LogHead | None = None
    paid_for: dict[str, list[Trial]] = field(default_factory=dict)  # by case, from the resumed attempt
    seen: Sightings = field(default_factory=Sightings)  # by that attempt


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    testbed: Testbed
    synced: Synced
    cases: Sequence[Case]  # of this shard
    suite_size: int
    candidate: SidePlan
    baseline: Run | None  # as today's evaluator grades it
    reference: SidePlan | None  # a live one
    remote: RemoteApplication | None  # where that runs
    new_cases: frozenset[str]  # the ids of those that the change adds or edits


def make_plan(project: Project, options: Options, stack: ExitStack, *, gated: bool) -> Plan:
    """What the plan has started lasts as long as `stack`. A run that is to be `gated` needs a reference."""
    config = project.config
    resumed = resume.log_to_resume(config, options) if options.resume else None
    if resumed:
        stack.callback(log.release, log.claim(resumed))
        options = resume.continued(options, resumed)
    # Every fault that needs no call is found before the first one.
    refuse_unfit(project.suite.cases, objection_before_import(config))
    version = candidate_version(project, options)
    live, notes = _choose_reference(project, options, version, stack, gated=gated)
    if options.compare and (live or gated):
        require_testable(project, version.prompt, live.version.prompt if live else version.live)

    caller, remote = caller_for(project, options.max_calls), None
    if live:  # first, so that it inherits nothing from the candidate, and loads meanwhile
        remote = stack.enter_context(RemoteApplication(live.version, named_tools(config, project.suite.cases), caller))
    testbed = Testbed(project, version, caller)
    refuse_unfit(project.suite.cases, testbed.objection)
    prepare_judges(config, testbed.evaluator.judges, options.max_calls)
    if remote:
        project.redactor.read_keys(remote.wait())  # another commit may load other keys

    synced = project.sync()
    suite, skipped = _runnable(testbed, synced)
    suite = _selected(suite, options)
    index, count = options.part
    mine = set(sorted(case.id for case in suite)[index - 1 :: count])
    cases = [case for case in suite if case.id in mine]

    current = project.store.baseline()
    if options.name and options.name == current:
        raise UsageError(f"`{current}` is the baseline, which a run of the same name would change. Use another name.")
    baseline = None if live or not options.compare else options.baseline or current

    attempt = _attempt(project, options, version, suite, cases)
    run = replace(
        attempt.run,
        baseline=baseline,
        reference=f"{attempt.run.name}-reference" if live else None,
        skipped=skipped,
        checks=checks_of(config, suite, whole=not options.partial),
        notes=(*notes, *_notes(testbed, synced, suite)),
    )
    setup = Setup(
        cases=digest(sorted((case.id, case.hash) for case in suite)),
        target=resume.target_digest(config),
        sources=resume.source_digests(project),
        against=live.resolved if live else "",
        reference_prompts=digest([prompt.hash for prompt in live.version.prompts]) if live else "",
        published=bool(project.api),
    )
    candidate = SidePlan(version=version, attempt=replace(attempt, run=run), setup=setup)
    if resumed:
        resume.require_unchanged(resumed, candidate.attempt, setup, config)
    if options.resume_if_interrupted and (resumed := resume.interrupted_log(config, candidate.attempt, setup)):
        stack.callback(log.release, log.claim(resumed))
    reference = _reference_plan(project, live, candidate) if live else None
    if resumed:
        candidate = _continuing(candidate, resumed, testbed, cases)
        if reference and (earlier := resume.reference_log(config, resumed)):
            reference = _continuing(reference, earlier, testbed, cases)
    return Plan(
        testbed=testbed,
        synced=synced,
        cases=cases,
        suite_size=len(suite),
        candidate=candidate,
        baseline=_graded_baseline(testbed, baseline, cases, options) if baseline else None,
        reference=reference,
        remote=remote,
        new_cases=_new_cases(project, live),
    )


def _choose_reference(
    project: Project, options: Options, candidate: AppVersion, stack: ExitStack, *, gated: bool
) -> tuple[LiveReference | None, Sequence[Reason]]:
    """The live reference, if there is to be one. The candidate is never compared with itself."""
    against = options.against or project.config.against
    if not against or not options.compare or (options.baseline and not options.against):
        return None, ()
    # With nothing pinned, a change is most likely one of code, which the configured prompt reference cannot test.
    applies = options.against or candidate.pinned or against.startswith(GIT)
    if applies and (live := live_reference(against, candidate, project, stack)):
        return live, live.notes
    is_commit = against.startswith(GIT)
    if project.store.baseline():
        return None, [Reason("run.baseline_same_commit" if is_commit else "run.baseline_instead", against=against)]
    if options.against or (gated and not options.partial):
        raise InconclusiveError(project.words.say("gate.unchanged" if is_commit else "gate.itself", against=against))
    return None, ()


def _new_cases(project: Project, live: LiveReference | None) -> frozenset[str]:
    """By content, so that a new id does not make an old case new. Only the case files are part of a change."""
    if live is None or live.case_hashes is None:
        return frozenset()
    return frozenset(case.id for case in project.suite.cases if case.hash not in live.case_hashes)


def _runnable(testbed: Testbed, synced: Synced) -> tuple[list[Case], dict[str, str]]:
    """The cases that can be run, and why each of the others cannot."""
    project = testbed.project
    added = [replace(case, known_issue="") for case in synced.added]  # only the case files are reviewed
    testbed.watch_tools_of(added)
    why_not = {case_id: project.words.word(why) for case_id, why in synced.skipped.items()}
    why_not |= {case.id: why for case in added if (why := testbed.objection(case))}
    skipped = {case_id: project.redactor(why) for case_id, why in why_not.items()}
    suite = [case for case in (*project.suite.cases, *added) if case.id not in skipped]
    if not suite:
        reasons = [f"{case_id}: {why}" for case_id, why in skipped.items()][:SHOWN]
        raise UsageError("\n".join([f"The dataset `{project.config.dataset}` has no case that can be run.", *reasons]))
    return suite, skipped


def _selected(suite: list[Case], options: Options) -> list[Case]:
    if not options.partial:
        return suite
    known = {"--case": {case.id for case in suite}, "--tag": {tag for case in suite for tag in case.tags}}
    for flag, given in (("--case", options.case_ids), ("--tag", options.tags)):
        for unknown in (name for name in given if name not in known[flag]):
            close = get_close_matches(unknown, known[flag], 1)
            raise UsageError(f"{flag} {unknown}: no case matches." + (f" Did you mean `{close[0]}`?" if close else ""))
    return [case for case in suite if case.id in options.case_ids or set(case.tags) & set(options.tags)]


def _attempt(
    project: Project, options: Options, version: AppVersion, suite: Sequence[Case], cases: Sequence[Case]
) -> Attempt:
    now, kind = datetime.now(UTC), f"v{version.prompt.version}" if version.prompt else "run"
    run = Run(
        name=options.name or f"{kind}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        dataset=project.config.dataset,
        started=now,
        stamp=stamp_of(version, project),
        role="partial" if options.partial else "candidate",
        sampling=Sampling("repeats", options.repeats) if options.repeats else DEEP if options.deep else SCREEN,
        expected=tuple(case.id for case in cases),
    )
    attempt_id = f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(2)}"
    return Attempt(id=attempt_id, run=run, suite=suite_digest(case.id for case in suite), shard=options.shard)


def _notes(testbed: Testbed, synced: Synced, suite: Sequence[Case]) -> Iterator[Reason]:
    project, tools = testbed.project, ToolScorer(testbed.project.config)
    yield from (Reason.quoting(project.redactor(note)) for note in (*project.suite.notes, *sorted(synced.notes)))
    if address() and not project.api:
        yield Reason("run.no_keys")
    sent = [case for case in suite if not case.useless]
    unread = [case for case in sent if not testbed.evaluator.judges.reads(case)]
    if count := sum(bool(case.signals) or not tools.covers(case) for case in unread):
        yield Reason("run.wording_alone", count=count, cases=len(sent))


def _reference_plan(project: Project, live: LiveReference, candidate: SidePlan) -> SidePlan:
    """It tries only some cases, so it says which when it ends."""
    ours = candidate.attempt.run
    run = Run(
        name=ours.reference or "",
        dataset=ours.dataset,
        started=ours.started,
        stamp=stamp_of(live.version, project),
        role="reference",
        sampling=ours.sampling,
    )
    attempt = Attempt(id=f"{candidate.attempt.id}r", run=run, shard=candidate.attempt.shard)
    return SidePlan(version=live.version, attempt=attempt, setup=Setup(published=candidate.setup.published))


def _continuing(side: SidePlan, earlier: LogHead, testbed: Testbed, cases: Sequence[Case]) -> SidePlan:
    logged, stamp = log.read_log(earlier), earlier.attempt.run.stamp
    trials = resume.paid_for(logged)
    if stamp.fingerprint != testbed.evaluator.fingerprint:  # it was begun by another release
        regrader = Regrader(testbed.project, stamp, side.version, testbed.evaluator)
        trials = {case.id: [regrader.trial(case, trial) for trial in trials.get(case.id, ())] for case in cases}
    return replace(side, resumed=earlier, paid_for=trials, seen=logged.sightings)


def _graded_baseline(testbed: Testbed, name: str, cases: Sequence[Case], options: Options) -> Run:
    project = testbed.project
    baseline = project.as_stored(name)  # a secret that is new since then must be found before it is masked
    if baseline.stamp.fingerprint != testbed.evaluator.fingerprint:
        regrader = Regrader(project, baseline.stamp, testbed.version, testbed.evaluator)
        baseline = regrader.baseline(baseline, cases, testbed.client.mask, options.max_calls)
    return project.redacted(baseline)
