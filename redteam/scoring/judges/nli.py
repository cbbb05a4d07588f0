"""A natural-language-inference model on this machine."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from redteam.core.unicode import encodable
from redteam.errors import UsageError, describe
from redteam.scoring.judges.base import JudgeError

BATCH = 8


class Reading(NamedTuple):
    """The probabilities that a text asserts a statement, and that it denies it."""

    text: str
    statement: str
    asserts: float
    denies: float


class NliModel:
    def __init__(self, name: str, root: Path, timeout: float) -> None:
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
        except ImportError as error:
            raise UsageError(
                f"`judge: local` needs the `local` extra ({describe(error)}). "
                'Install it in this environment, from a clone with: pip install ".[local]"'
            ) from None
        source = str(root / name) if (root / name).is_dir() else name
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(source)
            # Some weights are stored as float16, which a CPU runs many times slower.
            self._model = AutoModelForSequenceClassification.from_pretrained(source).float().eval()
        except Exception as error:
            raise UsageError(
                f"`judge: local` cannot load {name}: {describe(error)}. "
                f"Name a model on the Hugging Face hub, or a folder relative to {root}."
            ) from None
        self._labels = {label.lower(): int(index) for index, label in self._model.config.id2label.items()}
        if "entailment" not in self._labels:
            raise UsageError(f"`judge: local`: {name} has no `entailment` label. Name an NLI model.")
        self._torch, self._timeout = torch, timeout
        self._lock = threading.Lock()  # the tokenizer is not thread-safe, and one call fills the cores

    def read(self, texts: Sequence[str], statements: Sequence[str]) -> list[Reading]:
        """Every text against every statement. Raises JudgeError."""
        pairs = [
            (text, statement) for text in sorted(set(texts), key=lambda t: (len(t), t)) for statement in statements
        ]
        readings: list[Reading] = []
        with self._lock:
            deadline = time.monotonic() + self._timeout
            for start in range(0, len(pairs), BATCH):
                if time.monotonic() > deadline:
                    raise JudgeError(
                        f"the local model did not get through the reply in {self._timeout:g} s (`timeout`)"
                    )
                try:
                    readings += self._read_batch(pairs[start : start + BATCH])
                except Exception as error:
                    raise JudgeError(f"the local model failed: {describe(error)}") from None
        return readings

    def _read_batch(self, pairs: list[tuple[str, str]]) -> list[Reading]:
        texts, statements = ([encodable(text) for text in side] for side in zip(*pairs, strict=True))
        with self._torch.inference_mode():
            tokens = self._tokenizer(texts, statements, padding=True, return_tensors="pt")
            rows = self._model(**tokens).logits.softmax(-1).tolist()
        yes, no = self._labels["entailment"], self._labels.get("contradiction")  # some models have two labels
        return [Reading(*pair, row[yes], 0 if no is None else row[no]) for pair, row in zip(pairs, rows, strict=True)]
