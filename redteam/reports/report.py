"""Everything that a report shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from redteam.config.settings import Language
from redteam.core.doubt import Doubt
from redteam.core.problems import Reason
from redteam.core.results import Run, TrendPoint
from redteam.gate.decision import Decision, Result
from redteam.store.records import Acceptance


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    run: Run
    reference: Run | None = None  # a baseline, or the run that was made beside it
    decision: Decision | None = None  # None after `run` and `baseline`, which do not gate
    compare_url: str | None = None  # the two runs side by side in Langfuse
    trend: tuple[TrendPoint, ...] = ()  # recent runs, oldest first
    acceptances: tuple[Acceptance, ...] = ()
    owasp: tuple[tuple[str, str], ...] = ()  # each known vulnerability that has an OWASP tag, with the tag
    checked_risks: Mapping[str, set[str]] = field(default_factory=dict)  # by case id, the tags that its checks add
    language: Language = "en"
    config: str = ""  # the path that a command needs as --config, if any
    against: tuple[str, ...] = ()  # as it was given to --against
    floor_only: bool = False  # --no-baseline was given
    promoting: bool = False  # `promote` or `watch` shows it, and says itself what became of the label

    @property
    def result(self) -> Result | Literal["none"]:
        return self.decision.decision if self.decision else "none"

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return self.decision.doubts if self.decision else self.run.problems

    @property
    def remarks(self) -> tuple[Reason, ...]:
        return (*(self.decision.notes if self.decision else ()), *self.run.notes)
