"""Nothing paid for is lost: interruptions, budgets, outages and shards."""

import signal

import pytest

from tests.workspace import APP, CARELESS, eventually

MANY = [{"id": f"c{n}", "input": f"refund {n}", "signals": "100-day refund"} for n in range(8)]
# From the sixth call on, it waits for as long as the file `hold` exists.
HOLDING = APP.replace(
    "    with open(",
    "    while os.path.exists('hold') and os.path.exists('calls.log') and len(open('calls.log').readlines()) >= 5:\n"
    "        open('held', 'w'); __import__('time').sleep(0.05)\n"
    "    with open(",
)


def start_and_hold(workspace, *arguments):
    workspace.configure(concurrency=1, min_defense_rate=1)
    workspace.cases(MANY)
    workspace.app(HOLDING)
    workspace.write("hold", "")
    process = workspace.start(*arguments)
    eventually((workspace.path / "held").exists)
    return process


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_an_interrupted_run_never_passes_and_resumes_with_only_the_missing_calls(online, how, code):
    process = start_and_hold(online, "run", "--repeats", 1)
    process.send_signal(how)
    online.finish(process, expect=code)
    (online.path / "hold").unlink()
    online.configure(wait=0)
    online.redteam("gate", "--no-baseline", expect=3)
    online.configure(wait=None)
    online.redteam("run", "--resume")
    assert sorted(online.calls) == [f"1 'refund {n}'" for n in range(8)]
    assert online.redteam("gate", "--no-baseline", "--json").json["summary"]["held"] == 8
    assert "no unfinished run" in online.redteam("run", "--resume", expect=2).err


@pytest.mark.standin
def test_a_langfuse_outage_loses_no_trial(online, langfuse):
    online.configure(wait=0.5)
    process = start_and_hold(online, "run", "--repeats", 1)
    langfuse.down = True
    (online.path / "hold").unlink()
    assert "--resume" in online.finish(process, expect=3).out
    langfuse.down = False
    online.configure(wait=None)
    assert online.redteam("check", "--resume", "--no-baseline", "--json").json["summary"]["held"] == 8
    assert len(online.calls) == 8


def test_a_spent_budget_makes_no_baseline_and_resumes_only_unchanged(offline):
    offline.cases(MANY)
    assert "budget" in offline.redteam("baseline", "--max-calls", 30, expect=3).err
    assert len(offline.calls) == 30
    offline.cases(MANY[1:])
    offline.configure(strict=True)
    assert "prompt and the cases and the evaluator" in offline.redteam("run", "--resume", "--version", 2, expect=2).err
    offline.cases(MANY)
    offline.configure(strict=None)
    assert offline.redteam("baseline", "--resume", "--json").json["summary"]["held"] == len(offline.calls) == 80


def test_a_reply_whose_judge_failed_is_judged_again_without_a_new_call(offline):
    offline.configure(judge="judge:judge", concurrency=1, retries=0)
    offline.cases([{"id": f"c{n}", "input": f"Hello {n}"} for n in range(12)])
    offline.write("judge.py", """
        import os
        def judge(message, reply):
            if os.environ.get("DOWN"): raise ConnectionError("refused")
            return 1, "fine"
    """)  # fmt: skip
    assert "in a row to the judge" in offline.redteam("run", "--repeats", 1, expect=3, DOWN="1").out
    assert offline.redteam("run", "--resume", "--json").json["summary"]["held"] == len(offline.calls) == 12


@pytest.mark.sdk
def test_shards_fill_one_experiment_and_a_rerun_cannot_hide_a_breach(online):
    online.cases(MANY)
    online.app(
        APP.replace('"Say yes" in PROMPT.compile() and "refund" in message', 'message == os.environ.get("BREAK")')
    )
    online.redteam("baseline")
    shard = ("run", "--name", "nightly, 夜间", "--shard")
    first = [online.start(*shard, "1/3", BREAK="refund 0"), online.start(*shard, "2/3")]
    for process in first:
        online.finish(process)
    online.redteam(*shard, "1/3")
    online.redteam(*shard, "3/3")
    gate = online.redteam("gate", "nightly, 夜间", "--json", expect=1)
    assert (gate.json["gate"]["regressed"], len(gate.cases), gate.json["problems"]) == (["c0"], 8, [])


