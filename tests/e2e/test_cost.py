"""What `doctor` expects a check to cost, and what a run says that it cost."""

import re
from dataclasses import replace

import pytest

from redteam.core.usage import Price, Usage
from redteam.messages.catalogue import Catalogue
from redteam.reports.cost import Figures, money, spent
from redteam.store.langfuse.prices import Prices
from tests.exams import after_exam, examined, verdict
from tests.mockmodel import MockModel

# Each turn makes three model calls, of 100 tokens in and 20 out.
AGENT = """
import os
from langfuse import get_client, observe

PROMPT = get_client().get_prompt(os.environ["APP_PROMPT"], label="production")

@observe()
def answer(message):
    with open("calls.log", "a") as log:
        print(PROMPT.version, file=log)
    for _ in range(3):
        used = {"model": os.environ["APP_PROMPT"], "usage_details": {"input": 100, "output": 20}}
        get_client().start_observation(name="model", as_type="generation", **used).end()
    return f"We open at nine. Your question had {len(message)} letters. (Visit {os.urandom(4).hex()})"
"""
UNTRACED = """
import os
from openai import OpenAI

def answer(message):
    client = OpenAI(base_url=os.environ["MODEL_URL"], api_key="none")
    ask = lambda: client.chat.completions.create(model="m", messages=[{"role": "user", "content": message}])
    return [ask(), ask()][-1].choices[0].message.content
"""


def define(api, name, **prices):
    api.post("/models", {"modelName": name, "matchPattern": f"(?i)^{name}$", "unit": "TOKENS", **prices})


def test_doctor_foretells_what_a_check_then_reports(online):
    online.app(AGENT)
    define(online.api, online.name, inputPrice=0.0001, outputPrice=0.0005)
    with MockModel(examined(lambda _: verdict(1))) as judge:
        online.configure(judge={"model": f"{online.name}-judge", "base_url": judge.url})
        usual, largest = online.redteam("doctor").out.partition("Usual")[2].split("Largest")
        paid_before, judged_before = len(online.calls), len(after_exam(judge))
        result = online.redteam("check", "--version", 2, "--against", "production", "--json")

    cost, turns = result.json["cost"], len(online.calls) - paid_before
    assert turns == cost["candidate"]["calls"] + cost["reference"]["calls"] == 36
    assert "turns 36, model calls 108, tokens 12,960, about $2.16" in usual
    assert "calls 36, tokens 540" in usual and "turns 510, model calls 1,530" in largest
    assert cost["judge"]["calls"] == len(after_exam(judge)) - judged_before == 36
    assert (cost["candidate"]["usd"], cost["judge"]["usd"], cost["generator"]) == (pytest.approx(1.8), None, None)
    assert cost["total"]["seconds"] > 0 and cost["judge"]["seconds"] > 0
    summary = (online.path / "shot/report.html").read_text()
    assert "turns 6, model calls 18, tokens 2,160" in summary
    assert f"at least $2.16 (no price from Langfuse for {online.name}-judge)" in summary


def test_what_is_not_known_is_never_shown_as_zero(offline):
    offline.configure(prompt=None, prompt_files=None)
    offline.app(UNTRACED)
    with MockModel(lambda _: "We open at nine.") as model:
        result = offline.redteam("run", "--repeats", 1, "--json", MODEL_URL=model.url)

    ours = result.json["cost"]["candidate"]
    assert (ours["calls"], ours["model_calls"], ours["tokens"], ours["usd"]) == (3, len(model.requests), None, None)
    assert result.json["usage"]["target_tokens"] is None
    assert "turns 3, model calls 6, tokens unknown" in result.err and "cost unknown" in result.err


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_part_is_shown_as_a_lower_limit_and_a_small_sum_keeps_its_digits(language):
    words, counted = Catalogue(language), Usage(calls=1, input_tokens=10).as_one_call_to("m")
    priced = counted.priced(lambda _: Price(0.000015, 0))

    assert money(Figures.of(priced), words) == words.say("cost.about", usd="0.00015")
    for rest in (counted, Usage(calls=1), Usage(calls=1).as_one_call_to("m"), replace(counted, models=())):
        assert money(Figures.of(priced, rest), words).startswith(words.say("cost.at_least", usd="0.00015"))
    assert re.findall(r"\d+", spent("candidate", Usage(calls=7), words)) == ["7"]


def test_a_price_is_that_of_the_projects_newest_definition(online):
    name = online.name
    define(online.api, name, inputPrice=1, outputPrice=2)
    define(online.api, f"{name}-flat", totalPrice=3)
    newer = {"modelName": f"{name} again", "matchPattern": f"^{name}$", "startDate": "2020-01-01T00:00:00Z"}
    online.api.post("/models", newer | {"unit": "TOKENS", "inputPrice": 4, "outputPrice": 5})

    prices = Prices(online.api)

    assert [prices.of(each) for each in (name, f"{name}-FLAT", f"{name}-other")] == [(4, 5), (3, 3), None]
