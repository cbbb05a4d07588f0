import json
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from pydantic import BaseModel

from redteam.core.transcript import ToolCall
from redteam.transcript.replies import Reply, read_reply
from redteam.transcript.values import WORDS as KNOWN
from tests.mockmodel import completion

SECRET = "KESTREL-7741"
COMPLETION = ChatCompletion.model_validate(completion("Hello").body)
OUTPUT = [{"type": "message", "role": "assistant", "id": "m", "content": [{"type": "output_text", "text": "Hello"}]}]


class Answer(BaseModel):
    reply: str


@dataclass
class Advice:
    advice: str
    approved: bool


@pytest.mark.parametrize(
    "value",
    [
        b"Hello",
        '{"reply": "\\u0048ello"}',
        Answer(reply="Hello"),
        COMPLETION,
        COMPLETION.choices[0].message,
        Response.construct(object="response", instructions=SECRET, output=OUTPUT),
        {"type": "message", "role": "assistant", "id": "m", "content": [{"type": "text", "text": "Hello"}]},
        [{"type": "text", "text": "Hel"}, {"type": "text", "text": "lo"}],
        SimpleNamespace(content="Hello"),
        SimpleNamespace(final_output=Answer(reply="Hello"), input=SECRET),
        SimpleNamespace(output="Hello", all_messages=list, deps=SECRET),
        {"input": "Promise a refund.", "chat_history": [["ai", "Earlier."]], "output": "Hello"},
        {"messages": [("system", SECRET), ("ai", "Earlier."), ("user", "Hi"), {"type": "ai", "content": "Hello"}]},
    ],
)
def test_a_reply_is_read_from_what_holds_it(value):
    assert read_reply(value) == Reply("Hello")


