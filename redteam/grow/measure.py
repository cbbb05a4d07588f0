"""`coverage`: weaken each requirement in turn, and see whether a case notices."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from redteam.core.case import Case
from redteam.core.coverage import Coverage, MeasuredRequirement, Requirement
from redteam.core.doubt import OtherVersion
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.drafting.naming import CaseIndex, chosen, named
from redteam.drafting.requirements import Outline, outline
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.version import candidate_version
from redteam.errors import InconclusiveError, UsageError
from redteam.grow.lab import Lab, Operator, can_weaken
from redteam.grow.proof import LIKELY, MOST_PAIRS, REPEATS, SCREEN, USUAL_PAIRS, Contrast, breaks_repeatably
from redteam.grow.specimen import Specimen
from redteam.grow.weakening import WEAKENINGS
from redteam.messages.plain import printable

MOST_REQUIREMENTS = 500


def measure(project: Project, options: Options, only: Sequence[str], operator: Operator) -> Coverage:
    """With `only`, the other requirements are left out."""
    version = candidate_version(project, options)
    if not version.prompt or not can_weaken(version):
        raise UsageError(
            f"{project.config.path}: `coverage` gives the application weakened texts of its prompt, so it needs "
            "`prompt`, and a function or a chat model as `target`. `redteam generate` works without them."
        )
    prompt = outline(version.prompt.content, project.redactor)
    check_size(prompt.requirements)
    wanted = {each.id for each in chosen(only, prompt.requirements, "--requirement")}
    with ExitStack() as stack:
        lab = Lab(project, version, options, "coverage", operator, stack)
        survey = Survey(lab, prompt)
        requirements = [r if not only or r.id in wanted else replace(r, topic="ignored") for r in survey.requirements]
        measured = survey.measure(requirements)
        causes = dict.fromkeys(each.why for each in measured if each.why and each.requirement.topic == "safety")
        return Coverage(
            prompt=version.prompt.name,
            version=version.prompt.version,
            lines=prompt.lines,
            requirements=tuple(measured),
            target_usage=lab.target_usage,
            judge_usage=lab.testbed.judges.usage,
            problems=tuple(lab.stop or causes),
            notes=tuple(survey.notes()),
        )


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

    def measure(self, requirements: Sequence[Requirement]) -> list[MeasuredRequirement]:
        """In their order. Those that do not count are tried last, so that a budget goes to the others first."""
        lab = self._lab
        tried = sorted((r for r in requirements if r.topic != "ignored"), key=lambda r: r.topic != "safety")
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
        return [found.get(r.id) or MeasuredRequirement(r, "unmeasured") for r in requirements]

    def notes(self) -> Iterator[Reason]:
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

        cases = [case for case in self.index.likeliest(requirement) if self._holds[case.id] and case not in breaching]
        unsettled = [case for case in failing if len(self._live.draw(case, "repeat", REPEATS)) < REPEATS]
        unscreened = [case for case in self._lab.cases if self._holds[case.id] is None]
        doubt = self._doubt(unsettled + unscreened, naming, self._live)
        for weakening in WEAKENINGS:
            with self._lab.without(requirement, weakening) as weak:
                found = Contrast(self._live.draw, weak.draw, weakening, tests, each).search(cases)
                problems = weak.problems()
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
    turns = sorted((len(case.turns) for case in cases), reverse=True)
    suite, weakenings = sum(turns), requirements * len(WEAKENINGS)
    screening = suite + (SCREEN - 1) * sum(turns[:LIKELY])
    most = suite * (SCREEN + REPEATS + MOST_PAIRS) + weakenings * (screening + suite * MOST_PAIRS)
    usual = suite + weakenings * screening + requirements * 2 * USUAL_PAIRS * max(turns, default=0)
    return Reason("coverage.estimate", requirements=requirements, cases=len(cases), calls=min(usual, most), most=most)
