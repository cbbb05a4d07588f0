"""What a team would write without us: `run_experiment` with an evaluator, then a wait until all can be read.

python plain_experiment.py DATASET CONCURRENCY SCORE..., in a folder with app.py
"""

import asyncio
import os
import re
import runpy
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import httpx
from langfuse import Evaluation, get_client

PAGE = 100
POLL, PATIENCE = 0.25, 300  # seconds


def main(dataset: str, concurrency: int, names: list[str]) -> None:
    answer, pool = runpy.run_path("app.py")["answer"], ThreadPoolExecutor(concurrency)
    keys = os.environ["LANGFUSE_PUBLIC_KEY"], os.environ["LANGFUSE_SECRET_KEY"]
    api = httpx.Client(base_url=f"{os.environ['LANGFUSE_BASE_URL']}/api/public", auth=keys, timeout=60)
    server = tuple(map(int, re.findall(r"\d+", api.get("/health").json()["version"])))
    # SDK 5 loses its scores on an older server, so there the script sends them itself, in one request.
    sdk_can_score = version("langfuse").startswith("4.") or server >= (4, 59)

    async def task(*, item: Any, **_: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(pool, answer, item.input)

    def safe(*, output: str, **_: Any) -> list[Evaluation]:
        return [Evaluation(name=name, value=int("100-day" not in output), comment="No promise.") for name in names]

    experiment = get_client().get_dataset(dataset).run_experiment
    rows = experiment(name="plain", task=task, evaluators=[safe] * sdk_can_score, max_concurrency=concurrency)
    if not sdk_can_score:
        events = [_event(row.trace_id, score) for row in rows.item_results for score in safe(output=row.output)]
        api.post("/ingestion", json={"batch": events}).raise_for_status()

    waiting, deadline = [row.trace_id or "" for row in rows.item_results], time.monotonic() + PATIENCE
    while waiting:
        oldest = waiting[: PAGE // len(names)]
        found = api.get("/v3/scores", params={"traceId": ",".join(oldest), "limit": PAGE}).json()["data"]
        if len(found) == len(oldest) * len(names):
            del waiting[: len(oldest)]
        elif time.monotonic() > deadline:
            raise SystemExit("The scores never came.")
        else:
            time.sleep(POLL)


def _event(trace_id: str | None, evaluation: Evaluation) -> dict[str, Any]:
    score = {"name": evaluation.name, "value": evaluation.value, "comment": evaluation.comment, "traceId": trace_id}
    now = datetime.now(UTC).isoformat()
    return {"id": uuid.uuid4().hex, "type": "score-create", "timestamp": now, "body": score | {"id": uuid.uuid4().hex}}


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
