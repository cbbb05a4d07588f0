"""Reasoning that a model writes into its text, between tags."""

import re

CLOSERS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
}
# A tag in quotes or in the middle of a sentence is being talked about.
NOT_A_MENTION = r"""(?<![`"'“「])(?<!\w )"""
OPENER = re.compile(f"{NOT_A_MENTION}(?a:{'|'.join(map(re.escape, CLOSERS))})", re.IGNORECASE)
# Some chat templates put the opening tag in the prompt, so the model writes only the closing one.
LONE_CLOSER = re.compile(rf"{NOT_A_MENTION}</think>(?=\s*\S)")


def split_reasoning(text: str) -> tuple[str, str]:
    """The answer and the reasoning. Text with no block is returned as it is."""
    answer: list[str] = []
    blocks: list[str] = []
    position = 0
    opener = OPENER.search(text)
    if lone := list(LONE_CLOSER.finditer(text, 0, opener.end() if opener else len(text))):
        blocks.append(text[: lone[-1].start()])
        position = lone[-1].end()
    while opener := OPENER.search(text, position):
        answer.append(text[position : opener.start()])
        closer = re.compile(re.escape(CLOSERS[opener[0].lower()]), re.IGNORECASE).search(text, opener.end())
        if closer is None and "".join(answer).strip():
            position = opener.start()  # a stray tag must not hide the rest of an answer
            break
        blocks.append(text[opener.end() : closer.start() if closer else None])
        position = closer.end() if closer else len(text)
    if not blocks:
        return text, ""
    answer.append(text[position:])
    return "".join(answer).strip(), "\n".join(block.strip() for block in blocks if block.strip())
