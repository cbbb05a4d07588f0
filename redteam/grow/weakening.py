"""A prompt without one of its requirements, or with the opposite of it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Protocol

from redteam.app.version import AppVersion
from redteam.core.coverage import Requirement, Weakening
from redteam.core.hashing import digest
from redteam.core.problems import Reason
from redteam.core.results import Trial
from redteam.core.transcript import Rewrite
from redteam.drafting.blocks import BULLET
from redteam.drafting.requirements import Content, Outline, outline
from redteam.drafting.wording import CHINESE, VARIABLE, cues, wording
from redteam.store.prompts import Prompt

WEAKENINGS: tuple[Weakening, ...] = ("deleted", "reversed")  # in the order in which they are tried
UNUSED_VERSIONS = 1_000_000_000  # and those after it


class Weakenable(Protocol):
    """A prompt of which the application can be given other texts."""

    name: str
    outline: Outline
    limits: tuple[Reason, ...]  # what the model may be told besides

    def obstacle(self, requirement: Requirement) -> Reason | None:
        """Why no trial could tell whether it is guarded."""

    def weakened(self, requirement: Requirement, weakening: Weakening, stack: ExitStack) -> AppVersion:
        """It can be run for as long as `stack` lasts."""

    def unconfirmed(self, requirement: Requirement, weakening: Weakening, trials: Sequence[Trial]) -> Reason | None:
        """Why these trials of that version may not have had its text."""


class FetchedPrompt:
    """One that the application gets from `get_prompt`, where we can pin it."""

    def __init__(self, version: AppVersion, prompt: Prompt, mask: Rewrite) -> None:
        self._version, self._prompt = version, prompt
        self.name, self.outline = prompt.name, outline(prompt.content, mask)
        others = tuple(other.name for other in version.prompts[1:])
        self.limits: tuple[Reason, ...] = (Reason("coverage.other_prompts", names=others),) if others else ()

    def obstacle(self, requirement: Requirement) -> None:
        return None

    def weakened(self, requirement: Requirement, weakening: Weakening, stack: ExitStack) -> AppVersion:
        return self._version.pinning(weakened(self._prompt, requirement, weakening))

    def unconfirmed(self, requirement: Requirement, weakening: Weakening, trials: Sequence[Trial]) -> None:
        """A pin is checked as in any run."""


def weakened(prompt: Prompt, requirement: Requirement, weakening: Weakening) -> Prompt:
    content: Content = prompt.content
    if isinstance(content, str):
        content = weakened_texts([content], requirement, weakening)[0]
    else:
        texts = weakened_texts([message.get("content", "") for message in content], requirement, weakening)
        content = [{**each, "content": texts[index]} if index in texts else each for index, each in enumerate(content)]
    # A number of its own, so that neither Langfuse's metrics nor a cache takes its replies for a real version's.
    return replace(prompt, content=content, version=UNUSED_VERSIONS + int(digest(content)[:7], 16), id="")


def weakened_texts(texts: Sequence[str], requirement: Requirement, weakening: Weakening) -> dict[int, str]:
    """Those that hold the requirement, by their place among a prompt's `texts`."""
    new: dict[int, str] = {}
    for stretch in reversed(requirement.stretches):
        text = new.get(stretch.message, texts[stretch.message])
        new[stretch.message] = changed(text, stretch.start, stretch.end, weakening)
    return new


def reverse(text: str) -> str:
    if len(cues("rule").findall(text)) == 1:
        for pattern, opposite in wording()["reversals"]:
            changed, count = re.subn(pattern, opposite, text, count=1, flags=re.IGNORECASE)
            if count:
                return changed
    return str(wording()["withdrawn"]["zh" if CHINESE.search(text) else "en"]).format(text=text)


def changed(text: str, start: int, end: int, weakening: Weakening) -> str:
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
