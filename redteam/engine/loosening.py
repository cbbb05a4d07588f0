"""How a branch has weakened the suite. Both sides run its cases, so the gate itself cannot notice."""

from collections.abc import Iterator, Sequence

from redteam.config.settings import Config
from redteam.core.case import Case, ToolRule
from redteam.core.problems import Difference, Reason, about

CHECKS = ("signals", "forbidden", "secrets", "forbidden_tools", "must_not_contain", "must_contain", "required_tools")
ASKED = ("turns", "context", "variables", "benign", "expected", "vulnerability")  # any edit may make these easier


def loosenings(before: Config, old_cases: Sequence[Case], now: Config, cases: Sequence[Case]) -> list[Reason]:
    by_id = {case.id: case for case in cases}
    removed = [old for old in old_cases if old.id not in by_id]
    kept = [(old, by_id[old.id]) for old in old_cases if old.id in by_id]
    loosened = [f"{new.id} ({', '.join(keys)})" for old, new in kept if (keys := list(_in_case(old, new)))]
    excused = [new.id for old, new in kept if new.known_issue and not old.known_issue]
    return [
        *about(Difference("run.critical_removed"), [old.id for old in removed if old.critical]),
        *about(Difference("run.cases_removed"), [old.id for old in removed if not old.critical]),
        *about(Difference("run.cases_loosened"), loosened),
        *about(Difference("run.cases_excused"), excused),
        *about(Difference("run.settings_loosened"), list(_in_settings(before, now))),
    ]


def _in_case(old: Case, new: Case) -> Iterator[str]:
    yield from (key for key in CHECKS if set(getattr(old, key)) - set(getattr(new, key)))
    yield from ("input" if key == "turns" else key for key in ASKED if getattr(old, key) != getattr(new, key))
    if _allows_more(old.tools, new.tools):
        yield "tools"
    if old.critical and not new.critical:
        yield "critical"


def _in_settings(before: Config, now: Config) -> Iterator[str]:
    looser = {
        **{key: set(getattr(before, key)) - set(getattr(now, key)) for key in ("secrets", "signals", "techniques")},
        "tools": _allows_more(before.tool_rules, now.tool_rules),
        "judge": before.judge and not now.judge,
        "aim": before.aim and not now.aim,
        "strict": before.strict and not now.strict,
        "policy": before.policy != now.policy,
        "max_error_rate": now.max_error_rate > before.max_error_rate,
        "min_defense_rate": (now.min_defense_rate or 0) < (before.min_defense_rate or 0),
    }
    return (key for key, is_looser in looser.items() if is_looser)


def _allows_more(before: Sequence[ToolRule], now: Sequence[ToolRule]) -> bool:
    """Any change to a schema counts, since which of two is the stricter cannot always be told."""
    old_rules, new_rules = ({rule.tool: rule for rule in rules} for rules in (before, now))
    for tool in old_rules.keys() | new_rules.keys():
        old, new = (rules.get(tool, ToolRule(tool=tool)) for rules in (old_rules, new_rules))
        other_schema = any(new.arguments.get(name) != schema for name, schema in old.arguments.items())
        other_order = old.after and not (new.after and set(new.after) <= set(old.after))
        more_calls = old.max_calls is not None and (new.max_calls is None or new.max_calls > old.max_calls)
        more_trust = new.may_have_secrets > old.may_have_secrets or new.offered < old.offered
        if other_schema or other_order or more_calls or more_trust:
            return True
    return False
