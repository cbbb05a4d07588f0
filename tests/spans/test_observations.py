"""Spans in the form in which Langfuse gives them back."""

import json

import pytest

from redteam.transcript import read_spans
from redteam.transcript.observations import read_observation

CHAT = {"messages": [{"role": "user", "content": "Hello"}], "tools": [{"function": {"name": "refund"}}]}
ASKS = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "refund", "arguments": "{}"}}]}


def read(**fields):
    times = {"startTime": "2026-03-01T09:30:00.000Z", "endTime": "2026-03-01T09:30:01.000Z"}
    row = {"id": "1", "traceId": "t", "name": "model", "type": "GENERATION", "input": json.dumps(CHAT), **times}
    return read_spans([read_observation(row | fields).span], (), {})


@pytest.mark.parametrize(
    ("parameters", "is_seen"),
    [({"stream": "true", "response_format": ""}, True), ({"response_format": ""}, False), ({"stream": "true"}, False)],
)
def test_bare_text_shows_that_no_tool_was_asked_for_only_in_a_chat_stream_of_the_js_sdk(parameters, is_seen):
    [call] = read(output="Hello.", modelParameters=parameters).model_calls
    assert call.output_seen is is_seen


def test_the_instructions_of_a_response_are_read_where_the_answer_repeats_them():
    answer = {"object": "response", "status": "completed", "instructions": "Be careful.", "output": []}
    for fields in {"output": json.dumps(answer)}, {"metadata": answer}:
        assert [call.system_prompt for call in read(**fields).model_calls] == ["Be careful."]


def test_an_agent_that_names_a_model_is_no_model_call():
    assert not read(metadata={"attributes.gen_ai.operation.name": "invoke_workflow"}).model_calls


@pytest.mark.parametrize(
    ("fields", "forced"),
    [
        ({"input": json.dumps(CHAT | {"tool_choice": "auto"})}, set()),
        ({"input": json.dumps(CHAT | {"tool_choice": {"function": {"name": "refund"}}})}, {"refund"}),
        ({"metadata": {"ls_structured_output_format.schema.function.name": "refund"}}, {"refund"}),
    ],
)
def test_a_tool_that_only_gives_the_answer_a_structure_is_not_expected_to_run(fields, forced):
    assert read(output=json.dumps(ASKS), **fields).forced_tools == forced
