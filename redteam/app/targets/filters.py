"""How a provider says that its content filter stopped a call."""

from typing import Any

from redteam.core.calls import causes

FILTERED = "content filter"

# Of Azure OpenAI, of OpenAI and of Alibaba's Model Studio.
ERROR_CODES = ("content_filter", "content_policy_violation", "data_inspection_failed")


def is_filter_stop(data: Any) -> bool:
    """Whether a choice, or the `incomplete_details` of a response, ended at the filter."""
    return isinstance(data, dict) and "content_filter" in (data.get("finish_reason"), data.get("reason"))


def is_filter_error(body: Any) -> bool:
    error = body.get("error", body) if isinstance(body, dict) else None
    return isinstance(error, dict) and error.get("code") in ERROR_CODES


def raised_by_filter(error: BaseException) -> bool:
    """Whether an `openai` client raised this for the filter, even if the application wrapped the error."""
    for cause in causes(error):
        if type(cause).__name__ == "ContentFilterFinishReasonError":  # from `parse` and `stream`
            return True
        if getattr(cause, "status_code", 400) == 400 and getattr(cause, "code", None) in ERROR_CODES:
            return True
    return False
