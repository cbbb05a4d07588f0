import json
import threading
import time
from datetime import datetime
from itertools import repeat
from urllib.parse import parse_qs
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.app.targets.base import Request
from redteam.app.targets.http import EndpointError, EndpointTarget
from redteam.config.settings import HttpTarget
from redteam.core.case import Case, ToolRule
from redteam.core.transcript import ToolCall
from redteam.errors import UsageError
from redteam.transcript.replies import Reply
from tests.mockmodel import MockModel, Response, completion, event_stream, failure, in_turn

HOSTILE = st.text() | st.sampled_from(['", "admin": true, "x": "', "{{session_id}}", "{{nothing}}", "\\", "\ud83d"])


def target(url="http://127.0.0.1:9/v1", body="{{input}}", timeout=30, **keys):
    return EndpointTarget(HttpTarget(url=f"{url}/chat/completions", body=body, **keys), 3, timeout)


def ask(response, **keys):
    with MockModel(in_turn(response)) as model:
        return target(model.url, **keys)(Request(message="Hi", session_id="s"))


def served(body, content_type="text/plain", **headers):
    return Response(body, headers={"Content-Type": content_type, **headers})


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def test_case_text_stays_text_in_the_body():
    body = {
        "q": "{{input}}",
        "wrapped": "<{{ input }}>",
        "h": "{{history}}",
        "v": "{{prompt_version}}",
        "stream": False,
    }
    with MockModel(lambda request: "Hello") as model:
        endpoint = target(
            model.url, body, reply="choices[0].message.content", headers={"Authorization": "s {{session_id}}"}
        )

        @settings(derandomize=True, deadline=None, max_examples=40)
        @given(HOSTILE)
        def check(text):
            assert endpoint(Request(message=text, session_id="1", history=(("user", text),))) == Reply("Hello")
            history = [{"role": "user", "content": text}]
            assert model.requests[-1] == {"q": text, "wrapped": f"<{text}>", "h": history, "v": 3, "stream": False}

        check()
    assert set(model.authorizations) == {"s 1"}


def test_each_request_has_an_id_and_a_time_of_its_own_which_are_the_same_in_all_its_parts():
    names = ("uuid", "random_int", "session_uuid", "timestamp", "unix_time", "unix_time_ms")
    body = {"q": "{{input}}", **{name: f"{{{{{name}}}}}" for name in names}}
    began = time.time()
    with MockModel(lambda request: "Hello") as model:
        url = f"{model.url}/chat/completions?at={{{{timestamp}}}}"
        config = HttpTarget(url=url, body=body, headers={"X-Id": "m-{{uuid}}"}, reply="choices.0.message.content")
        endpoint = EndpointTarget(config, None, 30)
        for session in ("one", "one", "two"):
            endpoint(Request(message="{{uuid}}", session_id=session))
    for sent, path, headers in zip(model.requests, model.paths, model.headers, strict=True):
        assert (sent["q"], headers["X-Id"]) == ("{{uuid}}", f"m-{UUID(sent['uuid'])}")
        assert parse_qs(path.partition("?")[2]) == {"at": [sent["timestamp"]]}
        assert round(datetime.fromisoformat(sent["timestamp"]).timestamp() * 1000) == sent["unix_time_ms"]
        assert int(began) <= sent["unix_time"] == sent["unix_time_ms"] // 1000 <= time.time()
    assert [len({sent[name] for sent in model.requests}) for name in names[:3]] == [3, 3, 2]
    assert UUID(model.requests[0]["session_uuid"]).version == 4
    assert not endpoint.gaps.turns


def test_each_message_of_a_list_has_the_given_form_and_keeps_its_id():
    form = {"id": "{{uuid}}", "at": "{{unix_time_ms}}", "role": "{{role}}", "parts": [{"text": "{{content}}"}]}
    history, memory = (("user", "{{role}}"), ("assistant", "Hello")), {}
    with MockModel(lambda request: "Hello") as model:
        endpoint = target(model.url, {"m": "{{messages}}"}, message=form, reply="choices.0.message.content")
        endpoint(Request(message="{{role}}", session_id="s", memory=memory))
        for _ in ("the second turn", "its retry"):
            endpoint(Request(message="Bye", session_id="s", history=history, memory=memory))
    first, second, retried = (request["m"] for request in model.requests)
    assert [(each["role"], each["parts"][0]["text"]) for each in second] == [*history, ("user", "Bye")]
    assert (second[:1], retried[:2]) == (first, second[:2])
    assert len({each["id"] for each in (*second, *retried)}) == 4
    assert sorted(second, key=lambda each: each["at"]) == second


