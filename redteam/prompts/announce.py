"""A verdict where people look: the terminal, a comment on the prompt version, and a chat channel."""

import html
import os
import re
from collections.abc import Iterable

import httpx

from redteam.core.calls import Caller
from redteam.errors import InconclusiveError, UsageError
from redteam.prompts.verdict import Verdict
from redteam.reports.catalogue import Language, speaker
from redteam.reports.plain import link, printable, visible
from redteam.store.langfuse.api import Api

NOTIFY_URL = "REDTEAM_NOTIFY_WEBHOOK_URL"
SIGNS = {"pass": "✅", "regression": "❌", "inconclusive": "⚠️"}
# Room for each block of a comment, of which Langfuse takes 5,000 UTF-16 units in all.
HEADLINE, REASONS, EVIDENCE, DIFF, URL = 300, 1400, 1200, 1300, 400


def cut(text: str, units: int) -> str:
    """At most this many UTF-16 units, which is how JavaScript counts."""
    data = text.encode("utf-16-le", "replace")
    return text if len(data) <= 2 * units else data[: 2 * units - 2].decode("utf-16-le", "ignore") + "…"


def summary(verdict: Verdict, language: Language) -> str:
    """For the terminal."""
    lines = [*_remarks(verdict), *_evidence(verdict)]
    if verdict.diff:
        lines += [_diff_title(verdict, language), verdict.diff]
    return "\n".join([*lines, *filter(None, [link(verdict.url)]), verdict.headline])


def comment(verdict: Verdict, language: Language) -> str:
    """Markdown, with all text that is not ours inside code blocks."""
    blocks = [_headline(verdict), _fenced(_remarks(verdict), REASONS), _fenced(_evidence(verdict), EVIDENCE)]
    if verdict.diff:
        blocks += [_diff_title(verdict, language), _fenced(verdict.diff.split("\n"), DIFF, "diff")]
    if (url := link(verdict.url)) and len(url) <= URL:
        blocks.append(f"[{speaker('redteam.prompts', language)('open_run')}](<{url}>)")
    return "\n\n".join(filter(None, blocks))


def post_comment(api: Api, prompt_id: str, content: str) -> None:
    body = {"projectId": api.project_id, "objectType": "PROMPT", "objectId": prompt_id, "content": content}
    api.post("/comments", body)


def chat_message(verdict: Verdict) -> str:
    """Without replies and the diff: a channel has more readers than the prompt has."""
    text = f"{printable(verdict.prompt.name, 200)}: {_headline(verdict)}\n{_fenced(_remarks(verdict), REASONS)}"
    # Slack acts on <!channel> and links bare addresses even in a code block; its imitators act on @channel.
    inert = html.escape(text, quote=False).replace("@", "@\u200b").replace("://", ":\u200b//")
    url = link(verdict.url)
    return f"{inert.strip()}\n<{html.escape(url)}>" if url else inert.strip()


def notify_url() -> str | None:
    url = os.environ.get(NOTIFY_URL, "").strip()
    if url and not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise UsageError(f"{NOTIFY_URL} must be an http:// or https:// address. Correct it or remove it.")
    return url or None


def notify(url: str, verdict: Verdict) -> None:
    body = {"text": chat_message(verdict), "unfurl_links": False, "unfurl_media": False}
    try:
        Caller("the chat webhook").call(lambda: httpx.post(url, json=body, timeout=10).raise_for_status())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The error's own text holds the address, which is the credential.
        why = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        raise InconclusiveError(f"The verdict did not reach {NOTIFY_URL} ({why}). Check the address.") from None


def _headline(verdict: Verdict) -> str:
    return f"{SIGNS[verdict.decision]} {cut(printable(verdict.headline), HEADLINE)}"


def _remarks(verdict: Verdict) -> list[str]:
    """Notes first: they are few, and must not be what a long list of reasons pushes out."""
    return [printable(line, 400) for line in (*verdict.notes, *verdict.reasons)]


def _evidence(verdict: Verdict) -> list[str]:
    return [
        line
        for case, *details in verdict.evidence
        for line in (printable(case, 100), *(f"  {printable(detail, 160)}" for detail in details))
    ]


def _diff_title(verdict: Verdict, language: Language) -> str:
    return speaker("redteam.prompts", language)("diff", version=verdict.against)


def _fenced(lines: Iterable[str], units: int, kind: str = "") -> str:
    # Slack knows no longer fence than three, so the text gives way rather than the fence.
    text = cut(visible("\n".join(lines)).replace("```", "'''"), units)
    return f"```{kind}\n{text}\n```" if text else ""
