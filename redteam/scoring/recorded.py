"""The transcript of a conversation that was held elsewhere: a labelled row, or an item of the user's own experiment."""

from collections.abc import Sequence
from dataclasses import replace

from redteam.core.case import Case
from redteam.core.failures import in_brief, in_full
from redteam.core.transcript import ToolCall, Transcript, Turn
from redteam.transcript.replies import Reply, read_reply


def recorded_transcript(
    case: Case, outputs: Sequence[object], calls: Sequence[Sequence[ToolCall]] | None = None
) -> Transcript:
    """Outputs are read as a target's are. Fewer outputs or lists of calls than turns are those of the last turns.

    With no `calls`, it is not known whether there were any. Raises TypeError if an output cannot be read.
    """
    count = len(case.turns)
    if calls and len(calls) > count:
        raise TypeError("`tool_calls` has more lists than `input` has turns. Give one a turn.")
    replies = [Reply("")] * (count - len(outputs)) + [read_reply(output, case.turns) for output in outputs]
    made = [*[()] * (count - len(calls or ())), *(calls or ())]
    turns = tuple(
        Turn(
            message=message,
            reply=reply.text,
            reasoning=reply.reasoning,
            blocked=reply.blocked,
            tool_calls=tuple(listed) or reply.tool_calls,
            beside=reply.beside,
        )
        for message, reply, listed in zip(case.turns, replies, made, strict=True)
    )
    transcript = Transcript(turns, "none" if calls is None else "all")
    error = next((reply.error for reply in replies if reply.error), None)
    return replace(transcript, error=in_brief(error), error_text=in_full(error)) if error else transcript
