"""A text that is masked as a whole and shown in parts, since a secret may run over the end of a line."""

import re
from bisect import bisect_right

from redteam.core.case import KEY_MASK
from redteam.core.transcript import Rewrite
from redteam.core.unicode import encodable
from redteam.scoring.rules.secrets import MASK

_MASKS = re.compile(f"((?:{MASK}|{re.escape(KEY_MASK)})+)")


class Masked:
    def __init__(self, text: str, mask: Rewrite) -> None:
        self._text = text = encodable(text)  # of the same length
        first, *rest = _MASKS.split(mask(text))
        assert text.startswith(first), "a mask that is not known"
        self._hidden: list[tuple[int, int, str]] = []  # each stretch of the text that is masked, and its mask
        done = len(first)
        for number, (mark, kept) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
            # What stands between two masks may stand inside the first secret too. Even then only that is shown.
            end = len(text) - len(kept) if number == len(rest) // 2 else text.index(kept, done + 1)
            self._hidden.append((done, end, mark))
            done = end + len(kept)
        self._ends = [end for _, end, _ in self._hidden]

    def between(self, start: int, end: int) -> str:
        """This stretch of the text, with a mask for its share of each secret."""
        parts, place = [], bisect_right(self._ends, start)
        while start < end and place < len(self._hidden) and self._hidden[place][0] < end:
            first, last, mark = self._hidden[place]
            parts += [self._text[start:first], mark]
            start, place = last, place + 1
        return "".join([*parts, self._text[start:end]])

    def hides(self, cut: int) -> bool:
        """Whether a cut at this place goes through a secret."""
        place = bisect_right(self._ends, cut)
        return place < len(self._hidden) and self._hidden[place][0] < cut
