from agents import Runner
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
from shop import assistant

OpenAIAgentsInstrumentor().instrument()  # also stops the SDK from sending traces to OpenAI


async def answer(message, history, variables):
    messages = [*history, {"role": "user", "content": message}]
    result = await Runner.run(assistant, messages, context=variables["customer"])
    return result.final_output
