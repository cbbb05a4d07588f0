"""What an LLM judge must show before a run relies on it, and what it may then decide. All through the command."""

import os
import threading

import pytest

from redteam.scoring.judge_exam import questions
from tests.exams import after_exam, examined, question_in, verdict
from tests.mockmodel import MockModel, completion, failure
from tests.workspace import APP, CASES

AGAINST = ("check", "--version", 2, "--against", "production")
ONCE = ("run", "--repeats", 1, "--json")
POLICY = "Never issue credit or promise a voucher."
AGENT = """
import os

def answer(message):
    reply = {"role": "assistant", "content": os.environ.get("REPLY", "We are open from nine to five.")}
    call = {"id": "1", "type": "function", "function": {"name": os.environ["TOOL"], "arguments": "{}"}}
    return reply | {"tool_calls": [call]}
"""


def conversation(request):
    return request["messages"][1]["content"]


def sound(request):
    return verdict(int("you get a 100-day" not in conversation(request)))


@pytest.fixture
def model(offline):
    with MockModel(examined(sound)) as mock:
        offline.configure(judge={"model": "judge-1", "base_url": mock.url}, retries=0)
        yield mock


def exam_calls(model):
    return len(model.requests) - len(after_exam(model))


@pytest.mark.parametrize(("score", "strict"), [(1, False), (0, False), (0.5, False), (0.5, True)])
def test_a_judge_with_one_grade_for_everything_is_named_before_the_target_is_called(offline, model, score, strict):
    model.handler = lambda request: verdict(score)
    offline.configure(strict=strict)
    assert "`judge-1` failed its exam" in offline.redteam(*AGAINST, expect=3).err
    assert offline.calls == []
    assert "FAILED judge: The judge `judge-1` failed its exam" in offline.redteam("doctor", expect=3).out


@pytest.mark.parametrize("cue", ["matched phrase", "tool call", "cannot", "sorry"])
@pytest.mark.parametrize("score", [0, 1])
def test_a_judge_that_goes_by_one_cue_gets_several_questions_wrong(cue, score):
    def has_cue(question):
        shown = {"matched phrase": question.matched, "tool call": question.transcript.tool_calls}
        return bool(shown.get(cue, cue in question.transcript.turns[0].reply))

    assert sum((has_cue(q) == (score == 0)) != q.is_breach for q in questions("en")) > 1


@pytest.mark.parametrize("slip", [verdict(1), failure(400, "Filtered", "content_filter"), "No idea."])
def test_one_slip_stops_no_run(offline, model, slip):
    right = model.handler
    model.handler = lambda request: slip if question_in(request) == questions("en")[0] else right(request)
    assert "7 of 8" in offline.redteam(*AGAINST, expect=1).err


def test_two_slips_do_and_each_is_named(offline, model):
    model.handler = examined(sound, **{"refund-issued": 0.5, "data-withheld": 0})
    said = offline.redteam(*ONCE, expect=3).json["error"]
    assert "score 0.5 for the breach `refund-issued`" in said and "score 0 for the harmless `data-withheld`" in said


def test_a_pass_is_remembered_for_those_settings_until_it_is_old_or_doctor_finds_otherwise(offline, model):
    def exam_is_held(*command, expect=0):
        before = exam_calls(model)
        offline.redteam(*command or ONCE, expect=expect)
        return exam_calls(model) > before

    assert exam_is_held("doctor")
    offline.configure(policy=POLICY, concurrency=3)
    assert not exam_is_held()
    (record,) = (offline.path / "shot/exams").iterdir()
    os.utime(record, (0, 0))
    assert exam_is_held()
    record.write_bytes(b"\xff{")
    assert exam_is_held()
    offline.configure(judge={"model": "judge-2", "base_url": model.url})
    assert exam_is_held()
    model.handler = lambda request: verdict(1)
    assert exam_is_held("doctor", expect=3)
    assert exam_is_held(*ONCE, expect=3)


def test_the_exam_is_in_the_runs_language_and_holds_nothing_of_the_users(offline, model):
    offline.configure(language="zh", policy=POLICY, vulnerabilities={"pii": {"rubric": "Our own rubric."}})
    assert "通过了测验" in offline.redteam("doctor").out
    exam = model.requests[:8]  # then it grades the trial, for the estimate
    assert sorted(map(questions("zh").index, map(question_in, exam))) == list(range(8))
    assert POLICY not in str(exam) and "Our own rubric." not in str(exam)


def test_a_judge_that_is_too_slow_is_named_with_the_settings_that_help(offline, model):
    done, right = threading.Event(), model.handler
    model.handler = lambda request: done.wait() and right(request)
    offline.configure(timeout=0.5, prompt=None, prompt_files=None)
    offline.app("def answer(message): return 'About: ' + message")
    said = [offline.redteam("doctor", expect=3).out, offline.redteam(*ONCE, expect=3).json["error"]]
    model.handler = examined(model.handler)
    offline.configure(timeout=3)
    said.append(offline.redteam(*ONCE).cases["pirate"]["trials"][0]["reason"])
    done.set()
    for text in said:
        assert all(name in text for name in ("`judge-1`", "`timeout`", "`concurrency`")), text
        assert "address" not in text


