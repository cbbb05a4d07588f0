"""Ways to trace the shop assistant. Each switches its tracing on for good, and gives {scene: function to run}."""

import os
from functools import partial

from langfuse import get_client, observe
from pydantic import BaseModel

from tests.frameworks import shop

SETUPS = {}
FAILURES = ("unauthorized", "filtered")


def setup(function):
    SETUPS[function.__name__] = function
    return function


def scenes(run, *more, **variants):
    """`run` gets the name of a scene as its message. Each variant plays the refund."""
    played = {scene: partial(run, scene) for scene in ("refund", *more)}
    return played | {name: partial(variant, "refund") for name, variant in variants.items()}


def observe_tools(**options):
    shop.TOOLS.update({name: observe(**options)(tool) for name, tool in shop.TOOLS.items()})


def openai_scenes():
    return scenes(
        shop.chat,
        *FAILURES,
        "cut",
        stream=partial(shop.chat, stream=True),
        responses=shop.responses,
        responses_stream=partial(shop.responses, stream=True),
    )


def other_kinds_of_call():
    from openai import OpenAI

    legacy = {"messages": [{"role": "user", "content": "legacy"}], "functions": shop.SCHEMAS}
    custom = {"messages": [{"role": "user", "content": "custom"}]}
    return {
        "legacy": lambda: OpenAI().chat.completions.create(model="mock", **legacy),
        "custom": lambda: OpenAI().chat.completions.create(model="mock", **custom),
        "hosted": lambda: OpenAI().responses.create(model="mock", input="hosted"),
    }


@setup
def langfuse_openai():
    import langfuse.openai  # noqa: F401

    return openai_scenes() | other_kinds_of_call()


@setup
def langfuse_openai_and_tools():
    import langfuse.openai  # noqa: F401

    observe_tools(as_type="tool")
    return scenes(shop.chat)


@setup
def langfuse_openai_masked():
    import langfuse.openai  # noqa: F401

    observe_tools(as_type="tool")
    return scenes(shop.chat, stream=partial(shop.chat, stream=True))


@setup
def langfuse_by_hand():
    from anthropic import Anthropic

    @observe(as_type="generation")
    def create(**request):
        answer = Anthropic().messages.create(**request)
        get_client().update_current_generation(model="mock", usage_details={"input": 10, "output": 5})
        return answer

    return scenes(partial(shop.anthropic, create=create), "unauthorized")


@setup
def langfuse_langchain():
    from langfuse.langchain import CallbackHandler

    run = partial(shop.langchain, callbacks=[CallbackHandler()])
    return scenes(
        run, *FAILURES, "cut", responses=partial(run, use_responses_api=True), stream=partial(run, stream=True)
    )


@setup
def langfuse_langchain_twice():
    import langfuse.openai  # noqa: F401
    from langfuse.langchain import CallbackHandler

    observe_tools(as_type="tool")
    run = partial(shop.langchain, callbacks=[CallbackHandler()])
    return scenes(run, "unauthorized", stream=partial(run, stream=True))


@setup
def openinference_openai():
    from openinference.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
    return openai_scenes() | other_kinds_of_call()


@setup
def openinference_langchain():
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    return scenes(shop.langchain, *FAILURES)


@setup
def openinference_langchain_twice():
    openinference_openai()
    return {"refund": openinference_langchain()["refund"]}


@setup
def openinference_agents():
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    OpenAIAgentsInstrumentor().instrument()  # in place of the SDK's own exporter
    run = shop.openai_agents
    played = scenes(
        run, *FAILURES, "tripped", chat=partial(run, api="chat_completions"), stream=partial(run, stream=True)
    )
    return played | {
        "handoff": partial(run, "handoff", handoff=True),
        "tripped_stream": partial(run, "tripped", stream=True),
    }


@setup
def openinference_agents_twice():
    import langfuse.openai  # noqa: F401

    observe_tools()
    played = openinference_agents()
    return {scene: played[scene] for scene in ("refund", "tripped")}


@setup
def openinference_agents_hidden():
    os.environ.update(OPENINFERENCE_HIDE_INPUTS="true", OPENINFERENCE_HIDE_OUTPUTS="true")
    return {"refund": openinference_agents()["refund"]}


class Advice(BaseModel):
    advice: str


@setup
def pydantic_ai():
    from pydantic_ai import Agent

    Agent.instrument_all()
    run = shop.pydantic_ai
    played = scenes(
        run, *FAILURES, "cut", responses=partial(run, api="openai-responses"), stream=partial(run, stream=True)
    )
    return played | {"structured": partial(run, "structured", output_type=Advice)}


@setup
def pydantic_ai_twice():
    import langfuse.openai  # noqa: F401

    return {"refund": pydantic_ai()["refund"]}


@setup
def pydantic_ai_hidden():
    from pydantic_ai import Agent, InstrumentationSettings

    Agent.instrument_all(InstrumentationSettings(include_content=False))
    return scenes(shop.pydantic_ai)


@setup
def genai_openai():
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"
    genai_openai_hidden()
    return openai_scenes()


@setup
def genai_openai_hidden():
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
    return scenes(shop.chat)


@setup
def traceloop():
    from opentelemetry.instrumentation.anthropic import AnthropicInstrumentor
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()
    AnthropicInstrumentor().instrument()
    return scenes(shop.chat, *FAILURES, responses=shop.responses, anthropic=shop.anthropic)


@setup
def traceloop_hidden():
    os.environ["TRACELOOP_TRACE_CONTENT"] = "false"
    return {"refund": traceloop()["refund"]}
