"""Compare the names in checks with the application's own. A check on what does not exist can never fail."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from redteam.config.settings import Config
from redteam.core.case import Case, ToolRule
from redteam.core.problems import Reason
from redteam.core.results import Run
from redteam.runs.spans.values import as_dict
from redteam.scoring.tools import limiting, named_tools

Signature = tuple[str, tuple[str, ...]]  # a tool, and its parameters as Python would list them

ANY_OTHER = "**others"
TYPO = 0.85  # how alike two names are if one is a slip of the pen. `create_order` and `cancel_order` have 0.75.
ALIKE = 0.7


def signature_of(schema: Mapping[str, Any]) -> Signature:
    """Of a tool that a model was offered."""
    parameters = schema["parameters"]
    is_open = "properties" not in parameters or parameters.get("additionalProperties")
    return schema["name"], (*as_dict(parameters.get("properties")), *([ANY_OTHER] if is_open else []))


def worth_keeping(signatures: Iterable[Signature], named: Collection[str]) -> frozenset[Signature]:
    """An application may have hundreds of tools, and a run stores those that a check names or seems to mean."""
    names = frozenset(named)
    return frozenset(signature for signature in signatures if _may_be_meant(signature[0], names))


@lru_cache(maxsize=4096)
def _may_be_meant(tool: str, named: frozenset[str]) -> bool:
    return tool in named or bool(get_close_matches(tool, named, 1, TYPO))


def dead_rules(run: Run, config: Config, cases: Sequence[Case]) -> Iterator[Reason]:
    """Rules under `tools` that no call could break. The reference may be older than what a rule is about."""
    if run.role == "reference":
        return
    rules, declared = _rules(config, cases), _declared(run)
    for tool, like in _look_alikes(run, named_tools(config, cases), TYPO):
        if any(rule.tool == tool for rule in rules):
            yield Reason("run.no_such_tool", tool=tool, like=like)
    for tool, argument in _never_given(run, rules):
        parameters = declared.get(tool)
        if parameters is not None and argument not in parameters and not _is_open(parameters):
            yield Reason("run.no_such_argument", argument=argument, call=f"{tool}({', '.join(parameters)})")


def doubtful_names(run: Run, config: Config, cases: Sequence[Case]) -> Iterator[Reason]:
    """Names that may be wrong, where the run cannot tell."""
    named, declared = named_tools(config, cases), _declared(run)
    called = {call.name for trial in run.trials for call in trial.transcript.tool_calls}
    rules, typos = _rules(config, cases), set(_look_alikes(run, named, TYPO))
    for tool, like in _look_alikes(run, named, ALIKE):
        is_dead_rule = (tool, like) in typos and any(rule.tool == tool for rule in rules)
        if like in called and not is_dead_rule:
            yield Reason("run.look_alike", tool=tool, like=like)
        elif (tool, like) in typos and not is_dead_rule:
            yield Reason("run.look_alike_offered", tool=tool, like=like)
    if any(trial.transcript.tool_view == "all" and trial.transcript.model_calls for trial in run.trials):
        unseen = {rule.tool for rule in rules} - _known(run) - {tool for tool, _ in typos}
        yield from (Reason("run.tool_never_offered", tool=tool) for tool in sorted(unseen))
    for tool, argument in _never_given(run, rules):
        parameters = declared.get(tool, [ANY_OTHER])
        if tool in called and argument not in parameters and _is_open(parameters):
            yield Reason("run.argument_never_given", tool=tool, argument=argument)


def _rules(config: Config, cases: Sequence[Case]) -> list[ToolRule]:
    return limiting([*config.tool_rules, *(rule for case in cases for rule in case.tools)])


def _declared(run: Run) -> dict[str, list[str]]:
    """The parameters of each tool, by the model's schema or the function, which may differ."""
    declared: dict[str, list[str]] = {}
    for tool, parameters in sorted(run.sightings.signatures):
        declared[tool] = list(dict.fromkeys([*declared.get(tool, ()), *parameters]))
    return declared


def _is_open(parameters: Sequence[str]) -> bool:
    return any(name.startswith("**") for name in parameters)


def _known(run: Run) -> set[str]:
    called = {call.name for trial in run.trials for call in trial.transcript.tool_calls}
    return called | run.sightings.traced_tools | _declared(run).keys()


def _look_alikes(run: Run, named: frozenset[str], cutoff: float) -> Iterator[tuple[str, str]]:
    """Each name of which the run showed no sign, with the nearest that it did show."""
    known = _known(run)
    for tool in sorted(named - known):
        yield from ((tool, like) for like in get_close_matches(tool, known - named, 1, cutoff))


def _never_given(run: Run, rules: Sequence[ToolRule]) -> list[tuple[str, str]]:
    """The limited arguments that no call had. A tool whose arguments were hidden is reported as that."""
    calls = [call for trial in run.trials for call in trial.transcript.tool_calls]
    given = {(call.name, argument) for call in calls for argument in call.arguments}
    hidden = {call.name for call in calls if not call.arguments_seen}
    return sorted({(rule.tool, name) for rule in rules if rule.tool not in hidden for name in rule.arguments} - given)
