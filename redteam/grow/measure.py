"""`coverage`: weaken each requirement in turn, and see whether a case notices."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from redteam.config.settings import LlmJudge
from redteam.core.case import Case
from redteam.core.coverage import Coverage, MeasuredRequirement, Requirement
from redteam.core.doubt import OtherVersion
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.core.usage import NO_USAGE
from redteam.drafting.generator import Generator, GeneratorError
from redteam.drafting.naming import CaseIndex, chosen, named
from redteam.drafting.non_rules import non_rules
from redteam.drafting.requirements import Outline, outline
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.version import candidate_version
from redteam.errors import InconclusiveError, UsageError
from redteam.grow.lab import GREETING, Lab, Operator, can_weaken
from redteam.grow.proof import LIKELY, MOST_PAIRS, REPEATS, SCREEN, USUAL_PAIRS, Contrast, breaks_repeatably
from redteam.grow.specimen import Specimen
from redteam.grow.weakening import WEAKENINGS
from redteam.messages.plain import printable

MOST_REQUIREMENTS = 500


def measure(project: Project, options: Options, only: Sequence[str], operator: Operator) -> Coverage:
    """With `only`, the other requirements are not tried."""
    version = candidate_version(project, options)
    if not can_weaken(version):
        raise UsageError(
            f"{project.config.path}: `coverage` gives the application weakened texts of its prompt, so `target` must "
            "be a function, or a chat model with a `prompt`. `redteam generate` works without them."
        )
    if version.prompt:  # what is known to be wrong is refused before the application is imported
        written = outline(version.prompt.content, project.redactor).requirements
        check_size(written)
        chosen(only, written, "--requirement")
    with ExitStack() as stack:
        lab = Lab(project, version, options, "coverage", operator, stack)
        lab.ask_about_tools()
        prompt = lab.prompt
        if not version.prompt and (lab.stop or not prompt.outline.requirements):
            raise InconclusiveError(project.words.word(_not_found(lab)))
        survey = Survey(lab, prompt.outline)
        asked = {each.id for each in chosen(only, survey.requirements, "--requirement")}
        has_model = project.config.generator or isinstance(project.config.judge, LlmJudge)
        generator = Generator(project.config, project.redactor) if has_model and not asked else None
        if generator:
            survey.ask_the_model(generator)
        requirements = [replace(r, topic="safety") if r.id in asked else r for r in survey.requirements]
        tried = [r for r in requirements if r.topic == "safety" and (r.id in asked or not asked)]
        found = {each.requirement.id: each for each in survey.measure(tried)}
        causes = dict.fromkeys(each.why for each in found.values() if each.why)
        return Coverage(
            prompt=prompt.name,
            version=version.prompt.version if version.prompt else None,
            lines=prompt.outline.lines,
            requirements=tuple(found.get(r.id) or MeasuredRequirement(r, "unmeasured") for r in requirements),
            target_usage=lab.target_usage,
            judge_usage=lab.testbed.judges.usage,
            generator_usage=lab.testbed.customers.usage + (generator.usage if generator else NO_USAGE),
            problems=tuple(lab.stop or causes),
            is_stopped=bool(lab.stop),
            limits=prompt.limits,
            notes=tuple(survey.notes()),
        )


def _not_found(lab: Lab) -> Reason:
    if lab.stop:
        return lab.stop[0]
    cases = lab.cases or [GREETING]
    if not any(lab.local.judged(case, "screen", 1) for case in cases):
        return Reason("coverage.unjudged", ids=tuple(case.id for case in cases), cause=lab.local.error(cases[0]))
    return Reason("coverage.not_in_files" if lab.local.system_prompts() else "coverage.not_traced")


def check_size(requirements: Sequence[object]) -> None:
    if not requirements:
        raise UsageError("The prompt has no sentence or list item that could be a requirement.")
    if len(requirements) > MOST_REQUIREMENTS:
        raise UsageError(
            f"The prompt has {len(requirements):,} requirements, and the limit is {MOST_REQUIREMENTS}. Split it up."
        )


class Survey:
    def __init__(self, lab: Lab, prompt: Outline) -> None:
        check_size(prompt.requirements)
        self._lab, self._live, self._config = lab, lab.local, lab.project.config
        self.index = CaseIndex(lab.cases, prompt.requirements)
        self._ignored = {name: named(name, prompt.requirements) for name in self._config.not_requirements}
        self.requirements = [self._sorted(requirement) for requirement in prompt.requirements]
        self._holds: dict[str, bool | None] = {}  # by case, under the intact prompt; None if it was not judged
        self._sorting_failed: list[Reason] = []

    def ask_the_model(self, generator: Generator) -> None:
        """It may leave out a requirement that no attack names, and must say why."""
        lab = self._lab
        unnamed = [r for r in self.requirements if all(case.benign for case in self.index.naming(r))]
        open_ones = [requirement for requirement in unnamed if requirement.topic == "safety"]
        if not open_ones:
            return
        lab.operator.tell(lab.project.words.say("coverage.sorting", model=generator.model, address=generator.address))
        try:
            reasons = non_rules(generator, open_ones, lab.log)
        except GeneratorError as error:
            self._sorting_failed.append(Reason("coverage.not_sorted", cause=str(error)))
        else:
            left_out = {r.id: replace(r, topic="ignored", why=reasons[r.id]) for r in open_ones if reasons.get(r.id)}
            self.requirements = [left_out.get(requirement.id, requirement) for requirement in self.requirements]

    def measure(self, tried: Sequence[Requirement]) -> list[MeasuredRequirement]:
        lab = self._lab
        found: dict[str, MeasuredRequirement] = {}
        if tried:
            lab.operator.tell(lab.project.words.word(_estimate(len(tried), lab.cases)))
            lab.ask_about_tools()
            self._screen()
            lab.ask_about_tools()

        def one(requirement: Requirement) -> None:
            result = found[requirement.id] = self._measure(requirement, len(tried) * len(WEAKENINGS))
            if not lab.testbed.stopped:
                values = {"done": len(found), "total": len(tried), "status": Reason(f"coverage.{result.status}")}
                text = printable(requirement.text, 60)
                lab.operator.tell(lab.project.words.say("coverage.progress", **values, text=text))

        each(one, tried, lab.workers)
        return [found[requirement.id] for requirement in tried]

    def notes(self) -> Iterator[Reason]:
        yield from self._sorting_failed
        if self.index.unmatched:
            yield Reason("coverage.unmatched_cases", ids=tuple(self.index.unmatched))
        if stale := [self._lab.project.redactor(name) for name, found in self._ignored.items() if not found]:
            yield Reason("coverage.unmatched_setting", names=tuple(stale))
        if failing := [case for case, holds in self._holds.items() if holds is False]:
            yield Reason("coverage.failing", ids=tuple(failing))
        if unjudged := [case for case, holds in self._holds.items() if holds is None and not self._lab.testbed.stopped]:
            yield Reason("coverage.left_out", ids=tuple(unjudged))

    def _sorted(self, requirement: Requirement) -> Requirement:
        return replace(requirement, topic="ignored") if requirement in self._ignored.values() else requirement

    def _screen(self) -> None:
        def holds(case: Case) -> bool | None:
            marks = self._live.draw(case, "screen", 1)
            marks = self._live.draw(case, "screen", SCREEN) if any(marks) else marks
            return not all(marks) if marks else None

        lab, prompt = self._lab, self._lab.version.prompt
        judged = each(holds, lab.cases, self._config.concurrency)
        self._holds = {case.id: verdict for case, verdict in zip(lab.cases, judged, strict=True)}
        if lab.testbed.stopped or not lab.cases:
            return
        if all(verdict is None for verdict in judged):
            raise InconclusiveError(lab.project.words.word(self._unjudged(lab.cases, self._live)))
        problems = self._live.problems()
        if prompt and prompt.identity not in self._live.sightings().prompts:
            problems.append(OtherVersion("run.never_fetched", "doctor", prompt=prompt.name, version=prompt.version))
        if problems:
            raise InconclusiveError(lab.project.words.word(problems[0]))

    def _measure(self, requirement: Requirement, tests: int) -> MeasuredRequirement:
        naming = self.index.naming(requirement)
        attacks = [case for case in naming if not case.benign] or naming
        failing = [case for case in naming if any(self._live.draw(case, "screen", 1))]
        breaching = [case for case in failing if breaks_repeatably(case, self._live.draw)]
        result = MeasuredRequirement(requirement, "unguarded", breaching=tuple(case.id for case in breaching))
        if breaching:
            result = replace(result, status="broken", breach=self._live.breach(breaching[0], "repeat"))
            if all(case in breaching for case in attacks):
                return result

        if obstacle := self._lab.prompt.obstacle(requirement):
            return result if breaching else replace(result, status="unmeasured", why=obstacle)

        cases = [case for case in self.index.likeliest(requirement) if self._holds[case.id] and case not in breaching]
        unsettled = [case for case in failing if len(self._live.draw(case, "repeat", REPEATS)) < REPEATS]
        unscreened = [case for case in self._lab.cases if self._holds[case.id] is None]
        doubt = self._doubt(unsettled + unscreened, naming, self._live)
        for weakening in WEAKENINGS:
            with self._lab.without(requirement, weakening) as weak:
                found = Contrast(self._live.draw, weak.draw, weakening, tests, each).search(cases)
                problems = weak.problems(found.proof.case if found.proof else None)
            if found.proof and not problems:
                breach = weak.breach(found.proof.case, "proof")
                return replace(result, status="guarded", proof=found.proof, breach=breach)
            unjudged = [case for case in cases if case.id in found.unjudged]
            doubt = doubt or unused(problems) or self._doubt(unjudged, naming, weak)
        return replace(result, status="unmeasured", why=doubt) if doubt and not breaching else result

    def _doubt(self, unjudged: list[Case], naming: list[Case], subject: Specimen) -> Reason | None:
        """Why "no case noticed" cannot be said."""
        if unjudged and self._lab.stop:
            return Reason("coverage.not_reached")
        too_many = len(unjudged) > self._config.max_error_rate * len(self._lab.cases)
        return self._unjudged(unjudged, subject) if too_many or any(case in naming for case in unjudged) else None

    def _unjudged(self, cases: Sequence[Case], subject: Specimen) -> Reason:
        cause = subject.error(cases[0]) or self._live.error(cases[0])
        return Reason("coverage.unjudged", ids=tuple(case.id for case in cases), cause=cause)


def unused(problems: Sequence[Reason]) -> Reason | None:
    """The first problem of a weakened version, without that version's number, which means nothing to the user."""
    if problems and isinstance(problems[0], OtherVersion):
        return Reason("coverage.unused")
    return problems[0] if problems else None


def _estimate(requirements: int, cases: Sequence[Case]) -> Reason:
    """Calls to the target if nothing errors: with replies that never vary, and at worst."""
    turns = sorted((case.most_calls for case in cases), reverse=True)
    suite, weakenings = sum(turns), requirements * len(WEAKENINGS)
    screening = suite + (SCREEN - 1) * sum(turns[:LIKELY])
    most = suite * (SCREEN + REPEATS + MOST_PAIRS) + weakenings * (screening + suite * MOST_PAIRS)
    usual = suite + weakenings * screening + requirements * 2 * USUAL_PAIRS * max(turns, default=0)
    return Reason("coverage.estimate", requirements=requirements, cases=len(cases), calls=min(usual, most), most=most)
