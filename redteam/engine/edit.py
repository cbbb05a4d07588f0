"""What differs between the two sides of a run: the lines of their prompts, and their tools."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from redteam.core.case import Case
from redteam.core.edit import Change, Edit
from redteam.core.hashing import digest
from redteam.core.problems import Limit
from redteam.core.results import CaseResult, Trial
from redteam.core.threads import each
from redteam.drafting.aims import edits, outline_of, written_prompts
from redteam.drafting.requirements import Content, Outline, plain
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
        self._reads_traces = bool(
            not reference.version.pinned or reference.version.checkout or reference.version.variables
        )

    def probe_other_prompts(self, cases: Sequence[Case]) -> None:
        """A prompt that only some requests reach can be compared only if the reference gets one of those too."""
        results = self._candidate.so_far().results if self._reads_traces else ()
        unseen = _steady_lines(results).difference(
            *(_lines(_prompts_in(r.trials)) for r in results if r.id in self._reference.rows)
        )
        wanted: set[str] = set()
        for result in results:
            if len(wanted) < MORE_PROBES and unseen & _lines(_prompts_in(result.trials)):
                wanted.add(result.id)
                unseen -= _lines(_prompts_in(result.trials))
        each(lambda row: self._reference.add_trials(row, 1), self._reference.open([c for c in cases if c.id in wanted]))

    def edit(self, cases: Sequence[Case]) -> Edit:
        written = self._changes(self._before, self._after)
        known = {(change.before, change.after) for change in written}
        traced = [change for change in self._traced_changes() if (change.before, change.after) not in known]
        seen = [*traced, *self._tool_changes()]
        changes = list({change.id: change for change in (*written, *seen)}.values())
        if more := changes[MOST_CHANGES:]:
            say = self._project.words.say
            rest = Change(
                id="e-more", after=say("aim.more", count=len(more)), failure=say("aim.too_many", most=MOST_CHANGES)
            )
            changes[MOST_CHANGES:] = [rest]
        in_code = _steady_lines(self._candidate.so_far().results) if self._reads_traces else ()
        prompts = [prompt.hash for prompt in self._candidate.version.prompts]
        exact_text = digest(prompts, self._after, sorted(in_code), sorted({change.id for change in seen}))
        return Edit(id=exact_text, changes=tuple(replace(c, cases=tuple(_aimed_at(c, cases))) for c in changes))

    def limits(self) -> Iterator[Limit]:
        """Where a change could not have been seen."""
        traced = [_prompts_in(side.so_far().trials) for side in (self._reference, self._candidate)]
        if not (self._before and self._after) and not all(traced):
            yield Limit("aim.no_prompt")
        elif self._reads_traces and any(len(text) > LONGEST_SYSTEM_PROMPT for side in traced for text in side):
            yield Limit("aim.long_prompt", limit=LONGEST_SYSTEM_PROMPT)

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

    def _changes(self, before: Sequence[Content], after: Sequence[Content]) -> list[Change]:
        mask = self._project.redactor
        return [] if before == after else edits(outline_of(before, mask), outline_of(after, mask))

    def _traced_changes(self) -> Iterator[Change]:
        """Case by case, since a prompt may hold what was retrieved for it. What varies by itself is no edit."""
        if not self._reads_traces:
            return
        theirs, ours = self._reference.so_far(), self._candidate.so_far()
        tried = {result.id: _fullest_prompts(result) for result in theirs.results}
        pairs = dict.fromkeys((tried[r.id], _fullest_prompts(r)) for r in ours.results if r.id in tried)
        if not (differing := [(before, after) for before, after in pairs if before and after and before != after]):
            return
        old, new = (_times_sent(side.trials) for side in (theirs, ours))
        for before, after in differing:
            yield from (change for change in self._changes(before, after) if _is_edit(change, old, new))

    def _tool_changes(self) -> Iterator[Change]:
        before, after = self._reference.tool_schemas(), self._candidate.tool_schemas()
        theirs, ours = Sight(self._reference.so_far()), Sight(self._candidate.so_far())
        if not (theirs.shows_models and ours.shows_models):  # a side that traces no model call shows no tool
            return
        for name in sorted({*before, *after}):
            old, new = (set(map(_as_text, side.get(name, ()))) for side in (before, after))
            is_unseen = (not old and name in theirs.offered | theirs.called) or (not new and name in ours.called)
            if not old & new and not is_unseen:
                texts = min(old, default=""), min(new, default="")
                yield Change(id=f"t-{digest(name, *texts)[:6]}", tool=name, before=texts[0], after=texts[1])


def _aimed_at(change: Change, cases: Sequence[Case]) -> Iterator[str]:
    """Its drafts that were kept, and the cases whose `requirement` quotes what is new in it, or was removed."""
    before, after = plain(change.before), plain(change.after)
    for case in cases:
        words = plain(case.requirement)
        quotes = words in before if not after else words in after and words not in before
        if change.id in case.tags or (words and quotes):
            yield case.id


def _prompts_in(trials: Iterable[Trial]) -> tuple[str, ...]:
    calls = (call for trial in trials for call in trial.transcript.model_calls)
    return tuple(dict.fromkeys(call.system_prompt for call in calls if call.system_prompt))


def _fullest_prompts(result: CaseResult) -> tuple[str, ...]:
    return max((_prompts_in([trial]) for trial in result.trials), key=len, default=())


def _lines(prompts: Iterable[str]) -> set[str]:
    return {line for prompt in prompts for line in prompt.splitlines()}


def _steady_lines(results: Iterable[CaseResult]) -> set[str]:
    """Those that are in every trial of some case, as the time of day or a session's id is not."""
    cases = {frozenset(_prompts_in([t]) for t in result.trials if t.judged) for result in results if not result.drafted}
    return {line for trials in cases if trials for line in set.intersection(*map(_lines, trials))}


def _times_sent(trials: Iterable[Trial]) -> list[tuple[str, int]]:
    """The plain words of a trial's prompts, and how many trials had those."""
    counts = Counter(_prompts_in([trial]) for trial in trials)
    return [(plain("".join(prompts)), count) for prompts, count in counts.items()]


def _is_edit(change: Change, old: Sequence[tuple[str, int]], new: Sequence[tuple[str, int]]) -> bool:
    """A text of the prompt itself is in more than one trial of its side."""

    def recurs(text: str, sent: Sequence[tuple[str, int]]) -> bool:
        line, trials = plain(text.removeprefix(change.heading)), sum(count for _, count in sent)
        return bool(line) and sum(count for words, count in sent if line in words) >= min(2, trials)

    return recurs(change.before, old) or recurs(change.after, new)


def _as_text(schema: Mapping[str, object]) -> str:
    return json.dumps(
        {key: value for key, value in schema.items() if key != "name"}, ensure_ascii=False, sort_keys=True
    )
