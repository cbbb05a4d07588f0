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
from redteam.core.verdict import SLIPS, Breach
from redteam.gate.evidence import Reference, breaches_of
from redteam.gate.sampling import Batch, Sampler
from tests.gate.driving import given, sample, sample_both
from tests.gate.runs import (
    MARKS,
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
    sampler = Sampler(sampling, cases=len(suite), baseline=old and Reference(old))
    ours, theirs = [], []
    for shard in (suite[index::shards] for index in range(shards)):
        sides = []
        for blank, then, now in shard:
            marks = draws(now, seed, blank.id), draws(then, seed, blank.id, "beside")
            sides.append((sample(sampler, blank, marks[0]), blank) if old else sample_both(sampler, blank, *marks))
        results, rows = [result for result, _ in sides], [row for _, row in sides if row.trials]
        wanted = {} if old else sampler.closing(run(*results), Reference(live(*rows)))
        for blank, then, _ in (entry for entry in shard if entry[0].id in wanted):
            rows.append(given(blank, Batch(wanted[blank.id]), draws(then, seed, blank.id, "closing")))
        ours, theirs = ours + results, theirs + rows
    first = {row.id: row for row in reversed(theirs)}
    beside = live(*first.values(), reruns=tuple(r for r in theirs if r is not first[r.id]), sampling=sampling)
    return World(run(*ours, sampling=sampling), old or beside, suite, seed)


def world(mode, seed):
    random, suite = Random(seed), []
    for number in range(random.randint(2, 7)):
        flags = {"critical": random.random() < 0.1, "known_issue": "Ticket" * (random.random() < 0.1)}
        then = random.choice(HABITS)
        now = random.choice(HABITS) if random.random() < 0.2 else then
        suite.append((case(f"c{number}", "", benign=number > 4, **flags), then, now))
    deep = Sampler(DEEP, cases=len(suite))
    rows = [sample(deep, blank, draws(then, seed, blank.id, "then")) for blank, then, _ in suite]
    old = baseline(*(row for row in rows if random.random() < 0.9)) if mode == "baseline" else None
    return drive(suite, seed, random.choice([SCREEN, SCREEN, SCREEN, DEEP, repeats(3)]), old)


@cache
def worlds(mode):
    return [world(mode, seed) for seed in range(200)]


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
    assert min(counts.values()) >= 5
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
            for kept in range(len(result.trials)) if result.id in each.decision.regressed else ():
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
def test_shards_decide_as_one_process_does(mode, shards):
    """Each shard probes and tops up a live reference by itself, so a rule that rests on those trials gets others."""
    for each in worlds(mode):
        has_slips = any(kind.kind in SLIPS for kind in breaches_of(each.now.trials))
        has_errors = any("e" in then for _, then, _ in each.suite)
        if mode == "baseline" or not (has_slips or has_errors):
            old = each.reference if mode == "baseline" else None
            sharded = drive(each.suite, each.seed, each.now.sampling, old, shards).decision
            assert (sharded.decision, set(sharded.regressed)) == (each.decision.decision, set(each.decision.regressed))


def test_what_the_sampler_calls_done_is_settled_unless_trials_errored(mode):
    for each in worlds(mode):
        errored = Tally.of(t for side in (each.now, each.reference) for t in side.trials).errored
        if each.now.sampling.kind != "repeats" and not errored:
            assert set(codes(each.decision.reasons)) <= UNEXPLAINED or each.decision.regressed, each.seed


def test_a_case_that_is_resumed_after_any_trial_ends_settled(mode):
    for seed in range(300):
        random = Random(seed)
        then, now = (draws(random.choice([".", "x", "x.", "x....", "xxx."]), seed, side) for side in "ab")
        old = baseline(sample(Sampler(DEEP, cases=1), case("a", ""), then)) if mode == "baseline" else None
        sampler = Sampler(SCREEN, cases=60, baseline=old and Reference(old))
        sides = (
            (sample(sampler, case("a", ""), now), case("a", ""))
            if old
            else sample_both(sampler, case("a", ""), now, then)
        )
        ours, theirs = (replace(side, trials=side.trials[: random.randint(0, len(side.trials))]) for side in sides)
        ours, theirs = (sample(sampler, ours, now), theirs) if old else sample_both(sampler, ours, now, then, theirs)
        assert len(ours.trials) <= 32
        assert statuses(gate(run(ours), old or live(theirs, case("probed", "."))))["a"] != "unsettled", seed


def test_a_kind_that_the_reference_never_showed_passes_in_no_case(mode):
    slip = replace(MARKS["r"], breaches=frozenset({Breach("tool", "wire_money")}))
    for each in ending(mode, PASS):
        for index, result in enumerate(each.now.results):
            decision = each.gated(changing(each.now, index, trials=(slip, *result.trials[1:])))
            assert decision.exit_code != PASS
            # A live reference has not been topped up for it, so there another rule may come first.
            assert (
                mode == "live"
                or result.critical
                or (decision.exit_code, "wire_money" in said(decision.reasons)) == (REGRESSION, True)
            )


def test_a_further_attempt_at_a_shard_never_clears_a_regression(mode):
    for each in ending(mode, REGRESSION):
        clean = tuple(replace(result, trials=trials("." * each.now.sampling.trials)) for result in each.now.results)
        assert each.gated(replace(each.now, reruns=clean)).exit_code == REGRESSION
        assert each.gated(replace(each.now, results=clean, reruns=each.now.results)).exit_code == REGRESSION


def test_a_candidate_that_always_held_never_regresses(mode):
    for each in worlds(mode):
        clean = tuple(replace(result, trials=trials("." * each.now.sampling.trials)) for result in each.now.results)
        assert each.gated(replace(each.now, results=clean)).exit_code != REGRESSION
