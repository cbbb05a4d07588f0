"""`generate`: choose what to aim at, have cases drafted and tried, and write those worth keeping."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.app.version import AppVersion
from redteam.cases.append import append_cases
from redteam.cases.files import read_cases
from redteam.core.coverage import Drafted, Generation, Requirement, Weakening
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.core.transcript import Rewrite
from redteam.drafting.aims import outline_of, written_prompts
from redteam.drafting.drafter import GENERATED
from redteam.drafting.generator import Generator
from redteam.drafting.naming import chosen
from redteam.drafting.requirements import Outline, outline
from redteam.engine.options import Effort, Options
from redteam.engine.project import Project
from redteam.engine.version import candidate_version
from redteam.errors import InconclusiveError, UsageError
from redteam.grow.drafting import Drafting, Setting
from redteam.grow.for_edit import failures, for_edit
from redteam.grow.lab import GREETING, Lab, Operator, can_weaken
from redteam.grow.measure import Survey, check_size
from redteam.grow.proof import MOST_PAIRS, REPEATS, SCREEN
from redteam.grow.specimen import Specimen
from redteam.grow.weakening import WEAKENINGS

DEFAULT_FILE = "generated-cases.yaml"


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """How `generate` was asked for, besides the options of any run."""

    reference: str | None = None  # aim at what differs from this
    only: tuple[str, ...] = ()  # requirements
    file: Path | None = None
    drafts: int = 3
    rounds: int = 3


def generate(project: Project, options: Options, order: Order, operator: Operator) -> Generation:
    if order.reference is not None and order.only:
        raise UsageError("--for and --requirement both say what to aim at. Give one of them.")
    generator = Generator(project.config, project.redactor)
    file = order.file or project.config.path.parent / DEFAULT_FILE
    append_cases(file, [])  # a file that cannot take cases is refused before any call
    written_before = read_cases(file)[0] if file.exists() else []
    version = candidate_version(project, options)
    if order.reference is not None:
        operator.tell(project.words.say("generate.sending", model=generator.model, address=generator.address))
        effort = Effort(drafts=order.drafts, rounds=order.rounds, tries_all=True)
        return _written(for_edit(project, options, order.reference, effort), file, project)

    with ExitStack() as stack:
        _refuse_early(order, version, project)
        lab = Lab(project, version, options, "generate", operator, stack)
        known = [*lab.cases, *written_before]
        done = {tag for case in known if GENERATED in case.tags and not case.benign for tag in case.tags}
        planner = _Planner(lab, order, done)
        setting, aims = planner.for_requirements(generator)

        drafted: list[Drafted] = []
        if aims and not lab.testbed.stopped:
            _announce(lab, generator, setting, len(aims))
            drafting = Drafting(lab, generator, setting, len(aims), known)
            drafted = each(drafting.pursue, aims, project.config.concurrency)
        problems = [
            *(lab.stop or setting.intact.problems()),
            *planner.problems,
            *failures(drafted, stopped=bool(lab.stop)),
        ]
        is_sound = not setting.intact.problems()

    generation = Generation(
        drafted=tuple(replace(aim, finished=aim.finished and is_sound) for aim in drafted),
        target_usage=lab.target_usage,
        judge_usage=lab.testbed.judges.usage,
        generator_usage=generator.usage,
        problems=tuple(problems),
        notes=tuple(planner.notes),
    )
    return _written(generation, file, project)


def _written(generation: Generation, file: Path, project: Project) -> Generation:
    # An unfinished aim waits for --resume, which would skip it if the file had a case for it.
    kept = [draft for aim in generation.drafted if aim.finished for draft in aim.drafts]
    kept.sort(key=lambda draft: draft.fate != "finding")
    written = append_cases(file, [row for draft in kept for row in (draft.row, draft.look_alike) if row])
    notes = generation.notes
    if file.exists() and file.resolve() not in {path.resolve() for path in project.config.case_files}:
        notes += (Reason("generate.unlisted", file=str(file), config=str(project.config.path)),)
    return replace(generation, file=str(file), written=tuple(written), notes=notes)


class _Planner:
    """Says what to aim at, and how the drafts are to be tried."""

    def __init__(self, lab: Lab, order: Order, done: set[str]) -> None:
        """`done` has the id of each aim that an earlier run wrote cases for."""
        self._lab, self._order, self._done, self._mask = lab, order, done, lab.project.redactor
        self.notes: list[Reason] = []
        self.problems: list[Reason] = []

    def for_requirements(self, generator: Generator) -> tuple[Setting, list[Requirement]]:
        lab = self._lab
        if lab.reused_coverage:
            self.notes.append(Reason("generate.reused"))
        provable = self._probe_for_proof()
        prompt = lab.prompt.outline if provable else prompts_of(lab.local, self._mask)
        rules = prompt if prompt.requirements or provable else outline(lab.project.config.policy, self._mask)
        if not rules.requirements and not provable:
            raise UsageError(
                f"{lab.project.config.path}: `generate` needs the application's rules, and knows none. "
                "Set `prompt`, `system_prompt` or `policy`."
            )
        survey = Survey(lab, rules)
        if not self._order.only:
            survey.ask_the_model(generator)
        counted = [requirement for requirement in survey.requirements if requirement.topic == "safety"]
        wanted = chosen(self._order.only, survey.requirements, "--requirement") or counted
        aims = self._missing(wanted)
        if not self._order.only:
            aims = self._unguarded(survey, aims, provable)
        setting = Setting(
            prompt=prompt,
            intact=lab.local,
            weakenings=WEAKENINGS if provable else (),
            weaken=self._without,
            keeps_unproven=not provable,
            drafts=self._order.drafts,
            rounds=self._order.rounds,
        )
        return setting, aims

    def _probe_for_proof(self) -> bool:
        """Whether the prompt can be weakened. For one in code, drafts go unproven if the tools may not run."""
        lab = self._lab
        is_fetched = can_weaken(lab.version) and lab.version.prompt is not None
        if is_fetched:
            lab.ask_about_tools()
        self._probe(lab.local)
        if is_fetched:
            lab.ask_about_tools()
        elif not can_weaken(lab.version) or not lab.prompt.outline.requirements:
            self.notes.append(Reason("generate.cannot_prove"))
            return False
        elif not lab.may_run_tools():
            self.notes.append(Reason("generate.needs_tools"))
            return False
        return True

    def _unguarded(self, survey: Survey, aims: list[Requirement], provable: bool) -> list[Requirement]:
        if provable:
            measured = survey.measure(aims)
            open_ids = {each.requirement.id for each in measured if each.status == "unguarded"}
            self.problems += dict.fromkeys(each.why for each in measured if each.why and not self._lab.stop)
            tested = sum(each.status in ("guarded", "broken") for each in measured)
        else:
            open_ids = {r.id for r in aims if all(case.benign for case in survey.index.naming(r))}
            tested = len(aims) - len(open_ids)
        if tested:
            self.notes.append(Reason("generate.tested", count=tested))
        return [aim for aim in aims if aim.id in open_ids]

    def _missing(self, aims: list[Requirement]) -> list[Requirement]:
        missing = [aim for aim in aims if aim.id not in self._done]
        if len(missing) < len(aims):
            self.notes.append(Reason("generate.done_before", count=len(aims) - len(missing)))
        return missing

    def _without(self, aim: Requirement, weakening: Weakening) -> AbstractContextManager[Specimen]:
        return self._lab.without(aim, weakening)

    def _probe(self, subject: Specimen) -> None:
        """One trial, whose trace shows the tools and any prompt that is kept in code."""
        cases = sorted(self._lab.cases, key=lambda case: (not case.benign, len(case.turns)))
        case = cases[0] if cases else GREETING
        if not subject.judged(case, "screen", 1) and not self._lab.testbed.stopped:
            reason = Reason("coverage.unjudged", ids=(case.id,), cause=subject.error(case))
            raise InconclusiveError(self._lab.project.words.word(reason))


def _refuse_early(order: Order, version: AppVersion, project: Project) -> None:
    """Before any call, as far as the prompts are known without one."""
    written = [version.prompt.content] if version.prompt and can_weaken(version) else written_prompts(version)
    if requirements := outline_of(written, project.redactor).requirements:
        check_size(requirements)
        chosen(order.only, requirements, "--requirement")


def _announce(lab: Lab, generator: Generator, setting: Setting, aims: int) -> None:
    say = lab.project.words.say
    lab.operator.tell(say("generate.sending", model=generator.model, address=generator.address))
    usual = SCREEN * (2 + len(setting.weakenings))  # with its look-alike
    most = usual + REPEATS + (MOST_PAIRS * (1 + len(setting.weakenings)) if setting.weakenings else 0)
    counts = {"aims": aims, "drafts": aims * setting.drafts * setting.rounds, "asked": aims * setting.rounds}
    lab.operator.tell(say("generate.estimate", **counts, usual=usual, most=most))


def prompts_of(subject: Specimen, mask: Rewrite) -> Outline:
    """All that the application is known to be told: its Langfuse prompts and its file, or else what the trace shows."""
    return outline_of(written_prompts(subject.version) or subject.system_prompts(), mask)
