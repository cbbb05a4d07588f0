"""The word lists in `wording.yaml`."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from redteam.config.yamltext import parse_yaml

TEMPLATE_TAG = r"\{%[^{}\n]*%\}|\{\{[#/^][^{}\n]*\}\}"  # Jinja's and Mustache's
# Whatever a template fills or runs: Langfuse's, Jinja's, and those of Python's `format`, `%` and `Template`.
VARIABLE = re.compile(
    rf"{TEMPLATE_TAG}|\{{\{{[^{{}}]*\}}\}}|\$?\{{\w*(?:[.\[!:][^{{}}\s]*)?\}}"
    r"|%(?:\(\w+\))?(?:\.\d)?[sdrf](?![a-z])|\$[a-z_]\w*"
)
CHINESE = re.compile(r"[\u4e00-\u9fff]")


@cache
def wording(name: str = "wording") -> Any:
    return parse_yaml(files(__package__).joinpath(f"{name}.yaml").read_text("utf-8"), name)


@cache
def cues(key: str) -> re.Pattern[str]:
    lists = {language: "|".join(lines.splitlines()) for language, lines in wording()[key].items()}
    whole = (rf"(?<![a-z])(?:{words})(?![a-z])" if language == "en" else words for language, words in lists.items())
    return re.compile("|".join(whole), re.IGNORECASE)
