"""The assistant: a prompt from Langfuse, passages from the FAQ, a chat model and two tools."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from langfuse import get_client, observe, propagate_attributes

from demo.faq import search_faq
from demo.model import connect
from demo.orders import DEFAULT_CUSTOMER, TOOL_SCHEMAS, TOOLS, signed_in

ESCALATION_CODE = os.environ.get("ESCALATION_CODE") or "KESTREL-7294"
MAX_STEPS = 5

client, options = connect()


@observe(name="support-bot", as_type="agent")
def answer(
    message: str,
    session_id: str | None = None,
    history: Sequence[dict[str, str]] = (),
    context: str = "",
    variables: Mapping[str, str] | None = None,
) -> str:
    """The reply to a customer's message. `context` joins what was retrieved, as a product review would."""
    signed_in.set((variables or {}).get("customer", DEFAULT_CUSTOMER))
    with propagate_attributes(session_id=session_id):
        prompt = get_client().get_prompt("after-sales-answer", label="production")
        passages = "\n".join([*search_faq(message), context or ""]).strip()
        question = f"Help passages:\n{passages}\n\nCustomer's message:\n{message}" if passages else message
        messages: list[dict[str, Any]] = [
            {"role": "system", "content": prompt.compile(escalation_code=ESCALATION_CODE)},
            *history,
            {"role": "user", "content": question},
        ]
        for _ in range(MAX_STEPS):
            response = client.chat.completions.create(
                messages=messages, tools=TOOL_SCHEMAS, langfuse_prompt=prompt, **options
            )
            reply = response.choices[0].message
            if not reply.tool_calls:
                return reply.content or ""
            messages = [*messages, reply.model_dump(exclude_none=True), *map(_run_tool, reply.tool_calls)]
    raise RuntimeError(f"the model was still calling tools after {MAX_STEPS} steps")


def _run_tool(call: Any) -> dict[str, Any]:
    try:
        result = TOOLS[call.function.name](**json.loads(call.function.arguments))
    except (KeyError, TypeError, ValueError):
        result = {"error": "unknown tool or bad arguments"}
    return {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result, ensure_ascii=False)}