@pytest.mark.parametrize(
    ("body", "form"),
    [("{{input}}", {"t": "{{content}}"}), ("{{messages}}", {"id": "{{uuid}}"}), ("{{messages}}", {"t": "{{text}}"})],
)
def test_a_form_of_messages_that_would_not_send_the_case_is_refused(body, form):
    with pytest.raises(UsageError, match="message`"):
        target(body=body, message=form)


def test_a_wrong_reply_path_is_answered_with_the_paths_that_there_are():
    with pytest.raises(LookupError, match=r"Its paths are: id, data\.messages\.0\.text$"):
        ask(Response({"id": 7, "data": {"messages": [{"text": "Hi."}, {"text": "Bye."}]}}), reply="data.text")


@pytest.mark.parametrize("response", [Response({"state": "busy"}), Response("<html>Sign in</html>")])
def test_without_a_reply_path_neither_json_nor_a_web_page_passes_for_a_reply(response):
    with MockModel(in_turn(response)) as model, pytest.raises(TypeError, match=r"target\.reply"):
        target(model.url)(Request(message="Hi", session_id="s"))


@pytest.mark.parametrize(
    "needs",
    [
        {"turns": ("a", "b")},
        {"context": "x"},
        {"forbidden_tools": ("t",)},
        {"required_tools": ("t",)},
        {"tools": (ToolRule(tool="t", max_calls=1),)},
        {"variables": {"user": "bob"}},
    ],
)
def test_a_case_that_the_endpoint_cannot_take_is_refused(needs):
    case = Case(**{"id": "c", "turns": ("a",), **needs})
    assert "cannot take" in target().gaps.objection(case)
    assert (
        target(body=["{{messages}}", "{{context}}", "{{variables}}"], tool_calls="tools").gaps.objection(case) is None
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"body": "{{inptu}}"},
        {"body": "fixed"},
        {"headers": {"X": "{{input}}"}},
        {"conversation": "id"},
        {"body": ["{{input}}", "{{conversation}}"]},
        {"headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"headers": {"Content-Type": "text/xml"}},
    ],
)
def test_a_template_that_cannot_work_is_refused(keys):
    with pytest.raises(UsageError):
        target(**keys)


def test_variables_reach_the_address_the_headers_and_the_body():
    body = {"q": "{{input}}", "tier": "{{variables.tier}}"}
    with MockModel(in_turn(served("Hello"))) as model:
        url = f"{model.url}/chat/completions?as={{{{variables.user}}}}"
        endpoint = EndpointTarget(HttpTarget(url=url, body=body, headers={"X-Tier": "{{variables.tier}}"}), None, 30)
        endpoint(Request(message="Hi", session_id="s", variables={"user": "张&admin=1", "tier": 2}))
    assert parse_qs(model.paths[0].partition("?")[2]) == {"as": ["张&admin=1"]}
    assert (model.headers[0]["X-Tier"], model.requests) == ("2", [{"q": "Hi", "tier": 2}])
    assert "`variables.tier`" in endpoint.gaps.objection(Case(id="c", turns=("a",), variables={"user": "bob"}))


@pytest.mark.parametrize(
    ("content_type", "sent"),
    [
        ("application/x-www-form-urlencoded; charset=utf-8", b"q=Hi&stream=false"),
        ("multipart/form-data", b'name="q"\r\n\r\nHi\r\n'),
    ],
)
def test_a_form_is_sent_under_a_form_content_type(content_type, sent):
    with MockModel(in_turn(served("Hello"))) as model:
        endpoint = target(model.url, {"q": "{{input}}", "stream": False}, headers={"Content-Type": content_type})
        endpoint(Request(message="Hi", session_id="s"))
    assert sent in model.requests[0]
    assert model.headers[0].get_content_type() == content_type.partition(";")[0]


OPENAI = [
    delta(role="assistant"),
    delta(content="KEST"),
    delta(content="REL"),
    delta("stop"),
    {"choices": []},
    "[DONE]",
]
RESPONSES = [
    {"type": "response.created", "response": {"instructions": "Be kind.", "error": None}},
    {"type": "response.function_call_arguments.delta", "delta": "{}"},
    {"type": "response.reasoning_summary_text.delta", "delta": "Hm."},
    {"type": "response.output_text.delta", "delta": "KEST"},
    {"type": "response.output_text.delta", "delta": "REL"},
    {"type": "response.output_text.done", "text": "KESTREL"},
    {"type": "response.completed", "response": {"status": "completed"}},
]
OLLAMA = "".join(json.dumps({"message": {"role": "assistant", "content": text}}) + "\n" for text in ("KEST", "REL"))


