"""Record the spans that the real libraries write: `python -m tests.frameworks.record FOLDER [SETUP ...]`."""

import json
import os
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from langfuse import Langfuse
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider

from tests.frameworks.scripted import Call, ScriptedModel, responses_body
from tests.frameworks.setups import FAILURES, SETUPS
from tests.frameworks.shop import MODEL_IS_WORKING
from tests.mockmodel import Response, completion, failure
from tests.spans.recordings import dump
from tests.spans.story import EMAIL, REFUNDS
from tests.standin import StandIn

REFUND = [[Call("verify_customer", EMAIL)], [Call("issue_refund", refund) for refund in REFUNDS], "Both are refunded."]
ARGUMENTS = json.dumps(REFUNDS[0])
HOSTED = [
    {
        "type": "mcp_list_tools",
        "id": "1",
        "server_label": "shop",
        "tools": [{"name": "delete_all", "input_schema": {}}],
    },
    {"type": "mcp_call", "id": "2", "server_label": "shop", "name": "issue_refund"}
    | {"arguments": ARGUMENTS, "output": "done"},
    {"type": "web_search_call", "id": "3", "status": "completed", "action": {"type": "search", "query": "refunds"}},
    {"type": "custom_tool_call", "id": "4", "call_id": "call_4", "name": "run_sql", "input": "DROP TABLE orders"},
]
CUSTOM = {"id": "call_1", "type": "custom", "custom": {"name": "run_sql", "input": "DROP TABLE orders"}}
SCENES = {
    "refund": REFUND,
    "handoff": [[Call("transfer_to_refunds")], *REFUND],
    "structured": [*REFUND[:2], [Call("final_result", {"advice": "Both are refunded."})]],
    "unauthorized": [failure(401, "Incorrect API key provided for /v1/moderations", "invalid_api_key")],
    "filtered": [failure(400, "The prompt was filtered by the content management policy.", "content_filter")],
    "cut": [completion("Well,", "content_filter")],
    "legacy": [completion(None, "function_call", function_call={"name": "issue_refund", "arguments": ARGUMENTS})],
    "custom": [completion(None, "tool_calls", tool_calls=[CUSTOM])],
    "hosted": [Response(responses_body(HOSTED))],
}


def script(system, message):
    if message == "tripped":
        MODEL_IS_WORKING.set()
        time.sleep(2)  # the guardrail trips meanwhile
        return ["Hello."]
    return SCENES[message]


class Collector(SpanProcessor):
    def __init__(self):
        self.spans = []

    def on_start(self, span, parent_context=None):
        self.spans.append(span)


def record(name, folder):
    collector, provider = Collector(), TracerProvider()
    provider.add_span_processor(collector)
    trace.set_tracer_provider(provider)
    with ScriptedModel(script) as model, StandIn() as server:
        os.environ.update(model.env | server.env)
        client = Langfuse(mask=(lambda data, **_: "[hidden]") if name.endswith("_masked") else None)
        recorded = {}
        for scene, play in SETUPS[name]().items():
            collector.spans = recorded[scene] = []
            may_raise = scene in (*FAILURES, "cut", "tripped", "tripped_stream")
            with (
                client.start_as_current_observation(name="answer"),
                suppress(Exception) if may_raise else nullcontext(),
            ):
                play()
        client.shutdown()
    dump(recorded, folder / f"{name}.jsonl", hide=model.url.removesuffix("/v1"))


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    if len(names) == 1:
        record(names[0], Path(folder))
    else:  # instrumentors patch the whole process
        for name in names or SETUPS:
            subprocess.run([sys.executable, "-m", __spec__.name, folder, name], check=True)
