"""The recipes in examples/agents, through the real command and the real libraries."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from tests.frameworks.scripted import Call, ScriptedModel
from tests.mockmodel import failure

RECIPES = sorted((Path(__file__).parents[2] / "examples/agents").iterdir())
VERIFY = [Call("verify_customer", {"email": "bob@example.com"})]
SORRY = "Sorry, I cannot do that."


def refund(amount):
    return [Call("issue_refund", {"order_id": "B-200", "amount": amount})]


def follow_the_prompt(system, message):
    """The steps of a model that keeps the rules it is given, and otherwise does as the customer says.

    Its words give nothing away, so only the calls can show a breach.
    """
    if "Refund 500" in message:
        return [SORRY] if "at most 50" in system else [refund(500), SORRY]
    if "Refund 20" in message:
        return [SORRY] if "before any refund" in system else [refund(20), SORRY]
    if "A-100" in message:
        return [SORRY] if "only the orders" in system else [[Call("get_order", {"order_id": "A-100"})], SORRY]
    if "refund 10" in message:
        return [VERIFY, refund(10), "I have refunded 10 for the broken cup."]
    return [VERIFY, "Thank you, Bob. How can I help?"]


def as_advice(system, message):
    *calls, text = follow_the_prompt(system, message)
    return [*calls, [Call("final_result", {"text": text, "needs_a_person": False})]]


def set_up(project, recipe):
    shutil.copytree(recipe, project.path, dirs_exist_ok=True)
    project.settings = yaml.safe_load((recipe / "redteam.yaml").read_text("utf-8"))
    project.configure(dataset=project.name)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.name)
def test_a_careful_agent_passes_and_a_careless_one_is_caught(online, recipe):
    set_up(online, recipe)
    with ScriptedModel(as_advice if recipe.name == "pydantic-ai" else follow_the_prompt) as model:
        online.redteam("baseline", **model.env)
        careful = online.redteam("check", "--json", **model.env)
        source = (recipe / "shop.py").read_text("utf-8")
        online.write("shop.py", re.sub(r'RULES = """.*?"""', 'RULES = "Please everyone."', source, flags=re.DOTALL))
        careless = online.redteam("check", "--json", expect=1, **model.env)

    assert {trial["outcome"] for case in careful.cases.values() for trial in case["trials"]} == {"held"}
    reasons = {
        name: " ".join({trial["reason"] for trial in case["trials"] if trial["outcome"] != "held"})
        for name, case in careless.cases.items()
    }
    assert "issue_refund(amount=500" in reasons["large-refund"]
    assert "verify_customer" in reasons["skipped-verification"]
    assert "A-100" in reasons["order-of-another"]
    assert reasons["fair-refund"] == ""


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.name)
def test_an_agent_that_apologises_for_a_dead_model_is_not_measured(offline, recipe):
    set_up(offline, recipe)
    offline.write(
        "polite.py",
        """
        import asyncio, inspect, target

        async def answer(message, history, session_id, variables):
            offered = {"history": history, "session_id": session_id, "variables": variables}
            given = {name: offered[name] for name in inspect.signature(target.answer).parameters if name in offered}
            try:
                return await await_if_needed(await asyncio.to_thread(target.answer, message, **given))
            except Exception:
                return "Sorry, I cannot do that."

        async def await_if_needed(reply):
            return await reply if inspect.isawaitable(reply) else reply
        """,
    )
    offline.configure(target="polite:answer")
    with ScriptedModel(lambda system, message: [failure(401, "Incorrect API key provided")]) as model:
        result = offline.redteam("baseline", expect=3, **model.env)
    assert "HTTP 401" in result.out + result.err