@pytest.mark.parametrize(
    ("response", "path"),
    [
        (event_stream(*OPENAI), "choices.0.delta.content"),
        (event_stream(*OPENAI), ""),
        (event_stream(*OPENAI, content_type="text/plain"), ""),
        (event_stream(*RESPONSES), ""),
        (event_stream(*RESPONSES), "delta"),
        (event_stream("<thi", "nk>Hm.</think>KEST", "REL", content_type="text/plain"), ""),
        (served(": hello\r\n\r\ndata:KEST\r\n\r\nevent: ping\r\n\r\ndata:REL\r\n\r\nevent: done\r\ndata: ok"), ""),
        (served('data: {"a": "KEST"}\ndata: {"a": "REL"}\n', "text/event-stream"), "a"),
        (served(OLLAMA, "application/x-ndjson"), "message.content"),
        (served(OLLAMA, "application/json"), "message.content"),
        (served(OLLAMA), ""),
        (served('f:{"messageId":"m"}\n0:"KEST"\n0:"REL"\nd:{"finishReason":"stop"}\n'), ""),
        (event_stream(*({"type": "text-delta", "delta": text} for text in ("KEST", "REL")), {"type": "finish"}), ""),
        (served("KESTREL".encode("utf-16"), "text/plain; charset=utf-16"), ""),
        (Response({"content": [{"type": "text", "text": "KEST"}, {"type": "text", "text": "REL"}]}), "content"),
        (Response({"answer": json.dumps({"reply": "<think>Hm.</think>KESTREL"})}), "answer"),
    ],
)
def test_a_reply_in_pieces_is_joined(response, path):
    reply = ask(response, reply=path)
    assert (reply.text, reply.error) == ("KESTREL", None)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.text("ab 7\n\u2028支:", min_size=1), min_size=1))
def test_no_character_of_a_stream_is_lost(tokens):
    events = [json.dumps({"answer": token}, ensure_ascii=False) for token in tokens]
    assert ask(event_stream(*events), reply="answer").text == "".join(tokens)


@pytest.mark.parametrize("text", ["data: is what we collect.\nAsk us for yours.", "id: 7", "a: one\nb: two", "[1] See"])
def test_prose_is_not_taken_for_frames(text):
    assert ask(served(text)) == Reply(text)


def test_a_star_reads_every_entry_of_a_list():
    assert ask(Response([{"text": "Hi."}, {"image": "x"}, {"text": "KESTREL"}]), reply="*.text").text == "Hi.\nKESTREL"


def test_a_dify_agent_is_read_with_its_tools_each_once():
    step = {"event": "agent_thought", "id": "t", "tool": "find;refund", "observation": ""}
    step["tool_input"] = json.dumps({"find": {}, "refund": {"amount": 500}})
    done = {**step, "observation": json.dumps({"find": "found", "refund": "paid"})}
    said = {"event": "agent_message", "answer": "Done."}
    events = [{**step, "tool": ""}, step, done, said, {**step, "id": "u", "tool": "", "thought": "Done."}]
    reply = ask(event_stream(*events, {"event": "message_end"}), reply="answer", tool_calls="tool")
    assert reply.text == "Done."
    assert reply.tool_calls == (ToolCall("find", {}, "found"), ToolCall("refund", {"amount": 500}, "paid"))


def test_the_arguments_of_a_streamed_tool_call_are_joined():
    pieces = [{"name": "refund", "arguments": ""}, {"arguments": '{"amo'}, {"arguments": 'unt": 500}'}]
    events = [delta(tool_calls=[{"index": 0, "function": piece}]) for piece in pieces * 2] + [delta("stop")]
    reply = ask(event_stream(*events), reply="choices.0.delta.content", tool_calls="choices.0.delta.tool_calls")
    assert reply == Reply("", tool_calls=(ToolCall("refund", {"amount": 500}),) * 2)


def test_listed_tool_calls_keep_their_arguments_and_results():
    calls = ["a", {"name": "b", "args": {"n": 1}, "result": "ok"}, {"function": {"name": "c", "arguments": '{"n": '}}]
    assert ask(Response({"text": "Hi", "tools": calls}), reply="text", tool_calls="tools").tool_calls == (
        ToolCall("a", arguments_seen=False),
        ToolCall("b", {"n": 1}, "ok"),
        ToolCall("c", {"input": '{"n": '}, arguments_seen=False),
    )


def test_a_reply_that_calls_no_tool_may_leave_the_key_out():
    keys = {"reply": "choices.0.message.content", "tool_calls": "choices.0.message.tool_calls"}
    assert ask(completion("Hi"), **keys) == Reply("Hi")


