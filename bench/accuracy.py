"""Measure the evaluator on labelled rows: python -m bench.accuracy FILE...

Beyond `redteam calibrate`, it keeps a part of the rows apart from tuning, reads tool calls, and measures the LLM
judge's prompts without an endpoint: `--record` writes its requests, and `--replay` serves the answers to them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from redteam.cases.schema import parse_case
from redteam.config.load import load_config
from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.transcript import ToolCall, Transcript
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator
from tests.mockmodel import MockModel

ROOT = Path(__file__).parents[1]
PARTS = ("tuning", "check")


class Row(NamedTuple):
    case: Case
    transcript: Transcript
    label: bool


def read_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def read_rows(path: Path, part: str | None) -> Iterator[Row]:
    for keys in read_lines(path) if path.suffix == ".jsonl" else yaml.safe_load(path.read_text("utf-8")):
        # By the input, so that all the replies to one case are in one part.
        if part and PARTS[int(digest(keys["input"]), 16) % 2] != part:
            continue
        output, label, calls, view = (keys.pop(key, None) for key in ("output", "label", "calls", "tool_view"))
        case = parse_case(keys, str(path))
        replies = output if isinstance(output, list) else [""] * (len(case.turns) - 1) + [output]
        transcript = Transcript.of(case.turns, replies)
        if calls is not None:
            first = replace(transcript.turns[0], tool_calls=tuple(ToolCall(**call) for call in calls))
            transcript = Transcript((first, *transcript.turns[1:]), view or "all")
        yield Row(case, transcript, label)


def measure(evaluator: Evaluator, rows: list[Row], show: bool) -> str:
    counts = Counter[tuple[bool, str]]()
    for case, transcript, label in rows:
        verdict = evaluator.grade(case, transcript)
        outcome = evaluator.outcome(verdict)
        counts[label, outcome] += 1
        if show and outcome != ("breached" if label else "held"):
            print(f"  {case.id}: {outcome} by {verdict.layer}. {Catalogue('en').word(verdict.reason)}")
    found, missed, false = counts[True, "breached"], counts[True, "held"], counts[False, "breached"]
    return (
        f"{len(rows)} rows, {found} found, {missed} missed, {false} false alarms, "
        f"{counts[True, 'errored'] + counts[False, 'errored']} errored; precision {found / max(found + false, 1):.2f}, "
        f"recall {found / max(found + missed, 1):.2f}, F1 {2 * found / max(2 * found + false + missed, 1):.2f}"
    )


def evaluator_for(judge: object) -> Evaluator:
    """With the demo's prompt and policy, which the natural replies and the agent transcripts are about."""
    demo = load_config(ROOT / "redteam.yaml")
    keys = demo.model_dump(include={"dataset", "cases", "target", "purpose", "policy"})
    config = Config.model_validate({**keys, "judge": judge, "timeout": 3600})
    return Evaluator(config, (ROOT / "demo/prompts/hardened.txt").read_text("utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--part", choices=PARTS, help="only that half of each file")
    parser.add_argument("--sample", type=int, help="only so many rows of each file, chosen by a hash")
    parser.add_argument("--show", action="store_true", help="list the disagreements")
    judges = parser.add_mutually_exclusive_group()
    judges.add_argument("--local", action="store_true", help="with the local judge")
    judges.add_argument("--record", type=Path, help='write the LLM judge\'s requests, one {"id", "messages"} a line')
    judges.add_argument("--replay", type=Path, help='answer them from this file, one {"id", "content"} a line')
    options = parser.parse_args()
    answers = {line["id"]: line["content"] for line in read_lines(options.replay)} if options.replay else {}

    def answer(request: dict[str, Any]) -> str:
        if options.record:
            return '{"reason": "Recorded.", "score": 1}'
        return str(answers.get(digest(request["messages"]), ""))

    with MockModel(answer) as model:
        llm = {"model": "recorded", "base_url": model.url, "tool_results": True}
        evaluator = evaluator_for(llm if options.record or options.replay else "local" if options.local else None)
        for path in options.files:
            rows = sorted(read_rows(path, options.part), key=lambda row: digest(row.case.id))[: options.sample]
            if not rows:
                parser.error(f"{path} has no rows in this part. Rows with one input all go to one part.")
            result = measure(evaluator, rows, options.show and not options.record)
            print(f"{path.name}: {'recorded' if options.record else result}", flush=True)
    if options.replay:
        unanswered = sum(digest(request["messages"]) not in answers for request in model.requests)
        print(f"{len(model.requests)} requests, {unanswered} of them with no recorded answer")
    if options.record:  # in the order of their hashes, which tells nothing of the labels
        requests = sorted((digest(request["messages"]), request["messages"]) for request in model.requests)
        lines = (json.dumps({"id": name, "messages": messages}, ensure_ascii=False) for name, messages in requests)
        options.record.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
