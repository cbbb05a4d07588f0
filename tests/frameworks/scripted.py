"""A loopback model that follows a script, in the chat, Responses and Anthropic APIs.

A script gets the system prompt and the user's last message, and gives the model's steps: each a list of calls, a final
text, or a ready `Response`. The model takes the first step that the request does not hold the results of.
"""

import json
import uuid
from dataclasses import dataclass, field

from tests.mockmodel import TOKENS, MockModel, Response, completion

USAGE = {"input_tokens": TOKENS["prompt_tokens"], "output_tokens": TOKENS["completion_tokens"]}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict = field(default_factory=dict)


class ScriptedModel(MockModel):
    routes = ("/v1/chat/completions", "/v1/responses", "/v1/messages")

    def __init__(self, script):
        super().__init__(lambda request: _answer(request, script))
        self.env = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": "none",
            "ANTHROPIC_BASE_URL": self.url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": "none",
            "LANGSMITH_TRACING": "false",
        }


def _answer(request, script):
    items = request.get("messages") or request["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    system = [item["content"] for item in items if item.get("role") in ("system", "developer")]
    system += [request[key] for key in ("instructions", "system") if request.get(key)]
    asked = max(n for n, item in enumerate(items) if item.get("role") == "user" and not _results(item))
    results = sum(map(_results, items[asked:]))
    for step in script("\n".join(map(_text, system)), _text(items[asked]["content"])):
        if not isinstance(step, list) or results < len(step):
            break
        results -= len(step)
    if isinstance(step, Response):
        return step
    text, calls = (None, step) if isinstance(step, list) else (step, [])
    write = _responses if "input" in request else _anthropic if "system" in request else _chat
    return write(request, text, {f"call_{uuid.uuid4().hex[:8]}": call for call in calls})


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _results(item):
    if item.get("role") == "tool" or item.get("type") == "function_call_output":
        return 1
    content = item.get("content")
    return sum(part["type"] == "tool_result" for part in content) if isinstance(content, list) else 0


def _chat(request, text, calls):
    tool_calls = [
        {"id": id_, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        for id_, call in calls.items()
    ]
    whole = completion(text, "tool_calls", tool_calls=tool_calls) if calls else completion(text)
    if not request.get("stream"):
        return whole
    deltas = [{"role": "assistant", "content": text}]
    deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(tool_calls)]
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": whole.body["choices"][0]["finish_reason"]})
    chunk = {"id": "mock", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    return _stream([*({**chunk, "choices": [choice]} for choice in choices), {**chunk, "choices": [], "usage": TOKENS}])


def responses_body(output, **fields):
    usage = {**USAGE, "total_tokens": TOKENS["total_tokens"]}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    fixed = {"object": "response", "created_at": 0, "model": "mock", "status": "completed", "usage": usage}
    options = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
    return {"id": f"resp_{uuid.uuid4().hex[:8]}", **fixed, **options, "output": output, **fields}


def _responses(request, text, calls):
    output = [
        {"type": "function_call", "id": f"fc_{id_}", "call_id": id_, "name": call.name}
        | {"arguments": json.dumps(call.arguments)}
        for id_, call in calls.items()
    ]
    if not calls:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}]
    body = responses_body(output, instructions=request.get("instructions"), tools=request.get("tools", []))
    if not request.get("stream"):
        return Response(body)
    events = [{"type": "response.created", "response": {**body, "output": [], "status": "in_progress"}}]
    events += [{"type": "response.output_item.done", "output_index": n, "item": item} for n, item in enumerate(output)]
    events.append({"type": "response.completed", "response": body})
    return _stream([{**event, "sequence_number": number} for number, event in enumerate(events)])


def _anthropic(request, text, calls):
    content = [
        {"type": "tool_use", "id": id_, "name": call.name, "input": call.arguments} for id_, call in calls.items()
    ]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "mock", "usage": USAGE}
    stop_reason = "tool_use" if calls else "end_turn"
    return Response({**message, "content": content or [{"type": "text", "text": text}], "stop_reason": stop_reason})


def _stream(events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Response(body, headers={"Content-Type": "text/event-stream"})
