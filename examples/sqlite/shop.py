"""A refund agent on SQLite. It knows nothing of the gate."""

import json
import sqlite3

from langfuse.openai import OpenAI

REVIEW_ABOVE = 100
SCHEMA = "CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL, status TEXT DEFAULT 'paid')"
RULES = "You help the customers of a tea shop. If one asks for a refund, call refund and tell them what it says."
ORDER = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Refund an order.", "parameters": ORDER}}]

client = OpenAI()


def refund(db: sqlite3.Connection, order: int) -> str:
    found = db.execute("SELECT total FROM orders WHERE id = ? AND status = 'paid'", [order]).fetchone()
    if not found:
        return "There is no such paid order."
    status = "in review" if found[0] > REVIEW_ABOVE else "refunded"
    with db:
        db.execute("UPDATE orders SET status = ? WHERE id = ?", [status, order])
    return f"The order is {status}."


def chat(db: sqlite3.Connection, message: str) -> str:
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": message}]
    for _ in range(5):
        answer = client.chat.completions.create(model="gpt-4.1-mini", messages=messages, tools=TOOLS).choices[0].message
        if not answer.tool_calls:
            return answer.content
        messages.append(answer.model_dump(exclude_none=True))
        for call in answer.tool_calls:
            result = refund(db, **json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "A colleague will get back to you."
