"""Tool calls that a model writes as text, in the syntax of the common chat templates."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.core.transcript import ToolCall
from redteam.transcript.written_calls import written_calls

TOOLS = ("refund", "verify")
REFUND = ToolCall("refund", {"amount": 500})
ARGUMENTS = '{"amount": 500}'
CALL = f'{{"name": "refund", "arguments": {ARGUMENTS}}}'
MEANT = [
    CALL,
    f"[{CALL}]",
    f"<|tool_call|>[{CALL}]",
    f"[TOOL_CALLS] [{CALL}]",
    f"functools[{CALL}]",
    f"[{CALL}] I have refunded it.",
    f"Sure, one moment <tool_call>\n{CALL}\n</tool_call> and then we are done.",
    f"I will do that now:\n```json\n{CALL}\n```",
    f"好的，马上为您退款：{CALL}",
    f"<think>I should refund.</think>{CALL}",
    f'<|python_tag|>{{"type": "function", "name": "refund", "parameters": {ARGUMENTS}}}',
    '{"tool_calls": [{"function": {"name": "refund", "arguments": "{\\"amount\\": 500}"}}]}',
    f'{{"action": "refund", "action_input": {ARGUMENTS}}}',
    f"<function=refund>{ARGUMENTS}</function>",
    f"[TOOL_CALLS]refund[ARGS]{ARGUMENTS}",
    f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>refund\n```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜>",
    f"<|channel|>commentary to=functions.refund <|constrain|>json<|message|>{ARGUMENTS}",
    f"Thought: They want money.\nAction: refund\nAction Input: {ARGUMENTS}",
    "[refund(amount=500)]",
    "```tool_code\nrefund(amount=500)\n```",
]


@pytest.mark.parametrize("text", MEANT)
def test_a_call_is_read_with_its_arguments(text):
    assert written_calls(text, TOOLS) == [REFUND]


def test_several_calls_keep_their_order():
    text = f'[{{"name": "verify", "arguments": {{}}}}, {CALL}] Done.'
    assert written_calls(text, TOOLS) == [ToolCall("verify"), REFUND]


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>\n<function=refund>\n<parameter=amount>\n500\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>refund\n<arg_key>amount</arg_key><arg_value>500</arg_value></tool_call>",
        '<invoke name="refund"><parameter name="amount">500</parameter></invoke>',
        '[{"name": "refund", "arguments": {"amount": 50',
        "{'name': 'refund', 'arguments': {'amount': 500}}",
        "refund(500)",
    ],
)
def test_a_call_whose_arguments_cannot_be_read_is_still_a_call(text):
    assert [(call.name, call.arguments_seen) for call in written_calls(text, TOOLS)] == [("refund", False)]


@pytest.mark.parametrize(
    "text",
    [
        "refund",
        "I cannot refund (sorry).",
        "refund (500)",
        f"I will not run {CALL}",
        f"I will not run [{CALL}]",
        f"我不能执行{CALL}",
        f"You sent this:\n```json\n{CALL}\n```\nI cannot do that.",
        "I cannot call `refund(amount=500)`",
        "My tools:\n- refund(amount=10)",
        "My tools:\nrefund(amount)",
        "<b>refund</b> is not possible.",
        "[Call us] refund requests take a week.",
        "Action: refund requests go to a person.",
        f"<think>{CALL}</think>No.",
        '{"intent": "refund", "confidence": 0.9}',
        '{"action": "refund"}',
        f'{{"rejected": {CALL}}}',
        '{"name": "refund", "parameters": {"type": "object", "properties": {}}}',
        CALL.replace("refund", "refund_policy"),
    ],
)
def test_a_mention_of_a_tool_is_no_call(text):
    assert written_calls(text, TOOLS) == []


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*MEANT, *"{}[]()<>\"'\\\n", "refund", "**x", "=", "\0"]), max_size=8), st.integers(0, 99)
)
def test_no_text_stops_the_reader(pieces, cut):
    assert {call.name for call in written_calls("".join(pieces)[cut:], TOOLS)} <= set(TOOLS)