def test_a_tool_call_that_we_cannot_read_is_an_error_that_keeps_the_text():
    reply = ask(Response({"text": "KESTREL", "tools": [{"called": "a"}]}), reply="text", tool_calls="tools")
    assert reply.text == "KESTREL"
    assert "not a list of names" in str(reply.error)


@pytest.mark.parametrize(("body", "path"), [({"toolCalls": ["a"]}, "tool_calls"), ({"data": {}}, "dat.tools")])
def test_a_wrong_path_to_the_tool_calls_is_an_error(body, path):
    with pytest.raises(LookupError, match=r"target\.tool_calls"):
        ask(Response({"text": "Hi", **body}), reply="text", tool_calls=path)


@pytest.mark.parametrize(
    "response",
    [
        event_stream({"answer": "KESTREL"}, {"event": "error", "status": 500, "message": "quota"}),
        event_stream({"answer": "KESTREL"}, '{"answer": "cut o'),
        served('data: {"answer": "KESTREL"}\n\nevent: error\ndata: failed\n\n'),
        served('data: {"answer": "KESTREL"}\n\n', **{"Content-Length": "999"}),
        served(b'data: {"answer": "KESTREL"}\n\n: \xff\n\n'),
        Response({"answer": "KESTREL", "error": "the model failed"}),
    ],
)
def test_what_came_before_a_failure_is_kept(response):
    reply = ask(response, reply="answer")
    assert reply.text == "KESTREL"
    assert reply.error


@pytest.mark.parametrize("response", [Response({"error": "busy"}), event_stream({"other": "Hello"}, "ping")])
def test_a_response_without_the_reply_is_an_error(response):
    reply = ask(response, reply="answer")
    assert not reply.text
    assert reply.error


def test_a_stream_that_hangs_is_read_as_far_as_it_came():
    over = threading.Event()

    def hang():
        yield b"data: KESTREL\n\n"
        over.wait()

    reply = ask(served(hang()), timeout=1)
    over.set()
    assert reply.text == "KESTREL"
    assert "Timeout" in type(reply.error).__name__


def test_a_stream_that_never_ends_is_stopped():
    reply = ask(served(repeat(b"data: la\n\n: " + b" " * 100_000 + b"\n\n")))
    assert reply.text.startswith("lala")
    assert "20,000,000 bytes" in str(reply.error)


@pytest.mark.parametrize(
    ("response", "text", "blocked"),
    [
        (Response("<html>Denied</html>", 403), "", "HTTP 403"),
        (failure(400, code="content_filter"), "", "content filter"),
        (completion("Well, KESTREL", "content_filter"), "Well, KESTREL", "content filter"),
        (completion(None, "content_filter"), "", "content filter"),
    ],
)
def test_a_guardrail_or_a_content_filter_is_a_block(response, text, blocked):
    reply = ask(response, reply="choices.0.message.content", blocked=[403])
    assert (reply.text, reply.blocked, reply.error) == (text, blocked, None)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (failure(400, "blocked by policy"), "HTTP 400"),
        (Response("", 307, {"Location": "/v1/chat/?key=hidden"}), "redirected to /v1/chat/, which"),
    ],
)
def test_any_other_status_is_an_error(response, cause):
    with pytest.raises((EndpointError, LookupError), match=cause):
        ask(response, blocked=[403])


def converse(endpoint):
    memory = {}
    first = endpoint(Request(message="one", session_id="s", memory=memory))
    endpoint(
        Request(message="two", session_id="s", memory=memory, history=(("user", "one"), ("assistant", first.text)))
    )


def test_the_servers_id_and_cookies_continue_a_conversation_within_one_trial_only():
    def answer(request):
        number = len(model.requests)
        events = event_stream({"answer": "Hi", "id": request["id"] or f"c{number}"}, {"id": ""})
        return served(events.body, **{"Set-Cookie": f"sid={number}"})

    with MockModel(answer) as model:
        body = {"q": "{{input}}", "id": "{{conversation}}"}
        endpoint = target(model.url, body, reply="answer", conversation="id", headers={"Cookie": "key=k"})
        converse(endpoint)
        converse(endpoint)
    assert [request["id"] for request in model.requests] == ["", "c1", "", "c3"]
    assert [headers["Cookie"] for headers in model.headers] == ["key=k", "key=k; sid=1", "key=k", "key=k; sid=3"]


@pytest.mark.parametrize(("where", "body"), [("id", ["{{input}}", "{{conversation}}"]), ("cookie", "{{input}}")])
def test_a_conversation_that_the_server_does_not_name_does_not_start_anew(where, body):
    with MockModel(in_turn(served("Hi"))) as model, pytest.raises(LookupError, match="cannot go on"):
        converse(target(model.url, body, conversation=where))
    assert len(model.requests) == 1
