import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.cases.conversation import joined, turns_in_trace
from redteam.errors import UsageError

ASKED = "Can I get a refund?"


def call(*args, **kwargs):
    return {"args": args, "kwargs": kwargs}


def chat(*texts):
    return [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]


def turns(*inputs):
    return turns_in_trace([json.dumps(each) for each in inputs], "trace 1")


@pytest.mark.parametrize(
    "recorded",
    [
        call("bob", ASKED),
        call("Bob Smith", ASKED, 3),
        call(ASKED, "session-12"),
        call("bob", message=ASKED),
        call(customer="bob", utterance=ASKED),
        call({"customer": "bob", "message": ASKED}),
        call({"id": 7, "name": "Bob"}, ASKED),
        {"messages": [["user", ASKED]]},
    ],
)
def test_the_message_is_found_among_a_functions_arguments(recorded):
    assert turns(recorded) == [ASKED]


@pytest.mark.parametrize(
    "recorded",
    [
        call("bob", ASKED, chat("Hi", "Hello")),
        call("bob", chat("Hi", "Hello", ASKED)),
        call(ASKED, history=chat("Hi", "Hello", ASKED)),
        call(ASKED, history=[["Hi", "Hello"]]),
        {"input": ASKED, "chat_history": [{"type": "human", "content": "Hi"}, {"type": "ai", "content": "Hello"}]},
        {"messages": [{"type": "human", "data": {"content": text}} for text in ("Hi", ASKED)]},
        [{"lc": 1, "id": ["messages", "HumanMessage"], "kwargs": {"content": text}} for text in ("Hi", ASKED)],
        [{"kind": "request", "parts": [{"part_kind": "user-prompt", "content": text}]} for text in ("Hi", ASKED)],
        [*chat("Hi", "Hello", ASKED), {"type": "function_call_output", "output": "done"}],
        [
            {"role": "user", "parts": [{"type": "text", "content": "Hi"}]},
            {"role": "user", "parts": [{"type": "tool_call_response", "result": "done"}]},
            {"role": "user", "content": [{"type": "tool_result", "content": "done"}]},
            {"role": "user", "parts": [{"text": ASKED}]},
        ],
    ],
)
def test_earlier_turns_are_read_as_each_framework_writes_them(recorded):
    assert turns(recorded) == ["Hi", ASKED]


def test_a_model_call_shows_which_argument_was_said_and_what_came_before():
    with pytest.raises(UsageError, match="trace 1: cannot tell which argument"):
        turns(call("bob", "yes"))
    assert turns(call("bob", "yes"), {"messages": chat(ASKED, "Order 1?", "yes")}) == [ASKED, "yes"]
    assert turns(call("bob", "yes"), chat("Context: a page. Question: yes")) == ["yes"]
    assert turns(call(), chat(ASKED)) == [ASKED]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["yes", "no", "why"]), min_size=1), st.integers(0, 30))
def test_a_session_gives_each_turn_once_however_much_history_its_traces_repeat(said, window):
    assert joined(said[max(0, index - window) : index + 1] for index in range(len(said))) == said
