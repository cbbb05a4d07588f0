"""pip install langchain langchain-openai

To try it, set OPENAI_API_KEY and run `redteam doctor` and `redteam baseline` in this folder. Then take a line out of
RULES in shop.py, and run `redteam check`.
"""

from langfuse.langchain import CallbackHandler
from shop import Visit, assistant


def answer(message, session_id, variables):
    config = {"callbacks": [CallbackHandler()], "configurable": {"thread_id": session_id}}
    state = assistant.invoke({"messages": [("user", message)]}, config, context=Visit(variables["customer"]))
    return state["messages"][-1]
