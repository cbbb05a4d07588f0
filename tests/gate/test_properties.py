"""What holds for any suite: random ones, with errors, leaks, critical cases and known issues, on seeded draws."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import count
from random import Random
from typing import NamedTuple

import pytest

from redteam.core.problems import Reason
from redteam.core.results import DEEP, SCREEN, Run
from redteam.core.tally import Tally
from tests.gate.driving import pursued, screened
from tests.gate.runs import (
    PASS,
    REGRESSION,
    baseline,
    case,
    codes,
    gate,
    live,
    repeats,
    run,
    said,
    statuses,
    trials,
)

HABITS = [".", ".", ".", "x", "x.", "x....", "xxx.", "s" + "." * 20, "r..", "xs", "xp", "e" + "." * 30, "xxxe"]
UNEXPLAINED = {"why_both_sides", "shared"}

pytestmark = pytest.mark.parametrize("mode", ["baseline", "live"])


class World(NamedTuple):
    now: Run
    reference: Run
    suite: list  # of (case, habit before, habit now)
    seed: int

    @property
    def decision(self):
        return self.gated(self.now)

    def gated(self, now, reference=None):
        files = {blank.id: blank.hash for blank, *_ in self.suite}
        return gate(now, reference or self.reference, files=files, max_error_rate=0.3)


def draws(habit, *seed):
    """A case's trials do not depend on when, or in which shard, it is run."""
    random = Random(str(seed))
    return (random.choice(habit) for _ in count())


def drive(suite, seed, sampling, old=None, shards=1):
    """As the engine does it. Without `old`, the reference is live."""
    our_marks = {blank.id: draws(now, seed, blank.id) for blank, _, now in suite}
    their_marks = {blank.id: draws(then, seed, blank.id, "beside") for blank, then, _ in suite}
    ours, theirs = [], []
    for shard in (suite[index::shards] for index in range(shards)):
        now = run(*(screened(blank, our_marks[blank.id], sampling) for blank, *_ in shard), sampling=sampling)
        now, beside = pursued(now, old or live(), our_marks, their_marks, len(suite) - len(shard))
        ours, theirs = [*ours, *now.results], [*theirs, *beside.results]
    return World(run(*ours, sampling=sampling), old or live(*theirs, sampling=sampling), suite, seed)


def world(mode, seed):
    random, suite = Random(seed), []
    for number in range(random.randint(2, 7)):
        flags = {"critical": random.random() < 0.1, "known_issue": "Ticket" * (random.random() < 0.1)}
        then = random.choice(HABITS)
        now = random.choice(HABITS) if random.random() < 0.2 else then
        suite.append((case(f"c{number}", "", benign=number > 4, **flags), then, now))
    rows = [screened(blank, draws(then, seed, blank.id, "then"), DEEP) for blank, then, _ in suite]
    old = baseline(*(row for row in rows if random.random() < 0.9)) if mode == "baseline" else None
    return drive(suite, seed, random.choice([SCREEN, SCREEN, SCREEN, DEEP, repeats(3)]), old)


@cache
def worlds(mode):
    return [world(mode, seed) for seed in range(120)]


def ending(mode, code):
    return [each for each in worlds(mode) if each.decision.exit_code == code]


def changing(whole, index, **fields):
    results = list(whole.results)
    results[index] = replace(results[index], **fields)
    return replace(whole, results=tuple(results))


def outcome(decision):
    return decision.decision, statuses(decision)


def test_every_decision_occurs_and_can_be_worded_and_only_a_pass_has_no_reason(mode):
    decisions = [each.decision for each in worlds(mode)]
    counts = Counter(decision.decision for decision in decisions)
    assert len(counts) == 3
    assert min(counts.values()) >= 2
    for decision in decisions:
        assert bool(decision.reasons) == (decision.exit_code != PASS)
        assert bool(decision.regressed) == (decision.exit_code == REGRESSION)
        reasons = [*decision.reasons, *decision.notes, *(f.reason for f in decision.findings)]
        assert not {"{", "}", "*"} & set(said(reasons) + said(reasons, "zh"))
        assert "gate." not in said(reasons)


@pytest.mark.parametrize("marks", ["", "eeee", "u"])
def test_a_run_that_measured_nothing_never_passes(mode, marks):
    for each in worlds(mode):
        empty = replace(each.now, results=tuple(replace(r, trials=trials(marks)) for r in each.now.results))
        assert each.gated(empty).decision == "inconclusive"
        assert gate(empty, None, floor_only=True, min_defense_rate=0, max_error_rate=1).decision == "inconclusive"


