"""How a conversation broke off, in two parts: `Transcript.error`, which is shown everywhere, and `error_text`."""

from pathlib import Path

from redteam.core.failures import in_brief, in_full, is_in_our_words, place_of, text_in_brief
from redteam.core.transcript import Transcript
from redteam.messages.catalogue import Catalogue


def raised(error: BaseException, status: int | None, root: Path, words: Catalogue) -> tuple[str, str]:
    brief = in_brief(error, status) + place_of(error, root)
    if is_in_our_words(error) and not error.__cause__:
        return brief, ""
    return words.say("score.text_withheld", error=brief), in_full(error)


def model_failed(text: str, words: Catalogue) -> tuple[str, str]:
    cause = words.say("score.text_withheld", error=text_in_brief(text))
    return words.say("score.model_failed", cause=cause), text


def with_text(transcript: Transcript, words: Catalogue) -> str:
    """For `doctor`, which leaves no report."""
    pointer = words.say("score.text_withheld", error="")
    return transcript.error.replace(pointer, f" — {transcript.error_text}")
