"""What the gate said of one prompt version."""

from dataclasses import dataclass
from typing import Any

from redteam.core.problems import Reason
from redteam.gate.decision import EXIT_CODES, Result
from redteam.reports.data import as_json
from redteam.reports.report import Report
from redteam.store.prompts import Prompt


def decision_of(code: int) -> Result:
    return next((decision for decision in EXIT_CODES if EXIT_CODES[decision] == code), "inconclusive")


def without_reply(reason: Reason) -> Reason:
    """Reasons go to the chat, and a reply may be a tool's result, word for word."""
    return reason.with_values(reply="…") if "reply" in dict(reason.values) else reason


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptVerdict:
    """Its texts are masked, but only the headline is ours alone: the others must be kept inert where they go."""

    prompt: Prompt
    code: int  # the exit code
    headline: str
    reasons: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # on the choice of the reference
    remarks: tuple[str, ...] = ()  # all that differs between the gate's two sides, and what a pass let through
    evidence: tuple[tuple[str, ...], ...] = ()  # of each regressed case: its id, then lines about it
    against: int | None = None  # the version that the reference tested
    diff: str = ""  # from that version
    moved: bool | None = False  # None if Langfuse did not say
    retry: bool = False  # nothing was decided, and another attempt may decide and overrules nobody
    report: Report | None = None  # None if nothing was run

    @property
    def decision(self) -> Result:
        return decision_of(self.code)

    @property
    def url(self) -> str | None:
        return self.report.compare_url or self.report.run.url if self.report else None

    def as_json(self) -> dict[str, Any]:
        run = as_json(self.report) if self.report else {"run": None, "url": None}
        gate = {"regressed": [], **(run.get("gate") or {}), "decision": self.decision}
        return {
            **run,
            "gate": {**gate, "reasons": list(self.reasons), "notes": [*self.notes, *gate.get("notes", ())]},
            "verdict": {
                "prompt": self.prompt.name,
                "version": self.prompt.version,
                "against": self.against,
                "moved": self.moved,
                "headline": self.headline,
                "diff": self.diff,
            },
        }
