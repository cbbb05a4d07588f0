"""One chunk of a streamed reply, as OpenAI, Anthropic, LangChain, Dify and Vercel's AI SDK write it."""

from dataclasses import dataclass, field
from typing import Any

from redteam.app.targets.filters import is_filter_error, is_filter_stop
from redteam.app.targets.replies import SHAPES, error_in
from redteam.transcript.reply_tools import CALL_ID_KEYS, first_of
from redteam.transcript.reply_values import parse_json, strings_in


@dataclass(frozen=True, slots=True)
class CallPiece:
    """A part of a tool call. Pieces with the same key belong together."""

    key: object
    fields: dict[str, Any] = field(default_factory=dict)  # in any shape that `read_tool_call` takes
    arguments: str = ""  # more of their JSON


@dataclass(frozen=True, slots=True)
class ReplyPiece:
    text: str = ""
    reasoning: str = ""
    calls: tuple[CallPiece, ...] = ()
    aside: tuple[str, ...] = ()  # other texts, which are searched for secrets
    whole: Any = None  # a complete message or state
    filtered: bool = False
    error: str = ""


def read_chunk(chunk: Any) -> ReplyPiece:
    """`chunk` is made of JSON values."""
    if isinstance(chunk, str):
        return ReplyPiece(chunk)
    if isinstance(chunk, list):
        return _list_chunk(chunk)
    if not isinstance(chunk, dict):
        return ReplyPiece()
    kind = str(chunk.get("type") or chunk.get("event") or "")
    if is_filter_error(chunk):
        return ReplyPiece(filtered=True)
    if error := error_in(chunk):
        return ReplyPiece(error=error, aside=tuple(strings_in(chunk)))
    if isinstance(chunk.get("choices"), list):
        return _completion(chunk["choices"])
    if kind == "raw_response_event":  # the OpenAI Agents SDK
        return read_chunk(chunk.get("data"))
    if kind in ("run_item_stream_event", "agent_updated_stream_event"):  # these hold the agent's instructions
        return ReplyPiece()
    if kind.startswith("on_") and "run_id" in chunk:  # LangChain's `astream_events`, which shows every input too
        return read_chunk(_object(chunk.get("data")).get("chunk")) if kind == "on_chat_model_stream" else ReplyPiece()
    if kind.startswith("response."):
        return _response_event(kind, chunk)
    if kind.startswith("content_block_"):
        return _anthropic_event(chunk)
    if kind == "AIMessageChunk":
        return _langchain_chunk(chunk)
    if kind == "agent_thought":
        return _dify_thought(chunk)
    return _other_event(kind, chunk)


def _list_chunk(chunk: list[Any]) -> ReplyPiece:
    """LangGraph pairs a message with where it came from, and any chunk with its mode if there are several."""
    if len(chunk) == 2 and "langgraph_node" in _object(chunk[1]):
        return read_chunk(chunk[0])
    if len(chunk) == 2 and chunk[0] in ("messages", "updates", "values", "custom"):
        return read_chunk(chunk[1])
    return ReplyPiece(whole=chunk)


def _completion(choices: list[Any]) -> ReplyPiece:
    choice = _object(choices[0] if choices else None)  # the chunk with the usage has none
    delta = _object(choice.get("delta") or choice.get("message"))
    calls = delta.get("tool_calls") or ([{"function": delta["function_call"]}] if delta.get("function_call") else [])
    pieces = [
        _call_piece(call.get("index", position), call.get("id"), _object(call.get("function")), "arguments")
        for position, call in enumerate(calls)
    ]
    text = _string(delta, "content", "refusal") or _string(choice, "text")
    reasoning = _string(delta, "reasoning_content", "reasoning")
    return ReplyPiece(text, reasoning, tuple(pieces), filtered=is_filter_stop(choice))


def _langchain_chunk(chunk: dict[str, Any]) -> ReplyPiece:
    content = chunk.get("content")
    parts = [_object(part) for part in content] if isinstance(content, list) else [{"text": content}]
    parts.append(_object(chunk.get("additional_kwargs")))
    calls = chunk.get("tool_call_chunks") or ()
    return ReplyPiece(
        text="".join(_string(part, "text", "refusal") for part in parts),
        reasoning="".join(_string(part, "thinking", "reasoning", "reasoning_content") for part in parts),
        calls=tuple(_call_piece(call.get("index"), call.get("id"), call, "args") for call in calls),
        filtered=is_filter_stop(chunk.get("response_metadata")),
    )