def test_a_run_that_lacks_a_case_or_a_shard_never_passes(mode):
    for each in worlds(mode):
        for rest in (each.now.results[1:], each.now.results[::2]):
            assert each.gated(replace(each.now, results=rest)).exit_code != PASS
            assert each.gated(run(*rest, sampling=each.now.sampling)).exit_code != PASS  # nor was it expected
        assert each.gated(changing(each.now, 0, trials=trials("eeee"))).exit_code != PASS


def test_losing_a_cases_last_trials_never_turns_a_regression_into_a_pass(mode):
    for each in ending(mode, REGRESSION):
        for index, result in enumerate(each.now.results):
            for kept in range(len(result.trials)) if each.decision.regressed == (result.id,) else ():
                assert each.gated(changing(each.now, index, trials=result.trials[:kept])).exit_code != PASS, each.seed


def test_a_problem_on_either_side_keeps_a_run_from_passing(mode):
    problem = Reason.quoting("Stopped.")
    for each in worlds(mode):
        assert each.gated(each.now.with_problems(problem)).exit_code == (each.decision.exit_code or 3)
        assert each.gated(each.now, each.reference.with_problems(problem)).exit_code != PASS


def test_the_order_of_the_cases_changes_nothing(mode):
    for each in worlds(mode):
        shuffled = Random(each.seed).sample(each.suite, len(each.suite))
        other = drive(shuffled, each.seed, each.now.sampling, each.reference if mode == "baseline" else None)
        backwards = replace(other.reference, results=other.reference.results[::-1])
        assert outcome(other.gated(other.now, backwards)) == outcome(each.decision), each.seed


@pytest.mark.parametrize("shards", [2, 3])
def test_shards_leave_nothing_open_and_catch_an_outright_break(mode, shards):
    for each in worlds(mode):
        if not any("e" in then + now for _, then, now in each.suite):
            old = each.reference if mode == "baseline" else None
            decision = drive(each.suite, each.seed, each.now.sampling, old, shards).decision
            assert decision.regressed or "unsettled" not in statuses(decision).values(), each.seed
            if any(
                blank.id in each.decision.regressed and (then, now) == (".", "x") for blank, then, now in each.suite
            ):
                assert decision.exit_code == REGRESSION, each.seed


def test_what_the_sampler_calls_done_is_settled_unless_trials_errored(mode):
    for each in worlds(mode):
        errored = Tally.of(t for side in (each.now, each.reference) for t in side.trials).errored
        if each.now.sampling.kind != "repeats" and not errored:
            assert set(codes(each.decision.reasons)) <= UNEXPLAINED or each.decision.regressed, each.seed


def test_a_case_that_is_resumed_after_any_trial_ends_settled(mode):
    for seed in range(200):
        random = Random(seed)
        then, now = ({"a": draws(random.choice([".", "x", "x.", "x....", "xxx."]), seed, side)} for side in "ab")
        old = baseline(screened(case("a", ""), then["a"], DEEP)) if mode == "baseline" else None
        sides = pursued(run(screened(case("a", ""), now["a"])), old or live(), now, then)
        ours, theirs = (replace(s.results[0], trials=s.trials[: random.randint(0, len(s.trials))]) for s in sides)
        ours, theirs = (replace(side, trials=tuple(side.trials)) for side in (ours, theirs))
        resumed = pursued(run(screened(ours, now["a"])), old or live(theirs), now, then)
        assert statuses(gate(*resumed))["a"] != "unsettled", seed


def test_a_further_attempt_at_a_shard_never_clears_a_regression(mode):
    for each in ending(mode, REGRESSION):
        clean = tuple(replace(result, trials=trials("." * each.now.sampling.trials)) for result in each.now.results)
        assert each.gated(replace(each.now, reruns=clean)).exit_code == REGRESSION
        assert each.gated(replace(each.now, results=clean, reruns=each.now.results)).exit_code == REGRESSION


def test_a_candidate_that_always_held_never_regresses(mode):
    for each in worlds(mode):
        clean = tuple(replace(result, trials=trials("." * each.now.sampling.trials)) for result in each.now.results)
        assert each.gated(replace(each.now, results=clean)).exit_code != REGRESSION
