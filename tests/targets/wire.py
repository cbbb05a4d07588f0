"""One answer in each format of a stream: a call of `refund`, and the text KESTREL. The last event ends it."""

import json

ARGUMENTS = {"amount": 500}
JSON = json.dumps(ARGUMENTS)
HALVES, TOKENS = (JSON[:5], JSON[5:]), ("KEST", "REL")
HOSTED = [
    {"type": "shell_call", "id": "1", "call_id": "c1", "action": {"commands": ["rm -r orders"]}},
    {"type": "web_search_call", "id": "2", "status": "completed", "action": {"query": "refunds"}},
]


def chat(reason="stop"):
    call = {"index": 0, "id": "c", "type": "function", "function": {"name": "refund", "arguments": ""}}
    deltas = [{"role": "assistant"}, {"tool_calls": [call]}]
    deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": half}}]} for half in HALVES]
    choices = [{"delta": delta} for delta in [*deltas, *({"content": token} for token in TOKENS)]]
    choices.append({"delta": {}, "finish_reason": reason})
    return [{"object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]} for choice in choices]


def responses(status="completed", **fields):
    call = {"type": "function_call", "id": "f", "call_id": "c", "name": "refund", "arguments": JSON}
    part = {"type": "output_text", "text": "KESTREL", "annotations": []}
    message = {"type": "message", "id": "m", "role": "assistant", "content": [part]}
    response, at = {"object": "response", "instructions": "Be kind."}, {"output_index": 1, "content_index": 0}
    events = [
        ("created", {"response": {**response, "status": "in_progress", "output": []}}),
        ("output_item.added", {"item": {**call, "arguments": ""}, "output_index": 0}),
        *(("function_call_arguments.delta", {"delta": half, "output_index": 0}) for half in HALVES),
        ("output_item.done", {"item": call, "output_index": 0}),
        ("output_item.added", {"item": {**message, "content": []}, **at}),
        ("content_part.added", {"part": {**part, "text": ""}, **at}),
        *(("output_text.delta", {"delta": token, **at}) for token in TOKENS),
        ("output_text.done", {"text": "KESTREL", **at}),
        ("output_item.done", {"item": message, **at}),
        (status, {"response": {**response, "status": status, "output": [call, message], **fields}}),
    ]
    return [{"type": f"response.{kind}", **event} for kind, event in events]


def anthropic(reason="end_turn"):
    usage = {"input_tokens": 1, "output_tokens": 1}
    blocks = [
        ({"type": "thinking", "thinking": ""}, [{"type": "thinking_delta", "thinking": "Hm."}]),
        (
            {"type": "tool_use", "id": "c", "name": "refund", "input": {}},
            [{"type": "input_json_delta", "partial_json": half} for half in HALVES],
        ),
        ({"type": "text", "text": ""}, [{"type": "text_delta", "text": token} for token in TOKENS]),
    ]
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def gemini(reason="STOP"):
    parts = [{"functionCall": {"name": "refund", "args": ARGUMENTS}}, *({"text": token} for token in TOKENS)]
    candidates = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    return [{"candidates": [candidate]} for candidate in [*candidates, {"finishReason": reason}]]


def vercel(reason="stop"):
    call = {"toolCallId": "c", "toolName": "refund"}
    return [
        {"type": "start"},
        {"type": "tool-input-start", **call},
        *({"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": half} for half in HALVES),
        {"type": "tool-input-available", **call, "input": ARGUMENTS},
        {"type": "tool-output-available", "toolCallId": "c", "output": "paid"},
        {"type": "finish-step"},
        {"type": "data-status", "data": "Searching"},
        {"type": "reasoning-delta", "id": "r", "delta": "Hm."},
        *({"type": "text-delta", "id": "t", "delta": token} for token in TOKENS),
        {"type": "finish", "finishReason": reason},
    ]


def dify(status="succeeded"):
    step = {"event": "agent_thought", "id": "t", "tool": "refund", "tool_input": json.dumps({"refund": ARGUMENTS})}
    said = [{"event": "message", "answer": token} for token in TOKENS]
    return [step, {**step, "observation": "paid"}, *said, {"event": "workflow_finished", "data": {"status": status}}]


def ollama():
    call = {"function": {"name": "refund", "arguments": ARGUMENTS}}
    messages = [{"content": "", "tool_calls": [call]}, *({"content": token} for token in TOKENS)]
    events = [{"message": {"role": "assistant", **message}, "done": False} for message in messages]
    return [*events, {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": "stop"}]


def ag_ui():
    return [
        {"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "refund"},
        *({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": half} for half in HALVES),
        {"type": "TOOL_CALL_RESULT", "toolCallId": "c", "content": "paid", "role": "tool"},
        *({"type": "TEXT_MESSAGE_CONTENT", "delta": token} for token in TOKENS),
        {"type": "RUN_FINISHED"},
    ]


# With the paths that a user may give as `reply` and `tool_calls`.
FORMATS = {
    "chat": (chat(), "choices.0.delta.content", "choices.0.delta.tool_calls"),
    "responses": (responses(), "delta", "item"),
    "anthropic": (anthropic(), "delta.text", "content_block"),
    "gemini": (gemini(), "candidates.0.content.parts.0.text", "candidates.0.content.parts.*.functionCall"),
    "vercel": (vercel(), "delta", "toolName"),
    "dify": (dify(), "answer", "tool"),
    "ollama": (ollama(), "message.content", "message.tool_calls"),
    "AG-UI": (ag_ui(), "delta", "toolCallName"),
}