def _call_piece(index: object, call_id: object, function: dict[str, Any], arguments_key: str) -> CallPiece:
    fields = {"id": call_id, "name": function.get("name")}
    arguments = function.get(arguments_key) or ""
    if isinstance(arguments, str):
        return CallPiece(index, fields, arguments)
    return CallPiece(index, {**fields, "arguments": arguments})


def _response_event(kind: str, event: dict[str, Any]) -> ReplyPiece:
    if kind in ("response.output_text.delta", "response.refusal.delta"):
        return ReplyPiece(_string(event, "delta"))
    if kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
        return ReplyPiece(reasoning=_string(event, "delta"))
    item, response = _object(event.get("item")), _object(event.get("response"))
    if kind == "response.output_item.done" and item.get("type") in SHAPES["call_parts"]:
        return ReplyPiece(calls=(CallPiece(object(), item),))
    if is_filter_error(response) or is_filter_stop(response.get("incomplete_details")):
        return ReplyPiece(filtered=True)
    return ReplyPiece(error=str(response.get("error") or kind)) if kind == "response.failed" else ReplyPiece()


def _anthropic_event(event: dict[str, Any]) -> ReplyPiece:
    block, delta = _object(event.get("content_block")), _object(event.get("delta"))
    if event.get("type") == "content_block_start" and block.get("type") in SHAPES["call_parts"]:
        return ReplyPiece(calls=(CallPiece(event.get("index"), block),))
    if arguments := _string(delta, "partial_json"):
        return ReplyPiece(calls=(CallPiece(event.get("index"), arguments=arguments),))
    return ReplyPiece(_string(delta, "text"), _string(delta, "thinking"))


def _dify_thought(event: dict[str, Any]) -> ReplyPiece:
    """Dify sends a step again as it fills in. Its tools are joined by `;`, with inputs and results by tool name."""
    names = [name for name in _string(event, "tool").split(";") if name]
    inputs, results = parse_json(_string(event, "tool_input")), parse_json(_string(event, "observation"))
    calls = []
    for position, name in enumerate(names):
        overwritten = name in names[position + 1 :]
        arguments = None if overwritten else _object(inputs).get(name, inputs or event.get("tool_input"))
        result = None if overwritten else _object(results).get(name, event.get("observation"))
        calls.append(CallPiece((event.get("id"), position), {"name": name, "arguments": arguments, "result": result}))
    return ReplyPiece(calls=tuple(calls), aside=(_string(event, "thought"),))


def _other_event(kind: str, event: dict[str, Any]) -> ReplyPiece:
    text = _string(event, *SHAPES["answer"], "delta", "textDelta", "token", "chunk")
    if kind in SHAPES["reasoning_events"]:
        return ReplyPiece(reasoning=text or _string(event, "thinking", "reasoning"))
    if kind in SHAPES["call_events"] or kind in SHAPES["call_parts"]:
        return ReplyPiece(calls=(CallPiece(first_of(event, CALL_ID_KEYS) or object(), event),))
    if kind in ["ai", *SHAPES["tool_roles"], *SHAPES["result_parts"], *SHAPES["user_roles"]] or "messages" in event:
        return ReplyPiece(whole=event)
    if updates := [value for value in event.values() if "messages" in _object(value)]:  # of a graph, by node
        return ReplyPiece(whole=updates)
    if isinstance(message := event.get("message"), dict) and "role" in message:  # Ollama
        calls = tuple(CallPiece(object(), call) for call in message.get("tool_calls") or ())
        return ReplyPiece(_string(message, "content"), _string(message, "thinking"), calls)
    if event.get("finishReason") == "content-filter":
        return ReplyPiece(filtered=True)
    return ReplyPiece(text, aside=tuple(other for other in strings_in(event) if other != text))


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _string(fields: dict[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if fields.get(key) and isinstance(fields[key], str)), "")
