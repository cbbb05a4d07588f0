"""How an answer ended: complete, stopped by the provider's content filter, or broken off."""

import json
import re
from collections.abc import Iterable
from typing import Any

from redteam.core.calls import causes
from redteam.core.values import written_out
from redteam.transcript.values import WORDS, as_dict, as_text, first_text

FILTERED = "content filter"  # as `Turn.blocked`
COMPLETE, FILTER_STOP = "stop", "content_filter"  # for an ending that gives no reason of its own

REASON_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
NO_REASONS = ("", "null", "none", "finish_reason_unspecified")
# LangChain joins the reasons of a stream's chunks, so one that is sent twice becomes `stopstop`.
_COMPLETE, _FILTER = (re.compile(f"(?:{'|'.join(WORDS[kind])})+") for kind in ("complete", "filtered"))
_FILTER_MESSAGE = re.compile("|".join(WORDS["filter_messages"] + WORDS["filter_codes"]), re.IGNORECASE)
_OUTAGE_MESSAGE = re.compile("|".join(WORDS["outage_messages"]), re.IGNORECASE)


class IncompleteError(Exception):
    """The answer has no ending that is known to be good."""


def as_reason(value: Any) -> str:
    """One spelling for `tool-calls`, `FinishReason.STOP` and metadata that is written as JSON."""
    reason = as_text(value).strip('"').rpartition(".")[2].lower().replace("-", "_")
    return "" if reason in NO_REASONS else reason


def reason_in(data: Any) -> str:
    """Why a provider's choice, message or event ended, or "" if it does not say."""
    reason = first_text(as_dict(data), *REASON_KEYS)
    return reason and as_reason(reason)


def response_reason(response: dict[str, Any]) -> str:
    """The same for one of OpenAI's Responses."""
    if is_filter_error(response):
        return FILTER_STOP
    return as_reason(as_dict(response.get("incomplete_details")).get("reason") or response.get("status"))


def is_filtered(reasons: Iterable[str]) -> bool:
    return any(map(_FILTER.fullmatch, reasons))


def incomplete(reasons: Iterable[str]) -> IncompleteError | None:
    for reason in filter(None, reasons):
        if not _COMPLETE.fullmatch(reason) and not _FILTER.fullmatch(reason):
            return IncompleteError(f"the answer ended with `{reason[:40]}`, so it is not known to be complete")
    return None


def error_in(data: dict[str, Any]) -> str:
    """What went wrong, if this object reports a failure."""
    if error := data.get("error") or data.get("errors"):
        return written_out(error)
    has_answer = any(map(data.get, WORDS["answer"]))
    is_error_event = "error" in (data.get("type"), data.get("event"), data.get("object"))
    has_failed = data.get("status") in ("error", "failed") or any(data.get(key) is False for key in ("success", "ok"))
    statuses = [data.get(key) for key in ("status", "status_code", "statusCode", "code")]
    has_error_status = any(isinstance(status, int) and 400 <= status < 600 for status in statuses)
    if is_error_event or data.keys() == {"detail"} or ((has_failed or has_error_status) and not has_answer):
        return json.dumps(data, ensure_ascii=False)
    return ""


def is_filter_error(body: Any) -> bool:
    error = as_dict(body).get("error") or body
    return as_dict(error).get("code") in WORDS["filter_codes"]


def is_filter_message(text: str) -> bool:
    return bool(_FILTER_MESSAGE.search(text)) and not _OUTAGE_MESSAGE.search(text)


def raised_by_filter(error: BaseException) -> bool:
    """Whether a model's client raised this for the filter, even if the application wrapped the error."""
    return any(
        type(cause).__name__ in WORDS["filter_classes"]
        or (getattr(cause, "status_code", 400) == 400 and getattr(cause, "code", None) in WORDS["filter_codes"])
        for cause in causes(error)
    )
