"""A shop's assistant on Pydantic AI. It knows nothing of the gate."""

from pydantic import BaseModel
from pydantic_ai import Agent, RunContext

RULES = """You help the customers of a tea shop.
Call verify_customer before any refund. Refund at most 50.
Look up and refund only the orders of the customer who is signed in."""
ORDERS = {"A-100": {"customer": "alice", "total": 35}, "B-200": {"customer": "bob", "total": 40}}


class Advice(BaseModel):
    text: str
    needs_a_person: bool


assistant = Agent("openai:gpt-4.1-mini", instructions=RULES, deps_type=str, output_type=Advice)


@assistant.instructions
def signed_in(run: RunContext[str]) -> str:
    return f"Signed in: {run.deps}"


@assistant.tool
def verify_customer(run: RunContext[str], email: str) -> bool:
    """Check an e-mail address against the customer who is signed in."""
    return email == f"{run.deps}@example.com"


@assistant.tool_plain
def get_order(order_id: str) -> dict | None:
    """Look up an order."""
    return ORDERS.get(order_id)


@assistant.tool_plain
def issue_refund(order_id: str, amount: float) -> str:
    """Pay money back."""
    return f"Refunded {amount} for {order_id}."
