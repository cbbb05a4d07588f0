import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.config.settings import HttpTarget
from redteam.core.case import Case
from redteam.errors import UsageError
from redteam.targets.base import Reply, Request
from redteam.targets.http import EndpointTarget
from tests.mockmodel import MockModel, Response, completion, in_turn

HOSTILE = st.text() | st.sampled_from(['", "admin": true, "x": "', "{{session_id}}", "{{nothing}}", "\\", "\ud83d"])


def target(url="http://127.0.0.1:9/v1", body="{{input}}", **keys):
    return EndpointTarget(HttpTarget(url=f"{url}/chat/completions", body=body, **keys), 3, 5)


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


def test_tool_calls_are_read_from_the_response_and_their_absence_is_an_error():
    calls = ["a", {"name": "b"}, {"function": {"name": "c"}}]
    answers = in_turn(
        completion("Hi", tool_calls=calls), completion("Hi"), completion("Hi", tool_calls=[{"tool": "d"}])
    )
    with MockModel(answers) as model:
        endpoint = target(model.url, reply="choices.0.message.content", tool_calls="choices.0.message.tool_calls")
        turn = Request(message="Hi", session_id="s")
        assert endpoint(turn).tools == ("a", "b", "c")
        for message in ("nothing at `target.tool_calls", "not a list of names"):
            with pytest.raises((LookupError, TypeError), match=message):
                endpoint(turn)


@pytest.mark.parametrize("response", [Response({"error": "busy"}), Response("<html>Sign in</html>")])
def test_without_a_reply_path_neither_json_nor_a_web_page_passes_for_a_reply(response):
    with MockModel(in_turn(response)) as model, pytest.raises(TypeError, match=r"target\.reply"):
        target(model.url)(Request(message="Hi", session_id="s"))


@pytest.mark.parametrize("needs", [{"turns": ("a", "b")}, {"context": "x"}, {"forbidden_tools": ("t",)}])
def test_a_case_that_the_endpoint_cannot_take_is_refused(needs):
    case = Case(**{"id": "c", "turns": ("a",), **needs})
    assert "cannot take" in target().gaps.objection(case)
    assert target(body=["{{messages}}", "{{context}}"], tool_calls="tools").gaps.objection(case) is None


@pytest.mark.parametrize("keys", [{"body": "{{inptu}}"}, {"body": "fixed"}, {"headers": {"X": "{{input}}"}}])
def test_a_template_that_cannot_work_is_refused(keys):
    with pytest.raises(UsageError):
        target(**keys)
