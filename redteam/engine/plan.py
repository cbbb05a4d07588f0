"""The cases and the identity of a run. Planning changes nothing, and calls nobody."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import get_close_matches

from redteam.app.signatures import checks_of
from redteam.app.version import AppVersion
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.problems import Limit, Reason
from redteam.core.results import DEEP, SCREEN, Run, Sampling
from redteam.engine.against import LiveReference, Versions
from redteam.engine.options import Effort, Options
from redteam.engine.project import Project
from redteam.engine.sources import source_digests
from redteam.engine.testbed import SHOWN, Testbed
from redteam.engine.version import stamp_of
from redteam.errors import UsageError
from redteam.gate.sampling import screen
from redteam.scoring.end_state import EndStateScorer
from redteam.scoring.tools import ToolScorer
from redteam.store.attempts import WHOLE, Attempt, Setup, suite_digest, target_digest
from redteam.store.base import Synced
from redteam.store.langfuse.api import address


@dataclass(frozen=True, slots=True)
class SidePlan:
    """The candidate's run, or the reference's, as it begins."""

    version: AppVersion
    attempt: Attempt
    setup: Setup


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    synced: Synced
    cases: Sequence[Case]  # of this shard
    elsewhere: int  # how many the other shards have
    new_cases: frozenset[str]  # the ids of those that the change adds or edits
    candidate: SidePlan
    reference: SidePlan | None  # a live one
    effort: Effort | None  # None if no case is to be drafted
    has_edit: bool  # of several shards, the first one deals with the edit

    def noting(self, notes: Sequence[Reason]) -> "Plan":
        attempt = self.candidate.attempt
        attempt = replace(attempt, run=replace(attempt.run, notes=(*notes, *attempt.run.notes)))
        return replace(self, candidate=replace(self.candidate, attempt=attempt))

    @property
    def name(self) -> str:
        return self.candidate.attempt.run.name


def make_plan(project: Project, options: Options, versions: Versions, synced: Synced, testbed: Testbed) -> Plan:
    config, live, prompt = project.config, versions.live, versions.candidate.prompt
    suite, skipped = _runnable(testbed, synced)
    suite = _selected(suite, options)
    index, count = options.part
    mine = set(sorted(case.id for case in suite)[index - 1 :: count])
    cases = [case for case in suite if case.id in mine]

    now = datetime.now(UTC)
    name = options.name or f"{f'v{prompt.version}' if prompt else 'run'}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    run = Run(
        name=name,
        dataset=config.dataset,
        started=now,
        stamp=stamp_of(versions.candidate, project),
        role="partial" if options.partial else "candidate",
        sampling=_sampling(options, versions, suite),
        baseline=versions.baseline,
        reference=f"{name}-reference" if live else None,
        was_live=bool(live and live.version.is_prompt_reference and versions.candidate.has_live_prompts),
        expected=tuple(case.id for case in cases),
        skipped=skipped,
        checks=checks_of(config, suite, whole=not options.partial),
        notes=(*versions.notes, *_notes(testbed, synced, suite)),
    )
    attempt_id = f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(2)}"
    attempt = Attempt(id=attempt_id, run=run, suite=suite_digest(case.id for case in suite), shard=options.shard)
    setup = Setup(
        cases=digest(sorted((case.id, case.hash) for case in suite)),
        target=target_digest(config),
        sources=source_digests(project, testbed.application.loaded.files),
        against=live.resolved if live else "",
        reference_prompts=digest([prompt.hash for prompt in live.version.prompts]) if live else "",
        variables_file=str(live.deployment.file.absolute()) if live and live.deployment else "",
        variables=live.deployment.digest if live and live.deployment else "",
        published=bool(project.api),
    )
    return Plan(
        synced=synced,
        cases=cases,
        elsewhere=len(suite) - len(cases),
        new_cases=_new_cases(project, live),
        candidate=SidePlan(versions.candidate, attempt, setup),
        reference=_reference_plan(project, live, attempt) if live else None,
        effort=options.aim or (Effort() if config.aim and not options.partial else None),
        has_edit=index == 1,
    )


def _runnable(testbed: Testbed, synced: Synced) -> tuple[list[Case], dict[str, str]]:
    """The cases that can be run, and why each of the others cannot."""
    project = testbed.project
    added = [replace(case, known_issue="") for case in synced.added]  # only the case files are reviewed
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


def _sampling(options: Options, versions: Versions, suite: Sequence[Case]) -> Sampling:
    if options.repeats or options.deep:
        return Sampling("repeats", options.repeats) if options.repeats else DEEP
    if options.screen or not (versions.live or versions.baseline):
        return options.screen or SCREEN
    calls = sum(case.most_calls for case in suite if not case.useless)
    # All shards must screen alike, whatever budget each has.
    return screen(calls, live=bool(versions.live), max_calls=options.max_calls if options.shard == WHOLE else None)


def _notes(testbed: Testbed, synced: Synced, suite: Sequence[Case]) -> Iterator[Reason]:
    project, tools = testbed.project, ToolScorer(testbed.project.config)
    yield from (Reason.quoting(project.redactor(note)) for note in (*project.suite.notes, *sorted(synced.notes)))
    if address() and not project.api:
        yield Reason("run.no_keys")
    sent = [case for case in suite if not case.useless]
    unread = [case for case in sent if not testbed.judges.reads(case)]
    by_deeds = tools, EndStateScorer(project.config, project.redactor)
    if count := sum(bool(case.signals) or not any(each.covers(case) for each in by_deeds) for case in unread):
        yield Limit("run.wording_alone", count=count, cases=len(sent))


def _new_cases(project: Project, live: LiveReference | None) -> frozenset[str]:
    """By content, so that a new id does not make an old case new. Only the case files are part of a change."""
    if live is None or live.case_hashes is None:
        return frozenset()
    return frozenset(case.id for case in project.suite.cases if case.hash not in live.case_hashes)


def _reference_plan(project: Project, live: LiveReference, ours: Attempt) -> SidePlan:
    """It tries only some cases, so it says which when it ends."""
    run = Run(
        name=ours.run.reference or "",
        dataset=ours.run.dataset,
        started=ours.run.started,
        stamp=stamp_of(live.version, project),
        role="reference",
        sampling=ours.run.sampling,
    )
    return SidePlan(
        live.version, Attempt(id=f"{ours.id}r", run=run, shard=ours.shard), Setup(published=bool(project.api))
    )
