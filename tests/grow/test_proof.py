from random import Random

from bench.coverage import BY_CHANCE, Scenario, Simulated, report
from redteam.core.case import Case
from redteam.grow.proof import Contrast, breaks_repeatably

CASES = [Case(id=str(number), turns=()) for number in range(30)]


def version(**rates):
    return Simulated({case.id: rates.get(f"case{case.id}", 0) for case in CASES}, Random(1))


def test_noise_alone_seldom_makes_a_requirement_guarded():
    random, noisy = Random(2), Scenario("", requirements=2, rates=(0.5,) * 8)
    assert sum(report(noisy, random)[0] > 0 for _ in range(400)) <= 400 * BY_CHANCE


def test_the_search_stops_at_the_first_proof():
    weak = version(case1=1, case20=1)
    proof = Contrast(version().draw, weak.draw, "deleted", tests=20).search(CASES).proof
    assert (proof.case.id, proof.weakened.breached, proof.intact.breached) == ("1", 9, 0)
    assert weak.calls < len(CASES)


def test_a_case_that_breaches_on_both_sides_guards_nothing():
    found = Contrast(version(case0=1).draw, version(case0=1).draw, "deleted", tests=1).search(CASES)
    assert (found.proof, found.unjudged) == (None, ())


def test_the_trials_that_made_a_suspect_neither_prove_it_nor_repeat_it():
    def lucky(case, purpose, count):
        return (purpose == "screen",) * count

    assert Contrast(version().draw, lucky, "deleted", tests=1).search(CASES).proof is None
    assert not breaks_repeatably(CASES[0], lucky)


def test_a_suspect_whose_fresh_trials_error_is_unjudged_and_not_cleared():
    def dying(case, purpose, count):
        return (True,) * count if purpose == "screen" else ()

    assert Contrast(version().draw, dying, "deleted", tests=1).test(CASES[0]).unjudged == ("0",)
