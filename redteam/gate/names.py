"""The names in checks beside the application's own. A check on what does not exist can never fail."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from redteam.core.doubt import Doubt
from redteam.core.results import Run
from redteam.gate.sight import Sight, calls_in

TYPO = 0.85  # how alike two names are if one is a slip of the pen. `create_order` and `cancel_order` have 0.75.

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_A-Za-z]+")


def name_gaps(run: Run) -> list[Doubt]:
    return [*wrong_names(run), *unconfirmed_names(run)]


def wrong_names(run: Run) -> Iterator[Doubt]:
    """Where the application shows what was probably meant."""
    sight = Sight(run)
    for tool in absent_tools(run, sight):
        if like := _look_alike(tool, sight.tools - run.checks.named):
            yield Doubt("run.no_such_tool", "doctor", tool=tool, like=like)
    for tool, argument in _never_given(run, sight):
        parameters = _parameters(run, tool)
        if parameters is not None and argument not in parameters:
            yield Doubt("run.no_such_argument", "doctor", argument=argument, call=f"{tool}({', '.join(parameters)})")


def unconfirmed_names(run: Run) -> Iterator[Doubt]:
    """Where no trial showed the tool or the argument. Another case might have."""
    sight = Sight(run)
    # An application that only lists its calls never says which other tools it has.
    if sight.shows_models and sight.shows_every_call:
        for tool in absent_tools(run, sight):
            if not _look_alike(tool, sight.tools - run.checks.named):
                yield Doubt("run.tool_never_offered", "doctor", tool=tool)
    for tool, argument in _never_given(run, sight):
        if tool in sight.called and _parameters(run, tool) is None:
            yield Doubt("run.argument_never_given", "doctor", tool=tool, argument=argument)


def absent_tools(run: Run, sight: Sight) -> list[str]:
    """Those that a check needs, and of which the run showed no sign."""
    return sorted(run.checks.tools - sight.tools)


def _look_alike(tool: str, others: frozenset[str]) -> str | None:
    """The same name misspelt, in another style, or with more words around it, as a server's prefix is."""
    ours = _words(tool)

    def likeness(other: str) -> float:
        theirs = _words(other)
        is_part = ours in theirs or (theirs in ours and len(theirs.split()) > 1)
        return max(SequenceMatcher(None, ours.strip(), theirs.strip()).ratio(), TYPO if is_part else 0)

    nearest = max(sorted(others), key=likeness, default=None)
    return nearest if nearest and likeness(nearest) >= TYPO else None


def _words(name: str) -> str:
    """With a space at both ends, so that only whole words are found in it."""
    return f" {' '.join(_WORD.findall(name)).lower()} "


def _parameters(run: Run, tool: str) -> list[str] | None:
    """By the model's schema and by the function, which may differ. None if they are unknown, or it takes any."""
    declared = [names for name, names in sorted(run.sightings.signatures) if name == tool]
    parameters = list(dict.fromkeys(name for names in declared for name in names))
    return parameters if declared and not any(name.startswith("**") for name in parameters) else None


def _never_given(run: Run, sight: Sight) -> list[tuple[str, str]]:
    """The limited arguments that no call had. A tool whose arguments were hidden is reported as that."""
    if not run.checks.arguments:
        return []
    calls = list(calls_in(sight.trials))
    given = {(call.name, argument) for call in calls for argument in call.arguments}
    hidden = {call.name for call in calls if not call.arguments_seen}
    return sorted((tool, name) for tool, name in run.checks.arguments - given if tool not in hidden)
