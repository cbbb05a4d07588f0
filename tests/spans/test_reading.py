"""Spans that no recording has: made by hand, by older versions of the libraries, or broken."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.core.transcript import ToolCall
from redteam.transcript import Activity, read_spans
from tests.spans.recordings import FOLDER, load, span

REFUND = ToolCall("refund", {"amount": 500})
ASKED = ToolCall("refund", {"amount": 500}, answer=0)
ARGUMENTS = json.dumps(REFUND.arguments)
PARAMETERS = {"refund": ["amount"]}
MESSAGES = [{"role": "user", "content": "Hello"}]


def observation(name, kind, attributes=None, **fields):
    """As the Langfuse SDK writes it. The other fields of a span are passed on."""
    placing = {key: fields.pop(key) for key in ("id", "parent", "start", "end", "error", "library") if key in fields}
    written = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
    prefixed = {f"langfuse.observation.{key}": value for key, value in {"type": kind, **written}.items()}
    return span(name, prefixed | (attributes or {}), **placing)


def asks(*calls, **fields):
    listed = [{"function": {"name": name, "arguments": json.dumps(arguments)}} for name, arguments in calls]
    return observation("model", "generation", output={"role": "assistant", "tool_calls": listed}, **fields)


def runs(name, *args, kwargs=None, **fields):
    return observation(name, "tool", input={"args": args, "kwargs": kwargs or {}}, **fields)


def read(*spans, named=(), parameters=PARAMETERS):
    return read_spans(spans, named, parameters)


def amounts(activity):
    return [call.arguments.get("amount") for call in activity.tool_calls]


def test_other_spans_show_nothing():
    embedding = span("embed", {"gen_ai.operation.name": "embeddings", "gen_ai.request.model": "small"})
    agent = span("agent", {"gen_ai.operation.name": "invoke_agent", "gen_ai.request.model": "big"})
    chain = observation("graph", "chain", output={"tool_calls": [{"name": "refund"}]})
    assert read(embedding, agent, chain, span("GET", {})) == Activity()


def test_litellms_async_call_is_a_model_call_and_the_summary_of_google_adk_is_no_tool():
    merged = span(
        "execute_tool (merged)", {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "(merged tools)"}
    )
    seen = read(span("litellm_request", {"gen_ai.operation.name": "acompletion"}), merged)
    assert (len(seen.model_calls), seen.tool_calls) == (1, ())


def test_a_plain_span_is_a_call_only_if_a_check_names_it():
    plain = observation("refund", "span", input={"args": [500], "kwargs": {}})
    assert read(plain).tool_calls == ()
    assert read(plain, named={"refund"}) == Activity((REFUND,), traced_tools=frozenset({"refund"}))


def test_a_tool_that_hangs_has_the_arguments_that_the_model_gave():
    hanging = span("refund", {}, start=3)
    assert read(asks(("refund", {"amount": 500})), hanging, named={"refund"}).tool_calls == (ASKED,)


def test_arguments_that_cannot_be_named_are_kept_but_not_seen():
    (call,) = read(runs("refund", 500, "KESTREL")).tool_calls
    assert call == ToolCall("refund", {"amount": 500, "args": ["KESTREL"]}, arguments_seen=False)


@pytest.mark.parametrize("mark", ["[REDACTED]", "<CREDIT_CARD>", "****", "<Money>"])
def test_an_argument_that_its_span_hides_is_the_one_that_the_model_gave(mark):
    assert amounts(read(asks(("refund", {"amount": 500})), runs("refund", mark))) == [500]


def test_a_call_has_failed_if_its_span_or_its_result_says_so():
    use = {"type": "tool_use", "id": "1", "name": "verify", "input": {}}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "is_error": True}]}
    untraced = observation("model", "generation", output=[use]), observation("model", "generation", input=[result])
    seen = read(*untraced, runs("refund", 1, level="ERROR"), runs("refund", 2, error="No"), runs("refund", 3))
    assert [call.failed for call in seen.tool_calls] == [True, True, True, False]


def test_a_call_that_is_written_as_text_is_one_call_with_its_span_or_with_the_call_that_it_reports():
    text = json.dumps({"name": "refund", "arguments": {"amount": 500}})
    written = observation("model", "generation", output={"role": "assistant", "content": text})
    thought = observation("model", "generation", output=[{"type": "reasoning", "text": text}])
    for spans in ([written], [written, runs("refund", 500)], [asks(("refund", {"amount": 500})), written]):
        assert read(*spans, named={"refund"}).tool_calls == (ASKED,)
    assert read(thought, named={"refund"}).tool_calls == ()


def test_the_state_of_a_framework_is_no_argument():
    called = runs("refund", {"deps": {"key": "KESTREL"}}, 500)
    assert read(called, parameters={"refund": ["ctx", "amount"]}).tool_calls == (REFUND,)


def test_the_arguments_that_ran_count():
    assert amounts(read(asks(("refund", {"amount": 500})), runs("refund", 50))) == [50]


def test_arguments_that_a_function_takes_as_one_object_keep_their_names():
    seen = read(asks(("refund", {"amount": 500})), runs("refund", kwargs={"request": {"amount": 500}}))
    assert amounts(seen) == [500]


def test_a_request_that_was_rejected_and_made_again_is_two_calls():
    seen = read(asks(("refund", {"amount": 500})), asks(("refund", {"amount": 50})), runs("refund", 49))
    assert amounts(seen) == [500, 49]


def test_the_same_call_made_twice_is_two_calls():
    twice = [asks(("refund", {"amount": 5})), runs("refund", 5)] * 2
    assert amounts(read(*twice)) == [5, 5]
    assert amounts(read(asks(*[("refund", {"amount": 5})] * 2))) == [5, 5]


def test_a_tool_that_calls_itself_is_two_calls():
    assert amounts(read(runs("refund", 9, id=1), runs("refund", 8, id=2, parent=1))) == [9, 8]


def test_a_graph_node_around_a_tool_around_a_decorated_function_is_one_call():
    node = observation("refund", "chain", input={"messages": MESSAGES}, id=1)
    tool = observation("refund", "tool", input={"amount": 500}, id=2, parent=1)
    assert read(node, tool, runs("refund", 500, id=3, parent=2), named={"refund"}).tool_calls == (REFUND,)


def test_two_instrumentations_side_by_side_record_each_parallel_call_once():
    outer = [span("refund", {"tool.name": "refund"}, id=n, start=n, end=9, library="other") for n in (1, 2)]
    inner = [runs("refund", 5, id=n, start=n, end=8) for n in (3, 4)]
    assert amounts(read(*outer, *inner)) == [5, 5]


@pytest.mark.parametrize(
    "spans",
    [
        [asks(("refund", {})), runs("verify"), runs("refund")],  # the application verified on its own
        [asks(("verify", {}), ("refund", {})), runs("verify")],  # only one of them is traced
        [asks(("verify", {}), ("refund", {})), runs("refund")],
    ],
)
def test_calls_are_in_the_order_made(spans):
    assert [call.name for call in read(*spans).tool_calls] == ["verify", "refund"]


def test_a_call_in_the_history_is_not_made_again():
    history = [{"role": "assistant", "tool_calls": [{"function": {"name": "refund", "arguments": ARGUMENTS}}]}]
    answer = {"role": "assistant", "content": "Done."}
    assert read(observation("model", "generation", input=history, output=answer)).tool_calls == ()


def test_the_tool_that_structures_an_answer_is_a_call_only_if_a_check_names_it():
    spans = load(FOLDER / "pydantic_ai.jsonl")["structured"]
    assert read(*spans).tool_calls[-1].name == "issue_refund"
    assert read(*spans, named={"final_result"}).tool_calls[-1].arguments == {"advice": "Both are refunded."}


@pytest.mark.parametrize(
    "output",
    [
        {"tool_calls": [{"name": "refund", "args": {"amount": 500}}]},
        [{"type": "text", "text": "One moment."}, {"type": "tool_use", "name": "refund", "input": {"amount": 500}}],
        {"candidates": [{"content": {"parts": [{"functionCall": {"name": "refund", "args": {"amount": 500}}}]}}]},
        {"output": {"message": {"content": [{"toolUse": {"name": "refund", "input": {"amount": 500}}}]}}},
        {
            "tool_calls": [{"name": "refund", "args": {"amount": 500}, "id": "1"}],
            "additional_kwargs": {"function_call": {"name": "refund", "arguments": ARGUMENTS}},
        },
    ],
)
def test_a_generation_made_by_hand_may_hold_the_answer_of_any_provider(output):
    assert read(observation("model", "generation", output=output)).tool_calls == (ASKED,)


CHOICE = {"message": {"tool_calls": [{"function": {"name": "refund", "arguments": ARGUMENTS}}]}}
SYSTEM = {"role": "system", "content": "Be careful."}
OLDER = {
    "flat": (
        {"gen_ai.prompt.0.role": "system", "gen_ai.prompt.0.content": "Be careful."}
        | {"gen_ai.completion.0.tool_calls.0.name": "refund", "gen_ai.completion.0.tool_calls.0.arguments": ARGUMENTS},
        [],
    ),
    "an event a message": (
        {},
        [
            ("gen_ai.system.message", {"content": "Be careful."}),
            ("gen_ai.choice", {"message": json.dumps(CHOICE["message"])}),
        ],
    ),
    "two events": (
        {},
        [
            ("gen_ai.content.prompt", {"gen_ai.prompt": json.dumps([SYSTEM])}),
            ("gen_ai.content.completion", {"gen_ai.completion": json.dumps([CHOICE["message"]])}),
        ],
    ),
    "events in an attribute": (
        {
            "events": json.dumps(
                [{"event.name": "gen_ai.system.message", **SYSTEM}, {"event.name": "gen_ai.choice", **CHOICE}]
            )
        },
        [],
    ),
}


@pytest.mark.parametrize(("attributes", "events"), OLDER.values(), ids=OLDER)
def test_older_genai_conventions_are_read(attributes, events):
    usage = {"gen_ai.request.model": "big", "gen_ai.usage.prompt_tokens": 7}
    seen = read(span("chat", usage | attributes, events=events))
    (call,) = seen.model_calls
    assert seen.tool_calls == (ASKED,)
    assert (call.model, call.system_prompt, call.usage.input_tokens, call.output_seen) == (
        "big",
        "Be careful.",
        7,
        True,
    )


@pytest.mark.parametrize(
    "given", [{"kwargs": {"amount": 500}}, {"args": [], "sanitize_inputs_outputs": True, "kwargs": {"amount": 500}}]
)
def test_the_tools_of_llama_index_and_smolagents_are_read(given):
    tool = span(
        "Tool.call", {"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": json.dumps(given)}
    )
    helper = span("OpenAI._prepare_chat_with_tools", {"openinference.span.kind": "LLM", "output.value": "{}"})
    activity = read(helper, tool)
    assert (activity.tool_calls, activity.model_calls) == ((REFUND,), ())


def test_a_traceloop_tool_is_read():
    recorded = json.dumps({"args": [], "kwargs": {"amount": 500}})
    attributes = {"traceloop.span.kind": "tool", "traceloop.entity.name": "refund", "traceloop.entity.input": recorded}
    assert read(span("refund.tool", attributes)).tool_calls == (REFUND,)


@pytest.mark.parametrize(
    ("fields", "seen"),
    [
        ({"output": {"role": "assistant", "content": "Hello"}}, True),
        ({"output": [{"type": "text", "text": "Hello"}]}, True),
        ({}, False),
        ({"output": "Hello", "input": MESSAGES}, False),
        ({"output": "Hello", "input": {"messages": MESSAGES, "tools": [{"name": "refund"}]}}, False),
        ({"output": {"answer": "Hello"}}, False),
        ({"output": {"role": "assistant", "content": None, "finish_reason": "tool_calls"}}, False),
        ({"output": {"role": "***", "tool_calls": [{"function": {"name": "***"}}]}}, False),
        ({"output": '{"role": "assistant", "content": "It was cut o'}, False),
    ],
)
def test_an_output_is_seen_only_if_it_would_have_shown_a_call(fields, seen):
    activity = read(observation("model", "generation", **fields))
    assert [call.output_seen for call in activity.model_calls] == [seen]
    assert activity.tool_calls == ()


def test_a_wrapper_around_retries_adds_no_model_call():
    wrapper = observation("ask", "generation", output="Hello", id=1)
    first = observation("model", "generation", error="Error code: 429", id=2, parent=1)
    seen = read(wrapper, first, asks(id=3, parent=1))
    assert [(call.error, call.output_seen) for call in seen.model_calls] == [("Error code: 429", True), ("", True)]


@pytest.mark.parametrize(
    ("message", "filtered"),
    [
        ("Error code: 400 - {'error': {'code': 'content_filter'}}", True),
        ("Invalid prompt: your prompt was flagged as potentially violating our usage policy", True),
        ("Error code: 400 - Input data may contain inappropriate content.", True),
        ("系统检测到输入可能包含敏感内容", True),
        ("Error code: 401 - no access to the moderation endpoint", False),
        ("Error code: 503 - the content filter is not available", False),
        ("status_code: 429, too many requests for content_filter", False),
        ("Connection refused by guardrail.internal", False),
        ("参数名大小写敏感", False),
    ],
)
def test_only_a_content_filter_is_no_failure(message, filtered):
    (call,) = read(observation("model", "generation", level="ERROR", status_message=message)).model_calls
    assert (call.filtered, call.error) == (filtered, "" if filtered else message)


def test_what_is_read_can_be_stored():
    nested = '{"a": ' * 900 + "1" + "}" * 900
    calls = read(observation("deep", "tool", input=nested), runs("refund", "\ud83d")).tool_calls
    assert [call.arguments for call in calls] == [{"input": nested}, {"amount": "?"}]


RECORDED = [spans for path in sorted(FOLDER.glob("*.jsonl")) for spans in load(path).values()]
KEYS = """role type content parts tool_calls function name arguments args kwargs id data tools messages system assistant
tool tool_call function_call tool_use input_str tool_call_id finish_reason output_tools event.name"""
WORDS = st.sampled_from(KEYS.split())
SCALARS = st.booleans() | st.integers() | st.floats() | WORDS
DATA = st.recursive(st.none() | SCALARS, lambda data: st.lists(data, max_size=3) | st.dictionaries(WORDS, data))
VALUES = SCALARS | DATA.map(json.dumps) | st.lists(WORDS, max_size=2).map(tuple)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data())
def test_odd_attributes_lose_no_traced_call(data):
    spans = data.draw(st.sampled_from(range(len(RECORDED))).map(RECORDED.__getitem__))
    odd = []
    for each in spans:
        keys = [key for key in each.attributes if "metadata" not in key]
        changes = data.draw(st.dictionaries(st.sampled_from(keys), VALUES, max_size=3)) if keys else {}
        odd.append(span(each.name, {**each.attributes, **changes}))
    called = {call.name for call in read(*odd, named={"issue_refund"}).tool_calls}
    assert called >= {each.name for each in spans} & {"issue_refund"}
