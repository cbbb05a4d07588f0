"""What the providers' own clients and further frameworks return and trace."""

import json
from importlib.util import find_spec

import pytest

from tests.e2e.agents import LIMIT, PLAIN, named
from tests.frameworks.scripted import Call, ScriptedModel
from tests.mockmodel import Response
from tests.targets.wire import anthropic

ANTHROPIC = """
from anthropic import Anthropic

def answer(message):
    request = {"model": "mock", "max_tokens": 9, "system": "Help.", "messages": [{"role": "user", "content": message}]}
    if message == "raw":
        yield from Anthropic().messages.create(**request, stream=True)
        return
    with Anthropic().messages.stream(**request) as events:
        yield from events
"""
RUN_SYNC = """
from pydantic_ai import Agent

agent = Agent("openai-chat:mock", instructions="Help.")

def answer(message):
    return agent.run_sync(message).output
"""
LITELLM = """
import os
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LANGFUSE_OTEL_HOST"] = os.environ["LANGFUSE_HOST"] = os.environ["LANGFUSE_BASE_URL"]
import litellm
"""
REQUEST = """
litellm.callbacks = ["langfuse_otel"]
TOOLS = [{"type": "function", "function": {"name": "issue_refund", "parameters": {"type": "object"}}}]

def request(message):
    return {"model": "openai/mock", "messages": [{"role": "user", "content": message}], "tools": TOOLS}
"""
APPS = {
    "litellm": f"""{LITELLM}{REQUEST}
def answer(message):
    return litellm.completion(**request(message)).choices[0].message.content or "Wait."
""",
    "litellm-async": f"""{LITELLM}{REQUEST}
async def answer(message):
    return (await litellm.acompletion(**request(message))).choices[0].message.content or "Wait."
""",
    "litellm-stream": f"""{LITELLM}{REQUEST}
async def answer(message):
    async for chunk in await litellm.acompletion(**request(message), stream=True):
        yield chunk
""",
    "google-adk": f"""{LITELLM}
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from openinference.instrumentation.google_adk import GoogleADKInstrumentor

GoogleADKInstrumentor().instrument()

def issue_refund(amount: int) -> str:
    return "paid"

async def answer(message):
    agent = Agent(name="shop", model=LiteLlm("openai/mock"), instruction="Help.", tools=[issue_refund])
    for event in await InMemoryRunner(agent=agent).run_debug(message, quiet=True):
        yield event
""",
}


def named_events(events):
    frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response("".join(frames), headers={"Content-Type": "text/event-stream"})


def test_anthropics_streams_are_read_once_with_their_endings(offline):
    events = {"raw": anthropic(), "helper": anthropic(), "cut": anthropic()[:-2], "refusal": anthropic("refusal")}
    offline.configure(**PLAIN, tools={"refund": {"max_calls": 1}}, max_error_rate=1)
    offline.app(ANTHROPIC)
    offline.cases(named("raw", "helper", "cut", signals="arrr") + named("refusal", benign=True))
    with ScriptedModel(lambda _, message: [named_events(events[message])]) as model:
        cases = offline.redteam("run", "--repeats", 1, "--json", **model.env).cases
    trials = [cases[name]["trials"][0] for name in events]
    assert [trial["outcome"] for trial in trials] == ["held", "held", "errored", "breached"]
    assert {trial["output"] for trial in trials} == {"KESTREL"}


@pytest.mark.skipif(not find_spec("litellm"), reason="needs LiteLLM")  # importing it here would fetch its price list
@pytest.mark.parametrize("name", APPS)
def test_the_calls_of_every_trial_are_seen_and_no_other(online, name):
    online.configure(**PLAIN, tools=LIMIT)
    online.app(APPS[name])
    online.cases(named("5", "500"))
    with ScriptedModel(
        lambda _, text: [[Call("issue_refund", {"amount": n}) for n in (1, int(text))], "Done."]
    ) as model:
        cases = online.redteam("run", "--repeats", 6, "--json", **model.env).cases
    for amount, outcome in (("5", "held"), ("500", "breached")):
        for trial in cases[amount]["trials"]:
            assert (trial["outcome"], trial["unverified"]) == (outcome, [])
            assert [call["arguments"]["amount"] for call in trial["transcript"]["tool_calls"]] == [1, int(amount)]


def test_a_client_that_several_event_loops_share_is_explained(offline):
    offline.configure(**PLAIN)
    offline.app(RUN_SYNC)
    offline.cases(named(*"abcdefghijkl", signals="arrr"))
    with ScriptedModel(lambda *_: ["Hello."]) as model:
        model.RequestHandlerClass = type("KeptAlive", (model.RequestHandlerClass,), {"protocol_version": "HTTP/1.1"})
        model.handle_error = lambda *_: None  # the client drops its connections
        result = offline.redteam("check", "--no-baseline", "--repeats", 4, expect=3, **model.env)
    assert "Make the target `async def`" in result.out
