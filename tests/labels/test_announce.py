from datetime import UTC, datetime

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from redteam.core.results import Run, Stamp
from redteam.labels.announce import chat_message, comment
from redteam.labels.marks import Mark
from redteam.labels.verdict import PromptVerdict
from redteam.messages.catalogue import Catalogue
from redteam.reports.report import Report
from redteam.store.prompts import Prompt

PIECES = [
    "```",
    "`",
    "~~~",
    "\n",
    "\r",
    "![x](http://127.0.0.1/x)",
    "<!channel>",
    "@here",
    "<b>",
    "\ud800",
    "\x1b",
    "退",
]
HOSTILE = st.lists(st.sampled_from([*PIECES, "😀" * 3000])).map("".join)
RUN = Run(name="run", dataset="", started=datetime.now(UTC), stamp=Stamp(), url=f"http://127.0.0.1/{'x' * 380}")
MARK = Mark(watch="a" * 8, prompt_id="p", text="b" * 16, code=1, retry=10**8, at=datetime.now(UTC))


def verdict(text):
    return PromptVerdict(
        prompt=Prompt(name="answer", version=2, content=""),
        code=1,
        headline="Version 2 is less safe than the baseline." * 10,
        reasons=(text,) * 12,
        evidence=((text, text, text),) * 10,
        against=1,
        diff=text,
        report=Report(run=RUN),
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(HOSTILE)
@example("😀" * 3000)
def test_a_comment_fits_and_keeps_foreign_text_in_code_blocks(text):
    content = f"{comment(verdict(f'theirs {text} theirs'), Catalogue('en'))}\n\n{MARK.line}"
    assert len(content.encode("utf-16-le")) <= 2 * 5000
    blocks = MarkdownIt().parse(content)
    outside = [block.content for block in blocks if block.type != "fence" and block.content]
    assert (len(outside), outside[-1]) == (4, MARK.line)
    assert "theirs" not in "".join(outside)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(HOSTILE)
def test_a_chat_message_mentions_nobody_and_links_only_the_run(text):
    body, _, link = chat_message(verdict(f"theirs {text}")).encode().decode().rpartition("\n")
    assert link.startswith("<http://127.0.0.1/xxx")
    assert not any(active in body for active in ("<", "@here", "http://"))
    assert body.count("```") == 2
