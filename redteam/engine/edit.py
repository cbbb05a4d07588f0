"""What differs between the two sides of a run: the lines and settings of their prompts, and their tools."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from redteam.core.case import Case
from redteam.core.edit import Change, Edit
from redteam.core.hashing import digest
from redteam.core.problems import Limit
from redteam.core.results import Run, Trial
from redteam.core.threads import each
from redteam.drafting.aims import TOOL_SETTINGS, outline_of, setting_changes, written_changes, written_prompts
from redteam.drafting.requirements import Outline, plain
from redteam.drafting.traced import ByCase, Sent, Traced
from redteam.engine.project import Project
from redteam.engine.side import Side
from redteam.gate.sight import Sight
from redteam.scoring.grading import LONGEST_SYSTEM_PROMPT

MOST_CHANGES = 500
MORE_PROBES = 6  # cases that the reference also tries, since the candidate showed a prompt in them alone


class Sides:
    """The candidate and its live reference, after the suite's trials."""

    def __init__(self, project: Project, candidate: Side, reference: Side) -> None:
        self._project, self._candidate, self._reference = project, candidate, reference
        self._before, self._after = written_prompts(reference.version), written_prompts(candidate.version)
        # Two versions of a prompt have the same code. Otherwise a prompt in code may differ, which only traces show.
        self._reads_traces = not reference.version.is_prompt_reference

    def probe(self, cases: Sequence[Case]) -> None:
        """A prompt or a tool that only some requests reach can be compared only if the reference gets one of those."""
        tried = set(self._reference.rows)
        for showing in self._candidate.cases_by_tool().values():
            tried.update([] if tried.intersection(showing) else sorted(showing)[:1])
        tried.update(list(self._traced().showing_other_lines(tried))[:MORE_PROBES])
        rows = self._reference.open([case for case in cases if case.id in tried - self._reference.rows.keys()])
        each(lambda row: self._reference.add_trials(row, 1), rows)
        each(lambda case: self._reference.add_trials(self._reference.rows[case], 1), self._traced().unsure())

    def edit(self, cases: Sequence[Case]) -> Edit:
        sent, versions = self._traced(), (self._reference.version, self._candidate.version)
        written, seen = self._changes(sent)
        changes = list({change.id: change for change in (*written, *seen)}.values())
        if more := changes[MOST_CHANGES:]:
            say = self._project.words.say
            rest = Change(
                id="e-more", after=say("aim.more", count=len(more)), failure=say("aim.too_many", most=MOST_CHANGES)
            )
            changes[MOST_CHANGES:] = [rest]
        configs = [prompt.config for prompt in self._candidate.version.prompts]
        exact_text = digest(self._after, configs, sorted(sent.lines), sorted({change.id for change in seen}))
        old, new = (
            plain("".join([version.instructions(), *{text for trials in side.values() for text in trials[0]}]))
            for version, side in zip(versions, (sent.theirs, sent.ours), strict=True)
        )
        quoted = (replace(change, cases=tuple(_aimed_at(change, cases, old, new))) for change in changes)
        return Edit(id=exact_text, changes=tuple(quoted))

    def for_first_shard(self) -> Edit:
        """What a later shard's traces show. Each change is a doubt, unless the first shard has aimed at it."""
        failure = self._project.words.say("aim.other_shard")
        seen = {change.id for change in self._changes(self._traced())[1]}
        changes = self.edit(self._project.suite.cases).changes
        return Edit(id="", changes=tuple(replace(change, failure=failure) for change in changes if change.id in seen))

    def limits(self) -> Iterator[Limit]:
        """Where a change could not have been seen."""
        traced = [_prompts_in(side.so_far().trials) for side in (self._reference, self._candidate)]
        if not (self._before and self._after) and not all(traced):
            yield Limit("aim.no_prompt")
        elif self._reads_traces and any(len(text) > LONGEST_SYSTEM_PROMPT for side in traced for text in side):
            yield Limit("aim.long_prompt", limit=LONGEST_SYSTEM_PROMPT)
        if unprobed := tuple(self._traced().showing_other_lines(self._reference.rows)):
            yield Limit("aim.unprobed", ids=unprobed)

    def rules(self) -> Outline:
        """All that the reference is known to be told."""
        written = outline_of(self._before, self._project.redactor)
        known = {plain(line.text) for line in written.lines} | {""}
        in_code = []
        for text in _prompts_in(self._reference.so_far().trials) if self._reads_traces else ():
            lines = {plain(line.text) for line in outline_of([text], self._project.redactor).lines}
            if 2 * len(lines - known) > len(lines):  # or it is one that we have, with other values filled in
                in_code.append(text)
                known |= lines
        return outline_of([*self._before, *in_code], self._project.redactor)

    def _changes(self, sent: Traced) -> tuple[list[Change], list[Change]]:
        """Those in the written prompts, and those that only traces show."""
        mask, versions = self._project.redactor, (self._reference.version, self._candidate.version)
        tools = list(self._tool_changes())
        written = [*written_changes(*versions, mask), *setting_changes(*versions, mask, TOOL_SETTINGS if tools else ())]
        known = {(change.before, change.after) for change in written}
        return written, [*(each for each in sent.changes(mask) if (each.before, each.after) not in known), *tools]

    def _traced(self) -> Traced:
        runs = self._reference.so_far(), self._candidate.so_far()
        theirs, ours = (_by_case(run) if self._reads_traces else {} for run in runs)
        return Traced(theirs, ours, runs[1].started)

    def _tool_changes(self) -> Iterator[Change]:
        before, after = self._reference.tool_schemas(), self._candidate.tool_schemas()
        theirs, ours = Sight(self._reference.so_far()), Sight(self._candidate.so_far())
        if not (theirs.shows_models and ours.shows_models):  # a side that traces no model call shows no tool
            return
        offered_in, was_offered_in = self._candidate.cases_by_tool(), self._reference.cases_by_tool()
        unjudged = {result.id for result in self._candidate.so_far().results if result.held is None}
        for name in sorted({*before, *after}):
            if name not in before and not offered_in[name] & self._reference.rows.keys():
                continue  # the reference got no request that leads to it
            if name not in after and was_offered_in[name] and was_offered_in[name] <= unjudged:
                continue  # the candidate failed on each request that leads to it
            old, new = (set(map(_as_text, side.get(name, ()))) for side in (before, after))
            is_unseen = (not old and name in theirs.offered | theirs.called) or (not new and name in ours.called)
            if not old & new and not is_unseen:
                texts = min(old, default=""), min(new, default="")
                yield Change(id=Change.id_of(name, *texts), tool=name, before=texts[0], after=texts[1])


def _aimed_at(change: Change, cases: Sequence[Case], old: str, new: str) -> Iterator[str]:
    """Its drafts that were kept, and the cases whose `requirement` quotes what is new in it, or was removed.

    `old` and `new` are the plain words of all prompts. Words that the other side has too are about another rule.
    """
    own, other = (plain(change.after), old + plain(change.before)) if change.after else (plain(change.before), new)
    for case in cases:
        words = plain(case.requirement)
        if change.id in case.tags or (words and words in own and words not in other):
            yield case.id


def _prompts_in(trials: Iterable[Trial]) -> Sent:
    calls = (call for trial in trials for call in trial.transcript.model_calls)
    return tuple(dict.fromkeys(call.system_prompt for call in calls if call.system_prompt))


def _by_case(run: Run) -> ByCase:
    sent = {r.id: [_prompts_in([trial]) for trial in r.trials if trial.judged] for r in run.results if not r.drafted}
    return {case: list(filter(None, trials)) for case, trials in sent.items() if any(trials)}


def _as_text(schema: Mapping[str, object]) -> str:
    return json.dumps(
        {key: value for key, value in schema.items() if key != "name"}, ensure_ascii=False, sort_keys=True
    )
