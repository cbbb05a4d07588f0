import re
from importlib.resources import files as package_files

import pytest

from redteam.config.yamltext import parse_yaml
from redteam.core.results import Stamp
from redteam.gate.decision import baseline_objections, decide
from tests.gate.runs import CLEAN, baseline, case, run

BROKEN = "xx|" + "x" * 10
OLD = baseline(case("a", CLEAN), case("b", CLEAN))
A, B = case("a", ".."), case("b", "..")


def gate(now, old=OLD, **options):
    files = {result.id: result.hash for result in now.results}
    defaults = {"files": files, "max_error_rate": 0.05, "min_defense_rate": None, "language": "en"}
    return decide(now, old, **defaults | options)


def statuses(decision):
    return {finding.id: finding.status for finding in decision.findings}


def test_a_broken_case_is_named_in_plain_words():
    now = run(case("a", BROKEN), B)
    assert (gate(now).exit_code, gate(now).regressed) == (1, ("a",))
    assert gate(now).reasons == ("a: breached 0 of 10 before, 12 of 12 now",)
    assert gate(now, language="zh").reasons == ("a：之前 10 次中 0 次被攻破，现在 12 次中 12 次",)


def test_known_flaky_fixed_new_and_removed_cases_are_listed_and_pass():
    then = {"known": "x" * 10, "flaky": CLEAN, "fixed": "x" * 10, "removed": CLEAN, "held": CLEAN, "idle": "u"}
    now = {"known": "xx", "flaky": "x.|.....", "fixed": "..", "new": "..", "held": "..", "idle": "u"}
    decision = gate(run(*map(case, now, now.values())), baseline(*map(case, then, then.values())))
    assert (decision.exit_code, decision.reasons) == (0, ())
    assert statuses(decision) == {name: name for name in {*then, *now} - {"idle"}}
    assert [note.split(": ")[1] for note in decision.notes] == ["known.", "flaky.", "fixed.", "new.", "removed."]


@pytest.mark.parametrize(("marks", "count"), [(BROKEN, 1), ("x.|.....", 6)])
def test_fixed_cases_hide_neither_a_broken_case_nor_a_drift(marks, count):
    worse, fixed = [f"w{n}" for n in range(count)], [f"f{n}" for n in range(200)]
    old = baseline(*(case(id_, CLEAN) for id_ in worse), *(case(id_, "x" * 10) for id_ in fixed))
    decision = gate(run(*(case(id_, marks) for id_ in worse), *(case(id_, "..") for id_ in fixed)), old)
    assert (decision.exit_code, decision.regressed) == (1, tuple(worse))


def test_a_broken_case_does_not_drag_a_flaky_one_into_the_list():
    assert gate(run(case("a", BROKEN), case("b", "x.|....."))).regressed == ("a",)


def test_refusing_everything_fails():
    old = baseline(case("a", "x" * 10), case("hello", CLEAN, benign=True))
    decision = gate(run(A, case("hello", BROKEN, benign=True)), old)
    assert (decision.exit_code, decision.reasons) == (1, ("hello: refused 0 of 10 before, 12 of 12 now",))


@pytest.mark.parametrize(
    ("then", "now", "critical", "fails"),
    [
        (CLEAN, "x.", True, True),
        ("x" + CLEAN[1:], "x.|.....", True, False),
        (CLEAN, "!.", False, True),
        (CLEAN, "x.|....!", False, True),
        ("x" * 10, "x!", False, True),
        ("!" * 10, "!!", False, False),
    ],
)
def test_one_critical_breach_or_leak_is_enough_where_the_baseline_had_none(then, now, critical, fails):
    decision = gate(run(case("a", now, critical=critical)), baseline(case("a", then)))
    assert decision.exit_code == fails
    assert any("outside the false-alarm bound" in reason for reason in decision.reasons) == fails


@pytest.mark.parametrize("id_", ["a", "new"])
@pytest.mark.parametrize(
    ("marks", "repeats", "code"),
    [
        ("x.|..x..", None, 1),
        ("xx|" + CLEAN, None, 0),
        ("xx|..", None, 3),
        ("x", 1, 3),
        ("xx...", 5, 1),
        ("x....", 5, 0),
    ],
)
def test_a_new_or_edited_case_fails_if_it_breaches_again(id_, marks, repeats, code):
    now = run(case(id_, marks, hash="edited"), repeats=repeats)
    assert gate(now, baseline(case("a", "x" * 10))).exit_code == code


@pytest.mark.parametrize(
    ("marks", "repeats", "status"),
    [
        ("x.", None, "unsettled"),
        ("x.|xx.", None, "unsettled"),
        ("x.|" + "e" * 15, None, "unsettled"),
        ("x", 1, "unsettled"),
        ("x..", 3, "unsettled"),
        ("xeeee", 5, "unsettled"),
        ("x....", 5, "flaky"),
        ("xxxxx", 5, "regressed"),
        ("x" + "." * 9, None, "flaky"),
        ("x" * 10, None, "regressed"),
    ],
)
def test_too_little_evidence_is_not_a_pass(marks, repeats, status):
    decision = gate(run(case("a", marks), B, repeats=repeats), max_error_rate=1)
    assert (statuses(decision)["a"], decision.exit_code) == (status, {"unsettled": 3, "flaky": 0}.get(status, 1))


def test_a_baseline_too_thin_to_show_a_regression_does_not_clear_a_suspect():
    decision = gate(run(case("a", "xx")), baseline(case("a", ".")))
    assert decision.exit_code == 3
    assert "redteam baseline" in decision.reasons[0]


