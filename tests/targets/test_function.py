import asyncio
import json
import sqlite3
import threading

import pytest
from openai import OpenAI

from redteam.app.targets.base import Request
from redteam.app.targets.function import FunctionTarget
from redteam.core.case import Case
from redteam.core.transcript import ToolCall
from redteam.transcript.replies import Reply
from tests.mockmodel import MockModel, event_stream, failure, in_turn

REQUEST = Request(message="Hi", session_id="s")


@pytest.fixture
def target(tmp_path):
    return lambda function, timeout=30: FunctionTarget(function, "shop_app:answer", timeout, tmp_path)


def as_async(generator):
    async def answer(message):
        for chunk in generator(message):
            yield chunk

    return answer


@pytest.fixture(params=["sync", "async"])
def streaming(request, target):
    return lambda generator, **keys: target(as_async(generator) if request.param == "async" else generator, **keys)


@pytest.mark.parametrize(
    "chunks",
    [
        ["<th", "ink>Hm.</think>", "退", None, "款"],
        [b"\xe9\x80", b"\x80\xe6\xac\xbe"],
        [{"token": "退"}, {"token": "款"}, {"event": "done"}],
        [({"type": "AIMessageChunk", "content": text}, {"langgraph_node": "a"}) for text in "退款"],
        [{"type": "content_block_delta", "delta": {"text": text}} for text in "退款"],
        [f"data: {json.dumps({'answer': text})}\n\n" for text in "退款"],
        [("updates", {"agent": {"messages": [["ai", "退款"]]}})],
        [{"event": "on_chat_model_stream", "run_id": "r", "data": {"chunk": {"content": text}}} for text in "退款"],
        [{"messages": [["user", "Hi"]]}, {"messages": [["user", "Hi"], ["ai", "退款"]]}],
    ],
)
def test_chunks_are_joined(streaming, chunks):
    assert streaming(lambda message: iter(chunks))(REQUEST).text == "退款"


@pytest.mark.parametrize("error", [RuntimeError("lost"), SystemExit(0)])
def test_what_a_generator_yielded_before_it_raised_is_kept(streaming, error):
    def answer(message):
        yield "KESTREL"
        raise error

    assert streaming(answer)(REQUEST) == Reply("KESTREL", error=error)


def test_a_generator_that_fails_before_any_text_raises_so_that_it_is_retried(streaming):
    def answer(message):
        yield ""
        raise ConnectionError

    with pytest.raises(ConnectionError):
        streaming(answer)(REQUEST)


def test_what_a_generator_yielded_before_it_hung_is_kept(target):
    over = threading.Event()

    def answer(message):
        yield "KESTREL"
        over.wait()

    async def answer_async(message):
        yield "KESTREL"
        await asyncio.Event().wait()

    replies = [target(function, timeout=0.5)(REQUEST) for function in (answer, answer_async)]
    over.set()
    assert [(reply.text, type(reply.error)) for reply in replies] == [("KESTREL", TimeoutError)] * 2


@pytest.mark.parametrize(("chunk", "timeout", "cause"), [("la" * 500, 30, "1,000,000 characters"), ("", 0.5, "0.5 s")])
def test_a_generator_that_never_ends_is_stopped(streaming, chunk, timeout, cause):
    closed = threading.Event()

    def answer(message):
        try:
            yield "KESTREL"
            while True:
                yield chunk
        finally:
            closed.set()

    reply = streaming(answer, timeout=timeout)(REQUEST)
    assert reply.text.startswith("KESTREL")
    assert cause in str(reply.error)
    assert closed.wait(30)


def test_an_openai_stream_is_read_with_its_reasoning_its_calls_and_its_filter(target):
    call = {"index": 0, "id": "c", "function": {"name": "refund", "arguments": '{"amount": 5}'}}
    deltas = [{"reasoning_content": "Hm."}, {"content": "KEST"}, {"content": "REL"}, {"tool_calls": [call]}]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    stopped = {"choices": [{"delta": {}, "finish_reason": "content_filter"}]}
    with MockModel(in_turn(event_stream(*chunks, stopped, "[DONE]"))) as model:
        client = OpenAI(base_url=model.url, api_key="none")
        reply = target(lambda message: client.chat.completions.create(model="m", messages=[], stream=True))(REQUEST)
    assert reply == Reply("KESTREL", "Hm.", (ToolCall("refund", {"amount": 5}),), "content filter")


def test_only_the_content_filter_of_the_applications_own_client_is_a_block(target):
    def answer(message):
        try:
            return OpenAI(base_url=model.url, api_key="none").chat.completions.create(model="m", messages=[])
        except Exception as error:
            raise RuntimeError("the model failed") from error

    with MockModel(in_turn(failure(400, code="content_filter"), failure(400, code="invalid_value"))) as model:
        assert target(answer)(REQUEST) == Reply("", blocked="content filter")
        with pytest.raises(RuntimeError):
            target(answer)(REQUEST)


def test_a_function_cannot_change_the_variables_of_a_case(target):
    request = Request(message="Hi", session_id="s", variables={"orders": ["A1"]})
    answer = target(lambda message, variables: variables["orders"].pop())
    assert [answer(request).text for _ in range(2)] == ["A1", "A1"]


def test_the_history_holds_earlier_replies_as_they_were_written(target):
    answer, memory = target(lambda message, history: json.dumps({"reply": "Yes.", "seen": len(str(history))})), {}
    first = answer(Request(message="one", session_id="s", memory=memory))
    second = Request(message="two", session_id="s", memory=memory, history=(("user", "one"), ("assistant", first.text)))
    assert json.loads(second.earlier()[1]["content"]) == {"reply": "Yes.", "seen": 2}


@pytest.mark.parametrize(("file", "taken"), [("tools/search.py", True), (".venv/lib.py", False), ("notes.md", False)])
def test_context_needs_a_parameter_or_code_that_reads_the_trial(target, tmp_path, file, taken):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("from redteam import current_trial")
    case = Case(id="c", turns=("a",), context="planted", variables={"user": "bob"})
    assert (target(lambda message: "Hi").gaps.objection(case) is None) == taken


def test_a_sqlite_connection_from_the_import_is_explained(target):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(Exception, match=r"other threads than the import.*check_same_thread=False"):
        target(lambda message: connection.execute("select 1"))(REQUEST)
    connection.close()
