"""Tell from `usage.prompt_tokens` whether a server dropped the beginning of a request.

We do not have the model's tokenizer, so a count can only raise a suspicion. The proof is that the same request with
more words at its beginning counts no more tokens.
"""

import re
from collections.abc import Sequence

SMALLEST_CONTEXT = 512  # tokens. A lower count is a gateway's placeholder, or leaves out what was cached.
CONTEXT_STEP = 1024  # a context's size is a multiple of this
KEPT = 8  # tokens by which the count of a cut request may differ from that multiple
PADDING = 64  # words
_TOKEN = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\u3040-\u9fff]{1,12}|[^\w\s]+")  # about the longest that tokens get


def is_likely(messages: Sequence[dict[str, str]], read: int) -> bool:
    """Whether the server counted fewer tokens than the text can have, or as many as fill a context."""
    if read < SMALLEST_CONTEXT:
        return False
    fewest = sum(len(_TOKEN.findall(message["content"])) for message in messages)
    return read < fewest or (read + KEPT) % CONTEXT_STEP <= 2 * KEPT


def padded(messages: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    first, *rest = messages
    return [first | {"content": "note " * PADDING + "\n\n" + first["content"]}, *rest]


def read_padding(read: int, read_when_padded: int) -> bool:
    return read_when_padded - read >= PADDING // 2
