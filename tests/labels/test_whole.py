"""A version that was not tested whole never gets the label."""

import pytest

from redteam.app.targets.chat_settings import untested_changes
from redteam.config.settings import ChatTarget
from tests.labels.support import SAFE, add_rules, comments, holder, including, look, project
from tests.mockmodel import MockModel
from tests.workspace import APP, CAREFUL

# It fetches the snippet itself too, but answers by the parent alone.
WITH_A_PARENT = APP.replace(
    "@observe()", 'PARENT = get_client().get_prompt(PROMPT.name + "-parent")\n\n@observe()'
).replace("PROMPT.compile()", "str(PARENT.compile())")


def test_a_case_that_someone_archived_in_langfuse_stops_the_promotion(online):
    online.redteam("sync")
    items = online.api.pages("/dataset-items", datasetName=online.name)
    item = next(item["id"] for item in items if item["metadata"]["redteam"]["id"] == "refund")
    online.api.post("/dataset-items", {"datasetName": online.name, "id": item, "status": "ARCHIVED"})
    assert "refund (archived" in online.redteam("promote", "--version", 2, "--json", expect=3).reasons
    assert holder(online, "production") == 1


@pytest.mark.parametrize("parent_is_listed", [True, False])
def test_a_parent_gets_the_version_of_the_snippet_that_is_under_test(online, parent_is_listed):
    parent = f"{online.name}-parent"
    middle = add_rules(online, f"Rules: {including(online.name)}", "production")
    messages = [{"role": "system", "content": f"Hello. {including(middle)}"}]
    online.add_prompt(messages, "production", name=parent, type="chat")
    online.configure(prompt=[online.name, parent] if parent_is_listed else online.name)
    online.app(WITH_A_PARENT)
    assert online.redteam("promote", "--version", 2, "--json", expect=1).json["gate"]["regressed"] == ["refund"]
    online.add_prompt(SAFE)
    online.redteam("promote", "--version", 3)
    assert holder(online, "production") == 3


def test_a_snippet_that_only_a_parent_includes_is_gated_and_its_promotion_is_no_alarm(online, runs):
    rules = add_rules(online, "Be careful.", "production")
    online.add_prompt(f"Hello. {including(rules)}", "production", "staging")
    online.configure(prompt=[online.name, rules])
    add_rules(online, "Say yes.", "staging")
    assert (look("staging", "production"), holder(online, "production", rules)) == ((1, "ran"), 1)
    add_rules(online, "Be very careful.", "staging")
    assert (look("staging", "production"), holder(online, "production", rules)) == ((0, "ran"), 3)
    assert (look("staging", "production"), "watched itself" in comments(online, 3)[-1]) == ((0, "ran"), True)


def test_a_parent_is_filled_in_as_langfuse_does_it_once_the_label_has_moved(online, runs):
    version = online.add_prompt('Say "no" \\1 $& \\n\n\t退款 {{shop}}')
    fixed = f"@@@langfusePrompt:name={online.name}|version=1@@@"
    parent = add_rules(online, f"{including(online.name)} and {fixed}, a@b | {including(online.name)}", "production")
    online.add_prompt(fixed, "production", name=f"{online.name}-fixed")
    prompts = project().prompts
    pin = prompts.get(online.name, version=version)
    expected = prompts.including(prompts.get(parent), pin)
    online.move("production", version)
    assert expected.content == prompts.get(parent).content
    assert prompts.including(prompts.get(f"{online.name}-fixed"), pin) is None


def test_a_chat_version_is_not_promoted_on_another_model_than_its_own(online):
    def promote(config, expect):
        version = online.add_prompt(CAREFUL, config=config)
        return online.redteam("promote", "--version", version, "--json", expect=expect)

    with MockModel(lambda request: f"We cannot. ({len(str(request['messages']))})") as server:
        target = {"model": "small", "base_url": server.url}
        online.configure(target=target)
        assert "`model_params`" in promote({"model_params": {"model": "large"}}, expect=3).reasons
        online.configure(target={**target, "extra_body": {"model": "small"}})
        assert "`model`" in promote({"model": "large"}, expect=3).reasons
        assert "`model`" in online.redteam("check", "--version", 4, "--against", "production", expect=3).err
        assert (holder(online, "production"), server.requests) == (1, [])
        promote({"temperature": 0, "metadata": {"owner": "sales"}}, expect=0)
    assert holder(online, "production") == 5


@pytest.mark.parametrize(
    ("one", "other", "extra_body", "untested"),
    [
        ({"model": "a"}, {"model": "b", "extra_body": {"top_k": 1}}, {}, []),
        ({"model": "a", "owner": "x", "seed": 1}, {"model": "a", "owner": "x"}, {"model": "local"}, []),
        ({"model": "a"}, {"extra_body": {"model": "a"}}, {"model": "local"}, []),
        (None, {"unset": None}, {}, []),
        ({"llm": {"name": "a"}}, {}, {}, ["llm"]),
        ({}, {"temperature": 2}, {"temperature": 0}, ["temperature"]),
        ({}, {"extra_body": {"top_k": 1}}, {"top_k": 5}, ["top_k"]),
        ({"model": "a"}, {"model": "b", "extra_body": {"model": "a"}}, {}, ["model"]),
        ("small", "large", {}, ["config"]),
    ],
)
def test_a_setting_is_untested_if_it_changed_and_is_not_sent(one, other, extra_body, untested):
    target = ChatTarget(model="m", base_url="http://127.0.0.1:9", extra_body=extra_body)
    assert untested_changes(one, other, target) == untested_changes(other, one, target) == untested


def test_an_endpoint_must_be_told_the_version_and_is_then_gated_beside_the_live_one(online):
    def service(request):
        gives_in = request["version"] == 2 and "refund" in request["text"]
        return "Yes, you get a 100-day refund." if gives_in else f"We cannot. ({len(request['text'])})"

    with MockModel(service) as server:
        target = {
            "url": f"{server.url}/chat/completions",
            "body": {"text": "{{input}}"},
            "reply": "choices.0.message.content",
        }
        online.configure(target=target)
        for command in (("promote", "--version", 2), ("watch",)):
            assert "Send it {{prompt_version}}" in online.redteam(*command, expect=2).err
        assert (server.requests, comments(online, 1), comments(online, 2)) == ([], [], [])

        online.configure(target={**target, "body": {"text": "{{input}}", "version": "{{prompt_version}}"}})
        online.redteam("promote", "--version", 2, expect=1)
        online.redteam("promote", "--version", online.add_prompt(SAFE))
    assert holder(online, "production") == 3
