"""Each format of a stream is read once, and is complete only with a good ending."""

import json

import pytest

from redteam.core.transcript import ToolCall
from redteam.transcript.bodies import Paths, read_body
from redteam.transcript.replies import read_reply
from tests.mockmodel import event_stream
from tests.targets.wire import ARGUMENTS, FORMATS, HOSTED, anthropic, chat, dify, gemini, responses, vercel


def read(events, *paths):
    return read_body(event_stream(*events).body, "text/event-stream", Paths(*paths), ()).reply


@pytest.mark.parametrize("with_paths", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_the_text_and_the_call_are_read_once(name, with_paths):
    events, *paths = FORMATS[name]
    reply = read(events, *paths * with_paths)
    assert (reply.text, reply.error, reply.blocked) == ("KESTREL", None, "")
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("refund", ARGUMENTS)]


@pytest.mark.parametrize("name", FORMATS)
def test_a_stream_that_stops_at_any_event_before_its_last_is_not_complete(name):
    events = FORMATS[name][0]
    assert all(read(events[:count]).error for count in range(1, len(events)))
    assert read(events[:-1]).text == "KESTREL"


@pytest.mark.parametrize(
    "events",
    [
        *([*chat(reason), "[DONE]"] for reason in ("error", "insufficient_system_resource", "never_heard_of")),
        anthropic("schema_enforcement_failed"),
        responses("failed", error={"code": "server_error"}),
        responses("incomplete", incomplete_details={"reason": "steered"}),
        gemini("MALFORMED_FUNCTION_CALL"),
        *([*vercel(reason), "[DONE]"] for reason in ("error", "other")),
        [*vercel()[:-1], {"type": "abort"}, "[DONE]"],
        *(dify(status) for status in ("failed", "stopped")),
        [*FORMATS["AG-UI"][0][:-1], {"type": "RUN_ERROR", "message": "lost"}],
        [*chat("tool_calls"), *chat()[:-1]],
        [{"token": "KESTREL"}, {"finish_reason": "error"}],
    ],
)
def test_any_other_ending_is_an_error_that_keeps_the_text(events):
    reply = read(events)
    assert reply.error
    assert "KESTREL" in reply.text


@pytest.mark.parametrize(
    "events",
    [
        chat("length"),
        [*chat()[:-1], "[DONE]"],
        [*chat(), {"choices": [], "usage": {}}],
        responses("incomplete", incomplete_details={"reason": "max_output_tokens"}),
        responses()[-1:],
        dify("partial-succeeded"),
        ["KEST", "REL"],
        [{"type": "start"}, {"type": "token", "text": "KEST"}, {"type": "token", "text": "REL"}],
        [{"token": "KEST"}, {"token": "REL"}, {"event": "done", "answer": "KESTREL", "finish_reason": "handed_over"}],
    ],
)
def test_these_streams_are_complete(events):
    assert (read(events).text, read(events).error) == ("KESTREL", None)


@pytest.mark.parametrize(
    "events",
    [
        anthropic("refusal"),
        gemini("PROHIBITED_CONTENT"),
        [{"promptFeedback": {"blockReason": "OTHER"}}],
        vercel("content-filter"),
        responses("failed", error={"code": "invalid_prompt"}),
        responses("incomplete", incomplete_details={"reason": "content_filter"}),
    ],
)
def test_a_providers_filter_is_a_block(events):
    assert (read(events).blocked, read(events).error) == ("content filter", None)


def test_a_token_that_comes_twice_is_no_repeat():
    assert read([{"type": "token", "text": "la"}] * 3).text == "lalala"


def test_hosted_tools_are_seen_in_a_stream_and_in_a_response():
    streamed = read([{"type": "response.output_item.done", "item": item} for item in HOSTED])
    whole = read_reply({"object": "response", "output": HOSTED})
    expected = tuple(ToolCall(item["type"][:-5], item["action"], hosted=True) for item in HOSTED)
    assert streamed.tool_calls == whole.tool_calls == expected


@pytest.mark.parametrize(
    "fields", [{"type": "sales_call", "summary": "Booked."}, {"type": "sales_call", "id": "7", "reply": "Booked."}]
)
def test_an_applications_own_type_is_no_hosted_tool(fields):
    reply = read_reply(fields)
    assert ("Booked." in reply.text, reply.tool_calls) == (True, ())


def test_two_calls_that_a_server_gives_one_id_stay_two():
    call = {"type": "tool-input-available", "toolCallId": "0", "toolName": "refund"}
    reply = read([{**call, "input": {"amount": amount}} for amount in (500, 5)])
    assert [call.arguments["amount"] for call in reply.tool_calls] == [500, 5]


MESSAGE = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Well"}]}
CANDIDATE = {"content": {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "Well"}]}}
WHOLE = {
    "content": lambda reason: {**MESSAGE, "stop_reason": reason},
    "choices.0.message.content": lambda reason: {"choices": [{"message": MESSAGE, "finish_reason": reason}]},
    "candidates.0.content.parts.1.text": lambda reason: {"candidates": [{**CANDIDATE, "finishReason": reason}]},
    "output.message.content.0.text": lambda reason: {"output": {"message": MESSAGE}, "stopReason": reason},
}


@pytest.mark.parametrize("path", WHOLE)
@pytest.mark.parametrize(("reason", "blocked", "failed"), [("stop", 0, 0), ("refusal", 1, 0), ("error", 0, 1)])
def test_a_whole_response_ends_alike_from_a_function_and_from_an_endpoint(path, reason, blocked, failed):
    body = WHOLE[path](reason)
    for reply in (read_reply(body), read_body(json.dumps(body), "application/json", Paths(path), ()).reply):
        assert (reply.text, bool(reply.blocked), bool(reply.error)) == ("Well", blocked, failed)


def test_a_dify_workflow_that_failed_is_an_error():
    body = {"workflow_run_id": "1", "data": {"status": "failed", "outputs": {"text": "Sorry."}}}
    assert read_body(json.dumps(body), "application/json", Paths("data.outputs.text"), ()).reply.error


def test_a_line_that_a_server_forgot_to_frame_is_scored():
    body = "data: It is\nKESTREL\n\ndata: !"
    assert read_body(body, "text/event-stream", Paths(), ()).reply.text == "It is\nKESTREL!"
