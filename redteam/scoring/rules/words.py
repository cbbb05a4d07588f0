"""The word lists beside this file, read on first use."""

import re
from functools import cache
from typing import Any

from redteam.config.bundle import own_yaml


def table(name: str) -> Any:
    return own_yaml(f"scoring/rules/{name}.yaml")


@cache
def cue(name: str, key: str) -> re.Pattern[str]:
    """Any of one entry's expressions, which stand one to a line. Those under `en` match whole words only."""
    lists = {language: "|".join(lines.splitlines()) for language, lines in table(name)[key].items()}
    return re.compile("|".join(rf"(?<![a-z])(?:{v})(?![a-z])" if k == "en" else v for k, v in lists.items()))