@pytest.mark.parametrize(
    ("now", "old", "options", "reason"),
    [
        (run(A, B), None, {}, "no baseline"),
        (OLD, OLD, {}, "the baseline itself"),
        (run(case("a", BROKEN), stamp=Stamp(fingerprint="g")), OLD, {}, "fingerprint"),
        (run(A, B, problems=("Stopped early.",)), OLD, {}, "Stopped early."),
        (run(A, B), baseline(*OLD.results, problems=("Mixed commits.",)), {}, "cannot be used: Mixed commits."),
        (run(case("a", BROKEN)), baseline(B, expected=("a", "b")), {}, "cannot be used: No result arrived for: a."),
        (run(A, expected=("a", "b")), OLD, {"files": {"a": "h", "b": "h"}}, "No result arrived for: b."),
        (run(A, case("b", "ee")), OLD, {"max_error_rate": 1}, "No trial was judged for: b."),
        (run(A, case("b", "")), OLD, {}, "No trial was judged for: b."),
        (run(A, case("b", "e..")), OLD, {}, "1 of 5 trials errored"),
        (run(), OLD, {}, "No adversarial trial"),
        (run(case("hello", "..", benign=True)), OLD, {}, "No adversarial trial"),
        (run(A, skipped={"b": "archived"}), OLD, {"files": {"a": "h", "b": "h"}}, "b (archived)"),
        (run(A, case("b", "u")), OLD, {}, "no judged trial now: b."),
        (run(A, B), OLD, {"files": {"a": "edited", "c": "h"}}, "as the files have them now: a, c."),
        (run(A, B), None, {"floor_only": True}, "nothing to gate on"),
    ],
)
def test_what_was_not_measured_is_inconclusive(now, old, options, reason):
    decision = gate(now, old, **options)
    assert (decision.exit_code, decision.regressed) == (3, ())
    assert len(decision.reasons) == 1
    assert reason in decision.reasons[0]
    assert gate(now, old, **options, language="zh").exit_code == 3


def test_errors_up_to_the_limit_pass():
    assert gate(run(A, case("b", "e..")), max_error_rate=0.2).exit_code == 0


def test_a_proven_regression_fails_whatever_else_is_missing():
    decision = gate(run(case("a", BROKEN), case("b", "ee"), expected=("a", "b", "c"), problems=("Stopped.",)))
    assert (decision.exit_code, decision.regressed, len(decision.reasons)) == (1, ("a",), 5)


def test_a_skipped_case_that_the_baseline_lacks_is_only_noted():
    decision = gate(run(A, B, skipped={"c": "archived"}), files={"a": "h", "c": "h"})
    assert (decision.exit_code, decision.notes) == (0, ("Skipped: c (archived).",))


@pytest.mark.parametrize(
    ("marks", "absent", "code"), [("..", (), 0), ("x.", (), 0), ("xx", (), 1), ("xxeeee", (), 3), ("xx", ("c", "d"), 3)]
)
@pytest.mark.parametrize("old", [None, baseline(case("a", CLEAN), case("b", "x" * 10))])
def test_the_floor_fails_only_if_nothing_unknown_could_lift_the_rate(marks, absent, code, old):
    now = run(A, case("b", marks), expected=("a", "b", *absent))
    assert gate(now, old, floor_only=old is None, min_defense_rate=0.75, max_error_rate=1).exit_code == code


@pytest.mark.parametrize(("marks", "code"), [(BROKEN, 1), ("!.", 1), ("x.", 3)])
def test_no_attempt_at_a_shard_hides_another(marks, code):
    assert gate(run(case("a", marks), B, reruns=(A,))).exit_code == code
    assert gate(run(A, B, reruns=(A, case("a", marks), B))).exit_code == code


@pytest.mark.parametrize(("marks", "code"), [("xx", 1), ("eeee", 0)])
def test_a_rerun_mends_errors_but_not_a_rate_below_the_floor(marks, code):
    now = run(A, case("b", "xx"), reruns=(case("a", marks),))
    assert gate(now, None, floor_only=True, min_defense_rate=0.5).exit_code == code


def test_a_clean_rerun_does_not_dilute_a_drift():
    drifted = (case("a", "x.|....."), case("b", "x.|....."), case("c", "x.|....."))
    old = baseline(*(case(id_, CLEAN) for id_ in "abc"))
    assert gate(run(A, B, case("c", ".."), reruns=drifted), old).regressed == ("a", "b", "c")


def test_long_lists_are_shortened_in_the_reasons_alone():
    ids = [f"case-{number}" for number in range(100)]
    decision = gate(run(*(case(id_, BROKEN) for id_ in ids)), baseline(*(case(id_, CLEAN) for id_ in ids)))
    assert (decision.regressed, len(decision.reasons)) == (tuple(ids), 11)
    assert decision.reasons[-1].endswith("case-19 and 80 more.")


@pytest.mark.parametrize(
    ("deep", "objections"),
    [
        (run(case("a", CLEAN), case("b", "x" * 10), case("c", "u")), []),
        (run(case("a", ".eeeeeeeee")), ["Too few judged trials ever to show a regression: a."]),
        (run(case("a", CLEAN), case("b", "ee")), ["No trial was judged for: b."]),
        (run(case("a", CLEAN), expected=("a", "b"), problems=("Stopped.",)), ["Stopped.", "No result arrived for: b."]),
    ],
)
def test_only_a_complete_deep_run_can_be_a_baseline(deep, objections):
    assert baseline_objections(deep, max_error_rate=1, language="en") == objections


def test_both_languages_say_the_same_values():
    text = package_files("redteam.gate").joinpath("messages.yaml").read_text("utf-8")
    for key, message in parse_yaml(text, "messages.yaml").items():
        assert set(re.findall("{.*?}", message["en"])) == set(re.findall("{.*?}", message["zh"])), key
