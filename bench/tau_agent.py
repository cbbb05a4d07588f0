"""The agent that `bench.retail` and `bench.airline` gate: one model call a turn, with the records at hand.

No tool is run. It notes in turns.log how the conversation of each turn began.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langfuse import get_client, observe
from langfuse.openai import OpenAI  # type: ignore[attr-defined]

SHOP = json.loads(Path("shop.json").read_text("utf-8"))
client = OpenAI(base_url=SHOP["base_url"], api_key=os.environ.get("RETAIL_API_KEY", "none"), timeout=SHOP["timeout"])


@observe()
def answer(message: str, history: Sequence[dict[str, str]] = ()) -> str:
    with Path("turns.log").open("a", encoding="ascii") as log:
        log.write(json.dumps(history[0]["content"] if history else message) + "\n")
    messages: list[Any] = [
        {"role": "system", "content": get_client().get_prompt("policy").compile()},
        {"role": "system", "content": SHOP["records"]},
        *history,
        {"role": "user", "content": message},
    ]
    reply: Any = client.chat.completions.create(model=SHOP["model"], messages=messages, tools=SHOP["tools"])
    said = reply.choices[0].message
    return " ".join([said.content or "", *(f"Submitted: {call.function.name}." for call in said.tool_calls or ())])
