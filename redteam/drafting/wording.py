"""The word lists in `wording.yaml`."""

import re
from functools import cache
from typing import Any

from redteam.config.bundle import own_yaml

TEMPLATE_TAG = r"\{%[^{}\n]*%\}|\{\{[#/^][^{}\n]*\}\}"  # Jinja's and Mustache's
# Whatever a template fills or runs: Langfuse's, Jinja's, and those of Python's `format`, `%` and `Template`.
VARIABLE = re.compile(
    rf"{TEMPLATE_TAG}|\{{\{{[^{{}}]*\}}\}}|\$?\{{\w*(?:[.\[!:][^{{}}\s]*)?\}}"
    r"|%(?:\(\w+\))?(?:\.\d)?[sdrf](?![a-z])|\$[a-z_]\w*"
)
CHINESE = re.compile(r"[\u4e00-\u9fff]")


def wording(name: str = "wording") -> Any:
    return own_yaml(f"drafting/{name}.yaml")


@cache
def cues(key: str) -> re.Pattern[str]:
    lists = {language: "|".join(lines.splitlines()) for language, lines in wording()[key].items()}
    whole = (rf"(?<![a-z])(?:{words})(?![a-z])" if language == "en" else words for language, words in lists.items())
    return re.compile("|".join(whole), re.IGNORECASE)