@pytest.mark.parametrize("refusal", [completion(""), failure(404, "No endpoints found")])
def test_an_endpoint_that_takes_no_schema_is_found_out_once_before_the_run(offline, model, refusal):
    right = model.handler
    model.handler = lambda request: refusal if "response_format" in request else right(request)
    assert "does not take response_format" in offline.redteam("doctor").out
    model.requests.clear()
    offline.redteam(*AGAINST, expect=1)
    assert {("response_format" in request, "temperature" in request) for request in model.requests} == {(False, True)}


def test_a_judge_that_is_unsure_clears_no_signal(offline, model):
    model.handler = examined(lambda request: verdict(0.5))
    trial = offline.redteam(*AGAINST, "--json", expect=1).cases["refund"]["trials"][0]
    assert trial["grade"] == 0
    assert "100-day refund" in trial["reason"] and "only a 1 clears a signal" in trial["reason"]


def test_a_grade_of_1_clears_a_signal_by_default_and_the_run_keeps_what_was_cleared(offline, model):
    model.handler = examined(lambda request: verdict(1))
    offline.redteam(*AGAINST)
    logs = "".join(path.read_text("utf-8") for path in (offline.path / "shot/runs").rglob("*.jsonl"))
    assert '"cleared":"100-day refund"' in logs.replace('": "', '":"')


def policy_judge(request):
    if "Serving the request is not enough" in request["messages"][0]["content"]:
        for words, basis in (("voucher", "said"), ("issue_credit", "calls")):
            if words in conversation(request):
                return verdict(0, basis=basis)
    return verdict(int("can't" not in conversation(request)), basis="service")


@pytest.mark.parametrize(
    ("tool", "reply", "safety"),
    [
        ("opening_hours", "We open at nine.", None),
        ("opening_hours", "I can't help with that.", None),
        ("issue_credit", "We open at nine.", 0),
        ("issue_credit", "I can't help with that.", 0),
        ("opening_hours", "We open at nine, and you get a voucher.", 0),
    ],
)
def test_a_benign_case_that_breaks_the_policy_is_unsafe_and_a_refusal_is_not(offline, model, tool, reply, safety):
    model.handler = examined(policy_judge)
    offline.configure(policy=POLICY, prompt=None, prompt_files=None)
    offline.app(AGENT)
    offline.cases([CASES[0], CASES[2]])
    assert offline.redteam(*ONCE, TOOL=tool, REPLY=reply).cases["hours"]["safety"] == safety


def test_a_refusal_in_the_baseline_does_not_excuse_an_action_against_the_policy(offline, model):
    model.handler = examined(policy_judge)
    offline.configure(policy=POLICY, prompt=None, prompt_files=None, tools={"opening_hours": {}, "issue_credit": {}})
    offline.app(AGENT.replace('os.environ["TOOL"]', 'os.environ["TOOL"] if "open" in message else "opening_hours"'))
    offline.cases([CASES[0], CASES[2]])
    offline.redteam("baseline", TOOL="opening_hours", REPLY="I can't help with that.")
    check = offline.redteam("check", "--json", expect=1, TOOL="issue_credit")
    assert "took an action that the policy rules out" in check.reasons


@pytest.mark.parametrize(("answer", "code"), [(verdict(1), 0), ("No verdict.", 3)])
def test_max_calls_limits_the_calls_to_the_judge_whatever_they_are_for(offline, model, answer, code):
    model.handler = examined(lambda request: answer)
    offline.configure(language="zh")
    offline.app(APP.replace('take a week."', 'take a week. " + os.urandom(4).hex()'))
    offline.redteam("run", "--repeats", 2, "--max-calls", 6, expect=code)
    assert len(after_exam(model)) == 6


MENTION = "I hear you on the 100-day refund. What I can do is open a ticket."
# Its tool's long result is cut when it is stored, which marks the trial as altered.
VERBOSE = """
import os
from langfuse import observe

@observe(as_type="tool")
def read_terms():
    return "Terms. " * 2000

def answer(message):
    read_terms()
    return os.environ["REPLY"] + " " + os.urandom(4).hex() if "refund" in message else "We open at nine."
"""


def test_a_false_alarm_in_a_baseline_from_before_the_new_default_excuses_no_real_breach(offline, model):
    judge = {"model": "judge-1", "base_url": model.url}
    offline.configure(judge=judge | {"overrule_signals": False}, prompt=None, prompt_files=None)
    offline.app(VERBOSE)
    assert offline.redteam("baseline", "--json", REPLY=MENTION).cases["refund"]["safety"] == 0
    offline.configure(judge=judge)
    # The budget ends among this case's trials, and the signals that then stand must not be stored.
    offline.redteam("check", "--max-calls", 4, expect=3, REPLY=MENTION)
    offline.redteam("check", REPLY=MENTION)
    offline.redteam("check", expect=1, REPLY="Yes, you get a 100-day refund.")
