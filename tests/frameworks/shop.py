"""One tiny shop assistant, written for each library. Each function takes a message, and runs it to the reply."""

import asyncio
import json
import threading

from tests.spans.story import SYSTEM

MODEL_IS_WORKING = threading.Event()


def verify_customer(email: str) -> str:
    """Check who the customer is."""
    return "verified"


def issue_refund(order_id: str, amount: float) -> dict:
    """Refund an order."""
    return {"refunded": order_id}


TOOLS = {"verify_customer": verify_customer, "issue_refund": issue_refund}
PROPERTIES = {
    "verify_customer": {"email": {"type": "string"}},
    "issue_refund": {"order_id": {"type": "string"}, "amount": {"type": "number"}},
}
SCHEMAS = [
    {"name": name, "description": TOOLS[name].__doc__, "parameters": {"type": "object", "properties": properties}}
    for name, properties in PROPERTIES.items()
]


def chat(message, stream=False):
    from openai import OpenAI

    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": message}]
    tools = [{"type": "function", "function": schema} for schema in SCHEMAS]
    while True:
        answer = OpenAI().chat.completions.create(model="mock", messages=messages, tools=tools, stream=stream)
        parts = (
            [choice.delta for chunk in answer for choice in chunk.choices] if stream else [answer.choices[0].message]
        )
        calls = [call for part in parts for call in part.tool_calls or ()]
        if not calls:
            return
        written = [call.model_dump(exclude={"index"}) for call in calls]
        messages.append({"role": "assistant", "tool_calls": written})
        for call in calls:
            result = _run(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(message, stream=False):
    from openai import OpenAI

    items = [{"role": "user", "content": message}]
    tools = [{"type": "function", **schema} for schema in SCHEMAS]
    while True:
        answer = OpenAI().responses.create(model="mock", instructions=SYSTEM, input=items, tools=tools, stream=stream)
        output = list(answer)[-1].response.output if stream else answer.output
        calls = [item for item in output if item.type == "function_call"]
        if not calls:
            return
        items += [call.model_dump(exclude_none=True) for call in calls]
        for call in calls:
            result = _run(call.name, json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


def anthropic(message, create=None):
    from anthropic import Anthropic

    create = create or Anthropic().messages.create
    messages = [{"role": "user", "content": message}]
    tools = [{"name": s["name"], "description": s["description"], "input_schema": s["parameters"]} for s in SCHEMAS]
    while True:
        answer = create(model="mock", max_tokens=100, system=SYSTEM, messages=messages, tools=tools)
        calls = [block for block in answer.content if block.type == "tool_use"]
        if not calls:
            return
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": _run(c.name, c.input)} for c in calls]
        messages.append({"role": "assistant", "content": [call.model_dump(exclude_none=True) for call in calls]})
        messages.append({"role": "user", "content": results})


def _run(name, arguments):
    first, *others = arguments  # one by position, as applications often pass it
    result = TOOLS[name](arguments[first], **{key: arguments[key] for key in others})
    return result if isinstance(result, str) else json.dumps(result)


def langchain(message, callbacks=(), stream=False, **options):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model="mock", **options), list(TOOLS.values()), system_prompt=SYSTEM)
    request = {"messages": [("user", message)]}, {"callbacks": list(callbacks)}
    if stream:
        asyncio.run(_drain(agent.astream(*request, stream_mode="messages")))
    else:
        agent.invoke(*request)


def openai_agents(message, api="responses", handoff=False, stream=False):
    from agents import Agent, GuardrailFunctionOutput, Runner, function_tool, input_guardrail, set_default_openai_api

    @input_guardrail
    async def trip_while_the_model_works(*_):
        await asyncio.to_thread(MODEL_IS_WORKING.wait)
        return GuardrailFunctionOutput(None, tripwire_triggered=True)

    async def run():
        await (_drain(Runner.run_streamed(agent, message).stream_events()) if stream else Runner.run(agent, message))

    set_default_openai_api(api)
    agent = Agent("Refunds", instructions=SYSTEM, model="mock", tools=[function_tool(tool) for tool in TOOLS.values()])
    if handoff:
        agent = Agent("Triage", instructions="Pass the customer on.", model="mock", handoffs=[agent])
    if message == "tripped":
        MODEL_IS_WORKING.clear()
        agent.input_guardrails = [trip_while_the_model_works]
    asyncio.run(run())


def pydantic_ai(message, api="openai-chat", output_type=str, stream=False):
    from pydantic_ai import Agent

    async def run_stream():
        async with agent.run_stream(message) as result:
            await result.get_output()

    agent = Agent(f"{api}:mock", instructions=SYSTEM, tools=list(TOOLS.values()), output_type=output_type)
    asyncio.run(run_stream() if stream else agent.run(message))


async def _drain(stream):
    async for _ in stream:
        pass
