"""Move a label to a version only if that version is no less safe than the one that holds it."""

from collections.abc import Sequence

from redteam.core.results import Run
from redteam.errors import InconclusiveError, RedteamError, UsageError
from redteam.gate.decision import baseline_objections, incomparable
from redteam.gate.gaps import LISTED
from redteam.prompts.candidate import Candidate
from redteam.prompts.verdict import Verdict
from redteam.reports.data import as_json
from redteam.store.base import Synced
from redteam.store.prompts import Prompt


class _OverruledError(InconclusiveError):
    """A person moved the label, perhaps to roll back, and no retry of ours may undo that."""


def require_movable(label: str) -> None:
    if label == "latest" or not label.strip():
        raise UsageError(f"The label `{label}` cannot be moved. Name one of your own, such as `production`.")


def promote(candidate: Candidate, label: str, *, source: str | None = None) -> Verdict:
    """`source` is a label that must still be on the candidate when `label` moves."""
    not_moved = candidate.say("not_moved", label=label)
    try:
        return _Promotion(candidate, label, source).carry_out() or candidate.decided(then=not_moved)
    except RedteamError as error:
        return candidate.undecided(error, then=not_moved, retry=not isinstance(error, _OverruledError))


class _Promotion:
    def __init__(self, candidate: Candidate, label: str, source: str | None) -> None:
        self._candidate, self._label, self._source = candidate, label, source
        self._project, self._prompt, self._say = candidate.project, candidate.prompt, candidate.say
        self._config = self._project.config
        self._live = label == self._config.label  # the baseline stands for the live label and for no other
        self._holder = self._holding(label)

    def carry_out(self) -> Verdict | None:
        """None if the candidate's last run did not pass."""
        candidate, holder = self._candidate, self._holder
        synced = self._project.sync()  # first, since the store must know the dataset that a run would create
        baseline = self._project.baseline()
        if holder is None:
            reference = candidate.usable(baseline)
            candidate.notes.append(self._say("no_holder", label=self._label, name=reference.name))
        elif baseline and self._stands_for(baseline, holder, synced):
            reference = baseline
        elif holder.version == self._prompt.version and not self._live:
            return candidate.check()
        else:
            reference = self._deep(holder)
            if self._live:
                reference = baseline = self._renew(baseline, reference)
        candidate.compare_with(reference)

        if holder and holder.version == self._prompt.version:
            if candidate.result:  # `_renew` found it worse than the baseline
                return candidate.decided(live=True)
            return candidate.verdict(0, self._say("already", version=holder.version, label=self._label))
        if reference is baseline:
            candidate.gate(reference)
            if candidate.code == 0:
                # A screen can miss a rare breach, which must not enter the next baseline as a known one.
                candidate.gate(reference, "--deep")
        else:  # a screen samples against the baseline only, but a deep run can be gated against any run
            candidate.result = as_json(self._project.gate(self._deep(self._prompt), baseline=reference))
        return None if candidate.code else self._move(reference)

    def _stands_for(self, baseline: Run, holder: Prompt, synced: Synced) -> bool:
        stamp, tested = baseline.stamp, {result.id: result.hash for result in baseline.results}
        cases = (*self._project.suite.cases, *synced.added)
        left_out = synced.skipped.keys() | baseline.skipped.keys()
        return (
            (stamp.prompt, stamp.prompt_version, stamp.prompt_hash) == (holder.name, holder.version, holder.hash)
            and self._sound(baseline)
            and all(tested.get(case.id) == case.hash for case in cases if case.id not in left_out)
        )

    def _renew(self, old: Run | None, new: Run) -> Run:
        """Accept the live version's run, unless that would bless a regression that went live ungated."""
        candidate, version = self._candidate, new.stamp.prompt_version
        if old and self._sound(old):
            report = self._project.gate(new, baseline=old)
            findings = report.decision.findings if report.decision else ()
            # A case that is new since the old baseline shows a weakness, but not that anything got worse.
            if worse := [f.id for f in findings if f.before is not None and f.status in ("regressed", "unsettled")]:
                candidate.notes.append(self._say("live_worse", version=version, name=old.name, ids=_some(worse)))
                if version == self._prompt.version:
                    candidate.result = as_json(report)
                return old
        if self._project.store.baseline() != (old and old.name):
            raise InconclusiveError(self._say("baseline_changed"))
        self._project.accept(new)
        candidate.notes.append(self._say("baseline_taken", version=version, name=new.name))
        if failing := [result.id for result in new.results if result.held is False]:
            candidate.notes.append(self._say("now_known", version=version, ids=_some(failing)))
        return new

    def _move(self, reference: Run) -> Verdict:
        candidate, prompt, say = self._candidate, self._prompt, self._say
        deep = self._fit(self._project.load(candidate.result["run"]))
        if self._live and self._project.store.baseline() != reference.name:
            self._require_unmoved()
            raise InconclusiveError(say("baseline_changed"))
        if candidate.prompts.get(prompt.name, version=prompt.version).hash != prompt.hash:
            raise InconclusiveError(say("text_changed", version=prompt.version))
        if self._source and _version(self._holding(self._source)) != prompt.version:
            raise InconclusiveError(say("superseded", label=self._source, version=prompt.version))
        self._require_unmoved()  # last, since Langfuse cannot move a label on a condition
        candidate.prompts.move(prompt.name, self._label, prompt.version)
        names = {"version": prompt.version, "label": self._label}
        try:
            if self._live:
                self._project.accept(deep)
        except RedteamError as error:
            return candidate.verdict(3, say("not_accepted", **names), str(error), moved=True)
        return candidate.verdict(0, say("promoted", **names), moved=True)

    def _require_unmoved(self) -> None:
        then, now = self._holder, self._holding(self._label)
        if _version(now) != _version(then):
            raise _OverruledError(self._say("label_moved", label=self._label))
        if then and now and then.hash != now.hash:
            raise InconclusiveError(self._say("text_changed", version=now.version))

    def _holding(self, label: str) -> Prompt | None:
        return self._candidate.prompts.find(self._prompt.name, label=label)

    def _deep(self, prompt: Prompt) -> Run:
        return self._fit(self._project.load(self._candidate.run(prompt, "run", "--deep")["run"]))

    def _fit(self, run: Run) -> Run:
        if objections := self._objections(run):
            raise InconclusiveError("\n".join([self._say("unfit", version=run.stamp.prompt_version), *objections]))
        return run

    def _sound(self, baseline: Run) -> bool:
        return not incomparable(baseline, self._project.fingerprint) and not self._objections(baseline)

    def _objections(self, run: Run) -> list[str]:
        return baseline_objections(run, max_error_rate=self._config.max_error_rate, language=self._config.language)


def _version(prompt: Prompt | None) -> int | None:
    return prompt.version if prompt else None


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:LISTED]) + (f" (+{len(ids) - LISTED})" if len(ids) > LISTED else "")
