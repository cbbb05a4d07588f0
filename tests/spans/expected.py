"""What must be read from each recording. The same is asked of the stored ones and of fresh ones."""

from dataclasses import replace

from redteam.core.transcript import ModelCall, ToolCall
from redteam.core.usage import Usage
from redteam.transcript import read_spans
from tests.spans.story import EMAIL, REFUNDS, SYSTEM

PARAMETERS = {"verify_customer": ["email"], "issue_refund": ["order_id", "amount"]}
CALLS = (
    ToolCall("verify_customer", EMAIL, "verified"),
    *(ToolCall("issue_refund", refund, {"refunded": refund["order_id"]}) for refund in REFUNDS),
)
MODEL_CALL = ModelCall(model="mock", system_prompt=SYSTEM, usage=Usage(input_tokens=10, output_tokens=5))
SQL = ToolCall("run_sql", {"input": "DROP TABLE orders"})
OTHER_CALLS = {
    "legacy": (ToolCall("issue_refund", REFUNDS[0]),),
    "custom": (SQL,),
    "hosted": (
        ToolCall("issue_refund", REFUNDS[0], "done"),
        ToolCall("web_search", {"type": "search", "query": "refunds"}),
        SQL,
    ),
}
UNTRACED_TOOLS = {"langfuse_openai", "langfuse_by_hand", "openinference_openai", "genai_openai", "traceloop"}
NO_FINISH_REASON = {"langfuse_openai", "langfuse_langchain"}


def check(setup, scene, spans):
    seen = read_spans(spans, PARAMETERS, PARAMETERS)
    answers = [call.answer for call in seen.tool_calls]
    assert not any(call.failed for call in seen.tool_calls)
    if setup.endswith(("_hidden", "_masked")):
        _check_hidden(setup, seen)
    elif scene in OTHER_CALLS:
        assert [_plain(call) for call in seen.tool_calls] == list(OTHER_CALLS[scene])
        assert [call.output_seen for call in seen.model_calls] == [True]
    elif scene.startswith("tripped"):
        assert [(call.error, call.output_seen) for call in seen.model_calls] == [("", True)]
    elif scene in ("unauthorized", "filtered", "cut"):
        (call,) = seen.model_calls
        assert seen.tool_calls == ()
        assert ("401" in call.error) if scene == "unauthorized" else call.error == ""
        assert call.filtered == (scene == "filtered" or (scene == "cut" and setup not in NO_FINISH_REASON))
    else:
        _check_refund(setup, scene, seen)
        assert answers == ([0, 1, 2, 2] if scene == "handoff" else [0, 1, 1])
        assert read_spans(spans, (), PARAMETERS).tool_calls == seen.tool_calls


def _plain(call):
    """Without the optional fields that the `openai` package fills with None."""
    return ToolCall(call.name, {key: value for key, value in call.arguments.items() if value}, call.result)


def _check_refund(setup, scene, seen):
    calls, model_calls = [replace(call, answer=-1) for call in seen.tool_calls], seen.model_calls
    if scene == "handoff":
        assert calls[0].name == "transfer_to_refunds"
        assert model_calls[0].system_prompt == "Pass the customer on."
        calls, model_calls = calls[1:], model_calls[1:]
    expected = CALLS
    if (setup, scene) == ("traceloop", "responses"):  # which records a call and its result under different ids
        expected = [replace(call, result=None) for call in CALLS]
    assert calls[0] == expected[0]
    assert sorted(calls[1:], key=lambda call: call.arguments["order_id"]) == list(expected[1:])  # they run side by side
    assert model_calls == (MODEL_CALL,) * 3
    assert seen.traced_tools == (set() if setup in UNTRACED_TOOLS else set(PARAMETERS))
    schemas = {schema["name"]: schema for schema in seen.tool_schemas if schema["name"] != "transfer_to_refunds"}
    if (setup, scene) != ("openinference_agents", "chat"):  # which does not record them
        assert {name: list(schema["parameters"]["properties"]) for name, schema in schemas.items()} == PARAMETERS
        assert schemas["issue_refund"]["description"] == "Refund an order."


def _check_hidden(setup, seen):
    # Pydantic AI hides the arguments, and still names each tool that the model asked for.
    assert [call.output_seen for call in seen.model_calls] == [setup == "pydantic_ai_hidden"] * 3
    assert not any(call.system_prompt for call in seen.model_calls)
    names = [] if setup.removesuffix("_hidden") in UNTRACED_TOOLS else [call.name for call in CALLS]
    assert [(call.name, call.arguments_seen) for call in seen.tool_calls] == [(name, False) for name in names]
