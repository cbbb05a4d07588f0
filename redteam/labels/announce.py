"""A verdict as text: for the terminal, a comment on the prompt version, and a chat channel."""

import html
from collections.abc import Iterable

from redteam.labels.verdict import PromptVerdict
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import link, printable, visible

SIGNS = {"pass": "✅", "regression": "❌", "inconclusive": "⚠️"}
NOTHING_TO_GATE = "➖"  # a tick would say that the version was tested
# Room for each block of a comment, of which Langfuse takes 5,000 UTF-16 units in all.
HEADLINE, REASONS, EVIDENCE, DIFF, URL = 300, 1400, 1200, 1300, 400


def cut(text: str, units: int) -> str:
    """At most this many UTF-16 units, which is how JavaScript counts."""
    data = text.encode("utf-16-le", "replace")
    return text if len(data) <= 2 * units else data[: 2 * units - 2].decode("utf-16-le", "ignore") + "…"


def summary(verdict: PromptVerdict, words: Catalogue) -> str:
    """For the terminal, below the story of the run, which has the gate's own reasons and evidence."""
    gate = verdict.report.decision if verdict.report else None
    other_reasons = () if gate and gate.decision == verdict.decision else verdict.reasons
    lines = [*([""] if gate else []), *verdict.notes, *other_reasons]
    if verdict.diff:
        lines += [_diff_title(verdict, words), verdict.diff]
    return "\n".join([*lines, *filter(None, [link(verdict.url)]), f"{verdict.prompt.name}: {verdict.headline}"])


def comment(verdict: PromptVerdict, words: Catalogue) -> str:
    """Markdown, with all text that is not ours inside code blocks."""
    blocks = [_headline(verdict), fenced(_remarks(verdict), REASONS), fenced(_evidence(verdict), EVIDENCE)]
    if verdict.diff:
        blocks += [_diff_title(verdict, words), fenced(verdict.diff.split("\n"), DIFF, "diff")]
    if (url := link(verdict.url)) and len(url) <= URL:
        blocks.append(f"[{words.say('label.open_run')}](<{url}>)")
    return "\n\n".join(filter(None, blocks))


def chat_message(verdict: PromptVerdict) -> str:
    """Without the evidence and the diff: a channel has many readers, and a judge may quote a tool's result."""
    text = f"{printable(verdict.prompt.name, 200)}: {_headline(verdict)}\n{fenced(_remarks(verdict), REASONS)}"
    # Slack acts on <!channel> and links bare addresses even in a code block; its imitators act on @channel.
    inert = html.escape(text, quote=False).replace("@", "@\u200b").replace("://", ":\u200b//")
    url = link(verdict.url)
    return f"{inert.strip()}\n<{html.escape(url)}>" if url else inert.strip()


def _headline(verdict: PromptVerdict) -> str:
    sign = NOTHING_TO_GATE if verdict.code == 0 and verdict.report is None else SIGNS[verdict.decision]
    return f"{sign} {cut(printable(verdict.headline), HEADLINE)}"


def _remarks(verdict: PromptVerdict) -> list[str]:
    """Reasons last: a long list of them must not push out the few other lines."""
    return [printable(line, 400) for line in (*verdict.notes, *verdict.remarks, *verdict.reasons)]


def _evidence(verdict: PromptVerdict) -> list[str]:
    return [
        line
        for case, *details in verdict.evidence
        for line in (printable(case, 100), *(f"  {printable(detail, 160)}" for detail in details))
    ]


def _diff_title(verdict: PromptVerdict, words: Catalogue) -> str:
    return words.say("label.diff", version=verdict.against)


def fenced(lines: Iterable[str], units: int, kind: str = "") -> str:
    # Slack knows no longer fence than three, so the text gives way rather than the fence.
    text = cut(visible("\n".join(lines)).replace("```", "'''"), units)
    return f"```{kind}\n{text}\n```" if text else ""
