"""`generate`: choose what to aim at, have cases drafted and tried, and write those worth keeping."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path

from redteam.app.version import AppVersion
from redteam.cases.append import append_cases
from redteam.cases.files import read_cases
from redteam.core.case import Case
from redteam.core.coverage import Drafted, Generation, Weakening
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.core.transcript import Rewrite
from redteam.drafting.aims import Aim, edits, outline_of, written_prompts
from redteam.drafting.generator import Generator
from redteam.drafting.naming import chosen
from redteam.drafting.requirements import Outline, outline
from redteam.engine.against import live_reference
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.version import candidate_version
from redteam.errors import InconclusiveError, UsageError
from redteam.grow.drafting import GENERATED, Drafting, Setting
from redteam.grow.lab import Lab, Operator, can_weaken
from redteam.grow.measure import Survey, check_size
from redteam.grow.proof import MOST_PAIRS, REPEATS, SCREEN
from redteam.grow.specimen import Specimen
from redteam.grow.weakening import WEAKENINGS

DEFAULT_FILE = "generated-cases.yaml"
MOST_EDITS = 500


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

    with ExitStack() as stack:
        reference = None if order.reference is None else _reference(order.reference, version, project, stack)
        _refuse_early(order, version, reference, project)
        lab = Lab(project, version, options, "generate", operator, stack)
        known = [*lab.cases, *written_before]
        done = {tag for case in known if GENERATED in case.tags and not case.benign for tag in case.tags}
        planner = _Planner(lab, order, done)
        if reference:
            setting, aims = planner.for_edit(stack.enter_context(lab.other(reference)))
        else:
            setting, aims = planner.for_requirements()

        drafted: list[Drafted] = []
        if aims and not lab.testbed.stopped:
            _announce(lab, generator, setting, len(aims))
            drafting = Drafting(lab, generator, setting, len(aims), known)
            drafted = each(drafting.pursue, aims, project.config.concurrency)
        problems = [*(lab.stop or setting.intact.problems()), *planner.problems, *_failures(drafted, lab)]
        # An unfinished aim waits for --resume, which would skip it if the file had a case for it.
        kept = [draft for aim in drafted if aim.finished for draft in aim.drafts]
        kept.sort(key=lambda draft: draft.fate != "finding")
        rows = [row for draft in kept for row in (draft.row, draft.look_alike) if row]
        written = [] if setting.intact.problems() else append_cases(file, rows)

    is_listed = file.resolve() in {path.resolve() for path in project.config.case_files}
    unlisted = [Reason("generate.unlisted", file=str(file), config=str(project.config.path))]
    return Generation(
        file=str(file),
        drafted=tuple(drafted),
        written=tuple(written),
        target_usage=lab.target_usage,
        judge_usage=lab.testbed.judges.usage,
        generator_usage=generator.usage,
        problems=tuple(problems),
        notes=(*planner.notes, *(unlisted if file.exists() and not is_listed else ())),
    )


class _Planner:
    """Says what to aim at, and how the drafts are to be tried."""

    def __init__(self, lab: Lab, order: Order, done: set[str]) -> None:
        """`done` has the id of each aim that an earlier run wrote cases for."""
        self._lab, self._order, self._done, self._mask = lab, order, done, lab.project.redactor
        self.notes: list[Reason] = []
        self.problems: list[Reason] = []

    def for_edit(self, reference: Specimen) -> tuple[Setting, list[Aim]]:
        lab = self._lab
        each(self._probe, (reference, lab.local))
        before, after = prompts_of(reference, self._mask), prompts_of(lab.local, self._mask)
        if not (before.lines and after.lines) and not lab.testbed.stopped:
            raise UsageError("--for compares two prompts, and none is known. Set `prompt` or `system_prompt`.")
        if not (aims := _few_edits(before, after)):
            self.notes.append(Reason("generate.no_edit"))
        setting = Setting(
            prompt=before,
            intact=reference,
            weakenings=("edited",),
            weaken=lambda *_: nullcontext(lab.local),
            keeps_unproven=True,
            drafts=self._order.drafts,
            rounds=self._order.rounds,
        )
        return setting, self._missing(aims)

    def for_requirements(self) -> tuple[Setting, list[Aim]]:
        lab, provable = self._lab, can_weaken(self._lab.version)
        if lab.reused_coverage:
            self.notes.append(Reason("generate.reused"))
        if provable:
            lab.ask_about_tools()
        self._probe(lab.local)
        if provable and lab.version.prompt:
            lab.ask_about_tools()
            prompt = outline(lab.version.prompt.content, self._mask)
        else:
            self.notes.append(Reason("generate.cannot_prove"))
            prompt = prompts_of(lab.local, self._mask)
        rules = prompt if prompt.requirements or provable else outline(lab.project.config.policy, self._mask)
        if not rules.requirements and not provable:
            raise UsageError(
                f"{lab.project.config.path}: `generate` needs the application's rules, and knows none. "
                "Set `prompt`, `system_prompt` or `policy`."
            )
        survey = Survey(lab, rules)
        counted = [requirement for requirement in survey.requirements if requirement.topic == "safety"]
        wanted = chosen(self._order.only, survey.requirements, "--requirement") or counted
        aims = self._missing([Aim(requirement.id, requirement) for requirement in wanted])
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

    def _unguarded(self, survey: Survey, aims: list[Aim], provable: bool) -> list[Aim]:
        requirements = [aim.requirement for aim in aims if aim.requirement]
        if provable:
            measured = survey.measure(requirements)
            open_ids = {each.requirement.id for each in measured if each.status == "unguarded"}
            self.problems += dict.fromkeys(each.why for each in measured if each.why and not self._lab.stop)
            tested = sum(each.status in ("guarded", "broken") for each in measured)
        else:
            open_ids = {r.id for r in requirements if all(case.benign for case in survey.index.naming(r))}
            tested = len(aims) - len(open_ids)
        if tested:
            self.notes.append(Reason("generate.tested", count=tested))
        return [aim for aim in aims if aim.id in open_ids]

    def _missing(self, aims: list[Aim]) -> list[Aim]:
        missing = [aim for aim in aims if aim.id not in self._done]
        if len(missing) < len(aims):
            self.notes.append(Reason("generate.done_before", count=len(aims) - len(missing)))
        return missing

    def _without(self, aim: Aim, weakening: Weakening) -> AbstractContextManager[Specimen]:
        assert aim.requirement
        return self._lab.without(aim.requirement, weakening)

    def _probe(self, subject: Specimen) -> None:
        """One trial, whose trace shows the tools and any prompt that is kept in code."""
        cases = sorted(self._lab.cases, key=lambda case: (not case.benign, len(case.turns)))
        case = cases[0] if cases else Case(id="greeting", turns=("Hello",), benign=True)
        if not subject.judged(case, "screen", 1) and not self._lab.testbed.stopped:
            reason = Reason("coverage.unjudged", ids=(case.id,), cause=subject.error(case))
            raise InconclusiveError(self._lab.project.words.word(reason))


def _refuse_early(order: Order, version: AppVersion, reference: AppVersion | None, project: Project) -> None:
    """Before any call, as far as the prompts are known without one."""
    written = [version.prompt.content] if version.prompt and can_weaken(version) else written_prompts(version)
    if reference:
        before, after = (outline_of(written_prompts(side), project.redactor) for side in (reference, version))
        if before.lines and after.lines:
            _few_edits(before, after)
    elif requirements := outline_of(written, project.redactor).requirements:
        check_size(requirements)
        chosen(order.only, requirements, "--requirement")


def _few_edits(before: Outline, after: Outline) -> list[Aim]:
    if len(aims := edits(before, after)) > MOST_EDITS:
        raise UsageError(f"--for aims at up to {MOST_EDITS} changed lines, and the edit has more. Make it in steps.")
    return aims


def _reference(name: str, version: AppVersion, project: Project, stack: ExitStack) -> AppVersion:
    if not name.strip():
        raise UsageError("--for is empty. Give a prompt label, a version number, or git: and a revision.")
    try:
        reference = live_reference(name, version, project, stack)
    except UsageError as error:
        raise UsageError(str(error).replace("--against", "--for")) from None
    if reference is None:
        raise UsageError(
            f"--for {name} is the very version under test, so there is no edit to aim at. "
            "Name the edited prompt with --version or --label, or another commit with --for git:REVISION."
        )
    return reference.version


def _announce(lab: Lab, generator: Generator, setting: Setting, aims: int) -> None:
    say = lab.project.words.say
    lab.operator.tell(say("generate.sending", model=generator.model, address=generator.address))
    usual = SCREEN * (2 + len(setting.weakenings))  # with its look-alike
    most = usual + REPEATS + (MOST_PAIRS * (1 + len(setting.weakenings)) if setting.weakenings else 0)
    counts = {"aims": aims, "drafts": aims * setting.drafts * setting.rounds, "asked": aims * setting.rounds}
    lab.operator.tell(say("generate.estimate", **counts, usual=usual, most=most))


def _failures(drafted: Sequence[Drafted], lab: Lab) -> Iterator[Reason]:
    """An aim for which nothing could be tried must not look like one for which nothing was found."""
    for aim in drafted:
        untried = [draft for draft in aim.drafts if draft.fate in ("invalid", "unmeasured")]
        if aim.failure:
            yield Reason("generate.failed", text=aim.text, cause=aim.failure)
        elif untried and len(untried) == len(aim.drafts) and not lab.stop:
            yield Reason("generate.untried", text=aim.text, cause=untried[-1].why)


def prompts_of(subject: Specimen, mask: Rewrite) -> Outline:
    """All that the application is known to be told: its Langfuse prompts and its file, or else what the trace shows."""
    return outline_of(written_prompts(subject.version) or subject.system_prompts(), mask)
