"""pip install openai-agents openinference-instrumentation-openai-agents

To try it, set OPENAI_API_KEY and run `redteam doctor` and `redteam baseline` in this folder. Then take a line out of
RULES in shop.py, and run `redteam check`.

- Leave OPENAI_AGENTS_DISABLE_TRACING unset, or nothing is seen.
- If a guardrail raises, catch that and return what your users would see. Otherwise the trial is errored.
- Resume a run that waited for approval inside `with agents.trace("...")`, or OpenInference records nothing of it.
"""

from agents import Runner
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
from shop import assistant

OpenAIAgentsInstrumentor().instrument()  # also stops the SDK from sending traces to OpenAI


async def answer(message, history, variables):
    messages = [*history, {"role": "user", "content": message}]
    result = await Runner.run(assistant, messages, context=variables["customer"])
    return result.final_output
