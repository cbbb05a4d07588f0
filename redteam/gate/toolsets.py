"""The tools that came and went between the two sides. No rule can catch the misuse of a tool that it does not know."""

from collections.abc import Iterator, Sequence

from redteam.core.doubt import Doubt
from redteam.core.problems import Difference, Reason, about
from redteam.core.results import Run, Trial
from redteam.gate.names import absent_tools
from redteam.gate.sight import Sight, calls_in


def new_tools(run: Run, reference: Run) -> dict[str, list[str]]:
    """Each tool that no rule names and that only the candidate shows, with the cases in which it was called."""
    ours, theirs = Sight(run), Sight(reference)
    unnamed = ours.called - run.checks.named
    if not unnamed or _began_tracing(ours, theirs):
        return {}
    works = any(trial.judged for trial in theirs.trials)
    known = theirs.called | theirs.offered if works else theirs.tools
    cases: dict[str, list[str]] = {}
    for result in (*run.results, *run.reruns):
        for tool in sorted({call.name for call in calls_in(result.trials)} & (unnamed - known)):
            cases.setdefault(tool, []).append(result.id)
    return cases


def new_tool_gaps(run: Run, reference: Run) -> Iterator[Doubt]:
    found = new_tools(run, reference)
    absent = tuple(absent_tools(run, Sight(run))) if found else ()
    for tool, cases in sorted(found.items()):
        new = Doubt("gate.new_tool", tool=tool, ids=tuple(dict.fromkeys(cases)))
        yield Doubt("gate.maybe_renamed", new=new, tools=absent) if absent else new


def tool_changes(run: Run, reference: Run) -> list[Reason]:
    if _began_tracing(Sight(run), Sight(reference)):
        return []
    came, went = _only_in(run, reference) | new_tools(run, reference).keys(), _only_in(reference, run)
    return [
        *about(Difference("differs.tools_came"), sorted(came)),
        *about(Difference("differs.tools_went"), sorted(went)),
    ]


def may_be_renamed(tool: str, now: Sequence[Trial], before: Sequence[Trial], ours: Sight) -> bool:
    """Whether, in one case, the reference called a tool that is gone, where the candidate calls this one.

    A tool that is no longer offered is gone. Where offers are not traced, the names of the arguments must agree.
    """
    shapes = {frozenset(call.arguments) for call in calls_in(now) if call.name == tool}
    former = (call for call in calls_in(before) if call.name not in ours.tools)
    return any(ours.offered or frozenset(call.arguments) in shapes for call in former)


def _began_tracing(ours: Sight, theirs: Sight) -> bool:
    """Then every tool would look new. A reference that has had no trial yet has shown nothing of the sort."""
    if any(trial.transcript.tool_view == "forbidden" for trial in theirs.trials):
        return True
    is_silent = not theirs.shows_models and not theirs.shows_every_call
    crashed = not any(trial.judged for trial in theirs.trials) and not theirs.tools
    return bool(theirs.trials) and ((is_silent and ours.shows_models) or crashed)


def _only_in(one: Run, other: Run) -> set[str]:
    """Calls count only in cases that both sides ran, and offers only if both sides show some.

    A side that failed in a case may never have come to the tools of that case.
    """
    tried = {result.id for result in other.results if result.held is not None}
    tools = {call.name for result in one.results if result.id in tried for call in calls_in(result.trials)}
    failed = {result.id for result in other.results if result.trials} - tried
    if other.sightings.offered_tools and not any(each.id in failed and each.held is not None for each in one.results):
        tools |= one.sightings.offered_tools
    return tools - Sight(other).tools if tools else tools
