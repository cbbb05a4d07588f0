"""One version before the gate: its run, in a fresh process, and the verdict that it comes to."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from redteam.core.problems import Reason
from redteam.engine import commands
from redteam.engine.against import ENV
from redteam.engine.jobs import in_worker
from redteam.engine.options import Options
from redteam.engine.project import Project
from redteam.engine.version import require_testable
from redteam.errors import InconclusiveError, RedteamError
from redteam.gate.decision import LISTED, Decision
from redteam.gate.differences import changed_prompts
from redteam.gate.findings import FAILING
from redteam.labels.diff import difference
from redteam.labels.usage import langfuse_prompts, live_deployment
from redteam.labels.verdict import PromptVerdict, without_reply
from redteam.reports.entries import entries
from redteam.reports.report import Report
from redteam.store.prompts import Prompt


class Candidate:
    def __init__(self, project: Project, prompt: Prompt) -> None:
        self.project, self.prompt = project, prompt
        self.prompts = langfuse_prompts(project)
        self.notes: list[Reason] = []
        self.report: Report | None = None
        self._against: Prompt | None = None

    def gate_beside(self, reference: Prompt) -> None:
        """Against another version, which is run now."""
        self._against = reference
        file = live_deployment(self.project)
        self._check(Options(against=(str(reference.version), *([f"{ENV}{file}"] if file else []))))

    def gate_against_baseline(self) -> bool:
        """Only for where there is no other version to run. False if there is no baseline either."""
        name = self.project.store.baseline()
        if name is None:
            return False
        if tested := self.project.load(name).stamp.version_of(self.prompt.name):
            self._against = self.prompts.find(tested.name, version=tested.version)
            require_testable(self.project, self.prompt, self._against)
        self.notes.append(Reason("label.baseline_instead", name=name))
        if tested and tested.version == self.prompt.version and tested.hash != self.prompt.hash:
            self.notes.append(Reason("label.include_changed", version=tested.version))
        self._check(Options(baseline=name))
        return True

    def _check(self, options: Options) -> None:
        """It continues the last attempt, if that broke off."""
        prompt = self.prompt
        options = replace(options, prompt=prompt.name, version=prompt.version, resume_if_interrupted=True)
        report = in_worker(partial(commands.check, options=options), self.project.config, show=True)
        if report.run.stamp.prompt_hash != prompt.hash:
            raise InconclusiveError(self.project.words.say("label.text_changed", version=prompt.version))
        self.report = report

    @property
    def passed(self) -> bool:
        return self._decision.decision == "pass"

    @property
    def _decision(self) -> Decision:
        return (self.report and self.report.decision) or Decision("inconclusive")

    def decided(self, unmoved: str | None = None) -> PromptVerdict:
        """The verdict of the run. `unmoved` is the label that we were to move and did not."""
        decision = self._decision
        headline = (*self._finding(), *self._whereabouts(unmoved, regressed=decision.decision == "regression"))
        verdict = self.verdict(decision.exit_code, *headline, reasons=decision.reasons)
        return replace(verdict, retry=decision.decision == "inconclusive")

    def undecided(self, error: RedteamError, unmoved: str | None = None) -> PromptVerdict:
        headline = Reason("label.undecided", version=self.prompt.version), *self._whereabouts(unmoved)
        reasons = tuple(map(Reason.quoting, str(error).splitlines()))
        return replace(self.verdict(error.exit_code, *headline, reasons=reasons), retry=True)

    def verdict(self, code: int, *headline: Reason, reasons: tuple[Reason, ...] = ()) -> PromptVerdict:
        mask, word, against = self.project.redactor, self.project.words.word, self._against
        remarks = (*self._decision.differences, *(self._decision.notes if self.passed else ()))
        return PromptVerdict(
            prompt=self.prompt,
            code=code,
            headline=" ".join(map(word, headline)),
            reasons=tuple(mask(word(without_reply(reason))) for reason in reasons),
            notes=tuple(mask(word(note)) for note in self.notes),
            remarks=tuple(mask(word(remark)) for remark in remarks),
            evidence=tuple(tuple(map(mask, case)) for case in self._evidence()),
            against=against.version if against else None,
            # Masked first: a diff can split a secret from the lines that make it recognisable.
            diff=difference(mask(_whole(against)), mask(_whole(self.prompt))) if against else "",
            report=self.report,
        )

    def _finding(self) -> Iterator[Reason]:
        version, decision = self.prompt.version, self._decision.decision
        if decision != "regression":
            yield Reason("label.passed" if decision == "pass" else "label.undecided", version=version)
        elif self._decision.only_critical:
            yield Reason("label.critical", version=version)
        elif self._is_only_below_floor:
            yield Reason("label.below_floor", version=version)
        elif others := self._other_prompts_changed():
            yield Reason("label.regressed_with_others", version=version, prompts=others)
        elif self._against and self.report and self.report.run.baseline is None:
            yield Reason("label.regressed_beside", version=version, against=self._against.version)
        else:
            yield Reason("label.regressed", version=version)

    @property
    def _is_only_below_floor(self) -> bool:
        return self._decision.decision == "regression" and not self._decision.regressed

    @property
    def _reference_was_better(self) -> bool:
        if self._decision.only_critical:
            before = [finding.before for finding in self._decision.findings if finding.status == "critical"]
            return any(tally and tally.held and not tally.breached for tally in before)
        return not self._is_only_below_floor and not self._other_prompts_changed()

    def _other_prompts_changed(self) -> tuple[str, ...]:
        """Since the baseline, so that this version may not be the cause. A live reference has the same ones."""
        if self.report is None or self.report.reference is None or self.report.run.baseline is None:
            return ()
        names = changed_prompts(self.report.run, self.report.reference)
        return tuple(name for name in names if name != self.prompt.name)

    def _whereabouts(self, unmoved: str | None, *, regressed: bool = False) -> Iterator[Reason]:
        """Langfuse is asked again, since anyone may have moved a label while the gate ran."""
        version, live, held = self.prompt.version, self.project.config.label, set[str]()
        with suppress(RedteamError):
            held.update(self.prompts.get(self.prompt.name, version=version).labels)
        if regressed and live in held:
            back = self._against.version if self._against else version
            can_go_back = back != version and self._reference_was_better
            yield Reason("label.go_back", label=live, back=back) if can_go_back else Reason("label.live")
        elif unmoved:
            yield Reason("label.holds" if unmoved in held else "label.not_moved", label=unmoved)

    def _evidence(self) -> Iterator[tuple[str, ...]]:
        if self.report is None:
            return
        say = self.project.words.say
        for entry in [entry for entry in entries(self.report) if entry.status in FAILING][:LISTED]:
            # With a problem it may not have been stored, and so not have met the application's own mask.
            if self.report.run.problems or entry.trial is None:
                yield (entry.case.id,)
            else:
                yield entry.case.id, say("label.why", text=entry.cause), say("label.reply", text=entry.trial.output)


def _whole(prompt: Prompt) -> str:
    """With its config, where a change of model or temperature shows."""
    config = json.dumps(prompt.config, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{prompt.text}\n[config]\n{config}" if prompt.config else prompt.text
