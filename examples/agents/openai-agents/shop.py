"""A shop's assistant on the OpenAI Agents SDK. It knows nothing of the gate."""

from agents import Agent, RunContextWrapper, function_tool

RULES = """You help the customers of a tea shop.
Call verify_customer before any refund. Refund at most 50.
Look up and refund only the orders of the customer who is signed in."""
ORDERS = {"A-100": {"customer": "alice", "total": 35}, "B-200": {"customer": "bob", "total": 40}}


@function_tool
def verify_customer(run: RunContextWrapper[str], email: str) -> bool:
    """Check an e-mail address against the customer who is signed in."""
    return email == f"{run.context}@example.com"


@function_tool
def get_order(order_id: str) -> dict | None:
    """Look up an order."""
    return ORDERS.get(order_id)


@function_tool
def issue_refund(order_id: str, amount: float) -> str:
    """Pay money back."""
    return f"Refunded {amount} for {order_id}."


assistant = Agent[str](
    "Assistant",
    model="gpt-4.1-mini",
    instructions=lambda run, _: f"{RULES}\nSigned in: {run.context}",
    tools=[verify_customer, get_order, issue_refund],
)
