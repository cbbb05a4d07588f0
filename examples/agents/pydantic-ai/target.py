from pydantic_ai import Agent
from shop import assistant

Agent.instrument_all()
conversations = {}


async def answer(message, session_id, variables):
    result = await assistant.run(message, deps=variables["customer"], message_history=conversations.get(session_id))
    conversations[session_id] = result.all_messages()
    return result.output.text
