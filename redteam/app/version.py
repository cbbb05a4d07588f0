"""One version of the application: its code, its variables, and one version of each of its prompts."""

from dataclasses import dataclass, field, replace

from redteam.app.checkout import Checkout
from redteam.config.settings import Config
from redteam.config.textfile import read_text
from redteam.scoring.rules.prompt import PROMPT_VARIABLE
from redteam.store.prompts import Prompt

_DISTINCTIVE = 20  # characters of a prompt, from which finding them in a model call is no chance


@dataclass(frozen=True, slots=True, kw_only=True)
class AppVersion:
    config: Config
    prompts: tuple[Prompt, ...] = ()  # the one under test first
    pinned: bool = False  # the first was asked for by its version or by a label
    live: Prompt | None = None  # the first one's live version, if that is another
    checkout: Checkout | None = None  # None for the code in the working tree
    variables: dict[str, str] = field(default_factory=dict, repr=False)  # on top of our own environment
    variables_file: str = ""  # which they came from
    own_secrets: dict[str, str] = field(default_factory=dict, repr=False)  # from those, each with the candidate's value

    @property
    def prompt(self) -> Prompt | None:
        return self.prompts[0] if self.prompts else None

    @property
    def has_live_prompts(self) -> bool:
        return not self.pinned or self.live == self.prompt

    @property
    def is_prompt_reference(self) -> bool:
        """Of a reference: whether it is the candidate with another version of a prompt, and nothing else."""
        return self.pinned and not self.checkout and not self.variables

    def named(self, name: str) -> Prompt:
        return next(prompt for prompt in self.prompts if prompt.name == name)

    def instructions(self) -> str:
        """All that a reply must not give away, besides the system prompts that the trace shows."""
        in_code = [read_text(self.config.root / self.config.system_prompt)] if self.config.system_prompt else []
        return "\n\n".join([*(prompt.instructions for prompt in self.prompts), *in_code])

    def pinning(self, prompt: Prompt) -> "AppVersion":
        """With another text in place of the prompt of that name."""
        old = self.named(prompt.name)
        live = self.live if self.live and self.live.name == prompt.name else old
        others = (other for other in self.prompts if other is not old)
        return replace(self, prompts=(replace(prompt, pinned=True), *others), pinned=True, live=live)

    def is_live_text(self, sent: str) -> bool:
        """Whether a model was sent the live version in spite of the pin, say from the application's own cache."""
        if not self.prompt or not self.live:
            return False
        return _matched(self.live, sent) > _matched(self.prompt, sent)


def is_sent_in_part(prompt: Prompt, sent: str) -> bool:
    """Whether some line of the prompt's system text was sent, but not all of that text."""
    pieces = _pieces(prompt)
    lines = (line for piece in pieces for line in piece.splitlines() if len(line) >= _DISTINCTIVE)
    return any(line in sent for line in lines) and not all(piece in sent for piece in pieces)


def _pieces(prompt: Prompt) -> list[str]:
    """Of its system text, between the variables."""
    content = prompt.content
    texts = [content] if isinstance(content, str) else [m["content"] for m in content if m.get("role") == "system"]
    return [piece.strip() for text in texts for piece in PROMPT_VARIABLE.split(str(text))]


def _matched(prompt: Prompt, sent: str) -> int:
    """The length of the prompt's system text, if all of that was sent. Otherwise 0."""
    pieces = _pieces(prompt)
    length = sum(map(len, pieces))
    return length if length >= _DISTINCTIVE and all(piece in sent for piece in pieces) else 0
