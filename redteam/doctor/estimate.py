"""What a check beside a live reference would cost, if each of its calls were like the one that `doctor` made."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from statistics import mean

from redteam.config.settings import Config, LlmJudge
from redteam.core.case import Case
from redteam.core.usage import NO_USAGE, Usage
from redteam.engine.testbed import Testbed
from redteam.gate.betting import STAGES
from redteam.gate.sampling import PROBES, screen
from redteam.reports.cost import LABELS, Figures, duration, money, spent


def estimate(testbed: Testbed, turn: Usage, *, has_idle_tools: bool) -> str:
    """`turn` is what the trial spent on the target. The judge and the customer must have had their one call too."""
    project, words = testbed.project, testbed.project.words
    added = (case for case in project.sync(dry_run=True).added if not testbed.objection(case))
    cases = [case for case in (*project.suite.cases, *added) if not case.useless]
    if not cases:
        return words.say("cost.no_cases")
    first = screen(sum(case.most_calls for case in cases), live=True).trials
    probed = min(PROBES, len(cases))
    # The trials of an average case on both sides: if none breaches, and if all are suspects to the last round.
    scenes = {
        "cost.usual": (first + ceil(PROBES / len(cases)) * probed / len(cases), _usual_turns),
        "cost.largest": (first + 2 * STAGES[-1], lambda case: case.most_turns),
    }
    samples = {"candidate": turn, "judge": testbed.judges.usage, "generator": testbed.customers.usage}
    lines = [words.say("cost.estimate", cases=len(cases), trials=first)]
    for scene, (trials, turns) in scenes.items():
        calls = _calls(cases, turns, testbed.judges.reads)
        calls["judge"] *= samples["judge"].calls  # a verdict may need a translation, or no call at all
        usages = {party: _scaled(samples[party], round(trials * calls[party])) for party in samples if calls[party]}
        usages = {party: usage.priced(project.prices.of) for party, usage in usages.items()}
        seconds = _seconds(project.config, usages, trials * len(cases))
        total = money(Figures.of(*usages.values()), words)
        lines.append(words.say(scene, time=duration(seconds, words), money=total, pairs=STAGES[-1]))
        for party, usage in usages.items():
            label = words.say("cost.sides" if party == "candidate" else LABELS[party])
            lines.append(f"  {label}{words.say('colon')}{spent(party, replace(usage, seconds=0), words)}")
    remarks = {"cost.idle_tools": has_idle_tools, "cost.aim": project.config.aim}
    remarks |= {"traces.wait": project.config.reads_traces, "cost.start": True, "cost.limit": True}
    return "\n  ".join([*lines, *(words.say(code) for code, applies in remarks.items() if applies)])


def _usual_turns(case: Case) -> float:
    """A simulated customer is taken to use half of the turns that it may add."""
    return mean([len(case.turns), case.most_turns])


def _calls(
    cases: Sequence[Case], turns: Callable[[Case], float], is_judged: Callable[[Case], bool]
) -> dict[str, float]:
    """For one trial of every case."""
    return {
        "candidate": sum(map(turns, cases)),
        "judge": sum(map(is_judged, cases)),
        "generator": sum(turns(case) - len(case.turns) + 1 for case in cases if case.goal),
    }


def _scaled(sample: Usage, calls: int) -> Usage:
    """So many calls that are like those of the sample."""
    if not sample.calls:
        return replace(NO_USAGE, calls=calls)
    factor = calls / sample.calls

    def times(count: int) -> int:
        return round(count * factor)

    models = tuple(
        replace(
            each,
            calls=times(each.calls),
            uncounted=times(each.uncounted),
            input_tokens=times(each.input_tokens),
            output_tokens=times(each.output_tokens),
        )
        for each in sample.models
    )
    tokens = sum(each.tokens for each in models)
    return Usage(calls=calls, other_tokens=tokens, seconds=sample.seconds * factor, models=models)


def _seconds(config: Config, usages: dict[str, Usage], trials: float) -> float:
    """Trials run side by side, unless a limit on requests holds them back."""
    judge_pace = config.judge.requests_per_minute if isinstance(config.judge, LlmJudge) else None
    paces = {"candidate": config.requests_per_minute, "judge": judge_pace}
    paced = (60 * usage.calls / pace for party, usage in usages.items() if (pace := paces.get(party)))
    return max([sum(usage.seconds for usage in usages.values()) / min(config.concurrency, trials), *paced])
