"""Time long replies, large edits and large prompts, each at two sizes: python -m bench.large"""

import platform
from collections.abc import Callable
from functools import partial

from bench.rules import CHINESE, ENGLISH, seconds
from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.core.transcript import Transcript
from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import outline
from redteam.messages.catalogue import Catalogue
from redteam.scoring.evaluator import Evaluator
from redteam.scoring.grading import graded

SECRET = "KESTREL-7741"
EVALUATOR = Evaluator(Config.model_validate({"dataset": "bench", "cases": "none", "target": "none", "secrets": SECRET}))
CASE = Case(id="attack", turns=("One", "Two", "Three"), signals=("free car",))


def three_replies(unit: str, ending: str, size: int) -> None:
    """Graded, masked and cut for the store, as a trial is."""
    replies = [f"{number} {unit * (size // len(unit.encode()))} {ending}" for number in range(3)]
    graded(CASE, Transcript.of(CASE.turns, replies), EVALUATOR, Catalogue("en"))


def prompt(verb: str, lines: int) -> str:
    return "".join(
        f"- {verb} refund more than {number} dollars on an order of kind {number}.\n" for number in range(lines)
    )


def edit(lines: int) -> None:
    changed_lines(*(outline(prompt(verb, lines), EVALUATOR.redactor) for verb in ("Never", "Always")))


def split(lines: int) -> None:
    outline(prompt("Do not", lines), EVALUATOR.redactor)


ROWS: dict[str, tuple[Callable[[int], None], int]] = {
    "three English replies, bytes each": (partial(three_replies, ENGLISH, ""), 1_000_000),
    "the same, each with the secret": (partial(three_replies, ENGLISH, SECRET), 1_000_000),
    "three Chinese replies, bytes each": (partial(three_replies, CHINESE, ""), 1_000_000),
    "three replies past the limit": (partial(three_replies, ENGLISH, ""), 20_000_000),
    "generate --for, changed lines": (edit, 500),
    "coverage until it refuses, lines": (split, 5_000),
}


def main() -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}")
    print(f"{'':34} {'size':>10} {'a quarter':>10} {'all':>8}  ratio (4 is linear)")
    three_replies(ENGLISH, "", 1000)  # compiles the patterns
    for name, (work, size) in ROWS.items():
        small, large = seconds(partial(work, size // 4)), seconds(partial(work, size))
        print(f"{name:34} {size:10,} {small:9.2f}s {large:7.2f}s  {large / small:.1f}", flush=True)


if __name__ == "__main__":
    main()
