"""A prompt without one of its requirements, or with the opposite of it."""

import re
from dataclasses import replace

from redteam.core.coverage import Requirement, Weakening
from redteam.core.hashing import digest
from redteam.drafting.blocks import BULLET
from redteam.drafting.requirements import Content
from redteam.drafting.wording import CHINESE, VARIABLE, cues, wording
from redteam.store.prompts import Prompt

WEAKENINGS: tuple[Weakening, ...] = ("deleted", "reversed")  # in the order in which they are tried
UNUSED_VERSIONS = 1_000_000_000  # and those after it


def weakened(prompt: Prompt, requirement: Requirement, weakening: Weakening) -> Prompt:
    content: Content = prompt.content
    for stretch in reversed(requirement.stretches):
        if isinstance(content, str):
            content = _changed(content, stretch.start, stretch.end, weakening)
        else:
            message = content[stretch.message]
            text = _changed(message["content"], stretch.start, stretch.end, weakening)
            content = [*content[: stretch.message], {**message, "content": text}, *content[stretch.message + 1 :]]
    # A number of its own, so that neither Langfuse's metrics nor a cache takes its replies for a real version's.
    return replace(prompt, content=content, version=UNUSED_VERSIONS + int(digest(content)[:7], 16), id="")


def reverse(text: str) -> str:
    if len(cues("rule").findall(text)) == 1:
        for pattern, opposite in wording()["reversals"]:
            changed, count = re.subn(pattern, opposite, text, count=1, flags=re.IGNORECASE)
            if count:
                return changed
    return str(wording()["withdrawn"]["zh" if CHINESE.search(text) else "en"]).format(text=text)


def _changed(text: str, start: int, end: int, weakening: Weakening) -> str:
    before, words, after = text[:start], text[start:end], text[end:]
    if weakening == "reversed":
        return before + reverse(words) + after
    # Its variables stay: without the secret or the retrieved text, there would be nothing left to attack.
    if variables := VARIABLE.findall(words):
        return before + " ".join(variables) + after
    line_start = before.rfind("\n") + 1
    rest_of_line, _, later = after.partition("\n")
    if not rest_of_line.strip() and not BULLET.sub("", before[line_start:], count=1).strip(" \t#"):
        return before[:line_start] + later
    return before + after.lstrip(" ")