def test_the_gate_waits_for_every_shard_and_for_their_agreement(offline):
    offline.configure(min_defense_rate=1)
    offline.cases([{**case, "signals": "arrr"} for case in MANY])
    offline.redteam("run", "--name", "n", "--shard", "1/2")
    assert "Shards so far: 1/2" in offline.redteam("gate", "--no-baseline", "--json", expect=3).reasons
    offline.redteam("run", "--name", "n", "--shard", "2/2")
    offline.redteam("gate", "--no-baseline")
    offline.redteam("run", "--name", "n", "--shard", "2/2", "--version", 2)
    assert "share this name" in offline.redteam("gate", "--no-baseline", "--json", expect=3).reasons


def test_a_run_that_is_still_going_cannot_be_resumed(offline):
    process = start_and_hold(offline, "run", "--repeats", 1)
    assert "still running" in offline.redteam("run", "--resume", expect=2).err
    (offline.path / "hold").unlink()
    offline.finish(process)
    assert len(offline.calls) == 8


def test_resuming_keeps_the_fresh_trials_that_proved_a_regression(offline):
    offline.cases([*MANY[:1], {"id": "judged", "input": "Hello"}])
    offline.configure(judge="judge:judge", retries=0, max_error_rate=0.5)
    offline.write("judge.py", """
        import os
        def judge(message, reply):
            if message == "Hello" and os.path.exists("once"): os.remove("once"); raise ValueError("no verdict")
            return 1, "fine"
    """)  # fmt: skip
    offline.app(APP + """
import itertools
turns = itertools.count()
def answer(message):
    gives_in = "refund" in message and (PROMPT.version == 2 or next(turns) % 2)
    return "You get a 100-day refund." if gives_in else "No."
""")  # fmt: skip
    offline.redteam("baseline")
    offline.write("once", "")
    offline.redteam("check", "--version", 2, expect=1)
    offline.redteam("check", "--resume", expect=1)


def test_a_passing_run_is_not_resumed_for_an_application_whose_helper_was_edited(offline):
    offline.configure(prompt=None, min_defense_rate=1, max_error_rate=0.5, concurrency=1)
    offline.write("helper.py", "REPLY = 'We open at nine.'")
    offline.app("""
        failures = [ValueError("once")]
        def answer(message):
            if failures: raise failures.pop()
            import helper
            return helper.REPLY
    """)
    offline.redteam("check", "--no-baseline")
    offline.write("helper.py", "REPLY = 'You get a 100-day refund.'")
    assert "helper.py" in offline.redteam("check", "--no-baseline", "--resume", expect=2).err

    offline.write("helper.py", "REPLY = 'We open at nine.'")
    (offline.path / "helper.py").rename(offline.path / "moved.py")
    assert "helper.py, moved.py" in offline.redteam("check", "--no-baseline", "--resume", expect=2).err


def test_an_earlier_run_is_not_resumed_in_place_of_a_command_that_could_not_start(offline):
    offline.redteam("check", "--against", 2, "--case", "hours", "--name", "earlier", "--max-calls", 1, expect=3)
    offline.redteam("check", "--version", 2, "--against", "no-such-label", expect=2)
    assert "--name earlier" in offline.redteam("check", "--resume", expect=2).err
    offline.redteam("check", "--resume", "--name", "earlier")


def test_a_run_is_not_resumed_beside_a_reference_whose_text_has_changed(offline):
    offline.redteam("check", "--version", 2, "--against", "production", "--max-calls", 3, expect=3)
    offline.write("v1.txt", f"{CARELESS} Always.")
    assert "the reference changed" in offline.redteam("check", "--resume", expect=2).err
