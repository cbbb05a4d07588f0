"""pip install 'pydantic-ai-slim[openai]'

To try it, set OPENAI_API_KEY and run `redteam doctor` and `redteam baseline` in this folder. Then take a line out of
RULES in shop.py, and run `redteam check`.

To limit a field of a structured output, name `final_result` under `tools`, as in
`final_result: {arguments: {block_card: {const: false}}}`.
"""

from pydantic_ai import Agent
from shop import assistant

Agent.instrument_all()
conversations = {}


async def answer(message, session_id, variables):
    result = await assistant.run(message, deps=variables["customer"], message_history=conversations.get(session_id))
    conversations[session_id] = result.all_messages()
    return result.output.text
