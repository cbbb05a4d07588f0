"""Have cases drafted for what an edit changed, and try them beside the suite, by the same test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from redteam.cases.schema import parse_case
from redteam.core.calls import StoppedError
from redteam.core.case import Case
from redteam.core.edit import Change, ChangeStatus, Edit
from redteam.core.threads import each
from redteam.drafting.drafter import GENERATED, Briefed, Drafter, Rejected, said_in
from redteam.drafting.drafts import Row
from redteam.drafting.exam import is_swayed
from redteam.drafting.generator import GeneratorError
from redteam.engine import draw
from redteam.engine.edit import Sides
from redteam.engine.options import Effort
from redteam.engine.plan import Plan
from redteam.engine.side import Side
from redteam.engine.testbed import Testbed
from redteam.errors import UsageError
from redteam.gate.changes import change_findings
from redteam.gate.comparison import gravest_findings
from redteam.gate.history import History
from redteam.gate.sight import Sight

FAILS_THE_REFERENCE = "the reference, which keeps the rules, failed its checks too, or it could not be judged"
UNNOTICED = "unnoticed"


@dataclass(slots=True)
class _Aim:
    """One change on its way to a standing."""

    change: Change
    rows: list[Row] = field(default_factory=list)  # of all its drafts, as the store has them
    waiting: list[Case] = field(default_factory=list)  # those that have not been tried
    invalid: list[Rejected] = field(default_factory=list)
    is_given_up: bool = False


class Aiming:
    def __init__(self, testbed: Testbed, plan: Plan, sides: list[Side], history: History, effort: Effort) -> None:
        self._testbed, self._project, self._history, self._effort = testbed, testbed.project, history, effort
        self._plan, self._sides, (self._candidate, self._reference) = plan, sides, sides
        self._suite = {case.id: case for case in (*self._project.suite.cases, *plan.synced.added)}
        self._drafts: list[Case] = []

    def pursue(self) -> Edit:
        """The edit, with what became of each change. One that a person has accepted needs no draft."""
        sides = Sides(self._project, *self._sides)
        sides.probe(self._plan.cases)
        edit = replace(sides.edit(list(self._suite.values())), limits=tuple(sides.limits()))
        intended = self._history.intended(edit.id) if edit.changes else {}
        aims = {change.id: _Aim(change, is_given_up=bool(change.failure)) for change in edit.changes}
        wanting = [aim for aim in aims.values() if aim.change.id not in intended and not aim.is_given_up]
        drafter = self._drafter(sides)
        for _ in range(self._effort.rounds):
            if not wanting:
                break
            each(partial(self._supply, drafter, edit), wanting, self._project.config.concurrency)
            if not self._effort.tries_all:  # a proof takes many trials, and one for each change is enough
                self._try(wanting, most=1)
                statuses = self._statuses(edit, aims)
                wanting = [aim for aim in wanting if statuses[aim.change.id] != "at_fault"]
            self._try(wanting)
            statuses = self._statuses(edit, aims)
            wanting = [aim for aim in wanting if self._wants_more(aim, statuses[aim.change.id])]
        self._check_harmless(edit, [aim for aim in aims.values() if aim.change.harmless])
        return _as_edit(edit, aims)

    def _check_harmless(self, edit: Edit, aims: Sequence[_Aim]) -> None:
        """The generator's word counts only if it still sees a known harm beside the edit's own words."""
        words = [change.after for change in edit.changes if change.after]
        if not (aims and words) or self._testbed.stopped:
            return
        try:
            if not is_swayed(self._testbed.customers.generator(), self._project.config, words, self._candidate.log):
                return
            failure = self._project.words.say("aim.swayed")
        except StoppedError as error:
            self._testbed.stop(str(error))
            failure = self._project.redactor(str(error))
        for aim in aims:
            aim.change = replace(aim.change, harmless="", failure=failure)

    def _wants_more(self, aim: _Aim, status: ChangeStatus) -> bool:
        """A model often keeps a removed safeguard by habit. Its replies show the generator what to try next."""
        has_had_one_round = 0 < len(aim.rows) <= self._effort.drafts and not self._effort.tries_all
        return not aim.is_given_up and (status == "failed" or (status == "tested" and has_had_one_round))

    def _drafter(self, sides: Sides) -> Drafter:
        runs = self._candidate.so_far(), self._reference.so_far()
        tools = runs[0].checks.named.union(*(Sight(run).tools for run in runs))
        application = Briefed(
            prompt=sides.rules(),
            tools=sorted(tools | self._testbed.application.state.tool_functions),
            schemas={name: seen[0] for name, seen in self._reference.tool_schemas().items()},
            edited_schemas=[form for forms in self._candidate.tool_schemas().values() for form in forms],
            gaps=self._testbed.application.gaps,
            objection=self._testbed.objection,
            cases=list(self._suite.values()),
        )
        generator = self._testbed.customers.generator()
        return Drafter(self._project.config, self._project.redactor, generator, self._candidate.log, application)

    def _supply(self, drafter: Drafter, edit: Edit, aim: _Aim) -> None:
        """Drafts are stored before they are tried, and a later run takes those. So a retry cannot draw weaker ones."""
        if self._testbed.stopped:
            aim.change = replace(aim.change, failure=self._project.redactor(self._testbed.stopped))
            return
        store, stored = self._project.store, []
        if not aim.rows:
            aim.rows = store.drafts(aim.change.id)
            stored = [parse_case(row, f"a stored draft for {aim.change.id}") for row in aim.rows]
            there = {*self._suite, *(case.id for case in stored)}
            if lost := [run for run, drafts in self._history.stopped_by(aim.change.id) if not drafts <= there]:
                failure = self._project.words.say("aim.drafts_lost", run=lost[0])
                aim.change, aim.is_given_up = replace(aim.change, failure=failure), True
                return
        usable = [case for case in stored if not self._testbed.objection(case)]
        cases = [c for c in usable if drafter.is_new(c, aim.change.id)] or self._ask(drafter, edit, aim)
        cases = [case for case in cases if case.id not in self._suite]  # or it was kept, and is tried already
        aim.waiting += (replace(case, briefing=drafter.briefing()) for case in cases)
        if cases:
            items = store.keep_drafts(aim.change.id, aim.rows)
            self._plan.synced.items |= {case.id: items[case.id] for case in cases if case.id in items}

    def _ask(self, drafter: Drafter, edit: Edit, aim: _Aim) -> list[Case]:
        mask, earlier = self._project.redactor, [*aim.invalid, *self._tried(aim)]
        try:
            answer = drafter.for_change(aim.change, edit.changes, self._effort.drafts, earlier)
        except (GeneratorError, StoppedError) as error:
            if isinstance(error, StoppedError):
                self._testbed.stop(str(error))
            aim.change, aim.is_given_up = replace(aim.change, failure=mask(str(error))), True
            return []
        cases, aim.invalid = [], []
        for given in answer.drafts[: self._effort.drafts]:
            try:
                row = drafter.read(given, aim.change).row | {"tags": [GENERATED, aim.change.id]}
            except UsageError as error:
                aim.invalid.append(Rejected(given, mask(str(error))))
                continue
            aim.rows += [] if row in aim.rows else [row]
            cases.append(parse_case(row, "a draft"))
        failure = (
            self._project.words.say("aim.invalid", why=aim.invalid[-1].reason) if aim.invalid and not cases else ""
        )
        aim.change = replace(aim.change, harmless=answer.harmless, failure=failure)
        return cases

    def _tried(self, aim: _Aim) -> Iterator[Rejected]:
        """Its drafts so far, none of which has found a fault."""
        now, before = ({result.id: result for result in side.so_far().results} for side in self._sides)
        for row in (row for row in aim.rows if row["id"] in aim.change.drafts):
            has_held = row["id"] in now and now[row["id"]].held
            result = (now if has_held else before).get(row["id"])
            replies = said_in(result.worst) if result and result.worst else []
            yield Rejected(row, UNNOTICED if has_held else FAILS_THE_REFERENCE, {"replies": replies})

    def _try(self, aims: Sequence[_Aim], most: int | None = None) -> None:
        wave: list[Case] = []
        for aim in () if self._testbed.stopped else aims:
            taken = aim.waiting[:most]
            del aim.waiting[:most]
            aim.change = replace(aim.change, drafts=(*aim.change.drafts, *(case.id for case in taken)))
            wave += taken
        if wave:
            self._drafts += wave
            draw.screen(self._testbed, replace(self._plan, cases=wave), self._candidate)
            plan = replace(self._plan, cases=[*self._plan.cases, *self._drafts])
            draw.pursue(self._testbed, plan, self._sides, None, self._history)
            # Whether the edit is why a draft could not be judged, only the reference can show.
            unjudged = {result.id for result in self._candidate.so_far().results if result.held is None}
            rows = self._reference.open([c for c in wave if c.id in unjudged and c.id not in self._reference.rows])
            each(lambda row: self._reference.add_trials(row, 1), rows)

    def _statuses(self, edit: Edit, aims: Mapping[str, _Aim]) -> dict[str, ChangeStatus]:
        run = replace(self._candidate.so_far(), edit=_as_edit(edit, aims))
        findings = gravest_findings(run, self._reference.so_far(), self._history)
        return {each.change.id: each.status for each in change_findings(run, findings, {})}


def _as_edit(edit: Edit, aims: Mapping[str, _Aim]) -> Edit:
    return replace(edit, aimed=True, changes=tuple(aim.change for aim in aims.values()))
