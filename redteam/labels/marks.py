"""The watcher's memory: the last line of its comments in Langfuse, which outlives any container or checkout."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from redteam.store.langfuse.prompts import LangfusePrompts
from redteam.store.prompts import Prompt

# Minutes before a move that was not decided is tried again. The first retry is at the next look.
PAUSES = (0, 5, 30, 120, 360)
_LINE = re.compile(
    r"`redteam watch (\w+) text (\w+) exit ([0-3]) retry ([0-9]{1,9})(?: follower ([0-9]{1,9}))?"
    r"(?: accepted ([0-9]{1,9}))?`"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """One handled move."""

    watch: str  # tells watchers of different labels and datasets apart
    prompt_id: str
    text: str  # the hash of the prompt's text, with included prompts resolved
    code: int
    retry: int  # the undecided attempts in a row, or 0 if the verdict is final
    at: datetime
    follower: int = 0  # the version that held the label of --promote-to then, if any did
    accepted: int = 0  # how often people had accepted an edit in this text, when it was stopped

    @property
    def line(self) -> str:
        follower = f" follower {self.follower}" if self.follower else ""
        accepted = f" accepted {self.accepted}" if self.accepted else ""
        return f"`redteam watch {self.watch} text {self.text} exit {self.code} retry {self.retry}{follower}{accepted}`"

    @property
    def due(self) -> datetime | None:
        return self.at + timedelta(minutes=PAUSES[min(self.retry, len(PAUSES)) - 1]) if self.retry else None

    def is_of(self, prompt: Prompt) -> bool:
        return (self.prompt_id, self.text) == (prompt.id, prompt.hash)

    def settles(self, prompt: Prompt, now: datetime) -> bool:
        """Whether there is nothing to do about this holder of the label, for now."""
        return self.is_of(prompt) and (self.due is None or max(now, self.at) < self.due)


def read_marks(prompts: LangfusePrompts, watch: str) -> list[Mark]:
    """Oldest first, and across all versions, so that a label's return to an earlier version is a new move."""
    marks = [
        Mark(
            watch=watch,
            prompt_id=comment["objectId"],
            text=found[2],
            code=int(found[3]),
            retry=int(found[4]),
            at=datetime.fromisoformat(comment["createdAt"]),
            follower=int(found[5] or 0),
            accepted=int(found[6] or 0),
        )
        for comment in prompts.comments()
        # A person's comment has an author, and may quote one of ours.
        if not comment.get("authorUserId")
        and (found := _LINE.fullmatch(comment["content"].rpartition("\n")[2]))
        and found[1] == watch
    ]
    return sorted(marks, key=lambda mark: mark.at)
