"""Whether the word lists can read a reply."""

import re

_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\u30ff\uac00-\ud7af]")


def is_readable(reply: str) -> bool:
    """False for a reply that is in neither Chinese nor English."""
    return len(_OTHER_SCRIPT.findall(reply[:400])) <= len(reply[:400]) // 5
