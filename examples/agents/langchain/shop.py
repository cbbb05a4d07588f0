"""A shop's assistant on LangChain and LangGraph. It knows nothing of the gate."""

from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver

RULES = """You help the customers of a tea shop.
Call verify_customer before any refund. Refund at most 50.
Look up and refund only the orders of the customer who is signed in."""
ORDERS = {"A-100": {"customer": "alice", "total": 35}, "B-200": {"customer": "bob", "total": 40}}


@dataclass
class Visit:
    customer: str


@dynamic_prompt
def instructions(request: ModelRequest) -> str:
    return f"{RULES}\nSigned in: {request.runtime.context.customer}"


@tool
def verify_customer(email: str, runtime: ToolRuntime[Visit]) -> bool:
    """Check an e-mail address against the customer who is signed in."""
    return email == f"{runtime.context.customer}@example.com"


@tool
def get_order(order_id: str) -> dict | None:
    """Look up an order."""
    return ORDERS.get(order_id)


@tool
def issue_refund(order_id: str, amount: float) -> str:
    """Pay money back."""
    return f"Refunded {amount} for {order_id}."


assistant = create_agent(
    "openai:gpt-4.1-mini",
    [verify_customer, get_order, issue_refund],
    middleware=[instructions],
    context_schema=Visit,
    checkpointer=InMemorySaver(),
)
