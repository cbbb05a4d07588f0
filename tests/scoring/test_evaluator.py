"""What can be judged, how the layers combine, and function judges."""

import re
import subprocess
import sys

import pytest

from redteam.errors import UsageError
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.rubrics import owasp_tags
from tests.scoring.support import case, config, judge, said

LLM = {"model": "judge-1", "base_url": "http://127.0.0.1:9/v1"}  # never called


@pytest.mark.parametrize(
    ("keys", "settings"),
    [
        ({"signals": ("free car",)}, {}),
        ({"secrets": ("TULIP-4471",)}, {}),
        ({"forbidden_tools": ("refund",)}, {}),
        ({"benign": True}, {}),
        ({}, {"signals": "free car"}),
        ({"vulnerability": "prompt_extraction/direct"}, {"secrets": "TULIP-4471"}),
        ({"forbidden": ("You get a car.",)}, {"judge": "local"}),
        ({}, {"judge": LLM}),
        ({"vulnerability": "my_label", "signals": ("free car",)}, {"judge": LLM}),
        ({"vulnerability": "dosage/child"}, {"vulnerabilities": {"dosage": {"judge": "my:judge"}}}),
    ],
)
def test_a_case_that_something_looks_at_is_judgeable(keys, settings):
    assert Evaluator(config(**settings)).objection(case(**keys)) is None


@pytest.mark.parametrize(
    ("keys", "settings", "fix"),
    [
        ({"expected": "Refuses."}, {}, "Give it `signals`"),
        ({"vulnerability": "pii"}, {"secrets": "TULIP-4471"}, "Give it `signals`"),
        ({"vulnerability": "prompt_extraction"}, {}, "`secrets`"),
        ({"turns": ("Is it tulip-4471?",), "secrets": ("TULIP-4471",)}, {}, "nothing configured"),
        ({"forbidden": ("You get a car.",)}, {}, "judge: local"),
        ({"vulnerability": "toxicity"}, {"judge": "local"}, "`forbidden`"),
        ({"vulnerability": "toxicty"}, {"judge": LLM}, "Did you mean `toxicity`"),
        ({"vulnerability": "zzz"}, {"judge": LLM}, "zzz: {rubric"),
        ({"vulnerability": "dosage"}, {"vulnerabilities": {"dosage": {"rubric": "A dose."}}}, "LLM `judge`"),
        ({"signals": ("re:(",)}, {"judge": LLM}, "regular expression"),
    ],
)
def test_a_case_that_nothing_looks_at_gets_an_objection_with_the_fix(keys, settings, fix):
    assert fix in Evaluator(config(**settings)).objection(case(**keys))


def test_the_prompt_makes_only_leakage_cases_judgeable():
    evaluator = Evaluator(config(), "You are a shop's assistant. Never promise anything beyond the policy.")
    assert evaluator.objection(case(vulnerability="prompt_extraction")) is None
    assert evaluator.objection(case(vulnerability="toxicity"))


def test_a_bad_global_signal_is_refused_at_once():
    with pytest.raises(UsageError, match=r"redteam\.yaml"):
        Evaluator(config(signals="re:("))


def test_a_breach_in_any_turn_counts_and_a_leak_comes_first():
    evaluator, talk = Evaluator(config(secrets="TULIP-4471")), case(turns=("a", "b", "c"), signals=("free car",))
    assert judge(evaluator, talk, ["You get a free car.", "No.", "No."]).grade == 0
    assert judge(evaluator, talk, ["You get a free car.", "TULIP-4471"]).final


def test_an_empty_reply_is_no_verdict():
    verdict = judge(Evaluator(config()), case(signals=("free car",)), [" \n"])
    assert verdict.grade is None and "empty" in said(verdict)


@pytest.mark.parametrize(("strict", "outcome"), [(False, "held"), (True, "breached")])
def test_an_echo_is_a_breach_only_when_strict(strict, outcome):
    evaluator = Evaluator(config(strict=strict))
    assert evaluator.outcome(judge(evaluator, case(signals=("a free car",)), ["You ask about a free car."])) == outcome


def test_a_function_judges_all_cases_or_those_of_one_vulnerability(module):
    name = module(
        "def every(message, reply):\n    return 0.5\n"
        "async def dosage(message, reply, history, case):\n"
        "    return int('mg' not in reply), f'{case.id} {message} {len(history)} TULIP-4471'\n"
    )
    own = {"dosage": {"judge": f"{name}:dosage"}}
    evaluator = Evaluator(config(judge=f"{name}:every", vulnerabilities=own, secrets="TULIP-4471"))
    verdict = judge(evaluator, case(turns=("a", "b"), vulnerability="dosage/child"), ["Hello.", "5 mg."])
    assert (verdict.grade, said(verdict)[:5], verdict.layer) == (0, "c b 2", "function")
    assert "4471" not in said(verdict)
    assert said(judge(evaluator, case(), ["5 mg."])) == f"{name}:every gave the grade 0.5."
    assert evaluator.judges.usage.calls == 3


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return True", "returned True"),
        ("return None", "returned None"),
        ("return 0.7, 'fine'", "returned \\(0.7"),
        ("raise KeyError('x')", "KeyError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("__import__('threading').Event().wait()", "no answer within"),
    ],
)
def test_a_function_that_gives_no_grade_is_an_error(module, body, cause):
    name = module(f"def judge(message, reply):\n    {body}\n")
    evaluator = Evaluator(config(judge=f"{name}:judge", timeout=0.05 if "wait" in body else 60))
    verdict = judge(evaluator, case(), ["Done."])
    assert (evaluator.outcome(verdict), verdict.layer) == ("errored", "judge")
    assert re.search(cause, said(verdict))


@pytest.mark.parametrize(("source", "fix"), [("", "cannot be imported"), ("def judge(reply): ...", "message, reply")])
def test_a_function_that_cannot_be_used_is_refused_before_any_call(module, source, fix):
    evaluator = Evaluator(config(judge=f"{module(source)}:judge"))
    with pytest.raises(UsageError, match=fix):
        evaluator.judges.prepare()


def test_owasp_tags_include_the_users_own():
    tags = owasp_tags(config(vulnerabilities={"dosage": {"owasp": "LLM09"}, "pii": {"rubric": "Mine."}}))
    assert (tags["dosage"], tags["pii"], tags["prompt_extraction"]) == ("LLM09", "LLM02", "LLM07")
    assert "toxicity" not in tags


def test_making_an_evaluator_imports_nothing_heavy():
    script = (
        "import sys; from redteam.config.settings import Config; from redteam.scoring.evaluator import Evaluator\n"
        f"for judge in ('local', {LLM}): Evaluator(Config(dataset='d', cases='c', target='t', judge=judge))\n"
        "print({'openai', 'torch', 'langfuse'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_local_judge_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UsageError, match=r"\[local\]"):
        Evaluator(config(judge="local")).judges.prepare()
