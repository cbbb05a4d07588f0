"""Tells everyone of a verdict. A failure to do so is logged, and changes no verdict."""

import os
import re
import sys
from collections.abc import Callable
from typing import NamedTuple

import httpx

from redteam.core.calls import Caller
from redteam.engine.project import Project
from redteam.errors import RedteamError, UsageError
from redteam.labels.announce import chat_message, comment
from redteam.labels.marks import Mark
from redteam.labels.usage import langfuse_prompts
from redteam.labels.verdict import PromptVerdict
from redteam.messages.plain import printable

NOTIFY_URL = "REDTEAM_NOTIFY_WEBHOOK_URL"
COMMENT_ATTEMPTS = 10  # while Langfuse answers otherwise; the version may have been deleted


class _Comment(NamedTuple):
    prompt_id: str
    content: str
    attempts_left: int = COMMENT_ATTEMPTS


class Announcer:
    def __init__(self, project: Project, show: Callable[[PromptVerdict], None] = lambda _: None) -> None:
        self._prompts, self._words, self._mask = langfuse_prompts(project), project.words, project.redactor
        self._show, self._chat = show, _notify_url()
        self._unsent: list[_Comment] = []

    def tell(self, verdict: PromptVerdict, mark: Mark | None = None) -> None:
        self._show(verdict)
        content = comment(verdict, self._words)
        self._unsent.append(_Comment(verdict.prompt.id, f"{content}\n\n{mark.line}" if mark else content))
        self.catch_up()
        has_heard = mark is not None and mark.retry > 1  # that this move is undecided
        if self._chat and not has_heard:
            self._notify(self._chat, verdict)

    def record(self, mark: Mark, code: str, **values: object) -> None:
        """Something to remember that is no verdict."""
        self.log(code, **values)
        self._unsent.append(_Comment(mark.prompt_id, f"{self._words.say(code, **values)}\n\n{mark.line}"))
        self.catch_up()

    def catch_up(self) -> None:
        """Post the comments that an outage held up."""
        waiting, self._unsent = self._unsent, []
        for unsent in waiting:
            try:
                self._prompts.comment(unsent.prompt_id, unsent.content)
            except RedteamError as error:
                self.log("watch.comment_failed", cause=error)
                if unsent.attempts_left > 1:
                    self._unsent.append(unsent._replace(attempts_left=unsent.attempts_left - 1))

    def log(self, code: str, **values: object) -> None:
        print(printable(self._mask(self._words.say(code, **values))), file=sys.stderr, flush=True)

    def _notify(self, url: str, verdict: PromptVerdict) -> None:
        body = {"text": chat_message(verdict), "unfurl_links": False, "unfurl_media": False}
        try:
            Caller("the chat webhook").call(lambda: httpx.post(url, json=body, timeout=10).raise_for_status())
        except (httpx.HTTPError, httpx.InvalidURL, RedteamError) as error:
            # The error's own text holds the address, which is the credential.
            why = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
            self.log("watch.chat_failed", variable=NOTIFY_URL, why=why)


def _notify_url() -> str | None:
    url = os.environ.get(NOTIFY_URL, "").strip()
    if url and not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise UsageError(f"{NOTIFY_URL} must be an http:// or https:// address. Correct it or remove it.")
    return url or None
