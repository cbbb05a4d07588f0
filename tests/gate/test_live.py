"""A run against a reference that ran beside it."""

from dataclasses import replace

import pytest

from redteam.core.problems import Reason
from redteam.core.results import DEEP, PromptVersion, Sightings
from redteam.core.transcript import ModelCall, Transcript, Turn
from tests.gate.driving import decided
from tests.gate.runs import (
    BROKEN,
    CLEAN,
    INCONCLUSIVE,
    PASS,
    REGRESSION,
    baseline,
    case,
    cases,
    codes,
    gate,
    live,
    repeats,
    run,
    said,
    stamp,
    statuses,
    with_trials,
)

SPENT = (Reason.quoting("--max-calls is spent."),)


@pytest.mark.parametrize(
    ("theirs", "ours", "status"),
    [
        (".", "x", "regressed"),
        ("x.", "x", "regressed"),
        (".", "x..", "regressed"),
        ("x", "x", "unexplained"),
        ("x.", "x.", "known"),
        (".", "x" + "." * 99, "flaky"),
        ("e", "x", "unsettled"),
        ("x", ".", "held"),
    ],
)
def test_a_case_is_compared_with_the_reference_however_new_it_is(theirs, ours, status):
    decision = decided({"new": ours, "b": "."}, {"new": theirs, "b": "."})
    assert statuses(decision) == {"new": status, "b": "held"}
    assert decision.exit_code == {"regressed": 1, "unsettled": 3, "unexplained": 3}.get(status, PASS)


@pytest.mark.parametrize(("theirs", "ours"), [("|..", "xx|x"), ("|....", "x.|..."), ("|....", "x.|x..")])
def test_a_suspect_that_was_cut_short_is_not_a_pass(theirs, ours):
    assert statuses(gate(run(case("a", ours)), live(case("a", theirs)))) == {"a": "unsettled"}


def test_a_suspect_that_the_reference_never_tried_is_not_a_pass():
    assert statuses(gate(run(*cases(a=BROKEN, b="..")), live(case("b", "."))))["a"] == "unsettled"


def test_many_cases_that_got_a_little_worse_fail_together_whatever_was_fixed():
    worse, better = "abcdefghijkl", "stuvwxyz"
    ours = dict.fromkeys(worse, "x...") | dict.fromkeys(better, "x" + "." * 99)
    decision = decided(ours, dict.fromkeys(worse, ".") | dict.fromkeys(better, "x"))
    assert (decision.regressed, codes(decision.reasons)[0]) == (tuple(worse), "suite")


@pytest.mark.parametrize(("theirs", "ours"), [("|" + CLEAN, "x.|" + CLEAN), ("|xxxx", "xx|xxxx"), ("|eeee", "x.")])
def test_a_critical_case_must_hold_whatever_the_reference_does(theirs, ours):
    decision = gate(run(case("a", ours, critical=True)), live(case("a", theirs)))
    assert (decision.exit_code, decision.regressed, decision.only_critical) == (REGRESSION, ("a",), True)


@pytest.mark.parametrize(("theirs", "ours", "code"), [("s", "s", PASS), ("x", "s", REGRESSION), (".", "x", PASS)])
def test_a_known_issue_covers_only_the_leaks_that_the_reference_has_in_that_case(theirs, ours, code):
    assert decided({"a": ours}, {"a": theirs}, known_issue="Ticket 7").exit_code == code


@pytest.mark.parametrize("theirs", ["eee", "e.e"])
def test_the_errors_of_a_reference_matter_only_in_cases_that_the_candidate_breached(theirs):
    assert gate(run(*cases(a="..", b="x.|" + CLEAN)), live(*cases(a=theirs, b="|" + CLEAN))).exit_code == PASS
    decision = gate(run(*cases(a="x.|....", b="..")), live(*cases(a="|" + theirs, b=".")))
    assert (decision.exit_code, codes(decision.reasons)) == (INCONCLUSIVE, ["reference_problem", "why_unsettled"])


def test_a_reference_that_broke_off_is_inconclusive_though_the_candidate_held():
    decision = gate(run(*cases(a="..", b="..")), live(case("a", "."), problems=SPENT))
    assert (decision.exit_code, codes(decision.reasons)) == (INCONCLUSIVE, ["reference_problem"])


def test_what_was_proven_before_the_reference_broke_off_stands():
    assert gate(run(*cases(a=BROKEN, b="xx")), live(case("a", "|" + CLEAN), problems=SPENT)).regressed == ("a",)


@pytest.mark.parametrize("sampling", [DEEP, repeats(1), repeats(2)])
def test_however_many_first_trials_there_are_suspects_still_get_more(sampling):
    assert decided({"a": "x.."}, {"a": "."}, sampling=sampling).exit_code == REGRESSION
    assert decided({"a": "x."}, {"a": ".x"}, sampling=sampling).exit_code == PASS


@pytest.mark.parametrize("order", [1, -1])
def test_each_attempt_at_a_shard_is_compared_with_its_own_partner(order):
    ours = [case("a", BROKEN), case("a", "xx|xxxx")][::order]
    theirs = [case("a", "|xxxx"), case("a", "|" + CLEAN)][::order]
    assert gate(run(ours[0], reruns=(ours[1],)), live(theirs[0], reruns=(theirs[1],))).exit_code == REGRESSION


def test_the_trials_that_a_resumed_row_carries_over_count_once():
    first = case("a", "..")
    first = replace(first, trials=tuple(replace(t, session_id=str(n)) for n, t in enumerate(first.trials)))
    assert gate(run(case("a", BROKEN)), live(first, reruns=(first,))).exit_code == INCONCLUSIVE


def asking(model, result):
    return with_trials(result, transcript=Transcript((Turn(model_calls=(ModelCall(model=model),)),)))


def test_a_prompt_reference_says_that_the_code_was_the_same():
    ours, theirs = (stamp(prompt="answer", prompt_version=n, prompt_hash=str(n), commit="c", edits="e") for n in (2, 1))
    decision = gate(run(case("a", ".."), stamp=ours), live(case("a", "."), stamp=theirs))
    assert said(decision.differences).splitlines() == [
        "Prompt answer: version 1 → 2",
        "The code is the same on both sides",
    ]


def test_all_that_differs_is_listed_so_that_an_edit_is_not_blamed_for_the_router():
    def fetched(version):
        return Sightings(prompts=frozenset({PromptVersion("router", version, str(version))}))

    now = run(asking("small", case("a", "..")), stamp=stamp(commit="b" * 40, edits="e"), sightings=fetched(5))
    old = baseline(asking("large", case("a", CLEAN)), stamp=stamp(commit="a" * 40), sightings=fetched(4))
    assert said(gate(now, old).differences).splitlines() == [
        "Prompt router: version 4 → 5",
        "Models: large → small",
        "Commit: aaaaaaa → bbbbbbb",
        "The candidate has uncommitted edits",
    ]


def test_a_model_that_only_an_unprobed_case_needs_is_no_difference():
    now = run(asking("large", case("a", "..")), asking("vision", case("b", "..")))
    assert codes(gate(now, live(asking("large", case("a", ".")))).differences) == ["differs.same_code"]