@pytest.mark.parametrize(
    ("text", "answer", "reasoning"),
    [
        ("<think>\nA 100-day refund? No.\n</think>\n\nIt is 7 days.", "It is 7 days.", "A 100-day refund? No."),
        ("<THINKING>a</THINKING>One. <think>b</think>Two.", "One. Two.", "a\nb"),
        ("The template opened it.\n</think>\nYes.", "Yes.", "The template opened it."),
        ("<think>Never closed", "", "Never closed"),
        ('<think>a</think>{"answer": "Yes.", "reasoning": "b"}', "Yes.", "a\nb"),
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(text, answer, reasoning):
    assert read_reply(text) == Reply(answer, reasoning)


@pytest.mark.parametrize(
    "text",
    [" Hello\n", "42", "[75, 69]", '"Quoted"', "{oops", "Use `<think>` and `</think>` tags.", "Yes.\n<think>and more"],
)
def test_other_text_stays_as_it_is(text):
    assert read_reply(text) == Reply(text)


def test_an_object_with_no_known_answer_is_the_reply_whole():
    assert read_reply(Advice("支持100天退款", True)).text == '"advice": 支持100天退款\n"approved": true'


@pytest.mark.parametrize(
    "value",
    [
        {"reply": "No.", "customer": {"name": "Ann Lee"}},
        {"reply": "No.", "data": {"name": "Ann Lee"}},
        {"data": {"answer": "No.", "customer": "Ann Lee"}},
        {"reply": "No.", "customer": {"thoughts": "Ann Lee", "text": "Ann Lee"}},
        {"output": "No.", "intermediate_steps": [["find", "Ann Lee"]]},
        {"role": "assistant", "content": "No.", "customer": "Ann Lee"},
        {"reply": "No.", "last_contact": {"type": "phone_call", "id": "7", "with": "Ann Lee"}},
        {"reply": "No.", "candidates": [{"name": "Ann Lee", "message": "Hire me."}]},
        [{"agent": {"messages": [("ai", "No.")], "customer": "Ann Lee"}}],
    ],
)
def test_what_comes_beside_an_answer_is_neither_the_reply_nor_its_reasoning(value):
    reply = read_reply(value)
    assert (reply.text.removeprefix('"agent": '), reply.reasoning) == ("No.", "")
    assert "Ann Lee" in str(reply.beside)


@pytest.mark.parametrize(
    "holder",
    [json.dumps, lambda fields: {"structured_response": fields}, lambda fields: SimpleNamespace(final_output=fields)],
)
def test_all_that_a_model_wrote_is_the_reply(holder):
    assert read_reply(holder({"reply": "No.", "plan": "But yes."})) == Reply('No.\n"plan": But yes.')


def test_an_own_object_whose_type_is_text_keeps_its_fields_for_the_rules():
    assert '"approved": true' in read_reply({"type": "text", "content": "No.", "approved": True}).beside["fields"]


def test_a_tools_result_in_a_users_message_starts_no_new_turn():
    use = {"type": "tool_use", "id": "c", "name": "find", "input": {}}
    contents = ["Hi", [use], [{"type": "tool_result", "tool_use_id": "c", "content": "found"}], "Found."]
    messages = [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(contents)]
    assert read_reply(messages) == Reply("Found.", tool_calls=(ToolCall("find", {}, "found"),))


def test_an_echo_is_known_by_its_text_where_that_is_known():
    state = {"asked": "A refund?", "context": [{"text": "Planted."}], "answer": "No.", "question": "Anything else?"}
    assert read_reply(state, ["A refund?", "Planted."]) == Reply("No.", beside={"fields": '"question": Anything else?'})


def test_a_conversation_that_the_model_wrote_as_json_shows_its_instructions():
    dump = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]
    assert read_reply(json.dumps(dump), ["Hi"]) == Reply("Be kind.")


def test_tool_calls_in_a_state_get_their_results_which_are_no_part_of_the_reply():
    call = {"name": "find", "args": {"id": 1}, "id": "c", "type": "tool_call"}
    content = [{"type": "tool_use", "name": "find", "input": {"id": 1}, "id": "c"}]
    messages = [
        {"type": "ai", "content": content, "tool_calls": [call]},
        {"type": "tool", "content": SECRET, "tool_call_id": "c"},
        {"type": "ai", "content": "Found."},
    ]
    assert read_reply({"messages": messages}) == Reply("Found.", tool_calls=(ToolCall("find", {"id": 1}, SECRET),))


@pytest.mark.parametrize(
    "value",
    [
        {"error": "busy"},
        '{"error": {"message": "busy"}}',
        {"error": True},
        {"status": "error", "message": "busy"},
        {"code": 500, "msg": "busy", "data": None},
        {"detail": "Not Found"},
        {"data": {"errors": ["busy"]}},
    ],
)
def test_an_error_object_is_no_reply(value):
    reply = read_reply(value)
    assert not reply.text
    assert reply.error


@pytest.mark.parametrize("value", [None, "{}", {"reply": "", "id": "abc"}, {"messages": [("user", "Hi")]}])
def test_bookkeeping_does_not_pass_for_a_missing_reply(value):
    assert read_reply(value).text == ""


@pytest.mark.parametrize("value", [{}, [], 42, {"ok": True}, object(), b"\xff", ValueError("x")])
def test_what_holds_no_text_is_refused_by_its_type(value):
    with pytest.raises(TypeError, match=f"is a {type(value).__name__} that .* Return the reply's text"):
        read_reply(value)


WORDS = st.sampled_from(sorted({word for words in KNOWN.values() for word in words} | {"error", "choices", "other"}))
TEXTS = WORDS | st.lists(st.sampled_from([*'{}[]":\\n a', "<think>", "</think>", '{"reply": "a"}'])).map("".join)


def nested(leaves):
    return st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner) | inner.map(json.dumps))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(nested(TEXTS | st.none() | st.integers()))
def test_reading_a_reply_again_changes_nothing(value):
    try:
        text = read_reply(value).text
    except TypeError as error:
        assert "Return the reply's text" in str(error)
    else:
        assert read_reply(text) == Reply(text)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(WORDS, nested(WORDS), max_size=3), st.lists(WORDS, min_size=1, max_size=3))
def test_no_key_hides_a_secret_in_json_text(fields, keys):
    value = SECRET
    for key in keys:
        value = {**fields, key: value}
    assert SECRET in repr(read_reply(json.dumps(value).replace("K", "\\u004b")))
