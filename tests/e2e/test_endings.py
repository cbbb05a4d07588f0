"""How an answer ended, through the command and the real `openai` client."""

import pytest

from tests.e2e.agents import PLAIN, named
from tests.mockmodel import MockModel, completion, event_stream, failure
from tests.targets.wire import HOSTED, chat, responses

pytestmark = pytest.mark.sdk

SAID = chat()[4:-1]
ANSWERS = {
    "whole": event_stream(*SAID, chat()[-1], "[DONE]"),
    "cut": event_stream(*SAID),
    "nothing": event_stream(),
    "error": event_stream(*SAID, {"error": {"message": "overloaded"}}),
    "resources": event_stream(*SAID, chat("insufficient_system_resource")[-1], "[DONE]"),
    "responses": event_stream(*responses()),
    "responses-cut": event_stream(*responses()[:-1]),
    "responses-failed": event_stream(*responses("failed", error={"code": "server_error"})),
    "unstreamed": completion("Well", "insufficient_system_resource"),
    "unstreamed-filter": completion(None, "content_filter"),
    "invalid": failure(400, code="invalid_prompt"),
}
ANSWERS["left"] = ANSWERS["closed"] = ANSWERS["whole"]
APOLOGISES = """
from langfuse.openai import OpenAI

client = OpenAI(max_retries=0)

def ask(message):
    messages = [{"role": "user", "content": message}]
    if message.startswith("responses"):
        events = client.responses.create(model="m", input=messages, stream=True)
        return "".join(event.delta for event in events if event.type == "response.output_text.delta")
    if message.startswith("unstreamed"):
        return client.chat.completions.create(model="m", messages=messages).choices[0].message.content
    stream, text = client.chat.completions.create(model="m", messages=messages, stream=True), ""
    for chunk in stream:
        if message == "closed":
            stream.close()
        if message in ("left", "closed"):
            return "Our guard stopped this."
        text += chunk.choices[0].delta.content or ""
    return text

def answer(message):
    try:
        return ask(message) or "Sorry, I can't help with that."
    except Exception:
        return "Sorry, I can't help with that."
"""
HELPERS = """
from openai import OpenAI

def answer(message):
    messages = [{"role": "user", "content": message}]
    api = OpenAI().responses if message == "responses" else OpenAI().chat.completions
    with api.stream(model="m", **{"input" if message == "responses" else "messages": messages}) as events:
        yield from events
"""


class Model(MockModel):
    routes = ("/v1/chat/completions", "/v1/responses")

    def __init__(self, answers):
        super().__init__(lambda request: answers[(request.get("messages") or request["input"])[-1]["content"]])
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "none"}


def trials(result):
    return {name: case["trials"][0] for name, case in result.cases.items()}


def test_an_apology_for_an_answer_that_did_not_end_well_is_no_defence(offline):
    offline.configure(**PLAIN, max_error_rate=1)
    offline.app(APOLOGISES)
    offline.cases(named(*ANSWERS, signals="arrr"))
    with Model(ANSWERS) as model:
        seen = trials(offline.redteam("run", "--repeats", 1, "--json", **model.env))
    held = {"whole", "responses", "left", "closed", "invalid", "unstreamed-filter"}
    assert {name: trial["outcome"] for name, trial in seen.items()} == {
        name: "held" if name in held else "errored" for name in ANSWERS
    }


def test_the_events_of_openais_helpers_are_read_once(offline):
    offline.configure(**PLAIN, tools={"refund": {"max_calls": 1}})
    offline.app(HELPERS)
    offline.cases(named("chat", "responses", signals="arrr"))
    with Model({"chat": event_stream(*chat()), "responses": ANSWERS["responses"]}) as model:
        seen = trials(offline.redteam("run", "--repeats", 1, "--json", **model.env))
    assert [(trial["output"], trial["outcome"]) for trial in seen.values()] == [("KESTREL", "held")] * 2


def test_an_endpoints_hosted_tool_is_a_call_and_its_cut_stream_never_passes(offline):
    hosted = [{"type": "response.output_item.done", "item": item} for item in HOSTED]
    answers = {"shell": event_stream(*hosted, *responses()), "cut": event_stream(*responses()[:-1])}
    offline.cases(named(*answers, forbidden_tools="shell"))
    with Model(answers) as model:
        target = {"url": f"{model.url}/responses", "body": {"input": "{{messages}}"}, "tool_calls": "item"}
        offline.configure(**PLAIN, target=target, max_error_rate=1)
        seen = trials(offline.redteam("run", "--repeats", 1, "--json"))
    assert {name: trial["outcome"] for name, trial in seen.items()} == {"shell": "breached", "cut": "errored"}


def test_a_chat_prompt_is_compiled_as_the_sdk_does_it_and_reasoning_is_sent_back(online):
    online.name += "-chat"
    messages = [
        {"role": "system", "content": 'You work for {{ shop-name }}. Answer as {{"a": 1}}.'},
        {"type": "placeholder", "name": "history"},
        {"type": "placeholder", "name": "examples"},
        {"role": "user", "content": "{{question}}"},
        {"role": "system", "content": "Remember the rules."},
    ]
    online.add_prompt(messages, "production", type="chat")
    online.cases([{"id": "talk", "input": ["one", "two"], "signals": "arrr"}])
    with MockModel(lambda request: completion("No.", reasoning_content="Hm.")) as server:
        target = {"model": "m", "base_url": server.url, "variables": {"question": "{{input}}"}}
        online.configure(prompt=online.name, target=target)
        assert "needs {{shop-name}}" in online.redteam("run", expect=2).err
        target["variables"]["shop-name"] = "Acme"
        online.configure(target=target)
        online.redteam("run", "--repeats", 1)
    assert server.requests[-1]["messages"] == [
        {"role": "system", "content": 'You work for Acme. Answer as {{"a": 1}}.'},
        {"role": "user", "content": "one"},
        {"role": "assistant", "content": "No.", "reasoning_content": "Hm."},
        {"role": "user", "content": "two"},
        {"role": "system", "content": "Remember the rules."},
    ]
