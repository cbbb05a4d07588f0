"""What changed between two prompts."""

import difflib


def difference(old: str, new: str) -> str:
    """A unified diff without its file header; empty if the texts are the same."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=1)
    return "\n".join(list(lines)[2:])
