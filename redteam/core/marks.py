"""Marks that stand in a trace in place of a value, such as `[REDACTED]`."""

import re
from importlib.resources import files
from typing import Any

import yaml

_MARKS: dict[str, list[str]] = yaml.safe_load(files(__package__).joinpath("marks.yaml").read_text("utf-8"))
_REDACTION = re.compile("|".join(_MARKS["redaction"]))
_PLACEHOLDER = re.compile("|".join(_MARKS["redaction"] + _MARKS["label"]))


def is_redaction(value: Any) -> bool:
    """Whether it surely stands for another value."""
    return isinstance(value, str) and _REDACTION.fullmatch(value) is not None


def is_placeholder(value: Any) -> bool:
    """Whether it may stand for another value."""
    return isinstance(value, str) and _PLACEHOLDER.fullmatch(value) is not None


def marked(left: str) -> str:
    """What a mask left of a value, in a form that no check takes for the value."""
    return left if is_redaction(left) else f"<masked: {left}>" if left else "<masked>"
